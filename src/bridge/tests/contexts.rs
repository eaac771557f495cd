//! Tabs, frames, popups, prompts, pictures, and tabs that crash or hang.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::fields::Fields;
use super::{compare, on_the_bridge};

const CREATED: &str = "browsingContext.contextCreated";
const DESTROYED: &str = "browsingContext.contextDestroyed";
const OPENED: &str = "browsingContext.userPromptOpened";
const CLOSED: &str = "browsingContext.userPromptClosed";

#[tokio::test]
async fn tabs_and_user_contexts_come_and_go_alike() {
    compare(async |client| {
        client.open("").await;
        assert_eq!(client.eval("document.hasFocus()").await["value"], true);
        client.subscribe(&["browsingContext"]).await;
        let tab = client.send("browsingContext.create", json!({"type": "tab", "background": true})).await;
        client.send("browsingContext.activate", tab.clone()).await;
        client.send("browsingContext.close", tab.clone()).await;
        client.events_until(DESTROYED).await;
        client.send("browsingContext.close", tab).await;

        let user = client.send("browser.createUserContext", json!({})).await;
        let inside = json!({"type": "tab", "userContext": user["userContext"]});
        client.send("browsingContext.create", inside.clone()).await;
        client.send("browser.getUserContexts", json!({})).await;
        client.send("browsingContext.getTree", json!({"maxDepth": 0})).await;
        client.send("browser.removeUserContext", user.clone()).await;
        client.events_until(DESTROYED).await;
        client.send("browser.removeUserContext", user).await;
        client.send("browser.removeUserContext", json!({"userContext": "default"})).await;
        client.send("browsingContext.create", inside).await;
    })
    .await;
}

#[tokio::test]
async fn subscriptions_work_alike() {
    compare(async |client| {
        let other =
            client.quietly("browsingContext.create", json!({"type": "tab"})).await.take_text("context");
        let only = client.send("session.subscribe", json!({"events": ["log"], "contexts": [other]})).await;
        client.eval("console.log('unheard')").await;
        client.eval_in(&other, "console.log('heard')").await;
        client.events_until("log.entryAdded").await;
        client.send("session.unsubscribe", json!({"events": ["log"]})).await;
        client.send("session.unsubscribe", json!({"subscriptions": [only["subscription"]]})).await;
        client.send("session.unsubscribe", json!({"subscriptions": [only["subscription"]]})).await;
        client.eval_in(&other, "console.log('unheard')").await;
        client.record("events", &client.take_events().len().into());
        client.send("session.subscribe", json!({"events": ["log.nothing"]})).await;
        client.send("session.subscribe", json!({"events": ["log"], "contexts": ["nowhere"]})).await;
    })
    .await;
}

#[tokio::test]
async fn frames_are_listed_and_removed_alike() {
    compare(async |client| {
        let inner = format!("<iframe src='{}'></iframe>", client.site.page("inner"));
        client.open(&format!("<iframe src=\"{}\"></iframe>", client.site.foreign_page(&inner))).await;
        client.send("browsingContext.getTree", json!({})).await;
        let frame = client.frames(&client.tab).await.remove(0);
        client.send("browsingContext.getTree", json!({"root": frame, "maxDepth": 0})).await;
        client.send("browsingContext.activate", json!({"context": frame})).await;
        client.subscribe(&[DESTROYED]).await;
        client.eval_in(&frame, "document.querySelector('iframe').remove()").await;
        client.events_until(DESTROYED).await;
        client.send("browsingContext.getTree", json!({})).await;
    })
    .await;
}

#[tokio::test]
async fn a_frame_keeps_its_id_from_process_to_process() {
    on_the_bridge(async |client| {
        client.open(&format!("<iframe src='{}'></iframe>", client.site.foreign_page(""))).await;
        let frame = client.frames(&client.tab).await.remove(0);
        let site = &client.site;
        for url in
            [site.page("near"), site.foreign_page("far"), site.foreign_page("still far"), site.page("back")]
        {
            client
                .quietly(
                    "browsingContext.navigate",
                    json!({"context": frame, "url": url, "wait": "complete"}),
                )
                .await;
            assert_eq!(client.eval_in(&frame, "location.href").await["value"], url);
        }
    })
    .await;
}

#[tokio::test]
async fn nodes_are_located_alike() {
    compare(async |client| {
        client.open("<button>Yes</button><p><button>No</button><a href=/>Yes</a></p>").await;
        let paragraph = client.eval("document.querySelector('p')").await;
        for mut params in [
            json!({"locator": {"type": "css", "value": "button"}, "maxNodeCount": 1}),
            json!({"locator": {"type": "css", "value": "button"}, "startNodes": [paragraph]}),
            json!({"locator": {"type": "css", "value": ">>"}}),
            json!({"locator": {"type": "xpath", "value": "//a"}}),
            json!({"locator": {"type": "accessibility", "value": {"name": "Yes"}}}),
            json!({"locator": {"type": "accessibility", "value": {"role": "button", "name": "No"}}}),
        ] {
            params["context"] = client.tab.as_str().into();
            client.send("browsingContext.locateNodes", params).await;
        }
    })
    .await;
}

