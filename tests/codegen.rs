//! `codegen`: each language's script is run, and has to do what was recorded.

use std::io::Write;

use crate::support::{
    Browser, Endpoint, Home, Running, assert_contains, checkout, each, eventually, test_on,
};

const LANGUAGES: [&str; 3] = ["script.mjs", "script.py", "script.sh"];

/// Text that would end a string or a comment, or run a command, in one of the languages.
const AWKWARD: &str = "--json \"a\" 'b' \\ $HOME $(touch x) `touch x` ${x} */ é😀\u{2028}\nnext\\";

const PASSWORD: &str = "-tr0ub4dor $3";
const STORED: &str = "st0red-value";

const FORM: &str = r#"<label>Note <textarea></textarea></label>
    <label>Password <input type=password></label> <input id=key placeholder=Key> <textarea id=long></textarea>
    <select aria-label=Size><option>S<option>L</select> <label><input type=checkbox>Agree</label>
    <button id=first>Twin</button> <button id=second>Twin</button> <button id=odd>-"$(it's)" `odd`</button>
    <button id=ask onclick="log.push(prompt('Who?'))">Ask</button>
    <p id=host></p> <iframe name=inner srcdoc="<button onclick=parent.log.push('framed')>Framed</button>"></iframe>
    <button id=card draggable=true>Card</button>
    <button ondragover=event.preventDefault() ondrop="log.push('dropped')">Bin</button>
    <script>
    host.attachShadow({mode: 'open'}).innerHTML = '<button onclick="log.push(`shadow`)" style="padding: 9px"></button>'
    addEventListener('click', ({target}) => target.matches('button') && log.push(target.id))
    state = () => [...document.querySelectorAll('textarea, input, select')].map((it) => it.checked || it.value)
    digest = () => 'digest ' + btoa(encodeURIComponent(JSON.stringify([log, state(), innerWidth])))
    </script>"#;

/// Writes `file` from `zip`, runs it, and returns its text and what it printed.
fn replay(home: &Home, zip: &str, file: &str, variables: &[(&str, &str)]) -> (String, String) {
    assert_contains(&home.ok(&["codegen", "-i", zip, "-o", file]), "Script saved to");
    let _ = std::os::unix::fs::symlink(checkout("node_modules"), home.path("node_modules"));
    let mut command = home.program(match file.rsplit('.').next() {
        Some("mjs") => "node".into(),
        Some("py") => checkout(".cache/venv/bin/python"),
        _ => "sh".into(),
    });
    let client = std::path::Path::new(env!("CARGO_BIN_EXE_vibium"));
    let path = format!("{}:{}", client.parent().unwrap().display(), std::env::var("PATH").unwrap());
    command.arg(file).env("PATH", path).env("VIBIUM_BIN_PATH", client).env("PYTHONDONTWRITEBYTECODE", "1");
    command.envs(variables.iter().copied());
    let (script, output) =
        (std::fs::read_to_string(home.path(file)).unwrap(), Running::start(&mut command).wait());
    assert_eq!(output.code, 0, "{script}\n{output:?}");
    (script, output.stdout)
}

/// Records a visit to the form into `form.zip`, and returns the digest of how that left the page.
fn record_form(browser: &Browser) -> String {
    let store = ["secret", "set", "key", "--origin", &browser.site.url("")];
    assert_eq!(browser.run_with_input(&store, STORED).code, 0);
    browser.show(FORM);
    browser.ok(&["record", "start", "--screenshots=false", "-o", "form.zip"]);
    browser.ok(&["viewport", "900", "700"]);
    browser.ok(&["record", "group", "start", "--", AWKWARD]);
    browser.ok(&["fill", "--", &browser.find_ref("Note"), AWKWARD]);
    browser.ok(&["fill", "--", &browser.find_ref("Password"), PASSWORD]);
    browser.ok(&["record", "group", "stop"]);
    browser.ok(&["fill", "#key", "--secret", "key"]);
    browser.ok(&["fill", "#long", &"long ".repeat(500)]);
    browser.ok(&["select", &browser.find_ref("Size"), "L"]);
    browser.ok(&["is", "checked", "[type=checkbox]"]);
    browser.ok(&["check", &browser.find_ref("Agree")]);
    browser.ok(&["is", "checked", "[type=checkbox]", "--fail"]);
    for selector in ["#second", "#odd", "#host >> button"] {
        browser.ok(&["find", selector]);
        browser.ok(&["click", "@e1"]);
    }
    browser.ok(&["click", &browser.find_ref("Framed")]);
    browser.ok(&["drag", &browser.find_ref("Card"), &browser.find_ref("Bin"), "--until-text", "Agree"]);
    browser.fails(&["click", "#none", "--timeout", "50"]);
    browser.ok(&["wait", "#none", "--state", "hidden"]);
    browser.ok(&["page", "new", &browser.site.url(&browser.serve("<h1>Other page</h1>"))]);
    browser.ok(&["text", "h1"]);
    browser.ok(&["page", "close"]);
    browser.ok(&["click", "#ask"]);
    browser.ok(&["dialog", "accept", "Ann"]);
    browser.fails(&["eval", "log.push(confirm('First?'))"]);
    browser.ok(&["dialog", "dismiss"]);
    browser.ok(&["screenshot", "-o", "shot.png"]);
    browser.ok(&["clock", "set-fixed-time", "2030-01-01"]);
    browser.ok(&["eval", "log.push(Date.now())"]);
    let digest = browser.eval("digest()");
    browser.ok(&["record", "stop"]);
    digest
}

