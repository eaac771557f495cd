//! `go`, `back`, `forward` and `reload`.

use crate::support::{Browser, Endpoint, Response, assert_contains, each, login, test_on};

/// Its router cancels a move to `#list`.
const ROUTER: &str = "<button onclick=\"history.pushState(0, '', '#edit')\">Edit</button>
    <script>navigation.onnavigate = (event) => !event.destination.url.endsWith('#list')</script>";

#[test_on(bridge, chromedriver, firefox)]
fn navigating_reports_where_it_ended(endpoint: Endpoint) {
    let browser = Browser::with(endpoint, |request| match request.path.as_str() {
        "/missing" => Some(Response::html("<title>Gone</title>").status(404)),
        "/empty" => Some(Response::html("").status(500)),
        "/onward" => Some(Response::html("<script>location.replace('/b')</script>")),
        _ => login::route(request),
    });
    let site = &browser.site;

    browser.case("go fills in a missing scheme", || {
        browser.ok(&["go", &format!("127.0.0.1:{}/a", site.port)]);
        assert_eq!(browser.ok(&["url"]), site.url("/a"));
    });

    browser.case("back and forward step over a page that replaced itself", || {
        browser.open("/a");
        browser.ok(&["go", &site.url("/onward")]);
        assert_eq!(browser.ok(&["title"]), "/b");
        assert_eq!((browser.ok(&["back"]), browser.ok(&["title"])), ("Navigated back".into(), "/a".into()));
        assert_eq!(
            (browser.ok(&["forward"]), browser.ok(&["url"])),
            ("Navigated forward".into(), site.url("/b"))
        );
    });

    browser.case("forward fails at the end of the history", || {
        browser.open("/b");
        assert_contains(&browser.fails(&["forward"]), "no such history entry");
    });

    browser.case("reload asks the server again", || {
        browser.open("/b");
        let before = site.requests("/b").len();
        assert_eq!(browser.ok(&["reload"]), "Page reloaded");
        assert_eq!(site.requests("/b").len(), before + 1);
    });

    browser.case("back undoes a pushState", || {
        browser.open("/b");
        browser.ok(&["eval", "history.pushState(null, '', '/pushed')"]);
        browser.ok(&["back"]);
        assert_eq!(browser.ok(&["url"]), site.url("/b"));
    });

    browser.case("an error status is a success with a notice", || {
        each([("/missing", 404), ("/empty", 500)], |(path, status)| {
            let reply = browser.json(&["go", &site.url(path)]);
            assert_eq!((&reply["ok"], &reply["data"]["status"]), (&true.into(), &status.into()), "{reply}");
            assert_eq!(reply["notices"][0]["kind"], "http_status");
        });
    });

    browser.case("a refused connection is a failure", || {
        let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let refused = browser.json(&["go", &format!("http://{closed}/")]);
        assert_eq!(refused["code"], "navigation_failed");
        assert_contains(refused["error"].as_str().unwrap(), "CONNECTION_REFUSED");
    });

    // Only Chrome has such a timer.
    if endpoint != Endpoint::Firefox {
        browser.case("the error page does not try again by itself", || {
            browser.ok(&["wait", "fn", "location.protocol == 'chrome-error:'"]);
            assert_eq!(browser.eval("await new Promise(done => setTimeout(done, 1500, 'stayed'))"), "stayed");
        });
    }

    let path = browser.serve(ROUTER);
    let page = site.url(&path);
    browser.open(&path);

    browser.case("a router's move is reported", || {
        assert_eq!(browser.notices(&["click", "button"]), format!("navigation: navigated to {page}#edit\n"));
    });

    browser.case("a move that the router cancels is a failure", || {
        let (timeout, code, words) = match endpoint {
            _ if endpoint.has_gap("cancelled navigation") => {
                ("3s", "timeout", "waiting for the page to load")
            }
            Endpoint::Chromedriver => ("30s", "navigation_failed", "net::ERR_ABORTED"),
            _ => ("30s", "navigation_failed", "the page cancelled it"),
        };
        browser.fails_with(&["go", &format!("{page}#list"), "--timeout", timeout], code, words);
        assert_eq!(browser.ok(&["url"]), format!("{page}#edit"));
    });

    browser.case("a move that the router allows is a success", || {
        browser.ok(&["go", &format!("{page}#help")]);
    });
}
