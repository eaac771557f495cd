//! The limits on memory and disk.

use std::io::Write;

use crate::support::processes::{self, Process};
use crate::support::{Endpoint, Home, Response, Site, assert_contains, eventually, login, test_on};

/// Holds 1.2 GB once the command has returned.
const TAKE_MEMORY: &str =
    "void setTimeout(() => window.held = [0, 1, 2].map(() => new Uint8Array(4e8).fill(1)))";

fn limited(endpoint: Endpoint, variable: &str, size: &str) -> Home {
    Home::on(endpoint).env(variable, size).env("VIBIUM_HEALTH_LISTEN", "0")
}

impl Home {
    fn limit_actions(&self, kind: &str) -> u64 {
        let (metrics, name) =
            (self.health("/metrics").1, format!("vibium_limit_actions_total{{kind=\"{kind}\"}} "));
        metrics.lines().find_map(|line| line.strip_prefix(&name)).unwrap().parse().unwrap()
    }

    /// Waits until `session` has come back from what was ended, and returns what its next command is told.
    fn told_after(&self, session: &str, logged: &str) -> String {
        eventually(logged, || self.ok(&["service", "logs"]).contains(logged));
        self.run(&["--session", session, "title"]).stderr
    }
}

#[test_on(bridge, extended(firefox))]
fn a_tab_over_the_limit_is_ended_and_its_browser_stays(endpoint: Endpoint) {
    let (site, home) = (login::site(), limited(endpoint, "VIBIUM_LIMITS_SESSION_MEMORY", "1100MB"));
    login::log_in(&home, &site, "default");
    home.ok(&["fill", "input", "draft"]);
    home.ok(&["page", "new", &site.other_url("/greedy")]);
    let browser = home.browser_pid("default");
    home.ok(&["eval", TAKE_MEMORY]);
    let told = home.told_after("default", "a tab was ended for its memory");
    assert_contains(
        &told,
        "a tab was ended for its memory (a session may take 1.0 GiB: limits.session_memory) and was loaded again",
    );
    home.ok(&["page", "switch", "0"]);
    assert_eq!((home.ok(&["value", "input"]), home.browser_pid("default")), ("draft".into(), browser));
    assert_eq!(["memory_tab", "memory_browser"].map(|kind| home.limit_actions(kind)), [1, 0]);
}

#[test]
fn a_light_session_over_the_pools_limit_leaves_the_others_alone() {
    let (site, home) = (login::site(), limited(Endpoint::Bridge, "VIBIUM_LIMITS_POOL_MEMORY", "1GB"));
    for name in ["modest", "greedy"] {
        home.of(name, &["go", &site.url("/"), "--light"]);
        home.of(name, &["fill", "input", "draft"]);
    }
    home.of("greedy", &["eval", TAKE_MEMORY]);
    assert_contains(&home.told_after("greedy", "a tab was ended for its memory"), "limits.pool_memory");
    let modest = home.run(&["--session", "modest", "value", "input"]);
    assert_eq!((modest.stdout.as_str(), modest.stderr.as_str()), ("draft", ""));
}

#[test]
fn a_browser_that_ending_its_tabs_does_not_help_is_ended_itself() {
    let (site, home) = (login::site(), Home::new().env("VIBIUM_HEALTH_LISTEN", "0"));
    login::log_in(&home, &site, "default");
    let settings = std::fs::read_to_string(home.path("config.toml")).unwrap();
    let reload = |settings: &str| {
        std::fs::write(home.path("config.toml"), settings).unwrap();
        processes::signal(home.service_pid(), nix::sys::signal::Signal::SIGHUP);
    };
    reload(&format!("{settings}\n[limits]\nsession_memory = '5MB'"));
    eventually("the browser is ended", || home.limit_actions("memory_browser") > 0);
    reload(&settings);
    assert!(home.limit_actions("memory_tab") > 0);
    assert_contains(&home.told_after("default", "settings reloaded"), "the browser was ended for its memory");
}

