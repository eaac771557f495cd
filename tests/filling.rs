//! Forms: each action reads its result back.

use crate::support::{Browser, Endpoint, assert_contains, test_on};

#[test_on(bridge, chromedriver, firefox)]
fn fill_holds_the_text_or_fails(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        r#"<input id=name value=old onchange=log.push(value)><input id=secret type=password maxlength=9>
        <input id=count type=number value=1><input id=day type=date><input id=volume type=range max=10>
        <input id=colour type=color><textarea id=story>old</textarea><input id=short maxlength=3 value=abc>
        <input id=locked readonly><p id=prose>Text</p>
        <input id=card oninput="value = value.replace(/\D/g, '').replace(/(\d{4})(?=\d)/g, '$1 ')">
        <input id=undone oninput="setTimeout(() => value = '')">"#,
    );
    assert_eq!(browser.ok(&["fill", "#name", "Ann"]), "Filled \"Ann\" into #name");
    for (field, text) in [
        ("#count", "-5"),
        ("#day", "2030-12-31"),
        ("#day", ""),
        ("#volume", "7"),
        ("#colour", "#ff8800"),
        ("#story", "one\n\"two\" ${x} </script>"),
        ("#name", "--dashes"),
        ("#name", ""),
    ] {
        browser.ok(&["fill", field, text]);
        assert_eq!(browser.ok(&["value", field]), text);
    }
    let output = browser.run(&["fill", "#secret", "hunter2"]);
    assert_eq!((output.stdout.as_str(), output.stderr.as_str()), ("Filled \"********\" into #secret", ""));
    assert!(!browser.fails(&["fill", "#secret", "hunter2hunter2"]).contains("hunter2"));
    assert_eq!(browser.take_log(), "Ann,--dashes,");

    for (field, text, words) in [
        ("#count", "abc", "a number field cannot hold \"abc\""),
        ("#day", "tomorrow", "like 2030-12-31"),
        ("#volume", "11", "from 0 to 10"),
        ("#colour", "reddish", "like #ff8800"),
        ("#short", "abcd", "at most 3 characters"),
        ("#locked", "x", "editable check failed — readonly attribute"),
        ("#prose", "x", "not a text input element"),
    ] {
        browser.fails_with(&["fill", field, text, "--timeout", "1s"], "not_actionable", words);
    }
    assert_eq!([browser.ok(&["value", "#count"]), browser.ok(&["value", "#short"])], ["-5", "abc"]);
    assert_contains(
        &browser.notices(&["fill", "#card", "12345678"]),
        "reformatted: the field reformatted the text to \"1234 5678\"",
    );
    browser.fails_with(&["fill", "#card", "12ab"], "no_effect", "the field holds \"12\", not \"12ab\"");
    browser.fails_with(&["fill", "#card", "1.5"], "no_effect", "the field holds \"15\"");
    browser.fails_with(&["fill", "#undone", "x"], "no_effect", "the field holds \"\"");

    browser.show(
        r#"<input id=letters oninput="value = value.replace(/\W/g, '')"><input id=cents oninput="value = (value / 100).toFixed(2)">
        <input id=pin type=password oninput="value = value.replace('-', '')"><input id=shown type=password>
        <input id=frame oninput="requestAnimationFrame(() => value = '')"><input id=timer oninput="setTimeout(() => value = '', 30)">
        <input id=slider type=range max="9&#10;Forged"><input id=loud oninput=alert(1)>"#,
    );
    for (field, text) in [
        ("#letters", "ann.lee+x@a.test"),
        ("#letters", "1,50"),
        ("#letters", "1,234.56"),
        ("#cents", "1500"),
        ("#pin", "12-34"),
        ("#frame", "x"),
        ("#timer", "x"),
    ] {
        browser.fails_with(&["fill", field, text], "no_effect", "the field ");
    }
    assert_contains(&browser.notices(&["fill", "#letters", "(555) 123-4567"]), "\"5551234567\"");
    browser.fails_with(&["fill", "#slider", "500"], "not_actionable", "from 0 to 100 in steps of 1,");
    browser.ok(&["fill", "#shown", "hunter2"]);
    browser.eval("shown.type = 'text'");
    assert!(!browser.ok(&["map"]).contains("hunter2"));
    assert_contains(&browser.notices(&["fill", "#loud", "x"]), "dialog: ");
}

