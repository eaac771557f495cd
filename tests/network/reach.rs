//! Added headers, HTTP authentication and proxies.

use crate::support::{
    Browser, Endpoint, Home, Request, Response, Site, WAIT_LIMIT, assert_contains, test_on,
};

/// `ann:s3cret`
const LOGIN: &str = "Basic YW5uOnMzY3JldA==";

pub fn route(request: &Request) -> Option<Response> {
    Some(match request.path.as_str() {
        "/away" => Response::redirect(&request.query),
        "/private" if request.header("authorization") == LOGIN => Response::html("welcome"),
        "/private" => Response::html("who?").status(401).header("WWW-Authenticate", "Basic realm=test"),
        "/echo" => Response::html(format!("<p>team={}", request.header("x-team"))),
        _ => return None,
    })
}

/// Answers for every host itself, if it is given [`LOGIN`].
pub fn proxy() -> Site {
    Site::with(|request| {
        Some(match request.header("proxy-authorization") {
            LOGIN => Response::html(format!("<p>proxied {}", request.path)),
            _ => Response::html("").status(407).header("Proxy-Authenticate", "Basic realm=proxy"),
        })
    })
}

#[test_on(bridge, chromedriver, firefox)]
fn a_header_goes_to_its_origin_alone(endpoint: Endpoint) {
    let browser = Browser::with(endpoint, route);
    let (own, other) = (browser.site.url("/echo"), browser.site.other_url("/echo"));
    browser.ok(&["header", "X-Team: qa", "--origin", &browser.site.url("")]);
    assert_eq!(browser.ok(&["text", &browser.site.url(&format!("/away?{other}")), "p"]), "team=");
    assert_eq!(browser.ok(&["text", &browser.site.other_url(&format!("/away?{own}")), "p"]), "team=qa");
    assert_eq!(
        browser.ok(&["eval", &other, "fetch('/echo', {headers: {'X-Team': 'qa'}}).then((it) => it.text())"]),
        "<p>team=qa"
    );
    assert_eq!(browser.ok(&["headers"]), format!("{} header X-Team", browser.site.url("")));
    browser.fails_with(&["header", "Cookie: a=b", "--origin", &own], "invalid_argument", "`cookies`");
    browser.ok(&["header", "clear"]);
    assert_eq!(browser.fetch("/echo", ""), "200 <p>team=");
}

#[test_on(bridge, chromedriver, firefox)]
fn a_login_answers_its_origin_alone(endpoint: Endpoint) {
    let browser = Browser::with(endpoint, route);
    let origin = browser.site.url("");
    browser.ok(&["auth", "ann", "wrong", "--origin", &origin]);
    assert_contains(
        &browser.notices(&["go", &browser.site.url("/private")]),
        "has refused the login of \"ann\"",
    );
    browser.ok(&["auth", "ann", "s3cret", "--origin", &origin]);
    assert_eq!(browser.ok(&["text", &browser.site.url("/private"), "body"]), "welcome");

    let before = browser.site.requests("/private").len();
    let elsewhere = browser.site.url(&format!("/away?{}", browser.site.other_url("/private")));
    assert_contains(&browser.notices(&["go", &elsewhere]), "authentication: http://localhost");
    assert!(
        browser.site.requests("/private")[before..]
            .iter()
            .all(|request| request.header("authorization").is_empty())
    );
}

#[test]
fn a_first_challenge_to_a_script_or_a_subresource_is_a_notice_and_leaves_the_page_usable() {
    let browser = Browser::with(Endpoint::Bridge, |request| {
        if request.path == "/poll" {
            std::thread::sleep(WAIT_LIMIT);
        }
        route(request)
    });
    let button = "<button onclick=log.push('clicked')>Go</button>";
    let in_session = |name, args: &[&str]| browser.notices(&[&["--light", "--session", name], args].concat());
    browser.case("a script's request", || {
        in_session("script", &["go", &browser.site.url(&browser.serve(button))]);
        let notices = in_session("script", &["eval", "fetch('/private').catch(() => 0)"]);
        assert_contains(&notices, &format!("probably for {}", browser.site.url("/private")));
        in_session("script", &["click", "button"]);
        let again = "fetch('/private').then((answer) => log + answer.status)";
        assert_eq!(browser.ok(&["--session", "script", "eval", again]), "clicked401");
    });
    browser.case("a subresource", || {
        let url = browser.site.url(&browser.serve("<p>Hi<img src=/private>"));
        assert_contains(
            &browser.fails(&["--light", "--session", "image", "go", &url]),
            "asks for HTTP authentication",
        );
        assert_contains(&in_session("image", &["go", &url]), "asks for HTTP authentication");
    });
    browser.case("a slow request goes on when a frame or a window takes the focus", || {
        browser.show(
            "<script>fetch('/poll').catch(() => log.push('stopped')); onkeydown = (event) => log.push(event.code)\
             </script><iframe srcdoc='<input>'></iframe>",
        );
        browser.eval("frames[0].document.querySelector('input').focus()");
        browser.eval("void open('about:blank', '', 'width=200,height=200')");
        browser.ok(&["page", "close", "1"]);
        assert_eq!(browser.take_log(), "");
    });
}

#[test]
fn a_challenge_that_nobody_answers_is_a_notice() {
    let browser = Browser::with(Endpoint::Bridge, route);
    assert_contains(&browser.notices(&["go", &browser.site.url("/private")]), "asks for HTTP authentication");
    browser.open("/echo");
    assert_eq!(browser.fetch("/private", ""), "401 who?");

    browser.ok(&["auth", "ann", "s3cret", "--origin", &browser.site.url("")]);
    browser.ok(&["header", "X-Team: qa", "--origin", &browser.site.url("")]);
    browser.after_each_loss(|| {
        assert_eq!([browser.fetch("/private", ""), browser.ok(&["text", "p"])], ["200 welcome", "team=qa"])
    });
}

#[test_on(chromedriver)]
fn a_proxys_login_is_refused_where_its_challenge_looks_like_a_servers(endpoint: Endpoint) {
    assert_contains(
        &Home::on(endpoint).fails(&["start", "--proxy", "ann:s3cret@127.0.0.1:1"]),
        "cannot log in to a proxy",
    );
}

#[test_on(bridge, extended(firefox))]
fn a_proxy_gets_its_login_and_all_but_the_bypassed_hosts(endpoint: Endpoint) {
    let (proxy, site, home) = (proxy(), Site::page("<p>direct"), Home::on(endpoint));
    let url = format!("http://ann:s3cret@127.0.0.1:{}", proxy.port);
    home.ok(&["start", "--proxy", &url, "--proxy-bypass", "localhost"]);
    assert_eq!(home.ok(&["text", &site.other_url("/"), "p"]), "direct");
    assert_eq!(home.ok(&["text", &site.url("/"), "p"]), format!("proxied {}", site.url("/")));
    let conflict = home.fails(&["title", "--proxy", "127.0.0.1:1"]);
    assert!(conflict.contains("already runs") && !conflict.contains("s3cret"), "{conflict}");

    home.ok(&["service", "restart"]);
    assert_eq!(home.ok(&["text", &site.url("/later"), "p"]), format!("proxied {}", site.url("/later")));
}
