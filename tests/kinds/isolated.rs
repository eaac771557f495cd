//! Isolated pages, and commands that name their page.

use crate::support::{Endpoint, Home, Site, assert_contains, eventually, login, test_on};

/// Opens an isolated page, logs it in as "other", and returns its id.
fn log_in_isolated(home: &Home, site: &Site) -> String {
    let said = home.ok(&["page", "new", "--isolated", &site.url("/login")]);
    let rest = said
        .strip_prefix(&format!("New isolated page opened and navigated to {} (page: ", site.url("/login")));
    home.ok(&[
        "batch",
        "fill input other@example.test",
        "click button --until-text Welcome",
        "eval localStorage.who=`other`",
    ]);
    rest.expect(&said).trim_end_matches(')').into()
}

fn state_of(home: &Home, page: &str) -> String {
    let ask = "fetch('/').then((it) => it.text()).then((it) => it.match(/Welcome, (\\w+)/)[1] + ' ' + localStorage.who)";
    home.ok(&["--page-id", page, "eval", ask])
}

fn keeps_two_logins_apart(home: &Home) {
    let site = login::site();
    login::log_in(home, &site, "default");
    home.ok(&["batch", "eval localStorage.who=`default`", "viewport 500 400"]);
    let first = home.json(&["pages"])["data"][0]["page"].as_str().unwrap().to_owned();
    let other = log_in_isolated(home, &site);

    home.case("each has its own cookies and storage, and the session's emulation", || {
        assert_eq!([state_of(home, &first), state_of(home, &other)], ["default default", "other other"]);
        assert_contains(&home.ok(&["cookies"]), "user=other");
        assert_contains(&home.ok(&["--page-id", &first, "cookies"]), "user=default");
        assert!(!home.ok(&["--page-id", &first, "storage"]).contains("other"));
        assert_eq!(home.ok(&["eval", "innerWidth"]), "500");
    });

    home.case("a plain new page has the session's login", || {
        home.ok(&["page", "new", &site.url("/third")]);
        assert_eq!(home.ok(&["text", "h1"]), "Welcome, default");
        home.ok(&["page", "switch", &other]);
    });

    home.case("a crash keeps both logins, the order and the ids", || {
        let before = home.ok(&["pages", "--all"]);
        home.await_checkpoint("default", &format!("\"{other}\"]}}"));
        home.crash(&["default"]);
        assert_eq!(home.ok(&["pages", "--all"]), before);
        assert_eq!(home.ok(&["text", "h1"]), "Welcome, other");
        assert_eq!([state_of(home, &first), state_of(home, &other)], ["default default", "other other"]);
    });

    home.case("its login ends with it", || {
        assert_eq!(home.ok(&["page", "close", &other]), "Closed page 1");
        assert_contains(&home.refusal("default", &["--page-id", &other, "title"]), "no_such_page");
        let checkpoint = home.state("sessions/default/checkpoint.json");
        eventually("the checkpoint has lost it", || {
            !std::fs::read_to_string(&checkpoint).unwrap().contains("\"other\"")
        });
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn an_isolated_page_has_a_login_of_its_own(endpoint: Endpoint) {
    keeps_two_logins_apart(&Home::on(endpoint));
}

#[test]
fn so_has_one_of_a_light_session() {
    keeps_two_logins_apart(&Home::new().env("VIBIUM_LIGHT", "1"));
}

#[test]
fn tools_take_a_page_and_refs_are_kept_for_each() {
    Home::new().assert_script_passes("mcp/pages.js", &login::site());
}
