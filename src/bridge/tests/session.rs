//! Subscriptions, and commands that the bridge does not serve.

use serde_json::json;

use super::fields::Fields;
use super::{compare, on_the_bridge};

#[tokio::test]
async fn subscriptions_work_alike() {
    compare(async |client| {
        let other =
            client.quietly("browsingContext.create", json!({"type": "tab"})).await.take_text("context");
        client.case("subscribing to one tab");
        let only = client.send("session.subscribe", json!({"events": ["log"], "contexts": [other]})).await;
        client.eval("console.log('unheard')").await;
        client.eval_in(&other, "console.log('heard')").await;
        client.events_until("log.entryAdded").await;
        client.case("unsubscribing by event");
        client.send("session.unsubscribe", json!({"events": ["log"]})).await;
        client.case("unsubscribing by id, twice");
        client.send("session.unsubscribe", json!({"subscriptions": [only["subscription"]]})).await;
        client.send("session.unsubscribe", json!({"subscriptions": [only["subscription"]]})).await;
        client.eval_in(&other, "console.log('unheard')").await;
        client.record("events", &client.take_events().len().into());
        client.case("an unknown event");
        client.send("session.subscribe", json!({"events": ["log.nothing"]})).await;
        client.case("an unknown tab");
        client.send("session.subscribe", json!({"events": ["log"], "contexts": ["nowhere"]})).await;
    })
    .await;
}

#[tokio::test]
async fn a_command_that_only_chromedriver_has_says_so() {
    on_the_bridge(async |client| {
        let error = client.attempt("webExtension.install", json!({})).await.unwrap_err();
        assert!(
            error.is("unsupported operation") && error.to_string().contains("VIBIUM_DRIVER=chromedriver")
        );
    })
    .await;
}
