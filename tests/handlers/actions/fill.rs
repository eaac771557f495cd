//! `fill`: the field holds the text afterwards, or the command fails.

use crate::support::{Browser, Endpoint, assert_contains, each, test_on};

const FIELDS: &str = r#"<input id=name value=old onchange=log.push(value)><input id=secret type=password maxlength=9>
    <input id=count type=number value=1><input id=day type=date><input id=volume type=range max=10>
    <input id=colour type=color><textarea id=story>old</textarea><input id=short maxlength=3 value=abc>
    <input id=locked readonly><p id=prose>Text</p>
    <input id=card oninput="value = value.replace(/\D/g, '').replace(/(\d{4})(?=\d)/g, '$1 ')">
    <input id=undone oninput="setTimeout(() => value = '')">"#;

const REWRITING_FIELDS: &str = r#"<input id=letters oninput="value = value.replace(/\W/g, '')"><input id=cents oninput="value = (value / 100).toFixed(2)">
    <input id=pin type=password oninput="value = value.replace('-', '')"><input id=shown type=password>
    <input id=frame oninput="requestAnimationFrame(() => value = '')"><input id=timer oninput="setTimeout(() => value = '', 30)">
    <input id=slider type=range max="9&#10;Forged"><input id=loud oninput=alert(1)>"#;

#[test_on(bridge, chromedriver, firefox)]
fn a_field_holds_the_text_or_fill_fails(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(FIELDS);

    browser.case("the answer names the text and the field", || {
        assert_eq!(browser.ok(&["fill", "#name", "Ann"]), "Filled \"Ann\" into #name");
    });

    browser.case("every kind of field takes its kind of text", || {
        let rows = [
            ("#count", "-5"),
            ("#day", "2030-12-31"),
            ("#day", ""),
            ("#volume", "7"),
            ("#colour", "#ff8800"),
            ("#story", "one\n\"two\" ${x} </script>"),
            ("#name", "--dashes"),
            ("#name", ""),
        ];
        each(rows, |(field, text)| {
            browser.ok(&["fill", field, text]);
            assert_eq!(browser.ok(&["value", field]), text);
        });
    });

    browser.case("the page hears one change event for each fill", || {
        browser.show(FIELDS);
        for text in ["Ann", "--dashes", ""] {
            browser.ok(&["fill", "#name", text]);
        }
        assert_eq!(browser.take_log(), "Ann,--dashes,");
    });

    browser.case("a password is never shown", || {
        let output = browser.run(&["fill", "#secret", "hunter2"]);
        assert_eq!(
            (output.stdout.as_str(), output.stderr.as_str()),
            ("Filled \"********\" into #secret", "")
        );
        assert!(!browser.fails(&["fill", "#secret", "hunter2hunter2"]).contains("hunter2"));
    });

    browser.case("text that a field cannot hold is refused, and the old value stays", || {
        browser.ok(&["fill", "#count", "-5"]);
        let rows = [
            ("#count", "abc", "a number field cannot hold \"abc\""),
            ("#day", "tomorrow", "like 2030-12-31"),
            ("#volume", "11", "from 0 to 10"),
            ("#colour", "reddish", "like #ff8800"),
            ("#short", "abcd", "at most 3 characters"),
            ("#locked", "x", "editable check failed — readonly attribute"),
            ("#prose", "x", "not a text input element"),
        ];
        each(rows, |(field, text, words)| {
            browser.fails_with(&["fill", field, text, "--timeout", "1s"], "not_actionable", words);
        });
        assert_eq!([browser.ok(&["value", "#count"]), browser.ok(&["value", "#short"])], ["-5", "abc"]);
    });

    browser.case("a mask that only adds spaces gives a notice", || {
        assert_contains(
            &browser.notices(&["fill", "#card", "12345678"]),
            "reformatted: the field reformatted the text to \"1234 5678\"",
        );
    });

    browser.case("a mask that drops characters is a failure", || {
        browser.fails_with(&["fill", "#card", "12ab"], "no_effect", "the field holds \"12\", not \"12ab\"");
        browser.fails_with(&["fill", "#card", "1.5"], "no_effect", "the field holds \"15\"");
    });

    browser.case("a field that is cleared again is a failure", || {
        browser.fails_with(&["fill", "#undone", "x"], "no_effect", "the field holds \"\"");
    });

    browser.show(REWRITING_FIELDS);

    browser.case("a rewrite that changes the meaning, or comes late, is a failure", || {
        let rows = [
            ("#letters", "ann.lee+x@a.test"),
            ("#letters", "1,50"),
            ("#letters", "1,234.56"),
            ("#cents", "1500"),
            ("#pin", "12-34"),
            ("#frame", "x"),
            ("#timer", "x"),
        ];
        each(rows, |(field, text)| {
            browser.fails_with(&["fill", field, text], "no_effect", "the field ");
        });
    });

    browser.case("a phone number that loses only its punctuation gives a notice", || {
        assert_contains(&browser.notices(&["fill", "#letters", "(555) 123-4567"]), "\"5551234567\"");
    });

    browser.case("a range's attributes cannot forge a line of the error", || {
        browser.fails_with(&["fill", "#slider", "500"], "not_actionable", "from 0 to 100 in steps of 1,");
    });

    browser.case("a password stays out of the map once it is revealed", || {
        browser.ok(&["fill", "#shown", "hunter2"]);
        browser.eval("shown.type = 'text'");
        assert!(!browser.ok(&["map"]).contains("hunter2"));
    });

    browser.case("a dialog that the field opens is reported", || {
        assert_contains(&browser.notices(&["fill", "#loud", "x"]), "dialog: ");
    });
}
