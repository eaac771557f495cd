//! `map`, `diff map` and `a11y-tree`.

use serde_json::json;

use crate::support::{Browser, Endpoint, assert_contains, test_on};

const CONTROLS: &str = r#"<label>Email <input type=email value=ann@example.test placeholder=you@host required></label>
    <input type=password aria-label=Password value=hunter2>
    <input id=news type=checkbox checked hidden><label for=news style=cursor:pointer>News</label>
    <select title=Fruit><option>Apple<option selected>Banana</select>
    <button disabled><img alt=Save> all</button><button hidden>Hidden</button><input type=hidden>
    <div role=listbox aria-label=Country><div role=option aria-selected=true>Norway</div></div>
    <div contenteditable aria-label=Story>Once</div>
    <div style=cursor:pointer>Card <b>title</b></div>
    <details><summary>More</summary><a href=/folded>Folded</a></details>
    <input name=q>"#;

const NAMED: &str = r#"<style>.new::before { content: "New " } .icon::after { content: "x" / "Close" }</style>
    <span id=a hidden>Delete <b>the</b></span><span id=file>file.txt</span>
    <button aria-labelledby="a file" aria-label=Ignored>X</button>
    <button id=me aria-labelledby="me file" aria-label=Open>X</button>
    <label><input type=checkbox> Flash <select><option>3</select> times</label>
    <a href=# class=new>po<b>st</b><span aria-hidden=true>!</span><div>today</div></a>
    <button class=icon></button><button title=Help></button><button><svg><title>Search</title></svg></button>
    <input type=submit><input type=image alt=Go><input placeholder=Town>
    <button role=presentation>Still</button><div role="fancy switch" tabindex=0>Dark</div>"#;