#[test]
fn when_many_modest_pages_fill_the_pool_the_session_idle_longest_sleeps() {
    let (site, home) = (login::site(), limited(Endpoint::Bridge, "VIBIUM_LIMITS_POOL_MEMORY", "1200MB"));
    login::log_in(&home, &site, "idle");
    let open =
        ["batch", &format!("page new {}", site.url("/")), "eval 'void (held = new Uint8Array(6e7).fill(1))'"];
    for _ in (0..20).take_while(|_| home.limit_actions("memory_sleep") == 0) {
        home.run(&open);
    }
    eventually("it sleeps", || home.session("idle")["state"] == "asleep");
    home.ok(&["stop"]);
    let woken = home.run(&["--session", "idle", "text", "h1"]);
    assert_eq!(woken.stdout, "Welcome, idle");
    assert_contains(&woken.stderr, "the session was put to sleep to free memory");
}

#[test]
fn the_kernel_would_kill_a_renderer_first_then_its_browser_and_the_service_last() {
    let home = Home::new();
    home.ok(&["eval", "0"]);
    let score = |pid: i32| {
        std::fs::read_to_string(format!("/proc/{pid}/oom_score_adj")).ok()?.trim().parse::<i32>().ok()
    };
    let (service, browser) = (home.service_pid(), home.browser_pid("default"));
    eventually("the scores are in order", || {
        let renderers = processes::tree(browser).into_iter().filter(Process::is_renderer);
        let least = renderers.filter_map(|renderer| score(renderer.pid)).min();
        least > score(browser) && score(browser) > score(service).max(Some(200))
    });
}

/// Serves a download that has no end, and returns its URL.
fn endless_download() -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            std::thread::spawn(move || {
                let head = "HTTP/1.1 200 OK\r\nContent-Type: application/zip\r\nContent-Disposition: attachment; filename=a.zip\r\n\r\n";
                let _ = stream.write_all(head.as_bytes());
                // The pause is the speed of the line.
                while stream.write_all(&[0; 100_000]).is_ok() {
                    std::thread::sleep(std::time::Duration::from_millis(10));
                }
            });
        }
    });
    url
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn an_endless_download_is_stopped_and_removed(endpoint: Endpoint) {
    let (site, home) = (login::site(), limited(endpoint, "VIBIUM_LIMITS_DOWNLOADS", "5MB"));
    login::log_in(&home, &site, "default");
    home.ok(&["eval", &format!("document.body.innerHTML = '<a href={}>Get</a>'; 0", endless_download())]);
    home.ok(&["click", "a"]);
    eventually("it sleeps", || home.session("default")["state"] == "asleep");
    let files = std::fs::read_dir(home.state("sessions/default/downloads")).unwrap();
    assert_eq!(files.map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>(), 0);
    assert_contains(&home.told_after("default", "limits.downloads"), "closed to stop its downloads");
    assert_eq!((login::whoami(&home, "default"), home.limit_actions("downloads")), ("default".into(), 1));
}

#[test]
fn in_a_chosen_directory_only_the_sessions_own_downloads_count() {
    let (site, home) = (login::site(), limited(Endpoint::Bridge, "VIBIUM_LIMITS_DOWNLOADS", "5MB"));
    home.ok(&["download", "dir", "mine"]);
    home.ok(&[
        "eval",
        &site.url("/"),
        &format!("document.body.innerHTML = '<a href={}>Get</a>'; 0", endless_download()),
    ]);
    let others = ["a.zip.part", "film.crdownload"];
    others.iter().for_each(|name| std::fs::write(home.path("mine").join(name), vec![0; 9_000_000]).unwrap());
    home.ok(&["click", "a"]);
    eventually("it sleeps", || home.session("default")["state"] == "asleep");
    let left = std::fs::read_dir(home.path("mine")).unwrap().map(|file| file.unwrap().file_name());
    assert_eq!(left.collect::<std::collections::BTreeSet<_>>(), others.map(Into::into).into());
}

#[test]
fn chromes_cache_stays_near_its_limit() {
    let site = Site::with(|request| {
        let body = if request.path == "/" { Vec::new() } else { vec![b'x'; 500_000] };
        Some(Response::html(body).header("Cache-Control", "max-age=600"))
    });
    let home = limited(Endpoint::Bridge, "VIBIUM_LIMITS_CACHE", "8MB");
    let fetch = "(async () => { for (let n = 0; n < 120; n++) await (await fetch(`/${n}`)).text() })()";
    home.ok(&["eval", &site.url("/"), fetch]);
    eventually("the cache has made room", || {
        let files = home
            .program("find")
            .arg(home.state("profiles"))
            .args(["-ipath", "*cache*", "-size", "+400k"])
            .output();
        (1..=30).contains(&files.unwrap().stdout.iter().filter(|&&byte| byte == b'\n').count())
    });
}