#[test_on(bridge)]
fn a_script_does_what_was_recorded(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let digest = record_form(&browser);
    for file in LANGUAGES {
        browser.case(file, || {
            std::fs::remove_file(browser.path("shot.png")).ok();
            // A shell script asks for the stored secret by its name.
            let secrets: &[&str] =
                if file == "script.sh" { &[PASSWORD, "Ann"] } else { &[PASSWORD, STORED, "Ann"] };
            let variables: Vec<_> =
                ["SECRET_1", "SECRET_2", "SECRET_3"].into_iter().zip(secrets.iter().copied()).collect();
            let (script, printed) = replay(&browser, "form.zip", file, &variables);
            assert!(
                printed.contains(&digest) && printed.contains("Other page"),
                "{script}\n{printed}\n{digest}"
            );
            assert!(browser.path("shot.png").exists() && !browser.path("x").exists());
            assert!(!script.contains("tr0ub4dor") && !script.contains(STORED), "{script}");
            for part in
                ["Twin", "Agree", "Skipped, since it failed (element_not_found): click", " --json \"a\""]
            {
                assert_contains(&script, part);
            }
        });
    }
    // These two spare a launch.
    let in_reset_session = |zip: &str| {
        browser.ok(&["reset"]);
        replay(&browser, zip, "script.sh", &[("VIBIUM_SESSION", "default")])
    };
    browser.case("a library's recording becomes commands", || {
        let library = r#"import { browser } from "vibium";
            const bro = await browser.start({ headless: true });
            const first = await bro.page();
            await first.context.recording.start({ screenshots: false, path: "library.zip" });
            await first.go("about:blank");
            const page = await bro.newPage();
            await page.go(process.argv[2]);
            await page.find({ role: "textbox", label: "Note" }).fill("noted");
            await (await page.findAll({ text: "Twin" }))[1].click();
            await (await page.frame("inner")).find("button").click();
            await page.find("select").selectOption("L");
            console.log(await page.evaluate("digest()"));
            await first.context.recording.stop();
            await bro.stop();"#;
        std::fs::write(browser.path("library.mjs"), library).unwrap();
        let mut node = browser.program("node");
        node.args(["library.mjs", &browser.site.url(&browser.serve(FORM))]);
        let recorded = Running::start(node.env("VIBIUM_BIN_PATH", env!("CARGO_BIN_EXE_vibium"))).wait();
        assert_eq!(recorded.code, 0, "{recorded:?}");
        assert_contains(&in_reset_session("library.zip").1, recorded.stdout.trim());
    });
    browser.case("an earlier release's recording lacks only the steps with refs", || {
        let sample = checkout("tests/samples/recording-v1.zip").display().to_string();
        let (script, printed) = in_reset_session(&sample);
        assert_contains(&script, "# Skipped, since the recording does not say which element that was: click");
        assert!(printed.contains("Second\n") && printed.ends_with("\ntyped"), "{script}\n{printed}");
    });
}

#[test_on(bridge)]
fn a_script_waits_for_popups_that_open_late(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let popup = browser.serve("<h1>Late popup</h1>");
    browser.show(&format!("<button onclick=\"setTimeout(() => window.open('{popup}'), 700)\">Open</button>"));
    let open_popup = || {
        browser.ok(&["click", "button"]);
        eventually("the popup has opened", || browser.ok(&["pages"]).contains(&popup));
    };
    browser.ok(&["record", "start", "--screenshots=false", "-o", "popups.zip"]);
    open_popup();
    browser.ok(&["page", "close", "1"]);
    open_popup();
    browser.ok(&["page", "switch", "1"]);
    browser.ok(&["wait", "h1"]);
    browser.ok(&["text", "h1"]);
    browser.ok(&["record", "stop"]);
    for file in LANGUAGES {
        browser.case(file, || assert_contains(&replay(&browser, "popups.zip", file, &[]).1, "Late popup"));
    }
}

#[test]
fn bad_input_is_refused_and_the_output_stays_as_it_was() {
    let home = Home::new();
    let zip = |name: &str, entry: &str, text: &str| {
        let mut zip = zip::ZipWriter::new(std::fs::File::create(home.path(name)).unwrap());
        zip.start_file(entry, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
        zip.finish().unwrap();
    };
    let sample = std::fs::read(checkout("tests/samples/recording-v1.zip")).unwrap();
    let mut flipped = sample.clone();
    flipped[400] ^= 0xff;
    for (name, bytes) in [
        ("good.zip", &sample[..]),
        ("cut.zip", &sample[..300]),
        ("flipped.zip", &flipped),
        ("out.py", b"old"),
    ] {
        std::fs::write(home.path(name), bytes).unwrap();
    }
    zip("other.zip", "notes.txt", "notes");
    zip("playwright.zip", "trace.trace", r#"{"type":"context-options","version":8}"#);
    zip("broken.zip", "trace.trace", "{\"libraryName\":\"vibium\"}\n{\"type\":");
    nix::unistd::mkfifo(&home.path("fifo"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    let cases = [
        ("missing.zip", "No such file"),
        (".", "a directory"),
        ("fifo", "not a regular file"),
        ("out.py", "not a ZIP"),
        ("cut.zip", "cut short"),
        ("flipped.zip", "recording"),
        ("broken.zip", "damaged"),
        ("other.zip", "not a recording"),
        ("playwright.zip", "not a recording"),
    ];
    each(cases, |(input, words)| {
        assert_contains(&home.fails(&["codegen", "-i", input, "-o", "out.py"]), words);
        assert_eq!(std::fs::read(home.path("out.py")).unwrap(), b"old");
    });
    assert_contains(&home.fails(&["codegen", "-i", "good.zip", "-o", "./good.zip"]), "it is the recording");
    assert_contains(&home.ok(&["codegen", "-i", "good.zip"]), "import { browser }");
}
