//! Pages that replace, shadow or forbid what page scripts usually rely on.

use crate::support::{Browser, Endpoint, Response, assert_contains, each, eventually, test_on};

#[test_on(bridge, extended(firefox))]
fn fields_named_like_dom_properties_change_nothing(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<form aria-label=Order onsubmit='log.push(`sent`); return false'>
        <label>Name <input id=who></label><button id=send>Send</button></form>
        <script>const form = document.forms[0], names = [];
        for (const name in HTMLElement.prototype) names.push(name);
        form.append(...names.map((name) => Object.assign(document.createElement('input'), {type: 'hidden', name})))
        </script>",
    );
    assert_eq!(browser.ok(&["map"]), "@e1 [input] \"Name\"\n@e2 [button] \"Send\"");
    browser.ok(&["fill", "@e1", "Ann"]);
    browser.ok(&["click", "@e2"]);
    assert_eq!(browser.take_log(), "sent");
    assert_eq!(browser.ok(&["text", "form"]), "Name Send");
    assert_eq!(browser.ok(&["attr", "form", "aria-label"]), "Order");
    assert_eq!(browser.ok(&["is", "visible", "form"]), "true");
    assert_contains(&browser.ok(&["a11y-tree"]), "Order");
    assert_contains(&browser.ok(&["find", "role", "form"]), "Order");
}

#[test_on(bridge, extended(firefox))]
fn a_broken_built_in_is_never_the_result_of_eval(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let breakages = [
        "Array.prototype.map = Array.prototype.join = Array.prototype.filter = Array.prototype.push = () => 7",
        "Array.from = Object.keys = Object.entries = JSON.stringify = String.prototype.replace = () => 7",
        "Array.prototype.toJSON = () => 7; delete Array.prototype[Symbol.iterator]",
        "Object.prototype.extra = 7",
    ];
    each(breakages, |breakage| {
        browser.show(&format!("<script>{breakage}</script>"));
        assert_eq!(browser.eval("({a: [1, 'x\\n\"']})"), r#"{"a":[1,"x\n\""]}"#);
    });
    browser.case("a value that cannot be read is an error", || {
        browser.show("<script>Object.prototype.toString = () => { throw new TypeError('no') }</script>");
        browser.fails_with(&["eval", "({})"], "script_error", "its value could not be read");
    });
}

#[test_on(bridge, chromedriver)]
fn content_replaces_a_page_that_forbids_trusted_types_policies(endpoint: Endpoint) {
    let policy = "require-trusted-types-for 'script'; trusted-types 'none'";
    let browser = Browser::with(endpoint, move |_| {
        Some(Response::html("Old").header("Content-Security-Policy", policy))
    });
    browser.open("/");
    browser.ok(&["content", "<h1>New</h1>"]);
    assert_eq!(browser.ok(&["text", "h1"]), "New");
}

#[test_on(bridge)]
fn two_dialogs_at_once_leave_a_page_that_can_be_freed(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    // Either timer runs while the other's dialog is open, since each site has its own process.
    let inner =
        browser.serve("<script>onmessage = ({ data }) => setTimeout(() => confirm('inner'), data)</script>");
    each([("inner", 1500, 100), ("outer", 100, 1500)], |(second, inner_ms, outer_ms)| {
        browser.show(&format!("<iframe src={}></iframe>", browser.site.other_url(&inner)));
        browser.eval(&format!(
            "frames[0].postMessage({inner_ms}, '*'); void setTimeout(() => log.push(confirm('outer')), {outer_ms})"
        ));
        eventually("the second dialog is open", || browser.run(&["title"]).stderr.contains(second));
        browser.fails_with(&["dialog", "accept"], "unsupported", "can only dismiss");
        browser.ok(&["dialog", "dismiss"]);
        assert_eq!(browser.take_log(), "false");
    });
}
