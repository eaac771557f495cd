//! `find`, the reads and the waits for elements.

use serde_json::json;

use crate::support::{Browser, Endpoint, assert_contains, test_on};

const PAGE: &str = r#"<title>Shop</title><h2>Your <b>cart</b></h2>
    <p hidden>Sign in</p><button>Sign in now</button><button id=exact data-testid=go>Sign in</button>
    <label for=mail>Email address</label><input id=mail placeholder="you@host" value=ann required>
    <img alt="A cat" title="Big tip" width=9 height=9><input id=box type=checkbox checked disabled aria-label=Gift>
    <div id=host><template shadowrootmode=open><i>In shadow</i> <slot></slot>
        <p id=deep><template shadowrootmode=open><a href="/a>>b">Deepest</a></template></p>
    </template><u>slotted</u></div>"#;

#[test_on(bridge, chromedriver, firefox)]
fn every_kind_of_find_gives_a_ref(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(PAGE);
    let mail = r#"[input] "Email address" placeholder="you@host" value="ann" required"#;
    for (query, line) in [
        (&["h2"][..], r#"[h2] "Your cart""#),
        (&["text", "Your cart"], r#"[h2] "Your cart""#),
        (&["text", "car"], r#"[b] "cart""#),
        (&["text", "Sign in"], r#"[button] "Sign in""#),
        (&["role", "button", "--name", "Sign in"], r#"[button] "Sign in""#),
        (&["role", "button"], r#"[button] "Sign in now""#),
        (&["role", "link"], r#"[a] "Deepest""#),
        (&["label", "Email"], mail),
        (&["placeholder", "you@host"], mail),
        (&["alt", "A cat"], r#"[img] "A cat""#),
        (&["title", "Big tip"], r#"[img] "A cat""#),
        (&["testid", "go"], r#"[button] "Sign in""#),
        (&["xpath", "//h2/b"], r#"[b] "cart""#),
        (&["#host >> i"], r#"[i] "In shadow""#),
        (&["#host >> #deep >> a"], r#"[a] "Deepest""#),
        (&["body >>> a[href='/a>>b']"], r#"[a] "Deepest""#),
    ] {
        assert_eq!(browser.ok(&[&["find"], query].concat()), format!("@e1 {line}"), "{query:?}");
    }
    assert_eq!(browser.ok(&["attr", "@e1", "href"]), "/a>>b");
    assert_eq!(
        browser.ok(&["find", "button", "--all"]),
        "@e1 [button] \"Sign in now\"\n@e2 [button] \"Sign in\""
    );
    assert_contains(&browser.notices(&["find", "button", "--all", "--limit", "1"]), "1 of 2 matches");
    browser.fails_with(&["text", "@e2"], "stale_ref", "@e2");
    assert_eq!(browser.ok(&["find", "#host >> a", "--all"]), "No elements found");
    let absent = ["find", "text", "zzz", "--timeout", "300"];
    browser.fails_with(&absent, "element_not_found", "element not found: text=zzz (timeout 300ms)");
    browser.fails_with(&["find", "a[", "--timeout", "10m"], "invalid_argument", "not a valid CSS selector");
}

#[test_on(bridge, chromedriver, firefox)]
fn names_and_roles_follow_the_standards(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        r#"<style>.new::before { content: "New " } .icon::after { content: "x" / "Close" }</style>
        <span id=a hidden>Delete <b>the</b></span><span id=file>file.txt</span>
        <button aria-labelledby="a file" aria-label=Ignored>X</button>
        <button id=me aria-labelledby="me file" aria-label=Open>X</button>
        <label><input type=checkbox> Flash <select><option>3</select> times</label>
        <a href=# class=new>po<b>st</b><span aria-hidden=true>!</span><div>today</div></a>
        <button class=icon></button><button title=Help></button><button><svg><title>Search</title></svg></button>
        <input type=submit><input type=image alt=Go><input placeholder=Town>
        <button role=presentation>Still</button><div role="fancy switch" tabindex=0>Dark</div>"#,
    );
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

    browser.show("<title>T</title><nav><div><a href=/>Home</a></div></nav><h2>Hi</h2><p>Text<input type=password value=x>");
    let tree = json!({"role": "WebArea", "name": "T", "children": [
        {"role": "navigation", "children": [{"role": "link", "name": "Home"}]},
        {"role": "heading", "name": "Hi", "level": 2},
        {"role": "paragraph", "children": [{"role": "text", "name": "Text"}, {"role": "textbox"}]},
    ]});
    assert_eq!(browser.ok(&["a11y-tree"]), tree.to_string());
    assert_contains(&browser.ok(&["a11y-tree", "--everything"]), r#"{"role":"generic""#);
}

#[test_on(bridge, chromedriver, firefox)]
fn reads_answer_at_once_and_change_nothing(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(&format!("{PAGE}<div style=height:3000px></div><a id=far href=#>Far</a>"));
    browser.eval(
        "const all = {subtree: true, childList: true, attributes: true, characterData: true};
        for (const root of [document, host.shadowRoot]) new MutationObserver(() => log.push('changed')).observe(root, all);
        for (const type of ['scroll', 'focusin']) addEventListener(type, () => log.push(type));
        window.globals = Reflect.ownKeys(window).length + 1",
    );
    for (read, answer) in [
        (&["text", "h2"][..], "Your cart"),
        (&["html", "h2"], "Your <b>cart</b>"),
        (&["html", "b", "--outer"], "<b>cart</b>"),
        (&["attr", "#mail", "required"], ""),
        (&["attr", "#mail", "missing"], "null"),
        (&["value", "#mail"], "ann"),
        (&["value", "h2"], ""),
        (&["count", "button"], "2"),
        (&["is", "visible", "h2"], "true"),
        (&["is", "visible", "p"], "false"),
        (&["is", "visible", ".none"], "false"),
        (&["is", "enabled", "#box"], "false"),
        (&["is", "checked", "#box", "--fail"], "true"),
    ] {
        assert_eq!(browser.ok(read), answer, "{read:?}");
    }
    let text = browser.ok(&["text"]);
    assert_contains(&text, "In shadow slotted\nDeepest");
    assert_eq!(text.matches("Sign in").count(), 2);
    assert!(browser.ok(&["html"]).starts_with("<html><head>"));
    let negative = browser.run(&["is", "enabled", "#box", "--fail"]);
    assert_eq!((negative.code, negative.stdout.as_str()), (1, "false"));
    let checks = "\nChecking actionability for selector: #far\n✓ Visible: true\n✓ Stable: true\n✓ ReceivesEvents: true\n✓ Enabled: true\n✗ Editable: false";
    assert_eq!(browser.ok(&["is", "actionable", "#far"]), checks);
    browser.fails_with(&["text", ".none"], "element_not_found", "failed to get text: element not found");
    browser.fails_with(&["is", "checked", "h2"], "not_actionable", "not a checkbox or radio element");
    for capture in
        [&["map"][..], &["diff", "map"], &["find", "text", "Far"], &["a11y-tree"], &["wait", "#far"]]
    {
        browser.ok(capture);
    }
    assert_eq!(browser.take_log(), "");
    assert_eq!(browser.eval("Reflect.ownKeys(window).length === globals"), "true");

    browser.show("<script>document.title = 'x'; document.write(`<pre>${'word '.repeat(4e6)}\\ud83d</pre>`)</script><style>pre { display: none }</style>");
    let long = browser.ok(&["text", "pre", "--timeout", "120000"]);
    assert!(long.len() == 20_000_003 && long.ends_with('\u{fffd}'));
}

#[test_on(bridge, chromedriver, firefox)]
fn waits_end_when_the_page_gets_there(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show("<p id=spinner>Loading</p><p id=late style=display:none>Shown</p><style id=sheet></style>");
    browser.fails_with(
        &["wait", ".none", "--timeout", "200"],
        "timeout",
        "timeout after 200ms waiting for '.none': element not found",
    );
    browser.fails_with(
        &["wait", "text", "Shown", "--timeout", "200"],
        "timeout",
        "timeout waiting for text \"Shown\" to appear",
    );
    browser.fails_with(
        &["wait", "#late", "--state", "visible", "--timeout", "200"],
        "timeout",
        "display: none",
    );

    let waits = [
        &["wait", "#late", "--state", "visible"][..],
        &["wait", "#spinner", "--state", "hidden"],
        &["wait", "text", "Shown"],
    ];
    let waits = waits.map(|wait| browser.spawn(wait));
    // No mutation tells of a new style rule.
    browser.eval("setTimeout(() => { spinner.remove(); setTimeout(() => sheet.sheet.insertRule('#late { display: block !important }'), 200) }, 300)");
    let answers = waits.map(|wait| wait.wait().stdout);
    let expected = [
        "Element \"#late\" reached state: visible",
        "Element \"#spinner\" reached state: hidden",
        "Text \"Shown\" found on page",
    ];
    assert_eq!(answers, expected);

    let next = browser.serve("<h1>Welcome</h1>");
    browser.eval(&format!("setTimeout(() => location = '{next}', 300)"));
    browser.ok(&["wait", "text", "Welcome"]);

    browser.show("<button style='opacity: 0' onclick=log.push(1)>Faded</button>");
    assert_eq!(browser.ok(&["is", "visible", "button"]), "false");
    browser.ok(&["wait", "button", "--state", "hidden"]);
    browser.ok(&["click", "button"]);
    browser.ok(&["wait", "fn", "async function () { return log.length }"]);
}
