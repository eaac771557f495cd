//! Tabs, frames, popups, and tabs that crash or hang.

use serde_json::json;

use super::fields::Fields;
use super::{compare, on_the_bridge};

const CREATED: &str = "browsingContext.contextCreated";
const DESTROYED: &str = "browsingContext.contextDestroyed";

#[tokio::test]
async fn the_first_tab_has_the_focus() {
    on_the_bridge(async |client| {
        client.open("").await;
        assert_eq!(client.eval("document.hasFocus()").await["value"], true);
    })
    .await;
}

#[tokio::test]
async fn tabs_come_and_go_alike() {
    compare(async |client| {
        client.open("").await;
        client.subscribe(&["browsingContext"]).await;
        let tab = client.send("browsingContext.create", json!({"type": "tab", "background": true})).await;
        client.send("browsingContext.activate", tab.clone()).await;
        client.send("browsingContext.close", tab.clone()).await;
        client.events_until(DESTROYED).await;
        client.send("browsingContext.close", tab).await;
    })
    .await;
}

#[tokio::test]
async fn user_contexts_come_and_go_alike() {
    compare(async |client| {
        client.open("").await;
        client.subscribe(&["browsingContext"]).await;
        let user = client.send("browser.createUserContext", json!({})).await;
        let inside = json!({"type": "tab", "userContext": user["userContext"]});
        client.send("browsingContext.create", inside.clone()).await;
        client.send("browser.getUserContexts", json!({})).await;
        client.send("browsingContext.getTree", json!({"maxDepth": 0})).await;
        client.send("browser.removeUserContext", user.clone()).await;
        client.events_until(DESTROYED).await;
        client.case("removing it again");
        client.send("browser.removeUserContext", user).await;
        client.case("removing the default");
        client.send("browser.removeUserContext", json!({"userContext": "default"})).await;
        client.case("a tab in the removed one");
        client.send("browsingContext.create", inside).await;
    })
    .await;
}

#[tokio::test]
async fn a_frame_is_destroyed_together_with_those_inside_it() {
    on_the_bridge(async |client| {
        client.open("<iframe srcdoc='<iframe></iframe>'></iframe>").await;
        client.subscribe(&[DESTROYED]).await;
        client.eval("document.querySelector('iframe').remove()").await;
        assert_eq!(client.event(DESTROYED).await.list("children").len(), 1);
        assert!(client.take_events().is_empty());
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
        client.case("activating a frame");
        client.send("browsingContext.activate", json!({"context": frame})).await;
        client.case("removing a frame");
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
        for (case, url) in [
            ("into its parent's process", site.page("near")),
            ("out of it", site.foreign_page("far")),
            ("within its own process", site.foreign_page("still far")),
            ("back again", site.page("back")),
        ] {
            client.case(case);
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
        let text = client.eval("document.querySelector('a').firstChild").await;
        for (case, mut params) in [
            ("a limit", json!({"locator": {"type": "css", "value": "button"}, "maxNodeCount": 1})),
            (
                "start nodes",
                json!({"locator": {"type": "css", "value": "button"}, "startNodes": [paragraph]}),
            ),
            ("a bad selector", json!({"locator": {"type": "css", "value": ">>"}})),
            ("bad XPath", json!({"locator": {"type": "xpath", "value": "//["}})),
            ("text as a start", json!({"locator": {"type": "css", "value": "a"}, "startNodes": [text]})),
            ("XPath", json!({"locator": {"type": "xpath", "value": "//a"}})),
            ("text", json!({"locator": {"type": "innerText", "value": "yes", "ignoreCase": true}})),
            ("a name", json!({"locator": {"type": "accessibility", "value": {"name": "Yes"}}})),
            (
                "a role and a name",
                json!({"locator": {"type": "accessibility", "value": {"role": "button", "name": "No"}}}),
            ),
        ] {
            client.case(case);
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
        for (case, url, features) in
            [("the same site", &near, ""), ("another site", &far, ""), ("no opener", &near, "noopener")]
        {
            client.case(case);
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
        client.bidi.quirks().stop_script(&client.tab.as_str().into()).await.unwrap();
        assert!(!looping.await.is_ok_and(|answer| answer["type"] == "success"));
        assert_eq!(client.eval("1").await["value"], 1);
    })
    .await;
}
