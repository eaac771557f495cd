//! Cookies, emulation, permissions and windows.

use serde_json::json;

use super::fields::Fields;
use super::{Client, compare, on_the_bridge};

#[tokio::test]
async fn cookies_are_kept_alike() {
    compare(async |client| {
        client.open("").await;
        let value = json!({"type": "string", "value": "1"});
        let site = json!({"topLevelSite": "https://top.example", "hasCrossSiteAncestor": true});
        for (case, cookie) in [
            ("plain", json!({"name": "plain", "value": value, "domain": "127.0.0.1", "sameSite": "lax"})),
            (
                "every attribute",
                json!({"name": "full", "value": {"type": "base64", "value": "Mg=="}, "domain": ".example.com",
                   "path": "/a", "httpOnly": true, "secure": true, "sameSite": "strict"}),
            ),
            (
                "partitioned",
                json!({
                    "name": "partitioned",
                    "value": value,
                    "domain": "example.com",
                    "secure": true,
                    "sameSite": "none",
                    "goog:partitionKey": site,
                }),
            ),
            ("a bad name", json!({"name": "bad;name", "value": value, "domain": "example.com"})),
        ] {
            client.case(case);
            client.send("storage.setCookie", json!({"cookie": cookie})).await;
            let found = client.send("storage.getCookies", json!({"filter": {"name": cookie["name"]}})).await;
            client.record("partition", &found["cookies"][0]["goog:partitionKey"]);
        }
        client.case("as the page sees them");
        client.observe("document.cookie").await;
        client.case("another user context");
        let user = client.quietly("browser.createUserContext", json!({})).await.take_field("userContext");
        client
            .send("storage.getCookies", json!({"partition": {"type": "storageKey", "userContext": user}}))
            .await;
        client.case("an unknown user context");
        client
            .send("storage.getCookies", json!({"partition": {"type": "storageKey", "userContext": "nobody"}}))
            .await;
        client.case("deleted by a filter");
        client.send("storage.deleteCookies", json!({"filter": {"secure": true}})).await;
        client
            .send("storage.getCookies", json!({"partition": {"type": "context", "context": client.tab}}))
            .await;
    })
    .await;
}

#[tokio::test]
async fn settings_reach_tabs_old_and_new_alike() {
    compare(async |client| {
        let report = "Promise.all([innerWidth, new Date(0).getHours(), navigator.onLine, \
            matchMedia('(prefers-color-scheme: dark)').matches, \
            fetch('/echo').then((it) => it.text(), String)])";
        let header = json!({"name": "x-test", "value": {"type": "string", "value": "extra"}});
        let settings = [
            ("browsingContext.setViewport", "viewport", json!({"width": 321, "height": 200})),
            ("emulation.setTimezoneOverride", "timezone", json!("Asia/Tokyo")),
            ("emulation.setMediaFeaturesOverride", "features", json!({"prefers-color-scheme": "dark"})),
            (
                "emulation.setGeolocationOverride",
                "coordinates",
                json!({"latitude": -33.9, "longitude": 151.2}),
            ),
            ("network.setExtraHeaders", "headers", json!([header])),
        ];
        client.open("").await;
        client.case("an open tab");
        for (method, key, value) in &settings {
            client.send(method, json!({"userContexts": ["default"], *key: value})).await;
        }
        client.observe(report).await;
        client.case("the position");
        let permission = json!({
            "descriptor": {"name": "geolocation"},
            "state": "granted",
            "origin": client.site.origin(),
        });
        client.send("permissions.setPermission", permission).await;
        let position = "new Promise((done) => navigator.geolocation.getCurrentPosition(done))";
        client.observe(&format!("{position}.then((it) => it.coords.toJSON())")).await;

        client.case("a new tab with a zone of its own");
        let tab = client.quietly("browsingContext.create", json!({"type": "tab"})).await.take_text("context");
        client
            .quietly(
                "browsingContext.navigate",
                json!({"context": tab, "url": client.site.foreign_page(""), "wait": "complete"}),
            )
            .await;
        client.send("emulation.setTimezoneOverride", json!({"contexts": [tab], "timezone": "+02:00"})).await;
        client.record("new tab", &client.eval_in(&tab, report).await);
        client.case("an unknown zone");
        client
            .send("emulation.setTimezoneOverride", json!({"contexts": [tab], "timezone": "Nowhere/Land"}))
            .await;
        client.quietly("browsingContext.close", json!({"context": tab})).await;

        for (case, conditions) in [("offline", json!({"type": "offline"})), ("online again", json!(null))] {
            client.case(case);
            client
                .send(
                    "emulation.setNetworkConditions",
                    json!({"userContexts": ["default"], "networkConditions": conditions}),
                )
                .await;
            client.observe(report).await;
        }
        client.case("cleared");
        for (method, key, _) in &settings[1..4] {
            client.send(method, json!({"userContexts": ["default"], *key: null})).await;
        }
        client.send("network.setExtraHeaders", json!({"userContexts": ["default"], "headers": []})).await;
        client.observe(report).await;
        client.case("the cache");
        client.send("network.setCacheBehavior", json!({"cacheBehavior": "bypass"})).await;
    })
    .await;
}

