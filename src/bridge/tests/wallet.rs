//! The virtual wallet of the `digitalCredentials` module.

use serde_json::json;

use super::compare;

const SET: &str = "digitalCredentials.setVirtualWalletBehavior";

/// Comes to the wallet's token, or to the name of the error.
const REQUEST: &str = "navigator.credentials
    .get({digital: {requests: [{protocol: 'openid4vp-v1-unsigned', data: {}}]}})
    .then((credential) => credential.data.token, (error) => error.name)";

#[tokio::test]
async fn a_virtual_wallet_answers_alike() {
    compare(async |client| {
        let respond = |token| {
            json!({"action": "respond", "protocol": "openid4vp-v1-unsigned", "response": {"token": token}})
        };
        client.case("for every tab, and in a later document");
        client.send(SET, respond("shared")).await;
        let foreign = client.site.foreign_page("");
        client.open(&format!("<iframe allow=digital-credentials-get src='{foreign}'></iframe>")).await;
        assert_eq!(client.observe(REQUEST).await, "shared");

        client.case("in another site's frame");
        let frame = client.frames(&client.tab).await.remove(0);
        assert_eq!(client.eval_in(&frame, REQUEST).await["value"], "shared");

        client.case("a tab's own");
        client.send(SET, json!({"action": "decline", "context": client.tab})).await;
        assert_eq!(client.observe(REQUEST).await, "NotAllowedError");

        client.case("in a later tab");
        let tab = client.quietly("browsingContext.create", json!({"type": "tab"})).await["context"].take();
        let visit = json!({"context": tab, "url": client.site.page(""), "wait": "complete"});
        client.quietly("browsingContext.navigate", visit).await;
        assert_eq!(client.eval_in(tab.as_str().unwrap(), REQUEST).await["value"], "shared");

        for (case, params) in [
            ("nothing to respond with", json!({"action": "respond"})),
            ("a protocol to decline with", json!({"action": "decline", "protocol": "any"})),
            ("an unknown action", json!({"action": "odd"})),
            ("an unknown context", json!({"action": "wait", "context": "none"})),
            ("a frame", json!({"action": "wait", "context": frame})),
            ("cleared", json!({"action": "clear"})),
        ] {
            client.case(case);
            client.send(SET, params).await;
        }
    })
    .await;
}