#[test_on(bridge, chromedriver, extended(firefox))]
fn the_map_says_what_each_element_is_and_holds(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(CONTROLS);

    browser.case("a line has the element's kind, name, value and state", || {
        let expected = r#"@e1 [input type="email"] "Email" placeholder="you@host" value="ann@example.test" required
@e2 [input type="password"] "Password"
@e3 [input type="checkbox"] "News" checked
@e4 [select] "Fruit" value="Banana"
@e5 [button] "Save all" disabled
@e6 [div] "Country" role=listbox value="Norway"
@e7 [div] "Norway" role=option selected
@e8 [div] "Story" role=textbox value="Once"
@e9 [div] "Card title"
@e10 [summary] "More"
@e11 [input] name="q""#;
        assert_eq!(browser.ok(&["map"]), expected);
    });

    browser.case("the JSON has refs and roles, and no password", || {
        let data = &browser.json(&["map"])["data"];
        assert_eq!((&data[0]["ref"], &data[0]["role"]), (&"@e1".into(), &"textbox".into()));
        assert!(!data.to_string().contains("hunter2"));
    });

    browser.case("--selector limits the map to a part of the page", || {
        assert_eq!(browser.ok(&["map", "--selector", "details"]), r#"@e1 [summary] "More""#);
        assert_eq!(browser.ok(&["map", "--selector", "nav"]), "No interactive elements found");
    });

    browser.case("a page cannot forge a line or send an escape sequence", || {
        browser.show(
            r#"<textarea aria-label='a" &#10;@e9 [button] "Pay'>one&#10;@e8 [a] "x"&#27;[2J</textarea>
            <button type='&#10;@e7 [a]'>&#x202e;yaP</button>"#,
        );
        let expected = r#"@e1 [textarea] "a\" @e9 [button] \"Pay" value="one\n@e8 [a] \"x\"\u001b[2J"
@e2 [button type="\n@e7 [a]"] "\u202eyaP""#;
        assert_eq!(browser.ok(&["map"]), expected);
    });

    browser.case("names and roles follow the standards", || {
        browser.show(NAMED);
        let map = browser.json(&["map"]);
        let named: Vec<_> = (map["data"].as_array().unwrap().iter())
            .map(|entry| format!("{} {}", entry["role"].as_str().unwrap(), entry["name"].as_str().unwrap()))
            .collect();
        let expected = [
            "button Delete the file.txt",
            "button Open file.txt",
            "checkbox Flash 3 times",
            "combobox ",
            "link New post today",
            "button Close",
            "button Help",
            "button Search",
            "button Submit",
            "button Go",
            "textbox Town",
            "button Still",
            "switch Dark",
        ];
        assert_eq!(named, expected);
    });

    browser.case("a11y-tree leaves out generic nodes unless asked for everything", || {
        browser.show("<title>T</title><nav><div><a href=/>Home</a></div></nav><h2>Hi</h2><p>Text<input type=password value=x>");
        let tree = json!({"role": "WebArea", "name": "T", "children": [
            {"role": "navigation", "children": [{"role": "link", "name": "Home"}]},
            {"role": "heading", "name": "Hi", "level": 2},
            {"role": "paragraph", "children": [{"role": "text", "name": "Text"}, {"role": "textbox"}]},
        ]});
        assert_eq!(browser.ok(&["a11y-tree"]), tree.to_string());
        assert_contains(&browser.ok(&["a11y-tree", "--everything"]), r#"{"role":"generic""#);
    });

    browser.case("fields named like DOM properties do not mislead a walk", || {
        let names = [
            "id",
            "matches",
            "children",
            "parentNode",
            "shadowRoot",
            "assignedSlot",
            "firstElementChild",
            "nextElementSibling",
            "nodeType",
            "localName",
            "contains",
            "closest",
        ];
        let fields = names.map(|name| format!("<input name={name}>")).concat();
        browser.show(&format!(
            "<form method=post>{fields}<button type=button onclick=log.push('sent')>Send</button></form><a href=#>After</a>"
        ));
        assert_eq!(browser.find_ref("After"), "@e14");
        browser.ok(&["click", "@e13"]);
        assert_eq!(browser.take_log(), "sent");
        assert_contains(&browser.ok(&["find", "role", "button"]), "Send");
        assert_contains(&browser.ok(&["a11y-tree"]), "Send");
        browser.fails_with(&["find", "text", "Absent", "--timeout", "100"], "element_not_found", "Absent");
        assert_contains(&browser.fails(&["click", "@e1"]), "@e1");
    });
}

#[test_on(bridge)]
fn a_field_that_names_its_row_is_in_no_other(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let row = |name| format!("<tr><td><input value={name}><td><button>Delete</button>");
    browser.show(&format!("<table>{}</table>", ["Ann", "Bob"].map(row).concat()));
    assert_eq!(
        browser.ok(&["map"]),
        "@e1 [input] value=\"Ann\"\n@e2 [button] \"Delete\" in \"Ann\"\n\
         @e3 [input] value=\"Bob\"\n@e4 [button] \"Delete\" in \"Bob\""
    );
}

#[test_on(bridge)]
fn a_diff_shows_only_what_changed(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.open("/rows.html?layout=cards&nodes=kept");

    browser.case("a diff needs an earlier map", || {
        browser.fails_with(&["diff", "map"], "invalid_state", "no previous map");
    });

    browser.case("an unchanged page has no diff", || {
        browser.ok(&["map"]);
        assert_eq!(browser.ok(&["diff", "map"]), "No changes detected");
    });

    browser.case("rows that come and go are listed, and refs keep their rows", || {
        browser.eval("show(['New', 'Ann', 'Bob'])");
        assert_eq!(
            browser.ok(&["diff", "map"]),
            "- @e3 [button] \"Delete\" in \"Cy\"\n+ @e4 [button] \"Delete\" in \"New\""
        );
        browser.ok(&["click", "@e2"]);
        browser.ok(&["click", "@e4"]);
        assert_eq!(browser.eval("deleted"), r#"["Bob","New"]"#);
    });

    browser.case("a change of state is a line removed and a line added", || {
        browser.ok(&["diff", "map"]);
        browser.eval("document.querySelector('button').disabled = true");
        assert_eq!(
            browser.ok(&["diff", "map"]),
            "- @e1 [button] \"Delete\"\n+ @e1 [button] \"Delete\" disabled"
        );
    });

    browser.case("a node that now serves another row is another element", || {
        browser.open("/rows.html?layout=cards&nodes=reused");
        browser.ok(&["map"]);
        browser.eval("show(['Ann', 'Cy'])");
        assert_contains(&browser.ok(&["diff", "map"]), "+ @e4 [button] \"Delete\" in \"Cy\"");
        browser.fails_with(&["click", "@e2"], "stale_ref", "@e2");
    });
}

#[test_on(bridge)]
fn a_long_map_is_cut_and_the_rest_can_be_reached(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.open("/rows.html?count=600&nodes=kept");
    let map = browser.ok(&["map"]);
    assert_eq!(map.lines().count(), 501);
    assert_contains(map.lines().last().unwrap(), "700 more of 1200 not shown: use --offset 500");
    assert_eq!(browser.ok(&["map", "--limit", "0"]).lines().count(), 1200);
    assert_eq!(browser.ok(&["map", "--offset", "1199"]), r#"@e1200 [button] "Delete" in "Person 600""#);
    assert_eq!(
        browser.ok(&["map", "--grep", "in \"person 432"]),
        r#"@e864 [button] "Delete" in "Person 432""#
    );
    browser.ok(&["click", "@e864"]);
    assert_eq!(browser.eval("deleted"), r#"["Person 432"]"#);
}
