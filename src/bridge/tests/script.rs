//! Values in both directions, realms, preload scripts, channels and the log.

use serde_json::{Value, json};

use super::fields::Fields;
use super::{Client, compare, on_the_bridge};

fn call(client: &Client, function: &str, arguments: Value) -> Value {
    json!({
        "functionDeclaration": function,
        "arguments": arguments,
        "target": {"context": client.tab},
        "awaitPromise": true,
    })
}

fn with(mut params: Value, key: &str, value: Value) -> Value {
    params[key] = value;
    params
}

#[tokio::test]
async fn values_come_out_alike() {
    compare(async |client| {
        client.open("<p id=a class=b>text<b></b></p><div></div><iframe></iframe>").await;
        client.eval("document.querySelector('div').attachShadow({mode: 'open'}).innerHTML = '<i></i>'").await;
        for (case, expression) in [
            ("primitives", "[undefined, null, 'é😀', 1.5, NaN, -0, -Infinity, true, 10n, Symbol(), () => 1]"),
            ("collections", "({a: new Map([[{}, 1], ['k', 2]]), b: new Set([1]), c: new Date(0)})"),
            ("other built-ins", "[/a/gi, new Error('x'), location]"),
            (
                "objects without contents",
                "[new WeakMap, new Proxy({}, {}), Promise.resolve(), new Uint8Array(1), new ArrayBuffer(1)]",
            ),
            ("a cycle", "{ const loop = {}; loop.self = loop; loop }"),
            ("nodes", "[document.querySelector('p'), document.querySelectorAll('b')]"),
            ("a shadow host and a document", "[document.querySelector('div'), document]"),
            ("windows", "[window, frames[0]]"),
            ("a promise", "Promise.resolve(7)"),
            ("a rejection", "Promise.reject(new TypeError('no'))"),
            ("a thrown string", "throw 'plain'"),
            ("a thrown object", "throw {code: 7}"),
            ("a syntax error", "1 +"),
        ] {
            client.case(case);
            client.send("script.evaluate", client.script(&client.tab, expression)).await;
        }
        let nested = client.script(&client.tab, "[[[1]], document.body]");
        for (case, options) in [
            ("a depth limit", json!({"maxObjectDepth": 1})),
            ("no limit on the DOM", json!({"maxDomDepth": null, "includeShadowTree": "open"})),
        ] {
            client.case(case);
            client.send("script.evaluate", with(nested.clone(), "serializationOptions", options)).await;
        }
        client.case("a promise that is not awaited");
        let pending = with(client.script(&client.tab, "new Promise(() => {})"), "awaitPromise", false.into());
        client.send("script.evaluate", pending).await;
        client.case("an unknown tab");
        client.send("script.evaluate", client.script("nowhere", "1")).await;
        client.case("bad parameters");
        client.send("script.evaluate", json!({"expression": 1})).await;
    })
    .await;
}

#[tokio::test]
async fn arguments_go_in_alike() {
    compare(async |client| {
        client.open("<p>text</p>").await;
        let node = json!({"sharedId": client.eval("document.querySelector('p')").await["sharedId"]});
        let owned = with(client.script(&client.tab, "({n: 1})"), "resultOwnership", "root".into());
        let handle = json!({"handle": client.send("script.evaluate", owned).await["result"]["handle"]});
        let one = json!({"type": "number", "value": 1});
        client.case("every type");
        let arguments = json!([
            {"type": "undefined"}, {"type": "null"},
            {"type": "number", "value": "-0"}, {"type": "bigint", "value": "9"},
            {"type": "date", "value": "2020-01-02T03:04:05.000Z"},
            {"type": "regexp", "value": {"pattern": "a", "flags": "g"}},
            {"type": "object", "value": [["plain", {"type": "array", "value": [one]}]]},
            {"type": "object", "value": [["node", node], [one, {"type": "set", "value": [handle]}]]},
            {"type": "map", "value": [["key", {"type": "array", "value": [{"type": "undefined"}]}]]},
        ]);
        client.send("script.callFunction", call(client, "(...all) => all", arguments)).await;
        client.case("a handle as this");
        let method = call(client, "function (p) { return this.n + p.textContent }", json!([node]));
        client.send("script.callFunction", with(method.clone(), "this", handle.clone())).await;

        // The bridge asks in another way once a function has returned a string.
        let text = json!({"type": "string", "value": "text"});
        let list = json!({"type": "array", "value": [node]});
        for (case, argument) in [
            ("a string", &text),
            ("a string again", &text),
            ("a number after a string", &one),
            ("a node in a list", &list),
            ("a string after a list", &text),
            ("an unknown type", &json!({"type": "colour"})),
        ] {
            client.case(case);
            client.send("script.callFunction", call(client, "(a) => a", json!([argument]))).await;
        }

        client.case("a disowned handle");
        client
            .send("script.disown", json!({"handles": [handle["handle"]], "target": {"context": client.tab}}))
            .await;
        client.send("script.callFunction", call(client, "(a) => a", json!([handle]))).await;
        client.case("a node of an earlier document");
        client.open("another").await;
        client.send("script.callFunction", method).await;
    })
    .await;
}

