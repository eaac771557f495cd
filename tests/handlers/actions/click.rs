//! What `click` waits for, and what it says is in its way.

use crate::support::{Browser, Endpoint, each, test_on};

const OBSTACLES: &str = "<body onclick='log.push(event.target.id + (event.isTrusted ? `` : ` untrusted`))'>
    <button id=buy>Buy</button><button id=off disabled>Off</button><button id=unseen hidden>Unseen</button>
    <div id=banner style='position:fixed;inset:0 0 auto;height:60px'><span>We use cookies</span></div>
    <p style=height:90px></p><button id=mover style=position:relative;left:0>Mover</button>
    <p style=height:3000px></p><button id=far>Far</button><p style=height:3000px></p>
    <style>@keyframes slide { to { left: 300px } }</style>";

#[test_on(bridge, chromedriver, firefox)]
fn a_click_lands_on_its_target_or_on_nothing(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let refused = |selector, words| {
        browser.fails_with(&["click", selector, "--timeout", "1s"], "not_actionable", words);
        assert_eq!(browser.take_log(), "");
    };
    browser.show(OBSTACLES);

    browser.case("a covered target names what covers it", || {
        refused(
            "#buy",
            "failed to click: timeout after 1s: receivesEvents check failed — element is obscured by <div id=\"banner\"> \"We use cookies\"",
        );
    });

    browser.case("a disabled target is refused", || {
        refused("#off", "enabled check failed — disabled attribute");
    });

    browser.case("a hidden target is refused", || {
        refused("#unseen", "visible check failed — zero size");
    });

    browser.case("a target that keeps moving is refused", || {
        browser.eval("mover.style.animation = 'slide 9s linear infinite'");
        refused("#mover", "stable check failed");
    });

    browser.case("a missing target is not found", || {
        browser.fails_with(
            &["click", ".none", "--timeout", "300"],
            "element_not_found",
            "failed to click: timeout after 300ms: element not found",
        );
        assert_eq!(browser.take_log(), "");
    });

    browser.case("it waits until the cover is gone", || {
        browser.show(OBSTACLES);
        browser.eval("setTimeout(() => banner.remove(), 500)");
        assert_eq!(browser.ok(&["click", "#buy"]), "Clicked element: #buy");
        assert_eq!(browser.take_log(), "buy");
    });

    browser.case("it waits until the target has stopped moving", || {
        browser.show(OBSTACLES);
        browser.eval("mover.animate({left: ['0', '200px']}, 500).onfinish = () => log.push('still')");
        browser.ok(&["click", "#mover"]);
        assert_eq!(browser.take_log(), "still,mover");
    });

    browser.case("it scrolls to a target that is far away", || {
        browser.show(OBSTACLES);
        browser.ok(&["click", "#far"]);
        assert_eq!(browser.take_log(), "far");
    });

    browser.case("it lands on a target that the page draws anew as it is scrolled to", || {
        browser.show(
            "<div id=list style=margin-top:5000px onmousedown='for (const end = Date.now() + 50; Date.now() < end; );'></div>
            <script>(onscroll = () => list.innerHTML = `<button onclick=log.push('row')>Row</button>`)()</script>",
        );
        browser.ok(&["click", "button"]);
        assert_eq!(browser.take_log(), "row");
    });

    browser.case("it never lands on what slips under the pointer", || {
        browser.show(
            "<button id=buy onclick=log.push('buy') onpointerover='this.onpointerover = null; trap.hidden = false;
                setTimeout(() => trap.hidden = true, 300)'>Buy</button>
            <div id=trap hidden style='position:fixed;inset:0' onmousedown=log.push('trap') onclick=log.push('trap')></div>",
        );
        browser.ok(&["click", "#buy"]);
        assert_eq!(browser.take_log(), "buy");
    });

    browser.case("a target that dodges the release is not clicked", || {
        browser.show(
            "<button onmousedown='this.style.marginTop = `200px`' onclick=log.push('clicked')>Shy</button>",
        );
        browser.fails_with(&["click", "button"], "no_effect", "moved away between the press and the release");
        assert_eq!(browser.take_log(), "");
    });
}

#[test_on(bridge, extended(firefox))]
fn a_click_avoids_the_controls_inside_its_target(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<body onclick=log.push(event.target.id)><style>body > div { display: flex; justify-content: center; width: 400px }</style>
        <div id=row role=button aria-label=Mail><button id=delete>Delete</button></div>
        <div id=full role=button aria-label=Mail><button style=flex:1>Delete</button></div>
        <div id=iconic role=option><span id=subject style=position:absolute;left:9px>Subject</span><svg id=bin width=400 height=20 /></div>
        <div id=file><button aria-label='Delete report.pdf' style=width:99px;height:20px></button><span style=position:absolute;left:9px id=name>report.pdf</span></div>
        <div id=item role=menuitem><a id=link href=#>Home</a></div>",
    );
    let rows = [("#row", "row"), ("#iconic", "subject"), ("#file", "name"), ("#item", "link")];
    each(rows, |(selector, clicked)| {
        browser.ok(&["click", selector]);
        assert_eq!(browser.take_log(), clicked);
    });
    browser.case("a target with no point of its own names the control in the way", || {
        browser.fails_with(&["click", "#full"], "not_actionable", "inside it, such as <button> \"Delete\"");
        assert_eq!(browser.take_log(), "");
    });
}

#[test_on(bridge, extended(firefox))]
fn shapes_are_hit_where_they_are_drawn(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<body onclick='log.push(event.target.id); return false'>
        <svg width=600 height=200 fill=none stroke=black stroke-width=4><path id=level d='M20 20H300' />
        <path id=corner d='M20 60V180H300' /><circle id=ring cx=450 cy=100 r=80 /></svg>
        <p style='width:200px;font:16px/60px monospace'>Text that runs <a id=wrapped href=#>over lines</a> here</p>
        <p style=height:2000px></p>
        <img usemap=#plan width=200 height=100 src='data:image/svg+xml,<svg xmlns=\"http://www.w3.org/2000/svg\"/>'>
        <map name=plan><area id=hall alt=Hall href=# shape=circle coords=30,30,20>
        <area id=wing alt=Wing href=# shape=poly coords=100,0,200,0,200,100,180,100,180,20,100,20></map>",
    );
    each(["level", "corner", "ring", "wrapped", "hall", "wing"], |id| {
        browser.ok(&["click", &format!("#{id}")]);
        assert_eq!(browser.take_log(), id);
    });
    browser.case("the map lists the areas of an image", || {
        browser.ok(&["click", &browser.find_ref("Hall")]);
        assert_eq!(browser.take_log(), "hall");
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_click_takes_a_button_and_modifiers(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<button oncontextmenu='return false' onmouseup='log.push(event.button, event.altKey, event.shiftKey)'>Row</button>",
    );
    let rows: [(&[&str], &str); 4] = [
        (&["--button", "right"], "2,false,false"),
        (&["--button", "1", "--modifiers", "shift"], "1,false,true"),
        (&["--modifiers", "Alt,Shift"], "0,true,true"),
        (&[], "0,false,false"),
    ];
    each(rows, |(flags, heard)| {
        browser.ok(&[&["click", "button"], flags].concat());
        assert_eq!(browser.take_log(), heard);
    });
    browser.fails_with(&["click", "button", "--modifiers", "a"], "invalid_argument", "use Alt, Control");
    browser.fails_with(&["click", "button", "--button", "top"], "invalid_argument", "use left, middle");
}