#[tokio::test]
async fn popups_can_be_driven_and_may_close_themselves() {
    on_the_bridge(async |client| {
        client.open("").await;
        client.subscribe(&["browsingContext"]).await;
        client
            .quietly("script.addPreloadScript", json!({"functionDeclaration": "() => { self.early = 1 }"}))
            .await;
        let page = "<button onclick='self.close()'>close</button>";
        let (near, far) = (client.site.page(page), client.site.foreign_page(page));
        for (url, features) in [(&near, ""), (&far, ""), (&near, "noopener")] {
            client.take_events();
            client.eval(&format!("void open('{url}', '_blank', '{features}')")).await;
            let mut popup = client.event(CREATED).await;
            assert_eq!(popup["originalOpener"], client.tab);
            let popup = popup.take_text("context");
            assert_eq!(client.event("browsingContext.load").await["url"], *url);
            assert_eq!(client.eval_in(&popup, "early + document.body.innerText").await["value"], "1close");
            client.quietly("browsingContext.captureScreenshot", json!({"context": popup})).await;
            client.click(&popup, 15, 15).await.unwrap();
            assert_eq!(client.event(DESTROYED).await["context"], popup);
        }
    })
    .await;
}

#[tokio::test]
async fn prompts_wait_for_the_client_alike() {
    compare(async |client| {
        client.open("<button>stay</button>").await;
        client.subscribe(&[OPENED, CLOSED]).await;
        client.send("browsingContext.handleUserPrompt", json!({"context": client.tab})).await;
        for (source, mut answer) in [
            ("alert('hello')", json!({})),
            ("confirm('sure?')", json!({"accept": false})),
            ("prompt('name?', 'nobody')", json!({"userText": "Ada"})),
        ] {
            let asked = client.attempt("script.evaluate", client.script(&client.tab, source));
            client.events_until(OPENED).await;
            client.send("browsingContext.getTree", json!({})).await;
            answer["context"] = client.tab.as_str().into();
            client.send("browsingContext.handleUserPrompt", answer).await;
            client.events_until(CLOSED).await;
            client.record(source, &asked.await.unwrap());
        }
        client.eval("onbeforeunload = (event) => event.preventDefault()").await;
        client.click(&client.tab, 15, 15).await.unwrap();
        for accept in [false, true] {
            let leave = json!({"context": client.tab, "url": client.site.page("left"), "wait": "complete"});
            let leaving = client.attempt("browsingContext.navigate", leave);
            client.events_until(OPENED).await;
            client
                .send("browsingContext.handleUserPrompt", json!({"context": client.tab, "accept": accept}))
                .await;
            client.events_until(CLOSED).await;
            client.record("left", &leaving.await.is_ok().into());
            // Through chromedriver, the page's late refusal would cancel the next navigation too.
            client.eval("0").await;
        }
    })
    .await;
}

#[tokio::test]
async fn a_refusal_to_leave_cancels_no_later_navigation() {
    on_the_bridge(async |client| {
        client.open("<script>onbeforeunload = (event) => event.preventDefault()</script>").await;
        client.subscribe(&[OPENED]).await;
        client.click(&client.tab, 15, 15).await.unwrap();
        for accept in [false; 20].into_iter().chain([true]) {
            let leave = json!({"context": client.tab, "url": client.site.page("left"), "wait": "complete"});
            let leaving = client.attempt("browsingContext.navigate", leave);
            client.event(OPENED).await;
            let answer = json!({"context": client.tab, "accept": accept});
            client.quietly("browsingContext.handleUserPrompt", answer).await;
            assert_eq!(leaving.await.is_ok(), accept);
        }
    })
    .await;
}

#[tokio::test]
async fn a_prompt_of_another_process_and_one_at_closing_are_told_once() {
    on_the_bridge(async |client| {
        client.open(&format!("<iframe src='{}'></iframe>", client.site.foreign_page(""))).await;
        client.subscribe(&[OPENED, DESTROYED]).await;
        let frame = client.frames(&client.tab).await.remove(0);
        let asked = client.attempt("script.evaluate", client.script(&frame, "confirm('sure?')"));
        assert_eq!(client.event(OPENED).await["context"], frame);
        client.quietly("browsingContext.handleUserPrompt", json!({"context": frame})).await;
        assert_eq!(asked.await.unwrap()["result"]["value"], true);
        assert_eq!(client.take_events(), []);

        client.quietly("browsingContext.create", json!({"type": "tab", "background": true})).await;
        client.eval("void (onbeforeunload = (event) => event.preventDefault())").await;
        for accept in [false, true] {
            let close = json!({"context": client.tab, "promptUnload": true});
            let closing = client.attempt("browsingContext.close", close);
            client.event(OPENED).await;
            let answer = json!({"context": client.tab, "accept": accept});
            client.quietly("browsingContext.handleUserPrompt", answer).await;
            closing.await.unwrap();
            assert_eq!(client.take_events().is_empty(), !accept);
        }
    })
    .await;
}

