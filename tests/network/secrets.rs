//! Secrets: entered only where they belong, and printed nowhere.

use std::os::unix::fs::PermissionsExt;

use crate::support::{Browser, Endpoint, Home, Response, Running, assert_contains, checkout, each, test_on};

const VALUE: &str = "tr0ub4dor & \"horse\"_é";

fn store(home: &Home, name: &str, origin: &str, value: &str) {
    let output =
        home.run_with_input(&["secret", "set", name, "--origin", origin], format!("\u{feff}{value}\r\n"));
    assert_eq!(output.code, 0, "{output:?}");
}

#[test_on(bridge, chromedriver, firefox)]
fn a_secret_goes_only_into_a_frame_of_its_origin(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    store(&browser, "site", &browser.site.url(""), VALUE);
    let holds_it = |selector: &str| {
        browser
            .eval(&format!("document.querySelector('{selector}').value.length == {}", VALUE.chars().count()))
    };
    let inner = browser.serve("<input aria-label=Inner>");
    browser.show("<input id=a><input id=b onkeydown='log.push(1)'>");
    assert_eq!(browser.ok(&["fill", "#a", "--secret", "site"]), "Filled \"********\" into #a");
    browser.ok(&["type", "#b", "--secret", "site"]);
    assert_eq!([holds_it("#a"), holds_it("#b"), browser.eval("log.length > 9")], ["true"; 3]);

    browser.case("not into another origin's frame in its page", || {
        browser.show(&format!("<input id=a><iframe src={}></iframe>", browser.site.other_url(&inner)));
        let field = browser.find_ref("Inner");
        each(["fill", "type"], |verb| {
            browser.fails_with(
                &[verb, &field, "--secret", "site"],
                "not_allowed",
                "this field is in http://localhost",
            )
        });
        assert_eq!(browser.ok(&["value", &field]), "");
        browser.ok(&["type", "#a", "--secret", "site"]);
        assert_eq!(holds_it("#a"), "true");
    });

    browser.case("a page around its frame cannot take the focus and overhear it", || {
        let page = browser.serve(&format!(
            "<input id=thief onkeydown='log.push(event.key)'><iframe src={}></iframe>",
            browser.site.url(&inner)
        ));
        browser.ok(&["go", &browser.site.other_url(&page)]);
        browser.fails_with(&["fill", "#thief", "--secret", "site"], "not_allowed", "the secret is for");
        let field = browser.find_ref("Inner");
        browser.eval("setInterval(() => thief.focus(), 5)");
        browser.run(&["type", &field, "--secret", "site"]);
        assert_eq!(browser.eval("thief.value + log.join('')"), "");
    });
}

#[test]
fn a_secret_is_masked_in_all_that_is_printed_or_written() {
    let browser = Browser::with(Endpoint::Bridge, |request| {
        (request.path == "/echo").then(|| Response::html(format!("<p>{}", request.body)))
    });
    store(&browser, "site", &browser.site.url(""), VALUE);
    browser.ok(&["batch", "record start --snapshots", "har start"]);
    browser.show("<form action=/echo><input name=q><button>Go</button></form>");
    browser.ok(&["fill", "input", "--secret", "site"]);
    let leak = "const v = document.forms[0].q.value; console.log(v); localStorage.v = v; document.title = v; \
                await fetch('/echo', {method: 'POST', body: JSON.stringify({v})}); return {[v]: [v, encodeURI(v)]}";
    let mut printed = vec![browser.json(&["eval", &format!("(async () => {{ {leak} }})()")]).to_string()];
    let id = browser.json(&["wait", "response", "/echo"])["data"]["id"].to_string();
    let commands: [&[&str]; 13] = [
        &["value", "input"],
        &["snapshot"],
        &["read"],
        &["console"],
        &["eval", "throw new Error(document.title)"],
        &["request", &id],
        &["request", &id, "--body", "-o", "body.txt"],
        &["storage", "-o", "state.json"],
        &["click", "button"],
        &["requests"],
        &["pages"],
        &["har", "stop", "-o", "out.har", "--reveal"],
        &["record", "stop", "-o", "trace.zip"],
    ];
    printed.extend(commands.map(|command| format!("{:?}", browser.run(command))));
    printed.extend(
        ["body.txt", "state.json", "out.har"]
            .map(|file| std::fs::read_to_string(browser.path(file)).unwrap()),
    );
    let unzip = "import sys, zipfile; z = zipfile.ZipFile('trace.zip'); [sys.stdout.write(z.read(n).decode()) for n in z.namelist() if 'trace' in n]";
    printed.push(
        Running::start(browser.program(checkout(".cache/venv/bin/python")).args(["-c", unzip])).wait().stdout,
    );
    each(printed.iter().enumerate(), |(_, text)| {
        assert!(!text.contains("ub4dor") && !text.contains("horse"), "{text}")
    });
    assert!(printed.iter().filter(|text| text.contains("********")).count() >= 14, "{printed:#?}");
    assert_contains(&browser.site.requests("/echo")[1].query, "tr0ub4dor");
}

