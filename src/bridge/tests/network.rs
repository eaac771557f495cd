//! Requests: their events, intercepts and bodies.

use serde_json::{Value, json};

use super::fields::Fields;
use super::{Client, compare, on_the_bridge};

const SENT: &str = "network.beforeRequestSent";
const STARTED: &str = "network.responseStarted";
const COMPLETED: &str = "network.responseCompleted";

fn text(value: &str) -> Value {
    json!({"type": "string", "value": value})
}

async fn listen(client: &Client) {
    client.open("").await;
    client.subscribe(&["network"]).await;
}

/// Starts a request, whose status and body the page keeps as `got`.
async fn fetch(client: &Client, arguments: &str) {
    let read = "async (it) => it.status + ' ' + await it.text()";
    client.eval(&format!("void (self.got = fetch({arguments}).then({read}, String))")).await;
}

fn answer(event: &Value, mut params: Value) -> Value {
    params["request"] = event["request"]["request"].clone();
    params
}

#[tokio::test]
async fn requests_are_told_alike() {
    compare(async |client| {
        listen(client).await;
        client.case("a response");
        let options = "{method: 'POST', headers: {'x-test': 'yes'}, body: 'hello'}";
        fetch(client, &format!("'/echo?status=404&set-cookie=a%3D1', {options}")).await;
        let done = client.events_until(COMPLETED).await;
        for (side, name) in [("request", "x-test"), ("response", "set-cookie")] {
            client.record(
                name,
                &done[side].list("headers").iter().find(|header| header["name"] == name).cloned().into(),
            );
        }
        client.record("body size", &done["request"]["bodySize"]);
        client.case("an unknown host");
        fetch(client, "'http://unknown.invalid/'").await;
        client.events_until("network.fetchError").await;
    })
    .await;
}

#[tokio::test]
async fn a_busy_page_gets_the_cookie_headers_of_each_step() {
    on_the_bridge(async |client| {
        listen(client).await;
        let last = "/echo?set-cookie=last%3D1";
        let first = client.site.url("/", &[("status", "302"), ("location", last), ("set-cookie", "first=1")]);
        // The network process is done before the page hears of the redirect.
        client
            .eval(&format!("fetch('{first}'); for (const end = Date.now() + 500; Date.now() < end; );"))
            .await;
        for cookie in ["first=1", "last=1"] {
            let done = client.event(COMPLETED).await;
            let header = json!({"name": "set-cookie", "value": text(cookie)});
            assert!(done["response"].list("headers").contains(&header), "{done}");
        }
    })
    .await;
}

/// chromedriver sometimes tells of a navigation's request after its response, and gives the second
/// response the status of the first.
#[tokio::test]
async fn each_step_of_a_redirect_is_told_in_full() {
    on_the_bridge(async |client| {
        listen(client).await;
        client.go(&client.site.url("/", &[("status", "302"), ("location", "/echo")])).await;
        for (count, status) in [(0, 302), (1, 200)] {
            assert_eq!(client.event(SENT).await["redirectCount"], count);
            for method in [STARTED, COMPLETED] {
                let event = client.event(method).await;
                assert_eq!(event["redirectCount"], count);
                assert_eq!(event["response"]["status"], status);
            }
        }
    })
    .await;
}

#[tokio::test]
async fn blocked_requests_are_answered_alike() {
    compare(async |client| {
        listen(client).await;
        let patterns = json!([{"type": "pattern", "pathname": "/echo"}]);
        let intercept = client
            .send("network.addIntercept", json!({"phases": ["beforeRequestSent"], "urlPatterns": patterns}))
            .await;
        let headers = json!([{"name": "x-test", "value": text("changed")}]);
        for (case, method, params) in [
            ("continued", "network.continueRequest", json!({})),
            (
                "changed",
                "network.continueRequest",
                json!({"method": "PUT", "headers": headers, "body": text("new")}),
            ),
            (
                "answered",
                "network.provideResponse",
                json!({"statusCode": 201, "headers": headers, "body": text("made up")}),
            ),
            ("failed", "network.failRequest", json!({})),
        ] {
            client.case(case);
            fetch(client, "'/echo'").await;
            let blocked = client.event(SENT).await;
            client.record(SENT, &blocked);
            client.send("network.continueWithAuth", answer(&blocked, json!({"action": "cancel"}))).await;
            client.send(method, answer(&blocked, params)).await;
            client.observe("got").await;
        }
        client.case("an unknown request");
        client.send("network.failRequest", json!({"request": "none"})).await;
        client.case("a request that does not match");
        fetch(client, "'/free'").await;
        client.record("free", &client.event(SENT).await["isBlocked"]);

        client.case("answered after the intercept is removed");
        fetch(client, "'/echo'").await;
        let blocked = client.event(SENT).await;
        client.send("network.removeIntercept", intercept.clone()).await;
        client
            .send(
                "network.provideResponse",
                answer(&blocked, json!({"statusCode": 200, "body": text("late")})),
            )
            .await;
        client.observe("got").await;
        client.send("network.removeIntercept", intercept).await;
        client.case("a wildcard");
        let wildcard = json!({
            "phases": ["beforeRequestSent"],
            "urlPatterns": [{"type": "string", "pattern": "http://a/*"}],
        });
        client.send("network.addIntercept", wildcard).await;
    })
    .await;
}