#[tokio::test]
async fn devices_are_emulated_alike() {
    compare(async |client| {
        let orientation = json!({"natural": "portrait", "type": "landscape-primary"});
        for (case, method, key, value) in [
            ("orientation", "emulation.setScreenOrientationOverride", "screenOrientation", orientation),
            ("touch", "emulation.setTouchOverride", "maxTouchPoints", json!(3)),
            ("user agent", "emulation.setUserAgentOverride", "userAgent", json!("Tourist")),
            ("scripting", "emulation.setScriptingEnabled", "enabled", json!(false)),
        ] {
            client.case(case);
            for value in [value, json!(null)] {
                client.send(method, json!({"contexts": [client.tab], key: value})).await;
                client.open("<script>ran = true</script>").await;
                client.observe("[screen.orientation.angle, navigator.maxTouchPoints, self.ran]").await;
                client.observe("navigator.userAgent").await;
            }
        }
    })
    .await;
}

#[tokio::test]
async fn a_locale_and_a_user_agent_hold_together_alike() {
    compare(async |client| {
        let report = "Promise.all([Intl.DateTimeFormat().resolvedOptions().locale, navigator.languages, \
            navigator.userAgent, fetch('/language').then((it) => it.text())])";
        let (locale, agent) = ("emulation.setLocaleOverride", "emulation.setUserAgentOverride");
        for (case, method, params) in [
            ("a locale", locale, json!({"userContexts": ["default"], "locale": "de-DE"})),
            ("and a user agent", agent, json!({"contexts": [client.tab], "userAgent": "Tourist"})),
            ("the tab's own locale", locale, json!({"contexts": [client.tab], "locale": "fr"})),
            ("no language tag", locale, json!({"contexts": [client.tab], "locale": "abcd"})),
            ("no user agent", agent, json!({"contexts": [client.tab], "userAgent": null})),
            ("none of its own", locale, json!({"contexts": [client.tab], "locale": null})),
            ("no locale", locale, json!({"userContexts": ["default"], "locale": null})),
        ] {
            client.case(case);
            client.send(method, params).await;
            client.open("").await;
            client.observe(report).await;
        }
    })
    .await;
}

#[tokio::test]
async fn the_screen_and_client_hints_are_overridden_alike() {
    compare(async |client| {
        let hints = json!({"platform": "Toaster", "mobile": true});
        let area = json!({"width": 300, "height": 200});
        for (method, key, value, report) in [
            ("emulation.setScreenSettingsOverride", "screenArea", area, "screen.width == 300"),
            (
                "userAgentClientHints.setClientHintsOverride",
                "clientHints",
                hints,
                "navigator.userAgentData.mobile",
            ),
        ] {
            client.case(key);
            for value in [value, json!(null)] {
                client.send(method, json!({"contexts": [client.tab], key: value})).await;
                client.open("").await;
                assert_eq!(client.observe(report).await, !value.is_null());
            }
        }
    })
    .await;
}

#[tokio::test]
async fn a_content_security_policy_can_be_bypassed() {
    on_the_bridge(async |client| {
        let policy = [("content-security-policy", "script-src 'none'"), ("body", "<script>ran = 1</script>")];
        for bypass in [json!(true), json!(null)] {
            client.quietly("browsingContext.setBypassCSP", json!({"bypass": bypass})).await;
            client.go(&client.site.url("/", &policy)).await;
            assert_eq!(client.eval("'ran' in self").await["value"], !bypass.is_null());
        }
    })
    .await;
}

