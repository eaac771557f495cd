//! Alerts, confirmations, and pages that ask before they are left.

use serde_json::json;

use super::{compare, on_the_bridge};

const DESTROYED: &str = "browsingContext.contextDestroyed";
const OPENED: &str = "browsingContext.userPromptOpened";
const CLOSED: &str = "browsingContext.userPromptClosed";

#[tokio::test]
async fn prompts_wait_for_the_client_alike() {
    compare(async |client| {
        client.open("<button>stay</button>").await;
        client.subscribe(&[OPENED, CLOSED]).await;
        client.case("no prompt");
        client.send("browsingContext.handleUserPrompt", json!({"context": client.tab})).await;
        for (case, source, mut answer) in [
            ("alert", "alert('hello')", json!({})),
            ("confirm", "confirm('sure?')", json!({"accept": false})),
            ("prompt", "prompt('name?', 'nobody')", json!({"userText": "Ada"})),
        ] {
            client.case(case);
            let asked = client.attempt("script.evaluate", client.script(&client.tab, source));
            client.events_until(OPENED).await;
            client.send("browsingContext.getTree", json!({})).await;
            answer["context"] = client.tab.as_str().into();
            client.send("browsingContext.handleUserPrompt", answer).await;
            client.events_until(CLOSED).await;
            client.record(source, &asked.await.unwrap());
        }
    })
    .await;
}

#[tokio::test]
async fn a_page_asks_before_it_is_left_alike() {
    compare(async |client| {
        client.open("<button>stay</button>").await;
        client.subscribe(&[OPENED, CLOSED]).await;
        client.eval("onbeforeunload = (event) => event.preventDefault()").await;
        client.click(&client.tab, 15, 15).await.unwrap();
        for (case, accept) in [("staying", false), ("leaving", true)] {
            client.case(case);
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
async fn a_prompt_of_another_process_is_told_once() {
    on_the_bridge(async |client| {
        client.open(&format!("<iframe src='{}'></iframe>", client.site.foreign_page(""))).await;
        client.subscribe(&[OPENED, DESTROYED]).await;
        let frame = client.frames(&client.tab).await.remove(0);
        let asked = client.attempt("script.evaluate", client.script(&frame, "confirm('sure?')"));
        assert_eq!(client.event(OPENED).await["context"], frame);
        client.quietly("browsingContext.handleUserPrompt", json!({"context": frame})).await;
        assert_eq!(asked.await.unwrap()["result"]["value"], true);
        assert_eq!(client.take_events(), []);
    })
    .await;
}

#[tokio::test]
async fn a_prompt_at_closing_is_told_once() {
    on_the_bridge(async |client| {
        client.open("").await;
        client.subscribe(&[OPENED, DESTROYED]).await;
        client.quietly("browsingContext.create", json!({"type": "tab", "background": true})).await;
        client.eval("void (onbeforeunload = (event) => event.preventDefault())").await;
        for (case, accept) in [("staying", false), ("closing", true)] {
            client.case(case);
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