/// chromedriver sends only the last.
#[tokio::test]
async fn every_value_of_a_repeated_header_is_sent() {
    on_the_bridge(async |client| {
        listen(client).await;
        client.quietly("network.addIntercept", json!({"phases": ["beforeRequestSent"]})).await;
        fetch(client, "'/echo'").await;
        let headers = ["a", "b"].map(|value| json!({"name": "x-test", "value": text(value)}));
        let changed = answer(&client.event(SENT).await, json!({"headers": headers}));
        client.quietly("network.continueRequest", changed).await;
        assert_eq!(client.eval("got").await["value"], "200 GET a, b - ");
    })
    .await;
}

#[tokio::test]
async fn blocked_responses_are_answered_alike() {
    compare(async |client| {
        listen(client).await;
        let intercept = client.send("network.addIntercept", json!({"phases": ["responseStarted"]})).await;
        for (case, method, params) in [
            ("continued", "network.continueResponse", json!({})),
            (
                "changed",
                "network.continueResponse",
                json!({"statusCode": 418, "reasonPhrase": "Teapot", "headers": []}),
            ),
            ("replaced", "network.provideResponse", json!({"statusCode": 200, "body": text("other")})),
        ] {
            client.case(case);
            fetch(client, "'/echo'").await;
            let blocked = client.event(STARTED).await;
            client.record("blocked", &json!([blocked["isBlocked"], blocked["response"]["status"]]));
            client.send(method, answer(&blocked, params)).await;
            client.observe("got").await;
        }
        client.send("network.removeIntercept", intercept).await;
    })
    .await;
}

#[tokio::test]
async fn a_changed_response_is_told_with_its_new_headers_and_cookies() {
    on_the_bridge(async |client| {
        listen(client).await;
        client.quietly("network.addIntercept", json!({"phases": ["responseStarted"]})).await;
        fetch(client, "'/echo'").await;
        let header = |cookie| json!({"name": "Set-Cookie", "value": text(cookie)});
        let changes = json!({"headers": [header("a=1")], "cookies": [{"name": "b", "value": text("2")}]});
        client.quietly("network.continueResponse", answer(&client.event(STARTED).await, changes)).await;
        assert_eq!(
            client.event(COMPLETED).await["response"]["headers"],
            json!([header("a=1"), header("b=2")])
        );
    })
    .await;
}

#[tokio::test]
async fn a_request_is_announced_with_its_cookies_on_request() {
    on_the_bridge(async |client| {
        client.open("<script>document.cookie = 'a=1'</script>").await;
        client.quietly("session.subscribe", json!({"events": [SENT], "vibium:rawHeaders": true})).await;
        fetch(client, "'/echo'").await;
        assert_eq!(client.event(SENT).await["request"]["cookies"][0]["name"], "a");
    })
    .await;
}