#[tokio::test]
async fn pictures_have_the_same_size() {
    compare(async |client| {
        let viewport = json!({
            "context": client.tab,
            "viewport": {"width": 400, "height": 300},
            "devicePixelRatio": 2,
        });
        client.send("browsingContext.setViewport", viewport).await;
        let page = "<html style='scrollbar-width: none'><body style='margin: 0; height: 900px'>\
            <p style='width: 50px; height: 20px'>";
        client.open(page).await;
        let element = client.eval("document.querySelector('p')").await;
        for mut params in [
            json!({}),
            json!({"origin": "document"}),
            json!({"clip": {"type": "box", "x": 350, "y": 10, "width": 100, "height": 30}}),
            json!({
                "origin": "document",
                "clip": {"type": "box", "x": 10, "y": 800, "width": 20, "height": -30},
            }),
            json!({"clip": {"type": "element", "element": element}}),
        ] {
            params["context"] = client.tab.as_str().into();
            let png = BASE64_STANDARD
                .decode(client.quietly("browsingContext.captureScreenshot", params).await.text("data"))
                .unwrap();
            client.record("width and height", &json!(png[16..24]));
        }
        let empty = json!({
            "context": client.tab,
            "clip": {"type": "box", "x": 0, "y": 0, "width": 0, "height": 9},
        });
        client.send("browsingContext.captureScreenshot", empty).await;
        let jpeg = json!({"context": client.tab, "format": {"type": "image/jpeg", "quality": 0.5}});
        client.record(
            "jpeg",
            &client.quietly("browsingContext.captureScreenshot", jpeg).await.text("data")[..4].into(),
        );
        let print = json!({"context": client.tab, "pageRanges": [1], "page": {"width": 10, "height": 10}});
        client.record("pdf", &client.quietly("browsingContext.print", print).await.text("data")[..6].into());
        client.send("browsingContext.print", json!({"context": client.tab, "pageRanges": ["3-2"]})).await;
    })
    .await;
}

#[tokio::test]
async fn a_crash_fails_calls_and_navigation_revives_the_tab() {
    on_the_bridge(async |client| {
        client.open("<iframe></iframe>").await;
        client.subscribe(&["goog:cdp.Inspector.targetCrashed"]).await;
        let pending = client
            .attempt("script.evaluate", client.script(&client.tab, "new Promise((it) => self.keep = it)"));
        let session =
            client.quietly("goog:cdp.getSession", json!({"context": client.tab})).await["session"].take();
        let crash =
            client.attempt("goog:cdp.sendCommand", json!({"method": "Page.crash", "session": session}));
        assert!(pending.await.is_err() && crash.await.is_err());
        assert!(client.attempt("script.evaluate", client.script(&client.tab, "1")).await.is_err());
        assert!(client.click(&client.tab, 1, 1).await.is_err());
        assert_eq!(client.frames(&client.tab).await.len(), 0);
        client.open("alive").await;
        assert_eq!(client.eval("document.body.innerText").await["value"], "alive");
    })
    .await;
}

#[tokio::test]
async fn an_endless_loop_leaves_the_endpoint_alive_and_can_be_stopped() {
    on_the_bridge(async |client| {
        client.open("").await;
        client.subscribe(&["log"]).await;
        let looping =
            client.attempt("script.evaluate", client.script(&client.tab, "console.log('now'); for (;;);"));
        client.event("log.entryAdded").await;
        client.quietly("session.status", json!({})).await;
        client.quietly("browsingContext.getTree", json!({})).await;
        client.bidi.stop_script(&client.tab).await.unwrap();
        assert!(!looping.await.is_ok_and(|answer| answer["type"] == "success"));
        assert_eq!(client.eval("1").await["value"], 1);
    })
    .await;
}

#[tokio::test]
async fn an_unknown_command_names_the_way_out() {
    on_the_bridge(async |client| {
        let error = client.attempt("webExtension.install", json!({})).await.unwrap_err();
        assert!(
            error.is("unsupported operation") && error.to_string().contains("VIBIUM_DRIVER=chromedriver")
        );
    })
    .await;
}
