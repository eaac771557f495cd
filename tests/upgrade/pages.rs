//! What the pages of one session keep.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::support::processes::{SIGKILL, signal};
use crate::support::{Browser, Endpoint, Home, Response, Site, assert_contains, eventually, login};

fn browser() -> Browser {
    Browser::with(Endpoint::Bridge, |request| match request.path.as_str() {
        "/file" => Some(
            Response::new("text/plain", "figures")
                .header("Content-Disposition", "attachment; filename=a.txt"),
        ),
        _ => login::route(request),
    })
}

#[test]
fn pages_go_on_as_they_were() {
    let browser = browser();
    login::log_in(&browser, &browser.site, "default");
    browser.ok(&[
        "batch",
        "viewport 700 500",
        "init-script 'window.runs = (window.runs ?? 0) + 1'",
        "clock set-timezone Asia/Tokyo",
        "locale de-DE",
        "permission notifications granted",
    ]);
    browser.ok(&["route", "**/api", "--body", "routed"]);
    let inner = browser.site.other_url(&browser.serve("<input id=inner>"));
    browser.show(&format!(
        "<input id=name><button onclick='log.push(event.isTrusted)'>Save</button><a href=/file>File</a><iframe src={inner}></iframe>\
         <script>addEventListener('resize', () => log.push('resized'))</script>"
    ));
    browser.ok(&["batch", "fill '#name' draft", "eval 'void (window.kept = 42)'", "click a"]);
    eventually("the file has arrived", || browser.state("sessions/default/downloads/a.txt").exists());
    browser.ok(&["batch", &format!("page new {}", browser.site.url("/second")), "page switch 0"]);
    let (save, pages) = (browser.find_ref("Save"), browser.json(&["pages"])["data"].clone());
    let pids = (browser.service_pid(), browser.browser_pid("default"));
    browser.take_log();

    assert_contains(&browser.ok(&["service", "upgrade"]), "Still running: default");

    browser.case("the next command is told, and the processes are the same", || {
        assert_contains(
            &browser.notices(&["title"]),
            "service: the service was upgraded while the pages went on",
        );
        assert_eq!((browser.service_pid(), browser.browser_pid("default")), pids);
    });
    browser.case("form contents, script state and the tabs stay", || {
        assert_eq!(browser.ok(&["value", "#name"]), "draft");
        assert_eq!(browser.eval("[kept, runs, innerWidth].join()"), "42,1,700");
        assert_eq!(browser.json(&["pages"])["data"], pages);
    });
    browser.case("a ref still works, and the page saw nothing else", || {
        browser.ok(&["click", &save]);
        assert_eq!(browser.take_log(), "true");
    });
    browser.case("the locale and a permission stay", || {
        let seen = "[(0.5).toLocaleString(), (await navigator.permissions.query({name: 'notifications'})).state].join(' ')";
        assert_eq!(browser.eval(seen), "0,5 granted");
    });
    browser.case("a route still answers", || {
        assert_eq!(browser.eval("fetch('/api').then((it) => it.text())"), "routed")
    });
    browser.case("a download can still be waited for", || {
        assert_contains(&browser.ok(&["wait", "download"]), "a.txt")
    });
    browser.case("a frame of another site takes input", || {
        assert_contains(
            &browser.ok(&[
                "batch",
                "frame localhost",
                "fill '#inner' deep",
                "value '#inner'",
                "page switch 0",
            ]),
            "deep",
        );
    });
    browser.case("history stays, and a new document gets each setting once", || {
        browser.ok(&["back"]);
        assert_eq!(browser.ok(&["text", "h1"]), "Welcome, default");
        browser.ok(&["reload"]);
        let settings = "[runs, innerWidth, Intl.DateTimeFormat().resolvedOptions().timeZone].join()";
        assert_eq!(browser.eval(settings), "1,700,Asia/Tokyo");
    });
    browser.case("a reset forgets everything", || {
        browser.ok(&["reset"]);
        browser.open("/home");
        assert_eq!(
            browser.eval("[document.querySelector('h1').textContent, window.runs].join()"),
            "Welcome, nobody,"
        );
    });
}

