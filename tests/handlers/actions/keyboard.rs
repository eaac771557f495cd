//! `type`, `press` and `keys`.

use crate::support::{Browser, Endpoint, each, test_on};

const FIELDS: &str = "<input id=count type=number value=12><input id=mail type=email value=ann><textarea id=story>A</textarea>
    <form onsubmit='log.push(search.value); return false'><input id=search onkeydown=log.push(event.key)></form>
    <input id=digits oninput=\"value = value.replace(/\\D/g, '')\">
    <p id=code oninput=event.target.nextSibling?.focus()><input maxlength=1><input maxlength=1><input maxlength=1></p>";

const MEDDLING_FIELDS: &str =
    "<input id=first oninput='if (value.length > 1) second.focus()'><input id=second>
    <input class=new oninput=\"className = ''\" onkeydown=log.push(event.key)><input class=new>
    <input id=loud onkeydown=alert(1)>";

const FORM: &str = "<form onsubmit='log.push(user.value, pin.value); return false'><input id=user><input id=pin maxlength=2><button>Go</button></form>
    <select><option>Apple<option>Banana</select><canvas tabindex=0 onkeydown=log.push(event.key)></canvas>";

#[test_on(bridge, firefox, extended(chromedriver))]
fn keys_arrive_exactly_or_the_command_fails(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(FIELDS);

    browser.case("type appends to what the field holds", || {
        let text = "日本語 e\u{301} 👩‍👩‍👧\n\tend\u{e007}";
        let rows = [
            ("#count", "3.5", "123.5"),
            ("#mail", "@host", "ann@host"),
            ("#story", text, &format!("A{text}")),
        ];
        each(rows, |(field, typed, held)| {
            assert_eq!(browser.ok(&["type", field, typed]), format!("Typed into element: {field}"));
            assert_eq!(browser.ok(&["value", field]), held);
        });
    });

    browser.case("a newline is the Enter key", || {
        browser.ok(&["type", "#search", "Hi\n"]);
        assert_eq!(browser.take_log(), "H,i,Enter,Hi");
    });

    browser.case("a field that drops a key is a failure", || {
        browser.fails_with(&["type", "#digits", "1a"], "no_effect", "the field holds \"1\"");
    });

    browser.case("a number field refuses letters", || {
        browser.fails_with(&["type", "#count", "x"], "not_actionable", "cannot hold");
    });

    browser.case("typing follows the focus through the boxes of a code", || {
        browser.ok(&["type", "#code input", "123"]);
        assert_eq!(browser.ok(&["value", "#code :last-child"]), "3");
    });

    browser.case("press sends its key to the named field", || {
        browser.ok(&["fill", "#mail", "ann@host"]);
        assert_eq!(browser.ok(&["press", "Backspace", "#mail"]), "Pressed Backspace");
        assert_eq!(browser.ok(&["value", "#mail"]), "ann@hos");
    });

    browser.case("keys sends chords and sequences to the focus", || {
        browser.ok(&["focus", "#mail"]);
        assert_eq!(browser.ok(&["keys", "Control+a"]), "Pressed keys: Control+a");
        browser.ok(&["keys", "x Shift+Tab"]);
        assert_eq!(browser.eval("[mail.value, document.activeElement.id]"), r#"["x","count"]"#);
    });

    browser.case("an unknown key is refused", || {
        browser.fails_with(&["press", "Entre"], "invalid_argument", "unknown key \"Entre\"");
    });

    browser.show(MEDDLING_FIELDS);

    browser.case("a field that gives the focus away too early is a failure", || {
        browser.fails_with(&["type", "#first", "abcd"], "no_effect", "the field holds \"ab\"");
    });

    browser.case("typing stays with a field that stops matching its selector", || {
        browser.ok(&["type", ".new", "a\n"]);
        assert_eq!(browser.take_log(), "a,Enter");
    });

    browser.case("a dialog at the last key leaves the result unknown", || {
        browser.fails_with(&["type", "#loud", "a"], "dialog_open", "the result cannot be read");
        browser.ok(&["dialog", "accept"]);
    });

    browser.show(FORM);

    browser.case("a tab moves on to the next field", || {
        browser.ok(&["type", "#user", "ann\t12\t\n"]);
        assert_eq!(browser.take_log(), "ann,12");
    });

    browser.case("the field after a tab has its length checked", || {
        browser.fails_with(&["type", "#user", "e\t345"], "not_actionable", "maxlength");
    });

    browser.case("a tab that the page swallows is a failure", || {
        browser.eval("user.onkeydown = (event) => event.key !== 'Tab'");
        browser.fails_with(&["type", "#user", "\t1"], "no_effect", "kept Tab from moving");
    });

    browser.case("typing chooses an option of a select, or fails", || {
        browser.ok(&["type", "select", "B"]);
        assert_eq!(browser.ok(&["value", "select"]), "Banana");
        browser.fails_with(&["type", "select", "zy"], "no_effect", "it shows \"Banana\"");
    });

    browser.case("a canvas gets the keys", || {
        browser.ok(&["type", "canvas", "wa"]);
        assert_eq!(browser.take_log(), "w,a");
    });

    let text = "x".repeat(60);

    browser.case("typing ends at a dialog", || {
        browser.show("<input id=field oninput='value.length === 2 && alert(1)'>");
        browser.fails_with(&["type", "#field", &text], "dialog_open", "only a part was typed");
        browser.ok(&["dialog", "accept"]);
        // A key waits its turn behind whatever input is left.
        browser.ok(&["press", "End"]);
        assert!(browser.ok(&["value", "#field"]).len() <= 8);
    });

    browser.case("typing ends at the timeout", || {
        browser.show("<input id=field onkeydown='for (const end = Date.now() + 100; Date.now() < end; );'>");
        browser.fails_with(&["type", "#field", &text, "--timeout", "500"], "timeout", "");
        browser.ok(&["press", "End"]);
        assert!(browser.ok(&["value", "#field"]).len() < text.len());
    });
}
