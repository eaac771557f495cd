//! Forms: each action reads its result back.

use crate::support::{Endpoint, Visit, assert_contains, test_on};

#[test_on(bridge, chromedriver, firefox)]
fn fill_holds_the_text_or_fails(endpoint: Endpoint) {
    let visit = Visit::on(endpoint);
    visit.show(
        r#"<input id=name value=old onchange=log.push(value)><input id=secret type=password maxlength=9>
        <input id=count type=number value=1><input id=day type=date><input id=volume type=range max=10>
        <input id=colour type=color><textarea id=story>old</textarea><input id=short maxlength=3 value=abc>
        <input id=locked readonly><p id=prose>Text</p>
        <input id=card oninput="value = value.replace(/\D/g, '').replace(/(\d{4})(?=\d)/g, '$1 ')">
        <input id=undone oninput="setTimeout(() => value = '')">"#,
    );
    assert_eq!(visit.ok(&["fill", "#name", "Ann"]), "Filled \"Ann\" into #name");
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
        visit.ok(&["fill", field, text]);
        assert_eq!(visit.ok(&["value", field]), text);
    }
    let output = visit.run(&["fill", "#secret", "hunter2"]);
    assert_eq!((output.stdout.as_str(), output.stderr.as_str()), ("Filled \"********\" into #secret", ""));
    assert!(!visit.fails(&["fill", "#secret", "hunter2hunter2"]).contains("hunter2"));
    assert_eq!(visit.log(), "Ann,--dashes,");

    for (field, text, words) in [
        ("#count", "abc", "a number field cannot hold \"abc\""),
        ("#day", "tomorrow", "like 2030-12-31"),
        ("#volume", "11", "from 0 to 10"),
        ("#colour", "reddish", "like #ff8800"),
        ("#short", "abcd", "at most 3 characters"),
        ("#locked", "x", "editable check failed — readonly attribute"),
        ("#prose", "x", "not a text input element"),
    ] {
        visit.refused(&["fill", field, text, "--timeout", "1s"], "not_actionable", words);
    }
    assert_eq!([visit.ok(&["value", "#count"]), visit.ok(&["value", "#short"])], ["-5", "abc"]);
    assert_contains(
        &visit.notices(&["fill", "#card", "12345678"]),
        "reformatted: the field reformatted the text to \"1234 5678\"",
    );
    visit.refused(&["fill", "#card", "12ab"], "no_effect", "the field holds \"12\", not \"12ab\"");
    visit.refused(&["fill", "#card", "1.5"], "no_effect", "the field holds \"15\"");
    visit.refused(&["fill", "#undone", "x"], "no_effect", "the field holds \"\"");

    visit.show(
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
        visit.refused(&["fill", field, text], "no_effect", "the field ");
    }
    assert_contains(&visit.notices(&["fill", "#letters", "(555) 123-4567"]), "\"5551234567\"");
    visit.refused(&["fill", "#slider", "500"], "not_actionable", "from 0 to 100 in steps of 1,");
    visit.ok(&["fill", "#shown", "hunter2"]);
    visit.eval("shown.type = 'text'");
    assert!(!visit.ok(&["map"]).contains("hunter2"));
    assert_contains(&visit.notices(&["fill", "#loud", "x"]), "dialog: ");
}

