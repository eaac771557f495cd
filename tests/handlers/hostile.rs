//! Pages that replace, shadow or forbid what page scripts usually rely on.

use crate::support::{Browser, Endpoint, assert_contains, test_on};

#[test_on(bridge, firefox)]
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
