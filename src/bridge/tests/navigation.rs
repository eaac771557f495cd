//! Navigations of every kind, and the order of their events.

use serde_json::{Value, json};

use super::fields::Fields;
use super::{Client, compare, on_the_bridge};

const LOAD: &str = "browsingContext.load";
const FAILED: &str = "browsingContext.navigationFailed";
const STARTED: &str = "browsingContext.navigationStarted";

fn to(client: &Client, url: &str) -> Value {
    json!({"context": client.tab, "url": url, "wait": "complete"})
}

async fn listen(client: &Client) {
    client.open("first").await;
    client.subscribe(&["browsingContext"]).await;
    client.event("browsingContext.contextCreated").await;
}

#[tokio::test]
async fn navigations_are_told_alike() {
    compare(async |client| {
        listen(client).await;
        let redirect =
            client.site.url("/", &[("status", "302"), ("location", &client.site.foreign_page("there"))]);
        for (case, url) in [
            ("a page", client.site.page("plain").as_str()),
            ("a redirect", redirect.as_str()),
            ("a data URL", "data:text/html,data"),
            ("a blank page", "about:blank"),
            ("a page after a blank one", client.site.page("last").as_str()),
        ] {
            client.case(case);
            client.send("browsingContext.navigate", to(client, url)).await;
            client.events_until(LOAD).await;
        }
        client.case("a reload");
        client.send("browsingContext.reload", json!({"context": client.tab, "wait": "complete"})).await;
        client.events_until(LOAD).await;
        client.case("by script");
        client.eval("void setTimeout(() => location = '/next')").await;
        client.events_until(LOAD).await;
        client.case("a bad URL");
        client.send("browsingContext.navigate", to(client, "http://[")).await;
        client.case("an unknown tab");
        client.send("browsingContext.navigate", json!({"context": "nowhere", "url": "about:blank"})).await;
    })
    .await;
}

#[tokio::test]
async fn moves_within_a_document_are_told_alike() {
    compare(async |client| {
        listen(client).await;
        client.case("to a fragment by command");
        client.send("browsingContext.navigate", to(client, &(client.site.page("first") + "#a"))).await;
        client.events_until("browsingContext.fragmentNavigated").await;
        client.case("to a fragment by script");
        client.eval("location.hash = 'b'").await;
        client.events_until("browsingContext.fragmentNavigated").await;
        client.case("back");
        client.send("browsingContext.traverseHistory", json!({"context": client.tab, "delta": -1})).await;
        client.events_until("browsingContext.fragmentNavigated").await;
        client.case("to a fragment by link");
        client.eval("Object.assign(document.createElement('a'), {href: '#c'}).click()").await;
        client.events_until("browsingContext.fragmentNavigated").await;
        client.case("pushState");
        client.eval("history.pushState(null, '', '/pushed')").await;
        client.events_until("browsingContext.historyUpdated").await;
        client.send("browsingContext.getTree", json!({})).await;
        client.case("beyond the history");
        client.send("browsingContext.traverseHistory", json!({"context": client.tab, "delta": 9})).await;
    })
    .await;
}

#[tokio::test]
async fn failures_are_told_alike() {
    compare(async |client| {
        listen(client).await;
        client.case("no content");
        client
            .send("browsingContext.navigate", to(client, &client.site.url("/", &[("status", "204")])))
            .await;
        client.events_until(FAILED).await;

        client.case("superseded before it commits");
        let stuck = client.attempt("browsingContext.navigate", to(client, &client.site.url("/never", &[])));
        client.events_until(STARTED).await;
        client.send("browsingContext.navigate", to(client, &client.site.page("instead"))).await;
        client.record("superseded", &stuck.await.is_err().into());
        client.events_until(LOAD).await;

        client.case("superseded while it loads");
        let loading =
            client.attempt("browsingContext.navigate", to(client, &client.site.page("<img src=/never>")));
        client.events_until("browsingContext.domContentLoaded").await;
        client.send("browsingContext.navigate", to(client, &client.site.page("at last"))).await;
        client.record("aborted", &loading.await.is_err().into());
        client.events_until(LOAD).await;

        client.case("an unknown host");
        client.send("browsingContext.navigate", to(client, "http://unknown.invalid/")).await;
        client.events_until(LOAD).await;
    })
    .await;
}

