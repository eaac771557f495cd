//! The pointer: what a click waits for, and what it reports.

use std::time::Duration;

use crate::support::{Endpoint, Response, Visit, assert_contains, test_on};

#[test_on(bridge, chromedriver, firefox)]
fn a_click_waits_for_its_target_and_says_what_is_in_the_way(endpoint: Endpoint) {
    let visit = Visit::on(endpoint);
    visit.show(
        "<body onclick='log.push(event.target.id + (event.isTrusted ? `` : ` untrusted`))'>
        <button id=buy>Buy</button><button id=off disabled>Off</button><button id=unseen hidden>Unseen</button>
        <div id=banner style='position:fixed;inset:0 0 auto;height:60px'><span>We use cookies</span></div>
        <p style=height:90px></p><button id=mover style=position:relative;left:0>Mover</button>
        <p style=height:3000px></p><button id=far>Far</button><p style=height:3000px></p>
        <style>@keyframes slide { to { left: 300px } }</style>",
    );
    let refused =
        |selector, words| visit.refused(&["click", selector, "--timeout", "1s"], "not_actionable", words);
    refused(
        "#buy",
        "failed to click: timeout after 1s: receivesEvents check failed — element is obscured by <div id=\"banner\"> \"We use cookies\"",
    );
    refused("#off", "enabled check failed — disabled attribute");
    refused("#unseen", "visible check failed — zero size");
    visit.eval("mover.style.animation = 'slide 9s linear infinite'");
    refused("#mover", "stable check failed");
    visit.refused(
        &["click", ".none", "--timeout", "300"],
        "element_not_found",
        "failed to click: timeout after 300ms: element not found",
    );
    assert_eq!(visit.log(), "");

    visit.eval("setTimeout(() => banner.remove(), 500)");
    assert_eq!(visit.ok(&["click", "#buy"]), "Clicked element: #buy");
    visit.eval("mover.style.animation = ''; mover.animate({left: ['0', '200px']}, 500).onfinish = () => log.push('still')");
    visit.ok(&["click", "#mover"]);
    visit.ok(&["click", "#far"]);
    assert_eq!(visit.log(), "buy,still,mover,far");
}

#[test_on(bridge, chromedriver, firefox)]
fn a_click_never_lands_on_what_slips_under_the_pointer(endpoint: Endpoint) {
    let visit = Visit::on(endpoint);
    visit.show(
        "<button id=buy onclick=log.push('buy') onpointerover='this.onpointerover = null; trap.hidden = false;
            setTimeout(() => trap.hidden = true, 300)'>Buy</button>
        <div id=trap hidden style='position:fixed;inset:0' onmousedown=log.push('trap') onclick=log.push('trap')></div>",
    );
    visit.ok(&["click", "#buy"]);
    assert_eq!(visit.log(), "buy");

    visit.show(
        "<button onmousedown='this.style.marginTop = `200px`' onclick=log.push('clicked')>Shy</button>",
    );
    visit.refused(&["click", "button"], "no_effect", "moved away between the press and the release");
    assert_eq!(visit.log(), "");
}