#[test]
fn an_open_dialog_can_be_answered_afterwards() {
    let browser = browser();
    browser.show("<button onclick='log.push(prompt(`Name?`))'>Ask</button>");
    browser.ok(&["click", "button"]);
    browser.ok(&["service", "upgrade"]);
    browser.fails_with(&["text", "button"], "dialog_open", "Name?");
    browser.ok(&["dialog", "accept", "Ann"]);
    assert_eq!(browser.take_log(), "Ann");
}

#[test]
fn a_mouse_button_stays_down_where_it_was() {
    let browser = browser();
    browser.show("<p>Text</p><script>onmouseup = (event) => log.push(event.x)</script>");
    browser.ok(&["batch", "click p", "eval 'log = []'", "mouse move 300 200", "mouse down"]);
    browser.ok(&["service", "upgrade"]);
    browser.ok(&["mouse", "up"]);
    assert_eq!(browser.take_log(), "300");
}

#[test]
fn a_notice_that_nobody_has_read_stays() {
    let browser = browser();
    browser.open("/home");
    let old = browser.browser_pid("default");
    signal(old, SIGKILL);
    browser.await_new_browser(old);
    browser.ok(&["service", "upgrade"]);
    assert_contains(&browser.notices(&["title"]), "recovery: the browser");
}

#[test]
fn a_crash_afterwards_keeps_what_was_stored_before_and_since() {
    let browser = browser();
    login::log_in(&browser, &browser.site, "default");
    browser.eval("localStorage.left = sessionStorage.left = 'before'");
    browser.ok(&["go", &browser.site.other_url("/other")]);
    browser.ok(&["service", "upgrade"]);
    // The document has to report this as it goes, through the channel that the old service gave it.
    browser.eval(&format!("localStorage.late = 'since'; location = '{}'; 0", browser.site.url("/last")));
    browser.await_checkpoint("default", "since");
    browser.await_checkpoint("default", "/last");
    let old = browser.browser_pid("default");
    signal(old, SIGKILL);
    browser.await_new_browser(old);
    assert_eq!(login::whoami(&browser, "default"), "default");
    assert_eq!(browser.eval("localStorage.left + sessionStorage.left"), "beforebefore");
    assert_eq!(browser.ok(&["eval", &browser.site.other_url("/other"), "localStorage.late"]), "since");
}

#[test]
fn commands_and_requests_of_the_meantime_are_each_served_once() {
    let browser = browser();
    browser.ok(&["route", "**/api", "--body", "routed"]);
    browser.show(
        "<button onclick='clicks++'>Count</button><script>clicks = 0; answers = [];\
         (async () => { for (;;) answers.push(await fetch('/api').then((it) => it.text(), String)) })()</script>",
    );
    let is_done = AtomicBool::new(false);
    let clicks = std::thread::scope(|scope| {
        let clicker = scope.spawn(|| {
            std::iter::repeat_with(|| browser.ok(&["click", "button"]))
                .take_while(|_| !is_done.load(Relaxed))
                .count()
                + 1
        });
        let upgrades = [(); 5].map(|()| browser.run(&["service", "upgrade"]));
        is_done.store(true, Relaxed);
        upgrades.iter().for_each(|upgrade| assert_contains(&upgrade.stdout, "Still running: default"));
        clicker.join().unwrap()
    });
    assert_eq!(browser.eval("clicks"), clicks.to_string());
    let so_far = browser.eval("answers.length");
    browser.ok(&["wait", "fn", &format!("answers.length > {so_far}")]);
    assert_eq!(browser.eval("[...new Set(answers)].join()"), "routed");
    assert!(browser.site.requests("/api").is_empty());
}

#[test]
fn an_open_websocket_stays() {
    Home::new().assert_script_passes("upgrade/websocket.js", &Site::new());
}
