//! The pointer: what a click waits for, and what it reports.

use std::time::Duration;

use crate::support::{Browser, Endpoint, Response, assert_contains, test_on};

#[test_on(bridge, chromedriver, firefox)]
fn a_click_waits_for_its_target_and_says_what_is_in_the_way(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<body onclick='log.push(event.target.id + (event.isTrusted ? `` : ` untrusted`))'>
        <button id=buy>Buy</button><button id=off disabled>Off</button><button id=unseen hidden>Unseen</button>
        <div id=banner style='position:fixed;inset:0 0 auto;height:60px'><span>We use cookies</span></div>
        <p style=height:90px></p><button id=mover style=position:relative;left:0>Mover</button>
        <p style=height:3000px></p><button id=far>Far</button><p style=height:3000px></p>
        <style>@keyframes slide { to { left: 300px } }</style>",
    );
    let refused = |selector, words| {
        browser.fails_with(&["click", selector, "--timeout", "1s"], "not_actionable", words)
    };
    refused(
        "#buy",
        "failed to click: timeout after 1s: receivesEvents check failed — element is obscured by <div id=\"banner\"> \"We use cookies\"",
    );
    refused("#off", "enabled check failed — disabled attribute");
    refused("#unseen", "visible check failed — zero size");
    browser.eval("mover.style.animation = 'slide 9s linear infinite'");
    refused("#mover", "stable check failed");
    browser.fails_with(
        &["click", ".none", "--timeout", "300"],
        "element_not_found",
        "failed to click: timeout after 300ms: element not found",
    );
    assert_eq!(browser.take_log(), "");

    browser.eval("setTimeout(() => banner.remove(), 500)");
    assert_eq!(browser.ok(&["click", "#buy"]), "Clicked element: #buy");
    browser.eval("mover.style.animation = ''; mover.animate({left: ['0', '200px']}, 500).onfinish = () => log.push('still')");
    browser.ok(&["click", "#mover"]);
    browser.ok(&["click", "#far"]);
    assert_eq!(browser.take_log(), "buy,still,mover,far");
}

#[test_on(bridge, chromedriver, firefox)]
fn a_click_never_lands_on_what_slips_under_the_pointer(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<button id=buy onclick=log.push('buy') onpointerover='this.onpointerover = null; trap.hidden = false;
            setTimeout(() => trap.hidden = true, 300)'>Buy</button>
        <div id=trap hidden style='position:fixed;inset:0' onmousedown=log.push('trap') onclick=log.push('trap')></div>",
    );
    browser.ok(&["click", "#buy"]);
    assert_eq!(browser.take_log(), "buy");

    browser.show(
        "<button onmousedown='this.style.marginTop = `200px`' onclick=log.push('clicked')>Shy</button>",
    );
    browser.fails_with(&["click", "button"], "no_effect", "moved away between the press and the release");
    assert_eq!(browser.take_log(), "");
}

