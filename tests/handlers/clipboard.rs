//! `clipboard read` and `clipboard write`.

use crate::support::{Browser, Endpoint, test_on};

#[test_on(bridge, extended(chromedriver, firefox))]
fn the_clipboard_is_the_one_that_pages_use(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);

    browser.case("what is written to the clipboard can be pasted", || {
        browser.show("<textarea></textarea>");
        assert_eq!(browser.ok(&["clipboard", "read"]), "");
        assert_eq!(browser.ok(&["clipboard", "write", "-né\n😀"]), "Clipboard set (5 characters)");
        browser.ok(&["press", "ControlOrMeta+v", "textarea"]);
        assert_eq!(browser.ok(&["value", "textarea"]), "-né\n😀");
    });

    browser.case("what the page copies can be read, and the page is left as it was", || {
        browser.show("<input value=plums onpaste=log.push('pasted')>");
        browser.ok(&["batch", "press ControlOrMeta+a input", "keys ControlOrMeta+c"]);
        assert_eq!(browser.ok(&["clipboard", "read"]), "plums");
        assert_eq!(browser.notices(&["clipboard", "write", ""]), "");
        assert_eq!(browser.ok(&["clipboard", "read"]), "");
        assert_eq!(browser.ok(&["pages"]).lines().count(), 1);
        assert_eq!(
            browser.eval("[document.activeElement.value, document.hidden, ...log].join()"),
            "plums,false"
        );
    });
}
