//! A service or a client that is killed.

use super::{browser_processes, recovery_notice};
use crate::support::processes::{Process, SIGKILL, SIGSTOP, SIGTERM, signal};
use crate::support::{
    Endpoint, Home, Response, Running, Site, assert_contains, each, eventually, login, test_on,
};

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_killed_service_leaves_nothing_and_the_next_command_brings_the_session_back(endpoint: Endpoint) {
    each(["auto", "portable"], |reaping| {
        let (home, site) = (Home::on(endpoint).env("VIBIUM_POOL_REAPING", reaping), login::site());
        login::log_in(&home, &site, "default");
        let (service, browser, scratch) = (home.service_pid(), browser_processes(&home), home.scratch_dirs());
        browser.iter().for_each(|process| signal(process.pid, SIGSTOP));
        signal(service, SIGKILL);
        eventually("no process of the browser runs", || !browser.iter().any(Process::is_running));
        assert!(!scratch[0].exists());
        assert_eq!(home.session("default")["state"], "asleep");

        let reply = home.json(&["text", "h1"]);
        assert_eq!(reply["result"], "Welcome, default");
        recovery_notice(&reply);
        let browser = browser_processes(&home);
        home.ok(&["stop"]);
        assert!(!browser.iter().any(Process::is_running), "{reaping}: {:?}", home.processes());
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_session_outlives_its_service_until_it_is_stopped(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    login::log_in(&home, &site, "default");

    home.case("SIGTERM takes a last checkpoint", || {
        let everything = home.processes();
        let service = home.service_pid();
        home.ok(&["eval", "sessionStorage.last = 'word'"]);
        signal(service, SIGTERM);
        eventually("the service has left", || {
            !everything.iter().any(|process| process.pid == service && process.is_running())
        });
        assert!(!everything.iter().any(Process::is_running));
        assert_eq!(home.ok(&["eval", "sessionStorage.last"]), "word");
    });

    home.case("daemon stop ends the session although its service is dead", || {
        signal(home.service_pid(), SIGKILL);
        assert_eq!(home.ok(&["daemon", "stop"]), "Daemon stopped.");
        assert_eq!(home.stored_files(), Vec::<std::path::PathBuf>::new());
        assert_contains(&home.ok(&["daemon", "start"]), "Daemon started (pid ");
        home.ok(&["go", &site.url("/")]);
        assert_eq!(login::whoami(&home, "default"), "nobody");
    });
}

#[test_on(bridge)]
fn a_killed_client_cancels_its_command(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page("<body><script>fetch('/loaded')</script>"));
    let waiting = home.spawn(&["click", &site.url("/"), "button", "--timeout", "5m"]);
    eventually("the command is under way", || !site.requests("/loaded").is_empty());
    drop(waiting);
    let add = "document.body.innerHTML = '<button onclick=\"this.remove()\">Late</button>'; new Promise((done) => setTimeout(done, 500))";
    home.ok(&["eval", add, "--timeout", "10s"]);
    assert_eq!(home.ok(&["count", "button"]), "1");
}

#[test]
fn a_session_keeps_its_proxy_and_time_zone_whichever_shell_wakes_it() {
    let (home, proxy) =
        (Home::new(), Site::with(|request| Some(Response::html(format!("<p>proxied {}", request.path)))));
    let mut first = home.command(&["go", "http://shop.example.test/cart"]);
    first.env("http_proxy", proxy.url("")).env("TZ", "Asia/Tokyo");
    assert_eq!(Running::start(&mut first).wait().code, 0);
    let seen = || {
        home.ok(&[
            "eval",
            "`${document.body.innerText} in ${Intl.DateTimeFormat().resolvedOptions().timeZone}`",
        ])
    };
    let expected = "proxied http://shop.example.test/cart in Asia/Tokyo";

    home.case("after sleep", || {
        home.ok(&["title", "--idle-timeout", "200"]);
        eventually("it sleeps", || home.session("default")["state"] == "asleep");
        home.ok(&["title", "--idle-timeout", "0"]);
        assert_eq!(seen(), expected);
    });
    home.case("after a restart of the service", || {
        home.ok(&["service", "stop"]);
        assert_eq!(seen(), expected);
    });
    home.case("a tab that fails to load is not reported as restored", || {
        home.ok(&["service", "stop"]);
        drop(proxy);
        let told = home.run(&["url"]).stderr;
        assert_contains(&told, "but not every tab");
        assert_contains(&told, "the tab at http://shop.example.test/cart could not be loaded again");
    });
}
