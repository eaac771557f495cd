//! What an action reports of its effects: dialogs, popups, errors and navigations.

use std::time::Duration;

use crate::support::{Browser, Endpoint, Request, Response, assert_contains, each, eventually, test_on};

/// Answers `/slow` late, so that an action which does not wait for its navigation returns too early.
fn routes(request: &Request) -> Option<Response> {
    match request.path.as_str() {
        "/slow" => {
            std::thread::sleep(Duration::from_millis(600));
            Some(Response::redirect("/arrived"))
        }
        "/arrived" => Some(Response::html("<button>Arrived</button>").status(201)),
        "/file" => {
            Some(Response::new("text/csv", "a,b").header("Content-Disposition", "attachment; filename=a.csv"))
        }
        _ => None,
    }
}

/// Serves a page with a control for each effect, and returns its path.
fn serve_controls(browser: &Browser) -> String {
    let popup = browser.serve("<button onclick=window.close()>Close</button>");
    browser.serve(&format!(
        "<button id=dead>Dead</button><button id=live onclick=this.append('!')>Live</button>
        <button id=ask onclick=\"log.push(confirm('Sure?'))\">Ask</button>
        <button id=boom onclick=\"throw new Error('boom')\">Boom</button>
        <button id=pop onclick=\"window.open('{popup}')\">Pop</button><a id=file href=/file>File</a>
        <form><input aria-label=Town required><button id=invalid>Send</button></form>
        <form id=slow method=post action=/slow><input id=field><button id=send>Send</button></form>
        <button id=scripted onclick=\"this.append('!'); slow.submit()\">Send</button>
        <button id=collect onclick=\"this.append(new FormData(slow))\">Collect</button>
        <button id=assign onclick=\"location = '/slow'\">Go</button><a id=link href=/slow>Go</a>"
    ))
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn an_action_reports_what_it_caused(endpoint: Endpoint) {
    let browser = Browser::with(endpoint, routes);
    let page = serve_controls(&browser);
    browser.open(&page);

    browser.case("a click that changes nothing says so", || {
        assert_contains(&browser.notices(&["click", "#dead"]), "no_change: nothing changed");
    });

    browser.case("a click that changes the page has no notice", || {
        assert_eq!(browser.notices(&["click", "#live"]), "");
    });

    browser.case("reading a form's data is not taken for a submission", || {
        assert_eq!(browser.notices(&["click", "#collect"]), "");
    });

    browser.case("an error that the page throws is reported", || {
        assert_contains(&browser.notices(&["click", "#boom"]), "page_error: ");
    });

    browser.case("a form that is not valid names the field", || {
        assert_contains(
            &browser.notices(&["click", "#invalid"]),
            "the form was not submitted: \"Town\" is not valid",
        );
    });

    browser.case("a dialog is reported, and blocks actions until it is answered", || {
        assert_contains(&browser.notices(&["click", "#ask"]), "dialog: a dialog is open (confirm \"Sure?\")");
        browser.fails_with(&["click", "#live"], "dialog_open", "dialog accept");
        browser.ok(&["dialog", "accept"]);
        assert_eq!(browser.take_log(), "true");
    });

    browser.case("a popup is reported, and its opener stays usable", || {
        assert_contains(&browser.notices(&["click", "#pop"]), "popup: page 1 opened");
        // The opener is in the background now.
        browser.eval("setTimeout(() => live.after('Later'), 200)");
        browser.ok(&["click", "#live", "--until-text", "Later"]);
        browser.ok(&["page", "switch", "1"]);
        browser.ok(&["click", "button"]);
        eventually("the opener is current", || browser.run(&["url"]).stdout.ends_with(&page));
    });

    browser.case("a download link starts its download", || {
        browser.ok(&["click", "#file"]);
        assert!(browser.ok(&["wait", "download"]).ends_with("a.csv"));
    });

    browser.case("every way to navigate is waited for and reported", || {
        let rows = [
            &["click", "#send"][..],
            &["click", "#scripted"],
            &["click", "#assign"],
            &["click", "#link"],
            &["press", "Enter", "#field"],
        ];
        each(rows, |action| {
            browser.open(&page);
            let notices = browser.notices(action);
            assert!(notices.contains("/arrived (HTTP 201)"), "{action:?}: {notices}");
            assert_eq!(browser.ok(&["map"]), "@e1 [button] \"Arrived\"");
        });
    });

    browser.case("--map maps the page that the click led to", || {
        browser.open(&page);
        assert_eq!(
            browser.ok(&["click", "#link", "--map"]),
            "Clicked element: #link\n@e1 [button] \"Arrived\""
        );
    });

    browser.case("a dismissed beforeunload dialog keeps the page", || {
        browser.open(&page);
        browser.eval("onbeforeunload = (event) => event.preventDefault()");
        assert_contains(&browser.notices(&["click", "#link"]), "a dialog is open (beforeunload");
        browser.ok(&["dialog", "dismiss"]);
        assert_eq!(browser.ok(&["text", "#dead"]), "Dead");
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_click_that_leads_to_no_page_says_where_it_ended(endpoint: Endpoint) {
    let browser = Browser::with(endpoint, |request| match request.path.as_str() {
        "/broken" => Some(Response::html("").status(500)),
        "/stuck" => {
            std::thread::sleep(Duration::from_secs(20));
            None
        }
        _ => None,
    });
    let page = browser.serve(
        "<a id=broken href=/broken>1</a> <a id=lost href=http://unknown.invalid/>2</a> <a id=stuck href=/stuck>3</a>",
    );

    browser.case("an error page is listed under the address that failed", || {
        let rows = [("#broken", browser.site.url("/broken")), ("#lost", "http://unknown.invalid/".into())];
        each(rows, |(link, url)| {
            browser.open(&page);
            let mut told = browser.notices(&["click", link]);
            told += &browser.notices(&["wait", "url", &url]);
            assert_contains(&told, &format!("navigated to {url} ("));
            assert_eq!(browser.ok(&["pages"]), format!("[0] {url}\n"));
        });
    });

    browser.case("go reports the status of an error page", || {
        browser.open(&page);
        assert_contains(
            &browser.notices(&["go", &browser.site.url("/broken")]),
            "/broken answered with HTTP 500",
        );
    });

    browser.case("a server that never answers is a timeout after the action", || {
        browser.open(&page);
        browser.fails_with(&["click", "#stuck", "--timeout", "2s"], "timeout", "the action was carried out");
    });
}
