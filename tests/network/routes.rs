//! Faking responses.

use crate::support::{Browser, Endpoint, Request, Response, assert_contains, each, eventually, test_on};

fn route(request: &Request) -> Option<Response> {
    Some(match request.path.as_str() {
        "/cached.js" => {
            Response::new("text/javascript", "log.push('real')").header("Cache-Control", "max-age=999")
        }
        "/worker.js" => {
            Response::new("text/javascript", "fetch('/api/worker').then((it) => it.text()).then(postMessage)")
        }
        "/shared.js" => Response::new(
            "text/javascript",
            "onconnect = ({ports: [port]}) => (port.onmessage = () => fetch('/api/shared').then((it) => it.text()).then((it) => port.postMessage(it)))",
        ),
        "/service.js" => Response::new(
            "text/javascript",
            "onactivate = () => clients.claim(); onfetch = (it) => { if (it.request.url.endsWith('/through')) it.respondWith(fetch('/api/service')) }",
        ),
        path if path.starts_with("/api/") => Response::html("real"),
        _ => return None,
    })
}

#[test_on(bridge, chromedriver, firefox)]
fn a_route_answers_fails_or_delays(endpoint: Endpoint) {
    let browser = Browser::with(endpoint, route);
    browser.show("");

    browser.case("the newest wins, for its method and its number of times", || {
        browser.ok(&["route", "**/api/*", "--body", "old"]);
        browser.ok(&["route", "**/api/a", "--status", "599", "--body", "new", "--times", "1"]);
        browser.ok(&["route", "**/api/a", "--abort", "--method", "post"]);
        let answers = [
            browser.fetch("/api/a", "method: 'POST'"),
            browser.fetch("/api/a", ""),
            browser.fetch("/api/a", ""),
        ];
        assert_eq!(answers, ["failed", "599 new", "200 old"]);
        assert_eq!(
            browser.ok(&["routes"]),
            "POST **/api/a -> abort, hits: 1\n**/api/a -> 599, hits: 1 of 1\n**/api/* -> 200, hits: 1"
        );
        assert!(browser.site.requests("/api/a").is_empty());
        assert_contains(&browser.ok(&["requests", "--status", "599"]), "(route)");
    });

    browser.case("a file goes byte for byte, with its type and the given headers", || {
        std::fs::write(browser.path("dot.png"), [0, 255, 128]).unwrap();
        browser.ok(&["route", "/dot", "--file", "dot.png", "--header", "X-Fake: yes"]);
        let read = "fetch('/dot').then(async (it) => [it.headers.get('content-type'), it.headers.get('x-fake'), await it.bytes()].join())";
        assert_eq!(browser.eval(read), "image/png,yes,0,255,128");
    });

    browser.case("a fake on another origin passes its preflight", || {
        let options = "method: 'PUT', credentials: 'include', headers: {'X-Custom': '1'}";
        browser.ok(&["route", "**/api/cors", "--body", "fake", "--method", "PUT"]);
        assert_eq!(browser.fetch(&browser.site.other_url("/api/cors"), options), "200 fake");
        assert!(browser.site.requests("/api/cors").is_empty());
    });

    browser.case("a delay alone leaves the answer to the server", || {
        browser.ok(&["route", "**/api/slow", "--delay", "300"]);
        let timed = "(async (began) => [await (await fetch('/api/slow')).text(), performance.now() - began >= 300].join())(performance.now())";
        assert_eq!(browser.eval(timed), "real,true");
    });

    browser.case("unroute", || {
        assert_eq!(browser.ok(&["unroute", "**/api/a"]), "Removed 2 route(s)");
        browser.fails_with(&["unroute", "**/api/a"], "invalid_argument", "no route has the glob");
        browser.ok(&["unroute"]);
        assert_eq!(browser.fetch("/api/a", ""), "200 real");
    });

    browser.case("bad input adds nothing", || {
        let rows: [(&[&str], &str); 6] = [
            (&["*.png", "--abort"], "has to match a whole URL"),
            (&["**", "--abort", "--body", "x"], "only one of"),
            (&["**", "--file", "missing"], "cannot read"),
            (&["**", "--header", "no colon"], "invalid header"),
            (&["**", "--status", "99"], "200 to 599"),
            (&["--har", "dot.png"], "cannot read"),
        ];
        each(rows, |(args, words)| assert_contains(&browser.fails(&[&["route"], args].concat()), words));
        assert_eq!(browser.ok(&["routes"]), "No routes");
    });
}