#[tokio::test]
async fn preload_scripts_run_alike() {
    compare(async |client| {
        let preload = json!({"functionDeclaration": "() => { self.early = 2 }", "sandbox": "box"});
        let script = client.send("script.addPreloadScript", preload).await;

        let in_page = json!({"functionDeclaration": "() => { self.early = 1 }"});
        client.send("script.addPreloadScript", in_page).await;
        client.case("in the page");
        client.open("<script>self.seen = self.early</script><p>").await;
        client.observe("seen").await;
        client.case("in a sandbox");
        let target = json!({"context": client.tab, "sandbox": "box"});
        let boxed = |source: &str| with(client.script("", source), "target", target.clone());
        client.send("script.evaluate", boxed("[early, typeof seen]")).await;
        let realms = client.quietly("script.getRealms", json!({"context": client.tab})).await;
        client.record("realms", &realms["realms"]);

        client.case("removed");
        client.send("script.removePreloadScript", script.clone()).await;
        client.send("script.removePreloadScript", script).await;
        client.open("again").await;
        client.send("script.evaluate", boxed("typeof early")).await;
    })
    .await;
}

#[tokio::test]
async fn channels_carry_messages_alike() {
    compare(async |client| {
        client.subscribe(&["script.message"]).await;
        let channel = json!([{"type": "channel", "value": {"channel": "news"}}]);
        let preload = json!({"functionDeclaration": "(post) => { self.post = post }", "arguments": channel});
        client.send("script.addPreloadScript", preload).await;
        client.open("<p>").await;
        for (case, source) in [
            ("a format specifier", "post('100%d')"),
            ("an object", "post({p: document.querySelector('p'), list: [[1]]})"),
        ] {
            client.case(case);
            client.eval(source).await;
            client.events_until("script.message").await;
        }
        client.case("a long string");
        client.quietly("script.callFunction", call(client, "(post) => post('x'.repeat(1e6))", channel)).await;
        client.record("length", &client.event("script.message").await["data"].text("value").len().into());
    })
    .await;
}

#[tokio::test]
async fn the_log_reads_alike() {
    compare(async |client| {
        client.subscribe(&["log"]).await;
        client.open("").await;
        for (case, source) in [
            ("primitives", "console.log('a', 1, null, undefined)"),
            ("objects", "console.log({b: [2]}, [1, 2], new Map, /x/g, document.head.firstChild)"),
            ("a template", "console.warn('%s has %d %o', 'x', 2.5, {a: 'b'})"),
            ("an assertion", "console.assert(false, 'so')"),
            ("debug", "console.debug(0)"),
            ("a group", "console.group('g')"),
            ("an uncaught error", "void setTimeout(() => { throw new RangeError('late') })"),
            ("an unhandled rejection", "void Promise.reject(new Error('unheard'))"),
        ] {
            client.case(case);
            client.eval(source).await;
            client.events_until("log.entryAdded").await;
        }
    })
    .await;
}

#[tokio::test]
async fn a_flood_of_log_entries_arrives_whole_and_in_order() {
    on_the_bridge(async |client| {
        client.subscribe(&["log"]).await;
        client.eval("for (let n = 0; n < 2000; n++) console.log({n})").await;
        for n in 0..2000 {
            let entry = client.event("log.entryAdded").await;
            assert_eq!(entry["args"][0]["value"], json!([["n", {"type": "number", "value": n}]]));
        }
    })
    .await;
}

