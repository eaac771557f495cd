//! Controls that only the browser can tell of: those in closed shadow roots, and those with just a listener.

use crate::support::{Browser, Endpoint, Site, each, test_on};

const CLOSED: &str = r#"<x-form><b>Send</b></x-form><div id=widget></div><script>
    const close = (host, html) => Object.assign(host.attachShadow({mode: "closed"}), {innerHTML: html});
    customElements.define("x-field", class extends HTMLElement {
        root = close(this, "<input aria-label=Name oninput='log.push(value)'>");
    });
    customElements.define("x-form", class extends HTMLElement {
        root = close(this, "<x-field></x-field><button onclick='log.push(`sent`)'><slot></slot></button>");
    });
    close(widget, "<label><input type=checkbox onchange='log.push(checked)'>Human</label>");
    </script>"#;

#[test_on(bridge, chromedriver, extended(firefox))]
fn controls_in_closed_shadow_roots_are_listed_and_operated(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let listings = [
        ("map", "@e1 [input] \"Name\"\n@e2 [button] \"Send\"\n@e3 [input type=\"checkbox\"] \"Human\""),
        ("snapshot", "@e1 textbox \"Name\"\n@e2 button \"Send\"\n@e3 checkbox \"Human\""),
    ];
    each(listings, |(command, expected)| {
        browser.show(CLOSED);
        let listing = browser.ok(&[command]);
        assert!(listing.ends_with(expected), "{listing}");
        browser.ok(&["batch", "fill @e1 Ann", "click @e2", "check @e3"]);
        assert_eq!(browser.take_log(), "Ann,sent,true");
    });
}

#[test_on(bridge, chromedriver, extended(firefox))]
fn an_element_with_a_click_listener_is_listed(endpoint: Endpoint) {
    if endpoint.has_gap("click listeners") {
        return;
    }
    let browser = Browser::on(endpoint);
    let page =
        "<div id=app><span id=star>Star</span> <span id=plain>Plain</span><button>Go</button></div><script>
        window.onStar = () => log.push('star');
        star.addEventListener('click', onStar);
        plain.addEventListener('keydown', () => {});
        for (const outer of [app, document.body, document]) outer.addEventListener('click', () => {});
        </script>";
    let expected = "@e1 [span] \"Star\"\n@e2 [button] \"Go\"";

    browser.case("but not what listens for the clicks on others", || {
        browser.show(page);
        assert_eq!(browser.ok(&["map"]), expected);
        browser.ok(&["click", "@e1"]);
        assert_eq!(browser.take_log(), "star");
    });

    browser.case("until the listener is removed", || {
        browser.eval("star.removeEventListener('click', onStar)");
        assert_eq!(browser.ok(&["map"]), "@e1 [button] \"Go\"");
    });

    browser.case("nor the root of a framework, which listens for everything", || {
        browser.show("<div id=root>Loading</div><script>for (const key in root) if (/^on/.test(key)) root[key] = () => {}</script>");
        assert_eq!(browser.ok(&["map"]), "No interactive elements found");
    });

    // Another port is another origin in the same process, and another host has a process of its own.
    let other = Site::page(page);
    each([other.url("/"), other.other_url("/")], |url| {
        browser.show(&format!("<p id=p>Own</p><iframe src={url}></iframe><script>p.addEventListener('click', () => {{}})</script>"));
        assert_eq!(browser.ok(&["map"]), "@e1 [p] \"Own\"\n@e2 [span] \"Star\"\n@e3 [button] \"Go\"");
    });
}