#[test_on(bridge, chromedriver, firefox)]
fn type_appends_exactly_and_keys_reach_the_focus(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<input id=count type=number value=12><input id=mail type=email value=ann><textarea id=story>A</textarea>
        <form onsubmit='log.push(search.value); return false'><input id=search onkeydown=log.push(event.key)></form>
        <input id=digits oninput=\"value = value.replace(/\\D/g, '')\">
        <p id=code oninput=event.target.nextSibling?.focus()><input maxlength=1><input maxlength=1><input maxlength=1></p>",
    );
    let text = "日本語 e\u{301} 👩‍👩‍👧\n\tend\u{e007}";
    for (field, typed, held) in
        [("#count", "3.5", "123.5"), ("#mail", "@host", "ann@host"), ("#story", text, &format!("A{text}"))]
    {
        assert_eq!(browser.ok(&["type", field, typed]), format!("Typed into element: {field}"));
        assert_eq!(browser.ok(&["value", field]), held);
    }
    browser.ok(&["type", "#search", "Hi\n"]);
    assert_eq!(browser.take_log(), "H,i,Enter,Hi");
    browser.fails_with(&["type", "#digits", "1a"], "no_effect", "the field holds \"1\"");
    browser.fails_with(&["type", "#count", "x"], "not_actionable", "cannot hold");
    browser.ok(&["type", "#code input", "123"]);
    assert_eq!(browser.ok(&["value", "#code :last-child"]), "3");

    assert_eq!(browser.ok(&["press", "Backspace", "#mail"]), "Pressed Backspace");
    assert_eq!(browser.ok(&["value", "#mail"]), "ann@hos");
    assert_eq!(browser.ok(&["keys", "Control+a"]), "Pressed keys: Control+a");
    browser.ok(&["keys", "x Shift+Tab"]);
    assert_eq!(browser.eval("[mail.value, document.activeElement.id]"), r#"["x","count"]"#);
    browser.fails_with(&["press", "Entre"], "invalid_argument", "unknown key \"Entre\"");

    browser.show(
        "<input id=first oninput='if (value.length > 1) second.focus()'><input id=second>
        <input class=new oninput=\"className = ''\" onkeydown=log.push(event.key)><input class=new>
        <input id=loud onkeydown=alert(1)>",
    );
    browser.fails_with(&["type", "#first", "abcd"], "no_effect", "the field holds \"ab\"");
    browser.ok(&["type", ".new", "a\n"]);
    assert_eq!(browser.take_log(), "a,Enter");
    browser.fails_with(&["type", "#loud", "a"], "dialog_open", "the result cannot be read");
    browser.ok(&["dialog", "accept"]);

    browser.show(
        "<form onsubmit='log.push(user.value, pin.value); return false'><input id=user><input id=pin maxlength=2><button>Go</button></form>
        <select><option>Apple<option>Banana</select><canvas tabindex=0 onkeydown=log.push(event.key)></canvas>",
    );
    browser.ok(&["type", "#user", "ann\t12\t\n"]);
    assert_eq!(browser.take_log(), "ann,12");
    browser.fails_with(&["type", "#user", "e\t345"], "not_actionable", "maxlength");
    browser.eval("user.onkeydown = (event) => event.key !== 'Tab'");
    browser.fails_with(&["type", "#user", "\t1"], "no_effect", "kept Tab from moving");
    browser.ok(&["type", "select", "B"]);
    assert_eq!(browser.ok(&["value", "select"]), "Banana");
    browser.fails_with(&["type", "select", "zy"], "no_effect", "it shows \"Banana\"");
    browser.ok(&["type", "canvas", "wa"]);
    assert_eq!(browser.take_log(), "w,a");
}

#[test_on(bridge, chromedriver, firefox)]
fn typing_ends_with_its_command(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let text = "x".repeat(60);
    browser.show("<input id=field oninput='value.length === 2 && alert(1)'>");
    browser.fails_with(&["type", "#field", &text], "dialog_open", "only a part was typed");
    browser.ok(&["dialog", "accept"]);
    // A key waits its turn behind whatever input is left.
    browser.ok(&["press", "End"]);
    assert!(browser.ok(&["value", "#field"]).len() <= 8);

    browser.show("<input id=field onkeydown='for (const end = Date.now() + 100; Date.now() < end; );'>");
    browser.fails_with(&["type", "#field", &text, "--timeout", "500"], "timeout", "");
    browser.ok(&["press", "End"]);
    assert!(browser.ok(&["value", "#field"]).len() < text.len());
}