#[test_on(bridge, chromedriver, firefox)]
fn a_click_reports_what_it_caused(endpoint: Endpoint) {
    let browser = Browser::with(endpoint, |request| match request.path.as_str() {
        "/slow" => {
            std::thread::sleep(Duration::from_millis(600));
            Some(Response::redirect("/arrived"))
        }
        "/arrived" => Some(Response::html("<button>Arrived</button>").status(201)),
        "/file" => {
            Some(Response::new("text/csv", "a,b").header("Content-Disposition", "attachment; filename=a.csv"))
        }
        _ => None,
    });
    let popup = browser.serve("<button onclick=window.close()>Close</button>");
    let page = browser.serve(&format!(
        "<button id=dead>Dead</button><button id=live onclick=this.append('!')>Live</button>
        <button id=ask onclick=\"log.push(confirm('Sure?'))\">Ask</button>
        <button id=boom onclick=\"throw new Error('boom')\">Boom</button>
        <button id=pop onclick=\"window.open('{popup}')\">Pop</button><a id=file href=/file>File</a>
        <form><input aria-label=Town required><button id=invalid>Send</button></form>
        <form id=slow method=post action=/slow><input id=field><button id=send>Send</button></form>
        <button id=scripted onclick=\"this.append('!'); slow.submit()\">Send</button>
        <button id=collect onclick=\"this.append(new FormData(slow))\">Collect</button>
        <button id=assign onclick=\"location = '/slow'\">Go</button><a id=link href=/slow>Go</a>"
    ));
    browser.open(&page);
    assert_contains(&browser.notices(&["click", "#dead"]), "no_change: nothing changed");
    assert_eq!(browser.notices(&["click", "#live"]), "");
    assert_eq!(browser.notices(&["click", "#collect"]), "");
    assert_contains(&browser.notices(&["click", "#boom"]), "page_error: ");
    assert_contains(
        &browser.notices(&["click", "#invalid"]),
        "the form was not submitted: \"Town\" is not valid",
    );

    assert_contains(&browser.notices(&["click", "#ask"]), "dialog: a dialog is open (confirm \"Sure?\")");
    browser.fails_with(&["click", "#live"], "dialog_open", "dialog accept");
    browser.ok(&["dialog", "accept"]);
    assert_eq!(browser.take_log(), "true");

    assert_contains(&browser.notices(&["click", "#pop"]), "popup: page 1 opened");
    // The opener is in the background now.
    browser.eval("setTimeout(() => live.after('Later'), 200)");
    browser.ok(&["click", "#live", "--until-text", "Later"]);
    browser.ok(&["page", "switch", "1"]);
    browser.ok(&["click", "button"]);
    crate::support::eventually("the opener is current", || browser.run(&["url"]).stdout.ends_with(&page));

    browser.ok(&["click", "#file"]);
    assert!(browser.ok(&["wait", "download"]).ends_with("a.csv"));

    for action in [
        &["click", "#send"][..],
        &["click", "#scripted"],
        &["click", "#assign"],
        &["click", "#link"],
        &["press", "Enter", "#field"],
    ] {
        browser.open(&page);
        let notices = browser.notices(action);
        assert!(notices.contains("/arrived (HTTP 201)"), "{action:?}: {notices}");
        assert_eq!(browser.ok(&["map"]), "@e1 [button] \"Arrived\"");
    }
    browser.open(&page);
    assert_eq!(browser.ok(&["click", "#link", "--map"]), "Clicked element: #link\n@e1 [button] \"Arrived\"");

    browser.open(&page);
    browser.eval("onbeforeunload = (event) => event.preventDefault()");
    assert_contains(&browser.notices(&["click", "#link"]), "a dialog is open (beforeunload");
    browser.ok(&["dialog", "dismiss"]);
    assert_eq!(browser.ok(&["text", "#dead"]), "Dead");
}

#[test_on(bridge, chromedriver, firefox)]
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
    for (link, url) in [("#broken", browser.site.url("/broken")), ("#lost", "http://unknown.invalid/".into())]
    {
        browser.open(&page);
        let mut told = browser.notices(&["click", link]);
        told += &browser.notices(&["wait", "url", &url]);
        assert_contains(&told, &format!("navigated to {url} ("));
        assert_eq!(browser.ok(&["pages"]), format!("[0] {url}\n"));
    }
    browser.open(&page);
    assert_contains(
        &browser.notices(&["go", &browser.site.url("/broken")]),
        "/broken answered with HTTP 500",
    );
    browser.open(&page);
    browser.fails_with(&["click", "#stuck", "--timeout", "2s"], "timeout", "the action was carried out");
}