#[test_on(bridge, chromedriver, firefox)]
fn type_appends_exactly_and_keys_reach_the_focus(endpoint: Endpoint) {
    let visit = Visit::on(endpoint);
    visit.show(
        "<input id=count type=number value=12><input id=mail type=email value=ann><textarea id=story>A</textarea>
        <form onsubmit='log.push(search.value); return false'><input id=search onkeydown=log.push(event.key)></form>
        <input id=digits oninput=\"value = value.replace(/\\D/g, '')\">
        <p id=code oninput=event.target.nextSibling?.focus()><input maxlength=1><input maxlength=1><input maxlength=1></p>",
    );
    let text = "日本語 e\u{301} 👩‍👩‍👧\n\tend\u{e007}";
    for (field, typed, held) in
        [("#count", "3.5", "123.5"), ("#mail", "@host", "ann@host"), ("#story", text, &format!("A{text}"))]
    {
        assert_eq!(visit.ok(&["type", field, typed]), format!("Typed into element: {field}"));
        assert_eq!(visit.ok(&["value", field]), held);
    }
    visit.ok(&["type", "#search", "Hi\n"]);
    assert_eq!(visit.log(), "H,i,Enter,Hi");
    visit.refused(&["type", "#digits", "1a"], "no_effect", "the field holds \"1\"");
    visit.refused(&["type", "#count", "x"], "not_actionable", "cannot hold");
    visit.ok(&["type", "#code input", "123"]);
    assert_eq!(visit.ok(&["value", "#code :last-child"]), "3");

    assert_eq!(visit.ok(&["press", "Backspace", "#mail"]), "Pressed Backspace");
    assert_eq!(visit.ok(&["value", "#mail"]), "ann@hos");
    assert_eq!(visit.ok(&["keys", "Control+a"]), "Pressed keys: Control+a");
    visit.ok(&["keys", "x Shift+Tab"]);
    assert_eq!(visit.eval("[mail.value, document.activeElement.id]"), r#"["x","count"]"#);
    visit.refused(&["press", "Entre"], "invalid_argument", "unknown key \"Entre\"");

    visit.show(
        "<input id=first oninput='if (value.length > 1) second.focus()'><input id=second>
        <input class=new oninput=\"className = ''\" onkeydown=log.push(event.key)><input class=new>
        <input id=loud onkeydown=alert(1)>",
    );
    visit.refused(&["type", "#first", "abcd"], "no_effect", "the field holds \"ab\"");
    visit.ok(&["type", ".new", "a\n"]);
    assert_eq!(visit.log(), "a,Enter");
    visit.refused(&["type", "#loud", "a"], "dialog_open", "the result cannot be read");
    visit.ok(&["dialog", "accept"]);

    visit.show(
        "<form onsubmit='log.push(user.value, pin.value); return false'><input id=user><input id=pin maxlength=2><button>Go</button></form>
        <select><option>Apple<option>Banana</select><canvas tabindex=0 onkeydown=log.push(event.key)></canvas>",
    );
    visit.ok(&["type", "#user", "ann\t12\t\n"]);
    assert_eq!(visit.log(), "ann,12");
    visit.refused(&["type", "#user", "e\t345"], "not_actionable", "maxlength");
    visit.eval("user.onkeydown = (event) => event.key !== 'Tab'");
    visit.refused(&["type", "#user", "\t1"], "no_effect", "kept Tab from moving");
    visit.ok(&["type", "select", "B"]);
    assert_eq!(visit.ok(&["value", "select"]), "Banana");
    visit.refused(&["type", "select", "zy"], "no_effect", "it shows \"Banana\"");
    visit.ok(&["type", "canvas", "wa"]);
    assert_eq!(visit.log(), "w,a");
}

#[test_on(bridge, chromedriver, firefox)]
fn typing_ends_with_its_command(endpoint: Endpoint) {
    let visit = Visit::on(endpoint);
    let text = "x".repeat(60);
    visit.show("<input id=field oninput='value.length === 2 && alert(1)'>");
    visit.refused(&["type", "#field", &text], "dialog_open", "only a part was typed");
    visit.ok(&["dialog", "accept"]);
    // A key waits its turn behind whatever input is left.
    visit.ok(&["press", "End"]);
    assert!(visit.ok(&["value", "#field"]).len() <= 8);

    visit.show("<input id=field onkeydown='for (const end = Date.now() + 100; Date.now() < end; );'>");
    visit.refused(&["type", "#field", &text, "--timeout", "500"], "timeout", "");
    visit.ok(&["press", "End"]);
    assert!(visit.ok(&["value", "#field"]).len() < text.len());
}

#[test_on(bridge, chromedriver, firefox)]
fn boxes_and_options_end_up_as_asked_or_fail(endpoint: Endpoint) {
    let visit = Visit::on(endpoint);
    visit.show(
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
    assert_eq!(visit.ok(&["check", "#plain"]), "Checked #plain");
    assert_eq!(visit.ok(&["check", "#plain"]), "Already checked: #plain");
    assert_eq!(visit.ok(&["uncheck", "#plain"]), "Unchecked #plain");
    assert_eq!(visit.ok(&["uncheck", "#plain"]), "Already unchecked: #plain");
    for control in ["#styled", "#switch", "#radio"] {
        visit.ok(&["check", control]);
        assert_eq!(visit.ok(&["is", "checked", control]), "true");
    }
    visit.ok(&["uncheck", "#mixed"]);
    assert_eq!(visit.eval("[mixed.checked, mixed.indeterminate]"), "[false,false]");
    visit.refused(&["check", "#veto"], "no_effect", "failed to check: the page left it unchecked");
    visit.refused(&["uncheck", "#radio"], "no_effect", "cleared by checking another");
    visit.refused(&["check", "#fruit"], "not_actionable", "not a checkbox or radio element");

    assert_eq!(visit.ok(&["select", "#fruit", "Banana"]), "Selected value \"Banana\" in #fruit");
    visit.ok(&["select", "#fruit", ""]);
    visit.ok(&["select", "#fruit", "a"]);
    visit.refused(&["select", "#fruit", "c"], "not_actionable", "the option \"c\" is disabled");
    let listed = r#"no <option> matches "zz"; the options are "None" (value ""), "Apple" (value "a")"#;
    visit.refused(&["select", "#fruit", "zz"], "element_not_found", listed);
    assert_eq!(visit.log(), "b,,a");
    visit.refused(&["select", "#stuck", "Two"], "no_effect", "set it back to \"One\"");
    visit.refused(&["select", "#plain", "x"], "not_actionable", "not a <select> element");
    visit.ok(&["select", "#wrapper", "Norway"]);
    visit.ok(&["select", "#country", "Peru"]);
    assert_eq!(visit.ok(&["text", "#country"]), "Peru");
    visit.refused(
        &["select", "#country", "Mars", "--timeout", "2s"],
        "element_not_found",
        r#""Norway", "Peru""#,
    );

    visit.show(
        "<ul><li><input type=checkbox onchange=this.parentNode.remove()>Milk<li><input type=checkbox>Tea</ul>
        <p onchange='innerHTML = innerHTML'><input id=redrawn type=checkbox></p>",
    );
    visit.ok(&["check", "li input"]);
    assert_eq!(visit.ok(&["text", "ul"]), "Tea");
    visit.refused(&["check", "#redrawn"], "no_effect", "left it unchecked");

    visit.show(
        "<ul role=listbox onclick=log.push('other')><li role=option>Peru</ul>
        <div id=to role=combobox onclick='setTimeout(() => list.hidden = false, 100)'>Pick</div>
        <ul id=list role=listbox hidden onclick='to.textContent = event.target.textContent; hidden = true'><li role=option>Peru</ul>
        <input id=ask type=checkbox onclick=\"return confirm('?')\">",
    );
    visit.ok(&["select", "#to", "Peru"]);
    assert_eq!(visit.log(), "");
    visit.refused(&["check", "#ask"], "dialog_open", "the result cannot be read");
}

#[test_on(bridge, chromedriver, firefox)]
fn files_reach_the_input_behind_whatever_is_named(endpoint: Endpoint) {
    let visit = Visit::on(endpoint);
    std::fs::write(visit.path("a.txt"), "alpha").unwrap();
    std::fs::write(visit.path("b.txt"), "beta").unwrap();
    visit.show(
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
    assert_eq!(visit.ok(&["upload", "#several", "a.txt", "b.txt"]), "Set 2 file(s) on #several");
    assert_eq!(visit.log(), "a.txt5+b.txt4");
    for target in ["#unseen", "label", "#styled", "#scripted"] {
        visit.ok(&["upload", target, "b.txt"]);
        assert_eq!(visit.log(), "b.txt4", "{target}");
    }
    visit.refused(&["upload", "#several", "missing.txt"], "io", "missing.txt");
    visit.refused(&["upload", "#unseen", "a.txt", "b.txt"], "not_actionable", "takes one file");
    visit.refused(&["upload", "#name", "a.txt"], "not_actionable", "not an <input type=\"file\"> element");
    for button in ["#send", "#force"] {
        visit.refused(&["upload", button, "a.txt", "--timeout", "2s"], "no_effect", "asked for no files");
    }
    assert_eq!(visit.eval("location.href.includes('?')"), "false");
    assert_eq!(visit.log(), "");
}
