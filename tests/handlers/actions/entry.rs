//! Entering a value: the application has it afterwards, however it listens for it.

use crate::support::{Browser, Endpoint, assert_contains, each, test_on};

#[test_on(bridge, extended(firefox))]
fn an_application_that_listens_to_keys_has_the_filled_value(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<input id=filter onkeyup='log.push(value, event.key)'><input id=saved onblur=log.push(value)>
        <input id=fickle onblur=\"value = 'old'\">
        <div><div><p><input id=wiped onblur=\"value = ''; this.after('Oslo is not valid')\"></div></div>
        <input id=tags onblur=\"this.before(value); value = ''\">
        <input id=keyed type=range value=20 onkeyup=log.push(value)>
        <input id=pointed type=range value=20 onpointerup=log.push(value)>",
    );
    let rows: [(&[&str], &str); 7] = [
        (&["#filter", "book"], "book,k"),
        (&["#filter", "a b "], "a b ,Unidentified"),
        (&["#filter", ""], ",Unidentified"),
        (&["#saved", "Ann", "--commit"], "Ann"),
        (&["#keyed", "55"], "55"),
        (&["#keyed", "0"], "0"),
        (&["#pointed", "55"], "55"),
    ];
    each(rows, |(args, heard)| {
        browser.ok(&[&["fill"], args].concat());
        assert_eq!(browser.take_log(), heard);
    });
    browser.case("a value that does not outlast leaving the field is a failure", || {
        browser.fails_with(&["fill", "#fickle", "new", "--commit"], "no_effect", "holds \"old\"");
        browser.fails_with(&["fill", "#wiped", "Oslo", "--commit"], "no_effect", "holds \"\"");
    });
    browser.case("a value that becomes a tag as the field is left is a notice", || {
        assert_contains(&browser.notices(&["fill", "#tags", "Oslo", "--commit"]), "out of the field");
    });
}

#[test_on(bridge, extended(firefox))]
fn aria_sliders_and_spin_buttons_take_a_number(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<body onkeydown='event.target.ariaValueNow -= {ArrowUp: -2, ArrowDown: 2, PageUp: -50, PageDown: 50}[event.key]'>
        <p id=slider role=slider tabindex=0 aria-valuemin=0 aria-valuemax=900 aria-valuenow=10>Size</p>
        <p id=spin role=spinbutton tabindex=0>Count</p>",
    );
    each(
        [("#slider", "16"), ("#slider", "734"), ("#slider", "4"), ("#spin", "0"), ("#spin", "-6")],
        |(widget, number)| {
            browser.ok(&["fill", widget, number]);
            assert_eq!(browser.ok(&["value", widget]), number);
        },
    );
    let refusals = [
        ("901", "not_actionable", "from 0 to 900"),
        ("x", "not_actionable", "a number"),
        ("7", "no_effect", "not to 7"),
    ];
    each(refusals, |(text, code, words)| {
        browser.fails_with(&["fill", "#slider", text], code, words);
        assert_eq!(browser.ok(&["value", "#slider"]), "4");
    });
}

const HELPFUL_FIELDS: &str = r#"<input id=cents value=0.00 oninput="value = (value.replace(/\D/g, '') / 100).toFixed(2)">
    <input id=day value=__/__/____ maxlength=11 oninput="const digits = value.replace(/\D/g, '');
        value = digits.padEnd(8, '_').replace(/(..)(..)/, '$1/$2/'); setSelectionRange(10, 10)">
    <input id=city oninput="const { length } = value; value = 'Osaka'; setSelectionRange(length, 5)">
    <input id=tags onkeydown="if (event.key === ',') { log.push(value); value = ''; return false }">
    <div id=code contenteditable style=white-space:pre
        onkeydown="if (event.key === 'Enter') { document.execCommand('insertText', false, '\n  '); return false }"></div>
    <input id=name value=__init__><input id=deaf oninput="value = ''">"#;

#[test_on(bridge, extended(firefox))]
fn what_a_helpful_field_makes_of_typing_is_a_notice(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(HELPFUL_FIELDS);
    let rows = [
        ("#cents", "1250", "to \"12.50\""),
        ("#day", "01022030", "to \"01/02/2030\""),
        ("#city", "Os", "completed the text to \"Osaka\""),
        ("#tags", "red,green,bl", "took \"red,green,\" out of the field, which holds \"bl\""),
        ("#code", "if x:\nb", "to \"if x:\\n  b\""),
    ];
    each(rows, |(field, text, notice)| assert_contains(&browser.notices(&["type", field, text]), notice));
    browser.case("underscores in a text are no template", || {
        assert_eq!(browser.notices(&["type", "#name", "x"]), "");
        assert_eq!(browser.ok(&["value", "#name"]), "__init__x");
    });
    browser.case("a field that keeps nothing is still a failure", || {
        browser.fails_with(&["type", "#deaf", "red,"], "no_effect", "the field holds \"\"");
    });
}