#[tokio::test]
async fn a_user_context_uses_its_proxy_alike() {
    compare(async |client| {
        let address = client.site.origin().replace("http://", "");
        let proxy = json!({"proxy": {"proxyType": "manual", "httpProxy": address}});
        let user = client.send("browser.createUserContext", proxy).await.take_field("userContext");
        let params = json!({"type": "tab", "userContext": user});
        let tab = client.quietly("browsingContext.create", params).await.take_text("context");
        let visit = json!({"context": tab, "url": "http://far.invalid/?body=relayed", "wait": "complete"});
        client.send("browsingContext.navigate", visit).await;
        assert_eq!(client.eval_in(&tab, "document.body.innerText").await["value"], "relayed");
    })
    .await;
}

#[tokio::test]
async fn windows_are_moved_alike() {
    compare(async |client| {
        let mut window =
            client.quietly("browser.getClientWindows", json!({})).await["clientWindows"][0].take();
        let tree = client.quietly("browsingContext.getTree", json!({})).await;
        let id = window.take_field("clientWindow");
        assert_eq!(tree["contexts"][0]["clientWindow"], id);
        client.subscribe(&["browsingContext.contextCreated"]).await;
        client.event("browsingContext.contextCreated").await;
        client.quietly("browsingContext.create", json!({"type": "tab"})).await;
        assert_eq!(client.event("browsingContext.contextCreated").await["clientWindow"], id);
        let placed =
            json!({"clientWindow": id, "state": "normal", "x": 10, "y": 20, "width": 640, "height": 480});
        client.send("browser.setClientWindowState", placed).await;
        client.send("browser.setClientWindowState", json!({"clientWindow": id, "state": "maximized"})).await;
    })
    .await;
}

#[tokio::test]
async fn a_time_zone_outlives_the_tab_that_first_had_it() {
    on_the_bridge(async |client| {
        let zone = json!({"timezone": "Asia/Tokyo", "userContexts": ["default"]});
        client.quietly("emulation.setTimezoneOverride", zone).await;
        client.open("").await;
        client.subscribe(&["browsingContext.load"]).await;
        client.eval("void open('/popup')").await;
        let popup = client.event("browsingContext.load").await.take_text("context");
        client.quietly("browsingContext.close", json!({"context": client.tab})).await;
        assert_eq!(client.eval_in(&popup, "new Date(0).getHours()").await["value"], 9);
    })
    .await;
}

/// Opens a page, and waits until a service worker passes its requests on.
async fn install_service_worker(client: &Client) {
    let worker = "oninstall = () => skipWaiting(); onactivate = () => clients.claim(); \
            onfetch = (event) => event.respondWith(fetch(event.request))";
    let worker = client.site.url("/script", &[("body", worker), ("content-type", "text/javascript")]);
    client.open("").await;
    let controlled = "new Promise((done) => navigator.serviceWorker.oncontrollerchange = () => done(1))";
    client.eval(&format!("navigator.serviceWorker.register(\"{worker}\"); {controlled}")).await;
}

#[tokio::test]
async fn a_service_worker_goes_offline_with_its_page() {
    on_the_bridge(async |client| {
        install_service_worker(client).await;
        for (conditions, outcome) in [(json!({"type": "offline"}), "failed"), (json!(null), "fetched")] {
            client.quietly("emulation.setNetworkConditions", json!({"networkConditions": conditions})).await;
            assert_eq!(
                client.eval("fetch('/echo').then(() => 'fetched', () => 'failed')").await["value"],
                outcome
            );
        }
    })
    .await;
}

#[tokio::test]
async fn a_stopped_service_worker_starts_again() {
    on_the_bridge(async |client| {
        install_service_worker(client).await;
        let session =
            client.quietly("goog:cdp.getSession", json!({"context": client.tab})).await["session"].take();
        for method in ["ServiceWorker.enable", "ServiceWorker.stopAllWorkers"] {
            client.quietly("goog:cdp.sendCommand", json!({"method": method, "session": session})).await;
        }
        client.open("through a worker that has started again").await;
    })
    .await;
}

#[tokio::test]
async fn the_viewport_tag_is_obeyed_on_request() {
    on_the_bridge(async |client| {
        for (value, is_obeyed) in [(json!(true), true), (json!(null), false)] {
            client.quietly("emulation.setViewportMetaOverride", json!({"viewportMeta": value})).await;
            client.open("<meta name=viewport content='width=1234'>").await;
            assert_eq!(client.eval("document.documentElement.clientWidth == 1234").await["value"], is_obeyed);
        }
    })
    .await;
}
