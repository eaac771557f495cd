//! `diff snapshot`, and the `--diff` of an action.

use std::sync::{Mutex, mpsc};

use crate::support::{Browser, Endpoint, Response, assert_contains, eventually, test_on};

/// What an action prints after its own line.
#[track_caller]
fn changes(browser: &Browser, action: &[&str]) -> String {
    let answer = browser.ok(&[action, &["--diff"]].concat());
    answer.split_once('\n').unwrap_or_default().1.into()
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_diff_shows_only_what_changed_since_the_last_snapshot(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<nav><a href=/>Home</a></nav><main><h1>Tasks</h1><p id=n>None<p><input aria-label=Task></main>",
    );
    browser.fails_with(&["diff", "snapshot"], "invalid_state", "run `snapshot` first");
    browser.ok(&["snapshot"]);
    assert_eq!(browser.ok(&["diff", "snapshot"]), "No changes detected");

    browser.case("a change stands below its ancestors", || {
        browser.eval("n.innerHTML = 'Milk <button>Done</button>'");
        assert_eq!(
            browser.ok(&["diff", "snapshot"]),
            "  main\n-   \"None\"\n+   \"Milk\" [@e3 button \"Done\"]"
        );
        assert_eq!(browser.ok(&["diff", "snapshot"]), "No changes detected");
    });

    browser.case("it has the options of that snapshot", || {
        browser.ok(&["snapshot", "--selector", "nav"]);
        browser.eval("n.remove()");
        assert_eq!(browser.ok(&["diff", "snapshot"]), "No changes detected");
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn an_action_tells_what_it_changed(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);

    browser.case("nothing", || {
        browser.show("<button>Idle</button>");
        assert_eq!(changes(&browser, &["click", "button"]), "No changes detected");
        let answer = browser.json(&["click", "button", "--diff"]);
        assert_eq!(answer["data"]["diff"], "No changes detected");
    });

    browser.case("a menu, whose refs join those of the map", || {
        browser.show(
            "<div role=menu id=m hidden><p role=menuitem onclick='log.push(`copy`)'>Copy<p role=menuitem>Cut</div>
            <button onclick='m.hidden = false; log.push(`open`)'>Edit</button>",
        );
        browser.ok(&["map"]);
        let expected = "+ menu\n+   @e2 menuitem \"Copy\"\n+   @e3 menuitem \"Cut\"";
        assert_eq!(changes(&browser, &["click", "@e1"]), expected);
        browser.ok(&["batch", "click @e2", "click @e1"]);
        assert_eq!(browser.take_log(), "open,copy,open");
        assert_contains(&browser.ok(&["snapshot"]), "@e3 menuitem \"Cut\"\n@e1 button \"Edit\"");
    });

    browser.case("a message that a timer brings", || {
        browser.show("<input aria-label=Age oninput='setTimeout(() => (e.textContent = `Too young`), 300)'><p id=e role=alert>");
        assert_contains(&changes(&browser, &["fill", "input", "3"]), "+ alert \"Too young\"");
    });

    browser.case("the browser's own validation", || {
        browser.show("<form><input aria-label=Name required><button>Send</button></form>");
        assert_contains(
            &changes(&browser, &["click", "button"]),
            "textbox \"Name\" required invalid error=\"",
        );
    });

    browser.case("a modal, and not the page behind it", || {
        browser.show("<h1>List</h1><button onclick=d.showModal()>Open</button><dialog id=d>Sure?</dialog>");
        assert_eq!(changes(&browser, &["click", "button"]), "+ dialog \"Sure?\"");
        assert_eq!(changes(&browser, &["keys", "Escape"]), "- dialog \"Sure?\"");
    });

    browser.case("the page behind a modal that was there from the start", || {
        let page = browser.serve("<h1>List</h1><dialog id=d><button onclick=d.close()>OK</button></dialog><script>d.showModal()</script>");
        assert_contains(&changes(&browser, &["go", &browser.site.url(&page)]), "lines behind the dialog are folded");
        assert!(changes(&browser, &["click", "button"]).ends_with("\nh1 \"List\""));
    });

    browser.case("a form that is no longer inert", || {
        browser.show("<button onclick='f.inert = false'>Edit</button><p id=f inert><input aria-label=Name>");
        browser.ok(&["map"]);
        assert_eq!(
            changes(&browser, &["click", "@e1"]),
            "- @e2 textbox \"Name\" inert\n+ @e2 textbox \"Name\""
        );
    });

    browser.case("an address within the document", || {
        browser.show("<button onclick='history.pushState(0, ``, `/next`)'>Go</button>");
        let added = format!("\n+ page \"\" \"{}\"", browser.site.url("/next"));
        assert!(changes(&browser, &["click", "button"]).ends_with(&added));
    });

    browser.case("a new page, on which no old ref has a new meaning", || {
        let next = browser.serve("<title>Next</title><button>Pay</button>");
        browser.show(&format!("<a href={next}>On</a>"));
        browser.ok(&["snapshot"]);
        let expected = format!("page \"Next\" \"{}\"\n@e2 button \"Pay\"", browser.site.url(&next));
        assert_eq!(changes(&browser, &["click", "@e1"]), expected);
        browser.fails_with(&["click", "@e1"], "stale_ref", "navigated");
    });

    browser.case("what follows from the answer to a dialog", || {
        browser.show("<p id=p>Ann</p><button onclick='if (confirm()) p.remove()'>Delete</button>");
        assert_contains(&browser.notices(&["click", "button", "--diff"]), "there is no diff: a dialog holds");
        assert_eq!(changes(&browser, &["dialog", "accept"]), "- \"Ann\"");
    });

    browser.case("a page that never rests is said to", || {
        browser
            .show("<p id=p></p><button>Go</button><script>setInterval(() => p.textContent++, 10)</script>");
        assert_contains(
            &browser.notices(&["click", "button", "--diff"]),
            "truncated: the page is still changing",
        );
    });
}

#[test_on(bridge, chromedriver, extended(firefox))]
fn a_diff_waits_for_the_answer_to_a_request(endpoint: Endpoint) {
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let browser = Browser::with(endpoint, move |request| {
        (request.path == "/save")
            .then(|| released.lock().unwrap().recv().map(|()| Response::html("Saved")).ok())?
    });
    // The worker's timer is unseen by the page, and tells the test that longer than a quiet spell has passed.
    browser.show(
        "<p id=p></p><button>Save</button><script>
        const worker = new Worker(URL.createObjectURL(new Blob(
            [`onmessage = () => setTimeout(() => fetch('${origin}/waited'), 800)`])));
        document.querySelector('button').onclick = async () => {
            worker.postMessage(0);
            p.textContent = await (await fetch('/save')).text();
        }</script>",
    );
    let click = browser.spawn(&["click", "button", "--diff"]);
    eventually("the page has been still for a while", || !browser.site.requests("/waited").is_empty());
    release.send(()).unwrap();
    assert_contains(&click.wait().stdout, "+ \"Saved\"");
}

#[test_on(bridge)]
fn no_ref_changes_its_meaning_unsaid(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let page = "<h1>List</h1><button onclick='this.before(Object.assign(cloneNode(), {textContent: log.push(`add`)}))'>Add</button>";

    browser.case("the diff of a map leaves the numbers of an action's diff alone", || {
        browser.show(page);
        browser.ok(&["map"]);
        assert_contains(&changes(&browser, &["click", "@e1"]), "+ @e2 button \"1\"");
        browser.ok(&["click", "@e1"]);
        assert_eq!(browser.ok(&["diff", "map"]), "+ @e2 [button] \"1\"\n+ @e3 [button] \"2\"");
    });

    browser.case("so does a snapshot of a part without controls", || {
        browser.ok(&["snapshot", "--selector", "h1"]);
        assert_contains(&changes(&browser, &["click", "@e1"]), "+ @e4 button \"3\"");
    });

    browser.case("a diff that brings earlier numbers back says so", || {
        browser.ok(&["snapshot"]);
        browser.ok(&["find", "h1"]);
        assert_contains(&browser.notices(&["diff", "snapshot"]), "the refs are the last snapshot's again");
        assert_eq!(browser.notices(&["diff", "snapshot"]), "");
    });
}