#[tokio::test]
async fn a_prefetch_is_told_as_it_goes_on() {
    on_the_bridge(async |client| {
        client.subscribe(&["speculation"]).await;
        client.open(r#"<script type=speculationrules>{"prefetch": [{"urls": ["/next"]}]}</script>"#).await;
        for status in ["pending", "ready"] {
            let expected =
                json!({"context": client.tab, "url": client.site.url("/next", &[]), "status": status});
            assert_eq!(client.event("speculation.prefetchStatusUpdated").await, expected);
        }
    })
    .await;
}

#[tokio::test]
async fn challenges_are_answered_alike() {
    compare(async |client| {
        listen(client).await;
        client.send("network.addIntercept", json!({"phases": ["authRequired"]})).await;
        let credentials = json!({"type": "password", "username": "ada", "password": "secret"});
        for (case, params) in [
            ("cancelled", json!({"action": "cancel"})),
            ("with credentials", json!({"action": "provideCredentials", "credentials": credentials})),
        ] {
            client.case(case);
            fetch(client, "'/private'").await;
            let blocked = client.event("network.authRequired").await;
            client.record("blocked", &blocked["isBlocked"]);
            client.send("network.continueWithAuth", answer(&blocked, params)).await;
            client.observe("got").await;
        }
    })
    .await;
}

/// chromedriver sends the server empty credentials instead.
#[tokio::test]
async fn a_challenge_that_gets_no_credentials_is_repeated() {
    on_the_bridge(async |client| {
        listen(client).await;
        client.quietly("network.addIntercept", json!({"phases": ["authRequired"]})).await;
        fetch(client, "'/private'").await;
        let blocked = client.event("network.authRequired").await;
        client.quietly("network.continueResponse", answer(&blocked, json!({}))).await;
        assert_eq!(client.event("network.authRequired").await["isBlocked"], true);
    })
    .await;
}

#[tokio::test]
async fn bodies_are_collected_alike() {
    compare(async |client| {
        listen(client).await;
        let wanted = json!({"dataTypes": ["request", "response"], "maxEncodedDataSize": 1000});
        let collector = client.send("network.addDataCollector", wanted).await;
        client.case("a request and its response");
        fetch(client, "'/echo', {method: 'POST', body: 'hello'}").await;
        let done = client.event(COMPLETED).await;
        for kind in ["request", "response"] {
            client.send("network.getData", answer(&done, json!({"dataType": kind}))).await;
        }
        client.case("a response that is disowned unread");
        let unwanted = answer(&done, json!({"dataType": "response", "collector": collector["collector"]}));
        for method in ["network.disownData", "network.disownData", "network.getData"] {
            client.send(method, unwanted.clone()).await;
        }
        for url in ["data:,a%20b#c", "data:image/png;base64,/w8="] {
            client.case(url);
            fetch(client, &format!("'{url}'")).await;
            let done = client.event(COMPLETED).await;
            client.send("network.getData", answer(&done, json!({"dataType": "response"}))).await;
        }
        client.case("a document that is disowned");
        client.open("a document").await;
        let document = client.event(COMPLETED).await;
        let last = answer(
            &document,
            json!({"dataType": "response", "collector": collector["collector"], "disown": true}),
        );
        client.send("network.getData", last.clone()).await;
        client.send("network.getData", last.clone()).await;
        client.case("a removed collector");
        client.send("network.removeDataCollector", collector).await;
        client.send("network.getData", last).await;
    })
    .await;
}

#[tokio::test]
async fn navigations_redirects_frames_and_workers_can_be_intercepted() {
    on_the_bridge(async |client| {
        client.subscribe(&[SENT]).await;
        client.quietly("network.addIntercept", json!({"phases": ["beforeRequestSent"]})).await;
        let worker = "<script>got = new Promise((done) => \
            new Worker('/worker').onmessage = (it) => done(it.data))</script>";
        let page =
            format!("{worker}<iframe src='{}'></iframe>", client.site.foreign_page("<img src=/picture>"));
        let url = client.site.url("/", &[("status", "302"), ("location", &client.site.page(&page))]);
        let mut paths = Vec::new();
        let route = async {
            loop {
                let blocked = client.event(SENT).await;
                let path = url::Url::parse(blocked["request"].text("url")).unwrap().path().to_owned();
                let body = match path.as_str() {
                    "," => continue,
                    "/worker" => "fetch('/data').then((it) => it.text()).then(postMessage)",
                    "/data" => "made up",
                    _ => "",
                };
                let script = json!([{"name": "content-type", "value": text("text/javascript")}]);
                let params =
                    if body.is_empty() { json!({}) } else { json!({"headers": script, "body": text(body)}) };
                paths.push(path);
                client.quietly("network.provideResponse", answer(&blocked, params)).await;
            }
        };
        let visit = async {
            client.go(&url).await;
            client.eval("got").await
        };
        tokio::select! {
            () = route => {}
            got = visit => assert_eq!(got["value"], "made up"),
        }
        paths.sort();
        assert_eq!(paths, ["/", "/", "/", "/data", "/picture", "/worker"]);
    })
    .await;
}
