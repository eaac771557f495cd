//! Parameters that the specification refuses.

use serde_json::json;

use super::compare;

#[tokio::test]
async fn faulty_parameters_are_refused_alike() {
    compare(async |client| {
        let (tab, tabs) = (&client.tab, [&client.tab]);
        let window = &client.quietly("browser.getClientWindows", json!({})).await["clientWindows"][0];
        let locate = |kind, value| json!({"context": tab, "locator": {"type": kind, "value": value}});
        let press =
            |key: &str, value| client.mouse(tab, json!([{"type": "pointerDown", "button": 0, key: value}]));
        let pattern = json!({"type": "pattern", "hostname": "a/b"});
        let heading = json!({"latitude": 0, "longitude": 0, "heading": 360});
        for (method, params) in [
            ("browser.createUserContext", json!({"proxy": {"proxyType": "manual", "socksVersion": "5"}})),
            ("browser.setClientWindowState", json!({"clientWindow": window["clientWindow"], "state": "odd"})),
            ("browsingContext.getTree", json!({"maxDepth": 1_u64 << 53})),
            ("browsingContext.locateNodes", locate("odd", "a")),
            ("browsingContext.locateNodes", locate("innerText", "")),
            ("browsingContext.locateNodes", locate("css", "a*b")),
            ("browsingContext.print", json!({"context": tab, "orientation": "odd"})),
            ("browsingContext.print", json!({"context": tab, "margin": {"top": 30}})),
            ("emulation.setGeolocationOverride", json!({"contexts": tabs, "coordinates": heading})),
            ("emulation.setLocaleOverride", json!({"contexts": tabs, "locale": "en-Latn-Cyrl-US"})),
            ("emulation.setScriptingEnabled", json!({"contexts": tabs, "enabled": true})),
            ("emulation.setTimezoneOverride", json!({"contexts": tabs, "timezone": "GMT+05:00"})),
            ("emulation.setTouchOverride", json!({"contexts": null, "maxTouchPoints": 1})),
            ("emulation.setUserAgentOverride", json!({"contexts": tabs})),
            ("input.performActions", press("width", json!(0.5))),
            ("input.performActions", press("twist", json!(360))),
            ("network.addIntercept", json!({"phases": ["beforeRequestSent"], "urlPatterns": [pattern]})),
            ("network.disownData", json!({"dataType": "response", "collector": "none", "request": "none"})),
            ("script.getRealms", json!({"type": "odd"})),
            ("storage.deleteCookies", json!({"filter": {"secure": "yes"}})),
            ("odd.command", json!({})),
        ] {
            let answer = client.send(method, params).await;
            assert!(answer.is_string(), "{method} was not refused");
        }
    })
    .await;
}
