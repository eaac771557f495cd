//! A tab that crashes, or is stuck in a loop.

use serde_json::json;

use super::recovery_notice;
use crate::support::processes::{SIGKILL, signal};
use crate::support::{Endpoint, Home, assert_contains, await_some, each, eventually, login, test_on};

#[test_on(bridge, chromedriver, extended(firefox))]
fn a_killed_renderer_costs_only_its_own_tab(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    login::log_in(&home, &site, "default");
    home.ok(&["eval", "sessionStorage.mark = window.mark = 'set'"]);
    let (browser, first) = (home.browser_pid("default"), home.renderer("default"));
    home.ok(&["page", "new", &site.other_url("/other")]);
    home.ok(&["batch", "eval 'window.mark = `untouched`'", "page switch 0"]);
    let in_flight = home.spawn(&["--json", "eval", "fetch('/started').then(() => new Promise(() => {}))"]);
    eventually("the command is under way", || !site.requests("/started").is_empty());
    signal(first, SIGKILL);

    home.case("the command in flight fails, and is not sent again", || {
        let failed = in_flight.wait().json();
        assert_eq!(failed["code"], "crashed", "{failed}");
        assert_eq!(site.requests("/started").len(), 1);
    });

    home.case("the tab is loaded again, with its session storage", || {
        let reply = home.json(&[
            "eval",
            "[document.querySelector('h1').textContent, window.mark ?? null, sessionStorage.mark]",
        ]);
        assert_eq!(reply["data"], json!(["Welcome, default", null, "set"]));
        assert_contains(&recovery_notice(&reply), "a tab crashed");
    });

    home.case("the other tab is untouched", || {
        home.ok(&["page", "switch", "1"]);
        assert_eq!(home.ok(&["eval", "window.mark"]), "untouched");
    });

    home.case("a tab in the background is loaded again too", || {
        home.ok(&["page", "switch", "0"]);
        let hidden = home.renderer("default");
        home.ok(&["page", "switch", "1"]);
        let loads = site.requests("/home").len();
        signal(hidden, SIGKILL);
        eventually("a tab in the background is loaded again too", || site.requests("/home").len() > loads);
        home.ok(&["page", "switch", "0"]);
        assert_eq!(home.ok(&["text", "h1"]), "Welcome, default");
    });

    home.case("the browser is the same", || {
        assert_eq!(home.browser_pid("default"), browser);
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_page_in_an_endless_loop_can_be_left(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    let spin = |script: &str| {
        home.ok(&["eval", &site.url("/"), script]);
        let stuck = await_some("the page is stuck", || {
            Some(home.json(&["title", "--timeout", "300"])).filter(|it| it["ok"] == false)
        });
        assert_eq!(stuck["code"], "timeout");
        assert_contains(stuck["error"].as_str().unwrap(), "not responding");
    };

    home.case("go leaves it", || {
        each(["setTimeout(() => { for (;;); }, 50)", "setInterval(() => { for (;;); }, 50)"], |script| {
            spin(script);
            home.ok(&["go", &site.url("/free")]);
            assert_eq!(home.ok(&["pages"]), format!("[0] {}\n", site.url("/free")));
        });
    });

    home.case("page close closes it", || {
        spin("setTimeout(() => { for (;;); }, 50)");
        home.ok(&["page", "close"]);
    });

    home.case("stop ends its session", || {
        spin("setTimeout(() => { for (;;); }, 50)");
        assert_eq!(home.ok(&["stop"]), "Browser session closed");
    });
}
