//! What `click` waits for, and what it says is in its way.

use crate::support::{Browser, Endpoint, test_on};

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