#[test_on(bridge, chromedriver, firefox)]
fn the_pointer_hovers_double_clicks_and_scrolls(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<style>#menu:not(:hover) a { display: none }</style>
        <body style='margin:0;height:5000px' oncontextmenu='log.push(`menu ${event.x},${event.y}`); return false'>
        <div id=pad style=height:100px onclick=log.push(event.detail) ondblclick=log.push('double')></div>
        <div id=menu>Menu <a href=#>Item</a></div><input id=field>
        <div id=pane style=height:50px;overflow:auto><p id=inside style=height:900px></p></div>
        <p id=end style=margin-top:3000px>End</p>",
    );
    browser.ok(&["click", "#pad"]);
    browser.ok(&["click", "#pad"]);
    assert_eq!(browser.ok(&["dblclick", "#pad"]), "Double-clicked element: #pad");
    assert_eq!(browser.take_log(), "1,1,1,2,double");
    assert_eq!(browser.ok(&["hover", "#menu"]), "Hovered over element: #menu");
    assert_eq!(browser.ok(&["is", "visible", "#menu a"]), "true");
    assert_eq!(browser.ok(&["focus", "#field"]), "Focused element: #field");
    assert_eq!(browser.eval("document.activeElement.id"), "field");
    browser.fails_with(&["focus", "#pad"], "no_effect", "does not take the focus");

    assert_eq!(browser.ok(&["mouse", "move", "5", "6"]), "Mouse moved to (5, 6)");
    assert_eq!(browser.ok(&["mouse", "down"]), "Mouse button 0 pressed");
    assert_eq!(browser.ok(&["mouse", "up"]), "Mouse button 0 released");
    assert_eq!(browser.ok(&["mouse", "click", "--button", "2"]), "Clicked at current position with button 2");
    assert_eq!(
        browser.ok(&["mouse", "click", "50", "60", "--button", "2"]),
        "Clicked at (50, 60) with button 2"
    );
    assert_eq!(browser.take_log(), "1,menu 5,6,menu 50,60");

    assert_contains(&browser.notices(&["scroll", "up"]), "nothing moved");
    assert_eq!(browser.ok(&["scroll"]), "Scrolled down by 3");
    assert_eq!(browser.eval("scrollY"), "360");
    for inside in ["#pane", "#inside"] {
        browser.ok(&["scroll", "down", "--amount", "1", "--selector", inside]);
    }
    assert_eq!(browser.eval("[pane.getBoundingClientRect().top > 0, pane.scrollTop]"), "[true,240]");
    browser.ok(&["scroll", "down", "--selector", "#end"]);
    assert_eq!(browser.eval("scrollY > 3000"), "true");
    browser.eval("scrollTo(0, 0)");
    assert_eq!(browser.ok(&["scroll", "into-view", "#end"]), "Scrolled #end into view");
    assert_eq!(browser.eval("end.getBoundingClientRect().top < innerHeight"), "true");
    assert_eq!(browser.ok(&["highlight", "#end"]), "Highlighted #end (3 seconds)");
    assert_eq!(browser.eval("end.attributes.length + end.style.outline"), "2");

    browser.show("<body style=height:90vh onwheel='log.push(event.deltaY > 0)'>");
    browser.ok(&["scroll"]);
    browser.ok(&["wait", "fn", "log[0]"]);
}

#[test_on(bridge, chromedriver, firefox)]
fn a_drag_works_with_pointer_events_and_with_html5(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<style>div { height: 60px }</style>
        <div id=knob onpointerdown=log.push('down')>Knob</div><div id=rail onpointerup=log.push('up')>Rail</div>
        <div id=card draggable=true ondragstart=\"event.dataTransfer.setData('text', 'card')\">Card</div>
        <div id=wall>Wall</div><p style=height:2000px></p>
        <div id=bin ondragover='return false' ondrop=\"log.push(event.dataTransfer.getData('text')); return false\">Bin</div>",
    );
    assert_eq!(browser.ok(&["drag", "#knob", "#rail"]), "Dragged \"#knob\" to \"#rail\"");
    assert_eq!(browser.take_log(), "down,up");
    if !browser.has_gap_in("HTML5 drop", &["drag", "#card", "#bin"]) {
        browser.ok(&["drag", "#card", "#bin"]);
        assert_eq!(browser.take_log(), "card");
        browser.fails_with(&["drag", "#card", "#wall"], "no_effect", "did not accept the drop");
    }
    browser.fails_with(&["drag", "#knob", ".none", "--timeout", "200"], "element_not_found", "target .none");
    assert_eq!(browser.take_log(), "");

    browser.show(
        "<p id=card draggable=true>Card</p><div style=position:relative><p id=bin style=height:60px>Bin</p>
        <div id=lid style=position:absolute;inset:0 ondragover='return false' ondrop='return false'></div></div>",
    );
    if !endpoint.has_gap("HTML5 drop") {
        browser.fails_with(&["drag", "#card", "#bin"], "no_effect", "the drop landed on <div id=\"lid\">");
    }
}
