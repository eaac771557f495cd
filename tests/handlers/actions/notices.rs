//! What an action says is true and said once, and what cannot succeed says so at once.

use crate::support::{Browser, Endpoint, assert_contains, each, test_on};

#[test_on(bridge, extended(firefox))]
fn a_form_is_said_to_be_stopped_only_if_it_was_being_submitted(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<form><input id=field required aria-label=Name><button id=send>Send</button>
        <button id=add type=button onclick='this.after(field.checkValidity())'>Add</button></form>",
    );
    assert_eq!(browser.notices(&["click", "#add"]), "");
    assert_contains(&browser.notices(&["click", "#send"]), "the form was not submitted: \"Name\"");
    assert_contains(&browser.notices(&["press", "Enter", "#field"]), "the form was not submitted: \"Name\"");
}

#[test_on(bridge)]
fn a_dialog_is_told_of_once_and_only_while_it_is_open(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show("<button onclick=alert('Hello')>Greet</button>");
    each([&["eval", "alert('Hello')"][..], &["click", "button", "--map"]], |command| {
        let output = browser.run(command);
        assert_eq!((output.stdout + &output.stderr).matches("a dialog is open").count(), 1);
        browser.fails_with(&["title"], "dialog_open", "blocked by an open alert dialog");
        assert_eq!(browser.notices(&["dialog", "accept"]), "");
    });
}

#[test_on(bridge)]
fn the_wrong_verb_fails_at_once_and_names_the_right_one(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<input id=box type=checkbox><input id=file type=file hidden><input id=text>
        <select id=list><option id=one>One</select><p id=toggle role=switch>Dark<p id=button role=button>Go",
    );
    let rows: [(&[&str], &str); 8] = [
        (&["fill", "#box", "x"], "input type checkbox not editable; use `check` or `uncheck`"),
        (&["fill", "#toggle", "x"], "use `check`"),
        (&["fill", "#list", "x"], "use `select`"),
        (&["type", "#button", "x"], "use `click`"),
        (&["click", "#one"], "use `select` on its list"),
        (&["click", "#file"], "use `upload`"),
        (&["select", "#text", "x"], "use `fill`"),
        (&["check", "#list"], "use `select`"),
    ];
    each(rows, |(command, advice)| {
        let error = browser.fails(command);
        assert_contains(&error, advice);
        assert!(!error.contains("timeout"), "{error}");
    });
}

#[test_on(bridge, extended(chromedriver))]
fn retry_does_not_repeat_a_click_whose_effect_leaves_no_trace_in_the_document(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<button onclick='log.push(`clicked`); effect()'>Go</button><canvas id=canvas></canvas><script>
        const worker = new Worker('data:text/javascript,'), pen = canvas.getContext('2d');
        const socket = new WebSocket(location.origin.replace('http', 'ws')); socket.close();
        const send = WebSocket.prototype.send</script>",
    );
    let effects = [
        "socket.send('order')",
        "worker.postMessage('order')",
        "pen.fillRect(0, 0, 9, 9)",
        "indexedDB.open('orders')",
        "scheduler.postTask(() => {})",
    ];
    each(effects, |effect| {
        browser.eval(&format!("void (window.effect = () => {effect})"));
        browser.ok(&["click", "button", "--retry", "--timeout", "5s"]);
        assert_eq!(browser.take_log(), "clicked");
    });
    browser.case("the page has its own functions back afterwards", || {
        assert_eq!(browser.eval("WebSocket.prototype.send === send"), "true");
    });
}