#[test]
fn routes_hold_in_frames_popups_workers_and_caches() {
    let browser = Browser::with(Endpoint::Bridge, route);
    let page = browser.serve("<script src=/cached.js></script>");
    browser.open(&page);
    browser.eval("navigator.serviceWorker.register('/service.js').then(() => navigator.serviceWorker.ready).then(() => 0)");
    browser.ok(&["route", "**/api/*", "--body", "fake"]);
    browser.ok(&["route", "**/cached.js", "--body", "log.push('fake')", "--content-type", "text/javascript"]);
    browser.open(&page);
    assert_eq!(browser.take_log(), "fake");
    assert_eq!(
        browser.eval("new Promise((done) => (new Worker('/worker.js').onmessage = (it) => done(it.data)))"),
        "fake"
    );
    assert_eq!(browser.fetch("/through", ""), "200 fake");

    let inner = browser.serve("<script>fetch('/api/inner').then((it) => it.text()).then((text) => (opener ?? parent).postMessage(text, '*'))</script>");
    let heard = |open: String| {
        browser.eval(&format!("new Promise((done) => {{ onmessage = (it) => done(it.data); {open} }})"))
    };
    let other = browser.site.other_url(&inner);
    assert_eq!(heard(format!("document.body.innerHTML = '<iframe src={other}></iframe>'")), "fake");
    assert_eq!(heard(format!("open('{other}')")), "fake");
    assert!(
        ["worker", "service", "inner"]
            .iter()
            .all(|name| browser.site.requests(&format!("/api/{name}")).is_empty())
    );
}

#[test]
fn a_shared_worker_is_routed_and_listed_for_as_long_as_a_tab_uses_it() {
    let browser = Browser::with(Endpoint::Bridge, route);
    let page =
        browser.site.url(&browser.serve("<script>const { port } = new SharedWorker('/shared.js')</script>"));
    let ask = || {
        browser.eval("new Promise((done) => { port.onmessage = (it) => done(it.data); port.postMessage(0) })")
    };
    browser.ok(&["batch", "route **/api/* --body fake", &format!("go {page}")]);
    assert_eq!(ask(), "fake");
    browser.ok(&["page", "new", &page]);
    assert_eq!(ask(), "fake");
    browser.ok(&["page", "close", "0"]);
    assert_eq!(ask(), "fake");
    assert_eq!(browser.site.requests("/shared.js").len(), 1);
    assert_contains(&browser.ok(&["requests"]), "/api/shared 200");

    browser.ok(&["batch", "page new", "page close 0", "unroute", &format!("go {page}")]);
    assert_eq!(ask(), "real");
    browser.ok(&["batch", "route **/api/* --body late", "page new", "page close 0", &format!("go {page}")]);
    assert_eq!(ask(), "late");
}

#[test]
fn routes_are_one_sessions_and_last_until_reset() {
    let browser = Browser::with(Endpoint::Bridge, route);
    let fetched_by = |session: &str, flags: &[&str]| {
        browser.ok(&[
            &[
                "--session",
                session,
                "eval",
                &browser.site.url("/page/0"),
                "fetch('/api/a').then((it) => it.text())",
            ],
            flags,
        ]
        .concat())
    };
    browser.ok(&["start", "--light"]);
    browser.show("<script>fetch('/api/load')</script>");
    browser.ok(&["route", "**/api/*", "--body", "fake"]);
    browser.ok(&["route", "**/api/once", "--body", "once", "--times", "1"]);
    browser.ok(&["throttle", "--latency", "200"]);
    assert_eq!(browser.fetch("/api/once", ""), "200 once");
    assert_eq!(
        [fetched_by("light", &["--light"]), fetched_by("guest", &["--join", "default"])],
        ["real", "real"]
    );
    browser.ok(&["page", "new", "--isolated", &browser.site.url("/page/0")]);
    assert_eq!(browser.fetch("/api/a", ""), "200 fake");
    each(["light", "guest"], |session| drop(browser.ok(&["--session", session, "stop"])));

    eventually("the pages have made their requests", || browser.site.requests("/api/load").len() == 3);
    browser.after_each_loss(|| {
        assert_eq!(browser.fetch("/api/once", ""), "200 fake");
        assert_eq!(browser.site.requests("/api/load").len(), 3, "a restored page has reached the server");
        assert_eq!(browser.eval("(async (began) => (await fetch('/worker.js'), performance.now() - began >= 190))(performance.now())"), "true");
    });
    browser.ok(&["reset"]);
    assert_eq!(fetched_by("default", &[]), "real");
}