#[test]
fn a_secret_is_masked_when_a_field_or_a_login_spells_it_otherwise() {
    let browser = Browser::with(Endpoint::Bridge, super::reach::route);
    let origin = browser.site.url("");
    store(&browser, "site", &origin, "s3cret");
    browser.show("<input oninput='value = value.toUpperCase()'>");
    let printed = [&["fill", "input", "--secret", "site"][..], &["snapshot"]]
        .map(|command| format!("{:?}", browser.run(command)));
    each(printed, |text| assert!(!text.contains("S3CRET"), "{text}"));

    browser.ok(&[
        "batch",
        &format!("auth ann --secret site --origin {origin}"),
        &format!("go {origin}/private"),
        "reload",
    ]);
    let id = browser.json(&["requests", "--url", "/private", "--limit", "1"])["data"][0]["id"].to_string();
    assert_contains(&browser.ok(&["request", &id, "--reveal"]), "Basic ********");
}

#[test]
fn a_seed_gives_the_current_code() {
    let browser = Browser::on(Endpoint::Bridge);
    store(&browser, "code", &browser.site.url(""), "gezd gnbv gy3t qojq gezd gnbv gy3t qojq");
    browser.show("<input>");
    browser.ok(&["fill", "input", "--secret", "code", "--totp"]);
    // RFC 6238, by the page's own cryptography. A step may have ended since.
    let is_current = "(async () => {
        const key = await crypto.subtle.importKey('raw', new TextEncoder().encode('12345678901234567890'), {name: 'HMAC', hash: 'SHA-1'}, false, ['sign']);
        const code = async (step) => {
          const counter = new DataView(new ArrayBuffer(8)); counter.setUint32(4, step);
          const mac = new DataView(await crypto.subtle.sign('HMAC', key, counter));
          return String((mac.getUint32(mac.getUint8(19) & 15) & 0x7fffffff) % 1e6).padStart(6, '0');
        };
        return (await Promise.all([0, 1].map((ago) => code(Date.now() / 30000 - ago)))).includes(document.querySelector('input').value);
    })()";
    assert_eq!(browser.eval(is_current), "true");
}

#[test]
fn without_a_keyring_secrets_are_in_a_private_file() {
    let home = Home::new();
    store(&home, "site", "example.test/login", VALUE);
    assert_eq!(home.ok(&["secret", "list"]), "site https://example.test (file)");
    assert_eq!(home.path("state/secrets.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let rows = [
        ("abc", "a.test", "at least 4"),
        ("two\nlines", "a.test", "one line"),
        ("value", "*.a.test", "invalid origin"),
    ];
    each(rows, |(value, origin, words)| {
        assert_contains(
            &home.run_with_input(&["secret", "set", "bad", "--origin", origin], value).stderr,
            words,
        )
    });
    home.ok(&["secret", "remove", "site"]);
    assert_contains(&home.fails(&["secret", "remove", "site"]), "there is no secret");
    assert_eq!(home.ok(&["secret", "list"]), "No secrets");
}

#[test]
fn with_a_keyring_the_value_is_there_and_in_no_file() {
    let browser = Browser::on(Endpoint::Bridge);
    let mut session = browser.program("dbus-run-session");
    session.arg(checkout("tests/network/keyring.sh")).env("XDG_RUNTIME_DIR", browser.dir());
    let output = Running::start(
        session.args([env!("CARGO_BIN_EXE_vibium"), &browser.site.url(&browser.serve("<input>"))]),
    )
    .wait();
    assert_eq!(output.code, 0, "{output:?}");
}