#[tokio::test]
async fn a_navigation_by_click_or_key_is_announced_before_the_next_script_answers() {
    on_the_bridge(async |client| {
        client.subscribe(&[STARTED]).await;
        let enter = json!({"context": client.tab, "actions": [{"type": "key", "id": "keys", "actions": [
            {"type": "keyDown", "value": "\u{E007}"}, {"type": "keyUp", "value": "\u{E007}"},
        ]}]});
        let pages =
            ["<a href=/next>a link</a>", "<form action=/next><button>send", "<form action=/next><input>"];
        for page in pages.iter().cycle().take(12) {
            client.open(page).await;
            client.take_events();
            client.click(&client.tab, 15, 15).await.unwrap();
            if page.contains("input") {
                client.quietly("input.performActions", enter.clone()).await;
            }
            let _ = client.attempt("script.evaluate", client.script(&client.tab, "0")).await;
            assert_eq!(client.take_events().len(), 1, "{page}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_navigation_that_comes_to_nothing_ends() {
    on_the_bridge(async |client| {
        client.subscribe(&[FAILED]).await;
        let forbidden =
            "<meta http-equiv=content-security-policy content=\"form-action 'none'\"><form><button>send";
        for (case, page) in [
            ("no content", "<a href='/?status=204'>a link</a>"),
            ("an unknown scheme", "<a href=unknown:thing>a link</a>"),
            ("a forbidden form", forbidden),
        ] {
            client.case(case);
            client.open(page).await;
            client.click(&client.tab, 15, 15).await.unwrap();
            client.event(FAILED).await;
        }
        client.case("stopped by the page");
        let stopped = client.site.page("<img src=/never><script>setTimeout(stop)</script>");
        let _ = client.attempt("browsingContext.navigate", to(client, &stopped)).await;
        assert_eq!(client.eval("document.readyState").await["value"], "complete");
    })
    .await;
}

#[tokio::test]
async fn a_page_from_the_back_forward_cache_works_with_its_frames() {
    on_the_bridge(async |client| {
        let inner = format!("near<iframe src='{}'></iframe>", client.site.foreign_page("inner"));
        let frames = format!(
            "<iframe src='{}'></iframe><iframe src='{}'></iframe>",
            client.site.page(&inner),
            client.site.foreign_page("far")
        );
        client.open(&(frames + "<script>onpageshow = (it) => self.restored = it.persisted</script>")).await;
        let boxed = json!({
            "expression": "document.links.length",
            "target": {"context": client.tab, "sandbox": "box"},
            "awaitPromise": false,
        });
        client.quietly("script.evaluate", boxed.clone()).await;
        client.open("<a href=/>elsewhere</a>").await;
        assert_eq!(client.frames(&client.tab).await.len(), 0);
        client.subscribe(&[LOAD]).await;
        client.quietly("browsingContext.traverseHistory", json!({"context": client.tab, "delta": -1})).await;
        while client.event(LOAD).await["context"] != client.tab {}
        assert_eq!(client.eval("self.restored").await["value"], true);
        assert_eq!(client.quietly("script.evaluate", boxed).await["result"]["value"], 0);
        let mut texts = Vec::new();
        let mut frames = client.frames(&client.tab).await;
        while let Some(frame) = frames.pop() {
            texts.push(client.eval_in(&frame, "document.body.innerText").await.take_text("value"));
            frames.extend(client.frames(&frame).await);
        }
        texts.sort();
        assert_eq!(texts, ["far", "inner", "near"]);
    })
    .await;
}

#[tokio::test]
async fn a_frame_with_a_fragment_is_reloaded() {
    on_the_bridge(async |client| {
        for (case, url) in
            [("the same site", client.site.page("")), ("another site", client.site.foreign_page(""))]
        {
            client.case(case);
            client.open(&format!("<iframe src='{url}#part'></iframe>")).await;
            let frame = client.frames(&client.tab).await.remove(0);
            client.eval_in(&frame, "self.old = 1").await;
            client.quietly("browsingContext.reload", json!({"context": frame, "wait": "complete"})).await;
            assert_eq!(client.eval_in(&frame, "self.old + location.hash").await["value"], "undefined#part");
        }
    })
    .await;
}

#[tokio::test]
async fn a_tab_closes_while_it_navigates() {
    on_the_bridge(async |client| {
        let onward = format!("<meta http-equiv=refresh content='0;URL={}'>", client.site.foreign_page(""));
        for _ in 0..8 {
            let tab = client.quietly("browsingContext.create", json!({"type": "tab"})).await;
            let go = json!({"context": tab["context"], "url": client.site.page(&onward), "wait": "complete"});
            let _ = client.attempt("browsingContext.navigate", go).await;
            client.quietly("browsingContext.close", tab).await;
        }
        assert_eq!(client.quietly("browsingContext.getTree", json!({})).await.list("contexts").len(), 1);
    })
    .await;
}

#[tokio::test]
async fn downloads_are_told_alike() {
    let folder = tempfile::TempDir::new().unwrap();
    compare(async |client| {
        client.subscribe(&["browsingContext.downloadWillBegin", "browsingContext.downloadEnd"]).await;
        let allowed = json!({"type": "allowed", "destinationFolder": folder.path()});
        client.send("browser.setDownloadBehavior", json!({"downloadBehavior": allowed})).await;
        let file = client.site.url("/echo", &[("content-disposition", "attachment; filename=report.txt")]);
        client.open(&format!("<a href='{file}'>the report</a>")).await;
        client.click(&client.tab, 15, 15).await.unwrap();
        let path = client.events_until("browsingContext.downloadEnd").await.take_text("filepath");
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "GET - - ");
        std::fs::remove_file(path).unwrap();
        client.send("browser.setDownloadBehavior", json!({"downloadBehavior": {"type": "denied"}})).await;
    })
    .await;
}

#[tokio::test]
async fn a_blank_popup_has_no_navigation_and_loads_when_it_is_written() {
    on_the_bridge(async |client| {
        client.open("").await;
        client.subscribe(&[STARTED, LOAD]).await;
        client.eval("void (self.popup = open())").await;
        client.eval("popup.document.write('text'); popup.document.close()").await;
        assert!(client.event(LOAD).await["navigation"].is_string());
        assert!(client.take_events().is_empty());
    })
    .await;
}