#[test_on(bridge, extended(firefox))]
fn typing_begins_with_a_click_or_at_the_caret(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<input id=field value='one two' onmousedown=log.push('pressed')><p id=rich contenteditable>ac</p>
        <iframe id=frame srcdoc='<input>'></iframe>",
    );
    browser.case("with no field in focus, nothing is typed", || {
        browser.fails_with(&["type", "x"], "not_actionable", "no field has the focus");
    });
    browser.case("a field is clicked only while it lacks the focus", || {
        browser.ok(&["type", "#field", " 3"]);
        browser.ok(&["type", "#field", "4"]);
        assert_eq!([browser.take_log(), browser.ok(&["value", "#field"])], ["pressed", "one two 34"]);
    });
    let rows = [
        ("field.focus(); field.setSelectionRange(4, 7)", "field.value", "one b 34"),
        ("rich.focus(); getSelection().collapse(rich.firstChild, 1)", "rich.textContent", "abc"),
        ("frame.contentDocument.body.firstChild.focus()", "frame.contentDocument.body.firstChild.value", "b"),
    ];
    each(rows, |(place_caret, read, text)| {
        browser.eval(place_caret);
        assert_eq!(browser.ok(&["type", "b"]), "Typed at the caret");
        assert_eq!(browser.eval(read), text);
    });
}

const CODE: &str = "def f(x):\n    if x:\n\treturn '(\n\nend";

#[test_on(bridge, extended(firefox))]
fn an_editor_with_a_hidden_textarea_takes_code_exactly(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<div id=editor style=position:relative;height:80px><textarea id=helper style=width:1px;padding:0;border:0></textarea>
        <pre id=view style=position:absolute;inset:0;margin:0 onmousedown='helper.focus(); return false'>old</pre></div>
        <script>let all = false;
        const put = (text) => { view.textContent = (all ? '' : view.textContent) + text; all = false };
        helper.onkeydown = ({ key, ctrlKey, metaKey }) => { all = (ctrlKey || metaKey) && key === 'a' };
        helper.oninput = () => { put(helper.value); helper.value = '' };
        helper.onpaste = (event) => { put(event.clipboardData.getData('text/plain')); return false };
        helper.oncopy = (event) => { event.clipboardData.setData('text/plain', all ? view.textContent : ''); return false }
        </script>",
    );
    assert_eq!(browser.notices(&["type", &browser.find_ref("covered"), "er"]), "");
    browser.ok(&["click", "#helper"]);
    browser.ok(&["type", "!"]);
    assert_eq!(browser.eval("view.textContent"), "older!");
    assert_eq!(browser.notices(&["fill", "#editor", CODE]), "");
    assert_eq!(browser.eval("view.textContent"), CODE);
}

#[test_on(bridge, extended(chromedriver))]
fn an_editor_with_an_edit_context_takes_code_exactly(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<div id=editor role=textbox tabindex=0 style=height:80px></div>
        <script>const context = editor.editContext = new EditContext({ text: 'old' });
        context.ontextupdate = () => editor.textContent = context.text</script>",
    );
    assert_eq!(browser.notices(&["fill", "#editor", CODE]), "");
    browser.ok(&["type", "#editor", "s"]);
    assert_eq!(browser.eval("editor.textContent"), format!("{CODE}s"));
}

#[test_on(bridge, extended(firefox))]
fn rich_text_is_read_line_by_line(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let rows = [
        ("<p>hello</p><p><br></p><p>world</p>", "hello\n\nworld"),
        ("a<div><br></div>\n<div> b  <b>c</b><br>d<br></div>", "a\n\nb c\nd"),
        ("<pre>a\n\n  b</pre><p aria-hidden=true>Placeholder", "a\n\n  b"),
    ];
    each(rows, |(html, text)| {
        browser.show(&format!("<div id=rich contenteditable>{html}</div>"));
        assert_eq!(browser.ok(&["value", "#rich"]), text);
    });
}
