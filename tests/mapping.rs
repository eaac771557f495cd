//! `map`, `diff map`, and what their refs stand for.

use crate::support::{Browser, Endpoint, assert_contains, test_on};

#[test_on(bridge, chromedriver, firefox)]
fn lines_say_what_an_element_is_and_holds(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        r#"<label>Email <input type=email value=ann@example.test placeholder=you@host required></label>
        <input type=password aria-label=Password value=hunter2>
        <input id=news type=checkbox checked hidden><label for=news style=cursor:pointer>News</label>
        <select title=Fruit><option>Apple<option selected>Banana</select>
        <button disabled><img alt=Save> all</button><button hidden>Hidden</button><input type=hidden>
        <div role=listbox aria-label=Country><div role=option aria-selected=true>Norway</div></div>
        <div contenteditable aria-label=Story>Once</div>
        <div style=cursor:pointer>Card <b>title</b></div>
        <details><summary>More</summary><a href=/folded>Folded</a></details>
        <input name=q>"#,
    );
    let expected = r#"@e1 [input type="email"] "Email" placeholder="you@host" value="ann@example.test" required
@e2 [input type="password"] "Password"
@e3 [input type="checkbox"] "News" checked
@e4 [select] "Fruit" value="Banana"
@e5 [button] "Save all" disabled
@e6 [div] "Country" role=listbox
@e7 [div] "Norway" role=option selected
@e8 [div] "Story" role=textbox value="Once"
@e9 [div] "Card title"
@e10 [summary] "More"
@e11 [input] name="q""#;
    assert_eq!(browser.ok(&["map"]), expected);
    let data = &browser.json(&["map"])["data"];
    assert_eq!((&data[0]["ref"], &data[0]["role"]), (&"@e1".into(), &"textbox".into()));
    assert!(!data.to_string().contains("hunter2"));
    assert_eq!(browser.ok(&["map", "--selector", "details"]), r#"@e1 [summary] "More""#);
    assert_eq!(browser.ok(&["map", "--selector", "nav"]), "No interactive elements found");

    browser.show(
        r#"<textarea aria-label='a" &#10;@e9 [button] "Pay'>one&#10;@e8 [a] "x"&#27;[2J</textarea>
        <button type='&#10;@e7 [a]'>&#x202e;yaP</button>"#,
    );
    let expected = r#"@e1 [textarea] "a\" @e9 [button] \"Pay" value="one\n@e8 [a] \"x\"\u001b[2J"
@e2 [button type="\n@e7 [a]"] "\u202eyaP""#;
    assert_eq!(browser.ok(&["map"]), expected);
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

#[test_on(bridge, chromedriver, firefox)]
fn fields_named_like_dom_properties_do_not_mislead_a_walk(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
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
}

#[test_on(bridge, chromedriver, firefox)]
fn refs_work_in_frames_and_shadow_roots(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let inner = browser.serve("<button onclick=\"this.textContent='Deep done'\">Deep</button>");
    let frame = browser.serve(&format!(
        "<input aria-label=Card><button onclick='this.after(`Paid ${{this.previousSibling.value}}`)'>Pay</button>
        <iframe src={}></iframe>",
        browser.site.url(&inner)
    ));
    browser.show(&format!(
        "<div id=host><template shadowrootmode=open><p><template shadowrootmode=open>
            <button onclick=log.push('shadow')>Nested</button>
        </template></p></template></div>
        <div style=height:2000px></div>
        <iframe width=500 height=300 style='border:9px solid;padding:7px' src={}></iframe><a href=#>Last</a>
        <div id=veil hidden style='position:fixed;inset:0'>Veil</div>",
        browser.site.other_url(&frame)
    ));
    let expected = "@e1 [button] \"Nested\"\n@e2 [input] \"Card\"\n@e3 [button] \"Pay\"\n@e4 [button] \"Deep\"\n@e5 [a] \"Last\"";
    assert_eq!(browser.ok(&["map"]), expected);
    browser.ok(&["click", "@e1"]);
    assert_eq!(browser.take_log(), "shadow");
    browser.ok(&["fill", "@e2", "42"]);
    browser.ok(&["type", "@e2", "43"]);
    browser.ok(&["click", "@e3", "--until-text", "Paid 4243"]);
    browser.ok(&["click", "@e4"]);
    assert_eq!(browser.ok(&["text", "@e4"]), "Deep done");
    browser.ok(&["wait", "text", "Deep done"]);

    browser.eval("veil.hidden = false");
    browser.fails_with(
        &["click", "@e3", "--timeout", "1s"],
        "not_actionable",
        "obscured by <div id=\"veil\">",
    );
    browser.eval("document.querySelector('iframe').remove()");
    browser.fails_with(&["click", "@e3"], "stale_ref", "run `map` again");
}

#[test_on(bridge, chromedriver, firefox)]
fn a_ref_is_the_row_that_was_seen_or_is_refused(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    for layout in ["table", "numbered", "cards", "labels", "grid", "fields"] {
        browser.open(&format!("/rows.html?layout={layout}&nodes=reused"));
        for change in
            ["['New', 'Ann', 'Bob', 'Cy']", "['Ann', 'Cy']", "['Cy', 'Ann', 'Bob']", "['Di', 'Ed', 'Flo']"]
        {
            let bob = bobs_button(&browser, layout);
            browser.eval(&format!("show({change})"));
            let answer = browser.json(&["click", &bob]);
            assert_eq!(answer["code"], "stale_ref", "{layout}, {change}: {answer}");
            assert_eq!(browser.eval("show(['Ann', 'Bob', 'Cy']); deleted"), "[]");
        }
    }
    for layout in ["table", "cards", "labels", "grid", "fields"] {
        browser.open(&format!("/rows.html?layout={layout}&nodes=kept"));
        let bob = bobs_button(&browser, layout);
        browser.eval("show(['New', 'Cy', 'Ann', 'Bob'])");
        browser.ok(&["click", &bob]);
        assert_eq!(browser.eval("deleted"), r#"["Bob"]"#, "{layout}");
    }

    // The only row has no siblings to be told from.
    for layout in ["table", "cards", "labels"] {
        browser.open(&format!("/rows.html?layout={layout}&nodes=reused"));
        browser.eval("show(['Bob'])");
        let bob = browser.find_ref("[button]");
        browser.eval("show(['Ann', 'Bob'])");
        browser.fails_with(&["click", &bob], "stale_ref", "Bob");
    }
    browser.open("/rows.html?nodes=reused");
    browser.eval("show(['Bob'])");
    let bob = browser.find_ref("[button]");
    browser.eval("show(['Cy'])");
    browser.fails_with(&["click", &bob], "stale_ref", "Bob");

    browser.open("/rows.html?nodes=rebuilt");
    let bob = bobs_button(&browser, "table");
    browser.eval("show(['Ann', 'Bob', 'Cy'])");
    browser.fails_with(
        &["click", &bob, "--timeout", "10m"],
        "stale_ref",
        "has left the page; run `map` again",
    );
    let bob = bobs_button(&browser, "table");
    browser.ok(&["reload"]);
    browser.fails_with(
        &["click", &bob, "--timeout", "10m"],
        "stale_ref",
        "has navigated since; run `map` again",
    );
    browser.fails_with(&["click", "@e99", "--timeout", "10m"], "stale_ref", "@e99 is not a ref");
}

fn bobs_button(browser: &Browser, layout: &str) -> String {
    browser.find_ref(match layout {
        "labels" => "Delete Bob",
        "numbered" => r#""Delete" in "Row 2""#,
        _ => r#""Delete" in "Bob""#,
    })
}

#[test_on(bridge, chromedriver, firefox)]
fn a_ref_outlives_changes_that_leave_its_row_the_same(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<script>const flip = (node, a, b) => node.textContent = node.textContent === a ? b : a</script>
        <p id=state>Idle</p>
        <button onclick=\"flip(this, 'Play', 'Pause'); flip(state, 'Idle', 'Busy')\">Play</button>
        <button onclick=\"flip(this, 'Mute', 'Unmute')\">Mute</button>
        <ul>
          <li>Ann <i>1 like</i><button onclick=\"flip(this.previousSibling, '1 like', '2 likes')\">Like</button>
          <li>Bob <i>2 likes</i><button onclick=\"flip(this.previousSibling, '2 likes', '3 likes')\">Like</button>
        </ul>
        <div><button onclick=\"flip(this, 'Follow Cy', 'Unfollow Cy')\">Follow Cy</button><button>Follow Di</button></div>
        <ol><li>Tea (1 vote) <button onclick=\"flip(this.previousSibling, 'Tea (1 vote) ', 'Tea (2 vote) ')\">Vote</button>
            <li>Rum (4 vote) <button>Vote</button></ol>
        <div><input oninput=this.nextSibling?.remove()><b>Name is required</b></div><div><input><b>Age is required</b></div>",
    );
    browser.ok(&["map"]);
    for reference in ["@e1", "@e2", "@e1", "@e3", "@e4", "@e3", "@e5", "@e5", "@e7", "@e7"] {
        browser.ok(&["click", reference]);
    }
    browser.ok(&["fill", "@e9", "Ann"]);
    browser.ok(&["fill", "@e9", "Anne"]);
    assert_eq!([browser.ok(&["text", "@e1"]), browser.ok(&["text", "@e2"])], ["Play", "Unmute"]);
}

#[test_on(bridge)]
fn a_diff_shows_only_what_changed(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.open("/rows.html?layout=cards&nodes=kept");
    browser.fails_with(&["diff", "map"], "invalid_state", "no previous map");
    browser.ok(&["map"]);
    assert_eq!(browser.ok(&["diff", "map"]), "No changes detected");
    browser.eval("show(['New', 'Ann', 'Bob'])");
    assert_eq!(
        browser.ok(&["diff", "map"]),
        "- @e3 [button] \"Delete\" in \"Cy\"\n+ @e4 [button] \"Delete\" in \"New\""
    );
    browser.ok(&["click", "@e2"]);
    browser.ok(&["click", "@e4"]);
    assert_eq!(browser.eval("deleted"), r#"["Bob","New"]"#);
    browser.ok(&["diff", "map"]);
    browser.eval("document.querySelector('button').disabled = true");
    assert_eq!(browser.ok(&["diff", "map"]), "- @e1 [button] \"Delete\"\n+ @e1 [button] \"Delete\" disabled");

    // A node that now serves another row is another element.
    browser.open("/rows.html?layout=cards&nodes=reused");
    browser.ok(&["map"]);
    browser.eval("show(['Ann', 'Cy'])");
    assert_contains(&browser.ok(&["diff", "map"]), "+ @e4 [button] \"Delete\" in \"Cy\"");
    browser.fails_with(&["click", "@e2"], "stale_ref", "@e2");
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