#[test_on(bridge, chromedriver, firefox)]
fn boxes_and_options_end_up_as_asked_or_fail(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        r#"<input id=plain type=checkbox><input id=veto type=checkbox onclick="return false"><input id=radio type=radio>
        <label><input id=styled type=checkbox hidden>Styled <a href=/terms>and a long link to the terms</a></label>
        <input id=mixed type=checkbox><script>mixed.indeterminate = true</script>
        <div id=switch role=switch aria-checked=false onclick="setTimeout(() => this.ariaChecked = true, 50)">Dark</div>
        <select id=fruit onchange=log.push(value)><option value="">None<option value=a selected>Apple
            <option value=b>Banana<option value=c disabled>Cherry</select>
        <select id=stuck onchange="value = 'One'"><option>One<option>Two</select>
        <div id=wrapper><div id=country role=combobox aria-controls=list aria-expanded=false tabindex=0 onclick=unfold(true) onkeydown=unfold(false)>Pick</div></div>
        <ul id=list role=listbox hidden onclick="country.textContent = event.target.textContent; unfold(false)">
            <li role=option>Norway<li role=option>Peru</ul>
        <script>function unfold(open) { country.ariaExpanded = open; setTimeout(() => list.hidden = !open, 30) }</script>"#,
    );
    assert_eq!(browser.ok(&["check", "#plain"]), "Checked #plain");
    assert_eq!(browser.ok(&["check", "#plain"]), "Already checked: #plain");
    assert_eq!(browser.ok(&["uncheck", "#plain"]), "Unchecked #plain");
    assert_eq!(browser.ok(&["uncheck", "#plain"]), "Already unchecked: #plain");
    for control in ["#styled", "#switch", "#radio"] {
        browser.ok(&["check", control]);
        assert_eq!(browser.ok(&["is", "checked", control]), "true");
    }
    browser.ok(&["uncheck", "#mixed"]);
    assert_eq!(browser.eval("[mixed.checked, mixed.indeterminate]"), "[false,false]");
    browser.fails_with(&["check", "#veto"], "no_effect", "failed to check: the page left it unchecked");
    browser.fails_with(&["uncheck", "#radio"], "no_effect", "cleared by checking another");
    browser.fails_with(&["check", "#fruit"], "not_actionable", "not a checkbox or radio element");

    assert_eq!(browser.ok(&["select", "#fruit", "Banana"]), "Selected value \"Banana\" in #fruit");
    browser.ok(&["select", "#fruit", ""]);
    browser.ok(&["select", "#fruit", "a"]);
    browser.fails_with(&["select", "#fruit", "c"], "not_actionable", "the option \"c\" is disabled");
    let listed = r#"no <option> matches "zz"; the options are "None" (value ""), "Apple" (value "a")"#;
    browser.fails_with(&["select", "#fruit", "zz"], "element_not_found", listed);
    assert_eq!(browser.take_log(), "b,,a");
    browser.fails_with(&["select", "#stuck", "Two"], "no_effect", "set it back to \"One\"");
    browser.fails_with(&["select", "#plain", "x"], "not_actionable", "not a <select> element");
    browser.ok(&["select", "#wrapper", "Norway"]);
    browser.ok(&["select", "#country", "Peru"]);
    assert_eq!(browser.ok(&["text", "#country"]), "Peru");
    browser.fails_with(
        &["select", "#country", "Mars", "--timeout", "2s"],
        "element_not_found",
        r#""Norway", "Peru""#,
    );

    browser.show(
        "<ul><li><input type=checkbox onchange=this.parentNode.remove()>Milk<li><input type=checkbox>Tea</ul>
        <p onchange='innerHTML = innerHTML'><input id=redrawn type=checkbox></p>",
    );
    browser.ok(&["check", "li input"]);
    assert_eq!(browser.ok(&["text", "ul"]), "Tea");
    browser.fails_with(&["check", "#redrawn"], "no_effect", "left it unchecked");

    browser.show(
        "<ul role=listbox onclick=log.push('other')><li role=option>Peru</ul>
        <div id=to role=combobox onclick='setTimeout(() => list.hidden = false, 100)'>Pick</div>
        <ul id=list role=listbox hidden onclick='to.textContent = event.target.textContent; hidden = true'><li role=option>Peru</ul>
        <input id=ask type=checkbox onclick=\"return confirm('?')\">",
    );
    browser.ok(&["select", "#to", "Peru"]);
    assert_eq!(browser.take_log(), "");
    browser.fails_with(&["check", "#ask"], "dialog_open", "the result cannot be read");
}

#[test_on(bridge, chromedriver, firefox)]
fn files_reach_the_input_behind_whatever_is_named(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    std::fs::write(browser.path("a.txt"), "alpha").unwrap();
    std::fs::write(browser.path("b.txt"), "beta").unwrap();
    browser.show(
        "<script>
            function take({target}) { log.push([...target.files].map((file) => file.name + file.size).join('+')); target.value = '' }
            const loose = () => Object.assign(document.createElement('input'), {type: 'file', onchange: take}).click();
        </script>
        <input id=several type=file multiple onchange=take(event)><input id=unseen type=file hidden onchange=take(event)>
        <label for=unseen>Label</label><button id=styled onclick=unseen.click()>Choose</button>
        <button id=scripted onclick=loose()>Choose</button><input id=name>
        <form onsubmit=log.push('sent')><button id=send>Send</button></form>
        <form id=order><button id=force type=button onclick=order.submit()>Send</button></form>",
    );
    assert_eq!(browser.ok(&["upload", "#several", "a.txt", "b.txt"]), "Set 2 file(s) on #several");
    assert_eq!(browser.take_log(), "a.txt5+b.txt4");
    for target in ["#unseen", "label", "#styled", "#scripted"] {
        browser.ok(&["upload", target, "b.txt"]);
        assert_eq!(browser.take_log(), "b.txt4", "{target}");
    }
    browser.fails_with(&["upload", "#several", "missing.txt"], "io", "missing.txt");
    browser.fails_with(&["upload", "#unseen", "a.txt", "b.txt"], "not_actionable", "takes one file");
    browser.fails_with(
        &["upload", "#name", "a.txt"],
        "not_actionable",
        "not an <input type=\"file\"> element",
    );
    for button in ["#send", "#force"] {
        browser.fails_with(
            &["upload", button, "a.txt", "--timeout", "2s"],
            "no_effect",
            "asked for no files",
        );
    }
    assert_eq!(browser.eval("location.href.includes('?')"), "false");
    assert_eq!(browser.take_log(), "");
}
