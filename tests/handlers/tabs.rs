//! `pages`, `page`, `frames` and `frame`.

use crate::support::{Browser, Endpoint, Response, assert_contains, login, test_on};

#[test_on(bridge, chromedriver, firefox)]
fn commands_go_to_the_chosen_page_or_frame(endpoint: Endpoint) {
    let browser = Browser::with(endpoint, |request| match request.path.as_str() {
        "/" => Some(Response::html(format!(
            "<iframe name=side src='http://{}/inner'></iframe>",
            request.header("host").replace("127.0.0.1", "localhost")
        ))),
        _ => login::route(request),
    });
    let site = &browser.site;
    browser.ok(&["go", &site.url("/")]);

    browser.case("frames lists a frame by its name", || {
        assert_eq!(browser.json(&["frames"])["data"][0]["name"], "side");
    });

    browser.case("an unknown frame is refused", || {
        assert_contains(&browser.fails(&["frame", "x-y"]), "no frame matching \"x-y\"");
    });

    browser.case("commands act in the chosen frame until a page is chosen", || {
        browser.ok(&["frame", "side"]);
        assert_eq!(browser.ok(&["title"]), "/inner");
        browser.ok(&["go", &site.other_url("/moved")]);
        assert_eq!(browser.ok(&["url"]), site.other_url("/moved"));
        assert_eq!(browser.json(&["page", "switch", "0"])["data"]["url"], site.url("/"));
        assert_eq!(browser.ok(&["url"]), site.url("/"));
    });

    browser.case("a new page is listed, and closing it returns to the first", || {
        browser.ok(&["page", "new", &site.url("/second")]);
        assert_eq!(browser.ok(&["pages"]), format!("[0] {}\n[1] {}\n", site.url("/"), site.url("/second")));
        assert_contains(&browser.fails(&["page", "switch", "9"]), "page index 9 out of range (0-1)");
        assert_eq!(browser.ok(&["page", "close"]), "Closed page 1");
        assert_eq!(browser.ok(&["url"]), site.url("/"));
    });

    browser.case("closing the last page leaves a blank one", || {
        browser.ok(&["page", "close"]);
        assert_eq!(browser.ok(&["url"]), "about:blank");
    });

    browser.case("closing a frame's popup returns to the frame's page", || {
        let frame = browser.serve("<button onclick=window.open('/page/0')>Open</button>");
        let page = browser.serve(&format!("<iframe src={frame}></iframe>"));
        browser.open(&page);
        browser.ok(&["click", &browser.find_ref("Open")]);
        browser.ok(&["batch", "page switch 1", "page close"]);
        assert_eq!(browser.ok(&["url"]), browser.site.url(&page));
    });
}