#[tokio::test]
async fn a_large_logged_value_is_abridged_and_runs_no_getter() {
    on_the_bridge(async |client| {
        client.subscribe(&["log"]).await;
        let rows = "Array.from({length: 50000}, (_, n) => ({n}))";
        client.eval(&format!("console.log({{get late() {{ self.ran = 1 }}, rows: {rows}}})")).await;
        let logged = client.event("log.entryAdded").await["args"][0].to_string();
        assert!(logged.contains(r#"["n",{"type":"number","value":400}]"#) && logged.len() < 100_000);
        assert_eq!(client.eval("self.ran").await["type"], "undefined");
    })
    .await;
}

#[tokio::test]
async fn no_object_is_kept_alive_unless_the_client_owns_it() {
    on_the_bridge(async |client| {
        client.open("<p></p>").await;
        client.eval("self.refs = []; self.track = (it) => (refs.push(new WeakRef(it)), it); 0").await;
        client.eval("track({})").await;
        client.quietly("script.evaluate", client.script(&client.tab, "throw track({})")).await;
        client.quietly("script.evaluate", client.script(&client.tab, "Promise.reject(track({}))")).await;
        let node = client.eval("track(document.querySelector('p'))").await;
        client.quietly("script.callFunction", call(client, "(node) => node.remove()", json!([node]))).await;
        let owned = with(client.script(&client.tab, "track({})"), "resultOwnership", "root".into());
        client.quietly("script.evaluate", owned).await;
        client.eval("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))").await;

        let session =
            client.quietly("goog:cdp.getSession", json!({"context": client.tab})).await["session"].take();
        client
            .quietly(
                "goog:cdp.sendCommand",
                json!({"method": "HeapProfiler.collectGarbage", "session": session}),
            )
            .await;
        let alive = client.eval("refs.map((ref) => !!ref.deref()).join()").await;
        assert_eq!(alive["value"], "false,false,false,false,true");
    })
    .await;
}

#[tokio::test]
async fn a_pending_call_fails_when_its_document_goes() {
    on_the_bridge(async |client| {
        let frames =
            format!("<iframe srcdoc=a></iframe><iframe src='{}'></iframe>", client.site.foreign_page(""));
        client.open(&frames).await;
        client.case("its frame is removed");
        for frame in client.frames(&client.tab).await {
            let pending = client
                .attempt("script.evaluate", client.script(&frame, "new Promise((it) => self.keep = it)"));
            client.eval_in(&frame, "0").await;
            client.eval("document.querySelector('iframe').remove()").await;
            assert!(pending.await.is_err());
        }
        for (case, next) in [
            ("its tab navigates", client.site.page("same site")),
            ("its tab changes process", client.site.foreign_page("another site")),
        ] {
            client.case(case);
            let pending = client.attempt(
                "script.evaluate",
                client.script(&client.tab, "new Promise((it) => self.keep = it)"),
            );
            client.eval("0").await;
            client.go(&next).await;
            assert!(pending.await.is_err());
        }
    })
    .await;
}

#[tokio::test]
async fn scripts_run_in_frames_that_loaded_nothing_or_may_run_none() {
    on_the_bridge(async |client| {
        let lazy = format!(
            "<iframe loading=lazy style='margin-top: 20000px' src='{}'></iframe>",
            client.site.page("")
        );
        client.open(&format!("<iframe sandbox srcdoc=a></iframe>{lazy}")).await;
        let frames = client.frames(&client.tab).await;
        assert_eq!(frames.len(), 2);
        for frame in frames {
            assert_eq!(client.eval_in(&frame, "1 + 1").await["value"], 2);
        }
    })
    .await;
}

#[tokio::test]
async fn a_shared_worker_has_a_realm_while_it_runs() {
    on_the_bridge(async |client| {
        client.open("").await;
        let source = "onconnect = (it) => it.ports[0].postMessage(0)";
        let url = client.site.url("/script", &[("body", source), ("content-type", "text/javascript")]);
        client
            .eval(&format!("new Promise((done) => new SharedWorker('{url}').port.onmessage = () => done())"))
            .await;
        let found = client.quietly("script.getRealms", json!({"type": "shared-worker"})).await;
        let realm = &found["realms"][0]["realm"];
        client.subscribe(&["script.realmDestroyed"]).await;
        let close =
            json!({"expression": "setTimeout(close)", "target": {"realm": realm}, "awaitPromise": false});
        client.quietly("script.evaluate", close).await;
        assert_eq!(client.event("script.realmDestroyed").await["realm"], *realm);
    })
    .await;
}