#[test_on(bridge, chromedriver, firefox)]
fn a_click_reports_what_it_caused(endpoint: Endpoint) {
    let visit = Visit::with(endpoint, |request| match request.path.as_str() {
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
    let popup = visit.serve("<button onclick=window.close()>Close</button>");
    let page = visit.serve(&format!(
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
    visit.open(&page);
    assert_contains(&visit.notices(&["click", "#dead"]), "no_change: nothing changed");
    assert_eq!(visit.notices(&["click", "#live"]), "");
    assert_eq!(visit.notices(&["click", "#collect"]), "");
    assert_contains(&visit.notices(&["click", "#boom"]), "page_error: ");
    assert_contains(
        &visit.notices(&["click", "#invalid"]),
        "the form was not submitted: \"Town\" is not valid",
    );

    assert_contains(&visit.notices(&["click", "#ask"]), "dialog: a dialog is open (confirm \"Sure?\")");
    visit.refused(&["click", "#live"], "dialog_open", "dialog accept");
    visit.ok(&["dialog", "accept"]);
    assert_eq!(visit.log(), "true");

    assert_contains(&visit.notices(&["click", "#pop"]), "popup: page 1 opened");
    // The opener is in the background now.
    visit.eval("setTimeout(() => live.after('Later'), 200)");
    visit.ok(&["click", "#live", "--until-text", "Later"]);
    visit.ok(&["page", "switch", "1"]);
    visit.ok(&["click", "button"]);
    crate::support::eventually("the opener is current", || visit.run(&["url"]).stdout.ends_with(&page));

    visit.ok(&["click", "#file"]);
    assert!(visit.ok(&["wait", "download"]).ends_with("a.csv"));

    for action in [
        &["click", "#send"][..],
        &["click", "#scripted"],
        &["click", "#assign"],
        &["click", "#link"],
        &["press", "Enter", "#field"],
    ] {
        visit.open(&page);
        let notices = visit.notices(action);
        assert!(notices.contains("/arrived (HTTP 201)"), "{action:?}: {notices}");
        assert_eq!(visit.ok(&["map"]), "@e1 [button] \"Arrived\"");
    }
    visit.open(&page);
    assert_eq!(visit.ok(&["click", "#link", "--map"]), "Clicked element: #link\n@e1 [button] \"Arrived\"");

    visit.open(&page);
    visit.eval("onbeforeunload = (event) => event.preventDefault()");
    assert_contains(&visit.notices(&["click", "#link"]), "a dialog is open (beforeunload");
    visit.ok(&["dialog", "dismiss"]);
    assert_eq!(visit.ok(&["text", "#dead"]), "Dead");
}

#[test_on(bridge, chromedriver, firefox)]
fn a_click_that_leads_to_no_page_says_where_it_ended(endpoint: Endpoint) {
    let visit = Visit::with(endpoint, |request| match request.path.as_str() {
        "/broken" => Some(Response::html("").status(500)),
        "/stuck" => {
            std::thread::sleep(Duration::from_secs(20));
            None
        }
        _ => None,
    });
    let page = visit.serve(
        "<a id=broken href=/broken>1</a> <a id=lost href=http://unknown.invalid/>2</a> <a id=stuck href=/stuck>3</a>",
    );
    for (link, url) in [("#broken", visit.site.url("/broken")), ("#lost", "http://unknown.invalid/".into())] {
        visit.open(&page);
        let mut told = visit.notices(&["click", link]);
        told += &visit.notices(&["wait", "url", &url]);
        assert_contains(&told, &format!("navigated to {url} ("));
        assert_eq!(visit.ok(&["pages"]), format!("[0] {url}\n"));
    }
    visit.open(&page);
    assert_contains(&visit.notices(&["go", &visit.site.url("/broken")]), "/broken answered with HTTP 500");
    visit.open(&page);
    visit.refused(&["click", "#stuck", "--timeout", "2s"], "timeout", "the action was carried out");
}

#[test_on(bridge, chromedriver, firefox)]
fn the_pointer_hovers_double_clicks_and_scrolls(endpoint: Endpoint) {
    let visit = Visit::on(endpoint);
    visit.show(
        "<style>#menu:not(:hover) a { display: none }</style>
        <body style='margin:0;height:5000px' oncontextmenu='log.push(`menu ${event.x},${event.y}`); return false'>
        <div id=pad style=height:100px onclick=log.push(event.detail) ondblclick=log.push('double')></div>
        <div id=menu>Menu <a href=#>Item</a></div><input id=field>
        <div id=pane style=height:50px;overflow:auto><p id=inside style=height:900px></p></div>
        <p id=end style=margin-top:3000px>End</p>",
    );
    visit.ok(&["click", "#pad"]);
    visit.ok(&["click", "#pad"]);
    assert_eq!(visit.ok(&["dblclick", "#pad"]), "Double-clicked element: #pad");
    assert_eq!(visit.log(), "1,1,1,2,double");
    assert_eq!(visit.ok(&["hover", "#menu"]), "Hovered over element: #menu");
    assert_eq!(visit.ok(&["is", "visible", "#menu a"]), "true");
    assert_eq!(visit.ok(&["focus", "#field"]), "Focused element: #field");
    assert_eq!(visit.eval("document.activeElement.id"), "field");
    visit.refused(&["focus", "#pad"], "no_effect", "does not take the focus");

    assert_eq!(visit.ok(&["mouse", "move", "5", "6"]), "Mouse moved to (5, 6)");
    assert_eq!(visit.ok(&["mouse", "down"]), "Mouse button 0 pressed");
    assert_eq!(visit.ok(&["mouse", "up"]), "Mouse button 0 released");
    assert_eq!(visit.ok(&["mouse", "click", "--button", "2"]), "Clicked at current position with button 2");
    assert_eq!(
        visit.ok(&["mouse", "click", "50", "60", "--button", "2"]),
        "Clicked at (50, 60) with button 2"
    );
    assert_eq!(visit.log(), "1,menu 5,6,menu 50,60");

    assert_contains(&visit.notices(&["scroll", "up"]), "nothing moved");
    assert_eq!(visit.ok(&["scroll"]), "Scrolled down by 3");
    assert_eq!(visit.eval("scrollY"), "360");
    for inside in ["#pane", "#inside"] {
        visit.ok(&["scroll", "down", "--amount", "1", "--selector", inside]);
    }
    assert_eq!(visit.eval("[pane.getBoundingClientRect().top > 0, pane.scrollTop]"), "[true,240]");
    visit.ok(&["scroll", "down", "--selector", "#end"]);
    assert_eq!(visit.eval("scrollY > 3000"), "true");
    visit.eval("scrollTo(0, 0)");
    assert_eq!(visit.ok(&["scroll", "into-view", "#end"]), "Scrolled #end into view");
    assert_eq!(visit.eval("end.getBoundingClientRect().top < innerHeight"), "true");
    assert_eq!(visit.ok(&["highlight", "#end"]), "Highlighted #end (3 seconds)");
    assert_eq!(visit.eval("end.attributes.length + end.style.outline"), "2");

    visit.show("<body style=height:90vh onwheel='log.push(event.deltaY > 0)'>");
    visit.ok(&["scroll"]);
    visit.ok(&["wait", "fn", "log[0]"]);
}

#[test_on(bridge, chromedriver, firefox)]
fn a_drag_works_with_pointer_events_and_with_html5(endpoint: Endpoint) {
    let visit = Visit::on(endpoint);
    visit.show(
        "<style>div { height: 60px }</style>
        <div id=knob onpointerdown=log.push('down')>Knob</div><div id=rail onpointerup=log.push('up')>Rail</div>
        <div id=card draggable=true ondragstart=\"event.dataTransfer.setData('text', 'card')\">Card</div>
        <div id=wall>Wall</div><p style=height:2000px></p>
        <div id=bin ondragover='return false' ondrop=\"log.push(event.dataTransfer.getData('text')); return false\">Bin</div>",
    );
    assert_eq!(visit.ok(&["drag", "#knob", "#rail"]), "Dragged \"#knob\" to \"#rail\"");
    assert_eq!(visit.log(), "down,up");
    if !visit.has_gap_in("HTML5 drop", &["drag", "#card", "#bin"]) {
        visit.ok(&["drag", "#card", "#bin"]);
        assert_eq!(visit.log(), "card");
        visit.refused(&["drag", "#card", "#wall"], "no_effect", "did not accept the drop");
    }
    visit.refused(&["drag", "#knob", ".none", "--timeout", "200"], "element_not_found", "target .none");
    assert_eq!(visit.log(), "");

    visit.show(
        "<p id=card draggable=true>Card</p><div style=position:relative><p id=bin style=height:60px>Bin</p>
        <div id=lid style=position:absolute;inset:0 ondragover='return false' ondrop='return false'></div></div>",
    );
    if !endpoint.has_gap("HTML5 drop") {
        visit.refused(&["drag", "#card", "#bin"], "no_effect", "the drop landed on <div id=\"lid\">");
    }
}
