//! Screenshots and PDFs.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::compare;
use super::fields::Fields;

#[tokio::test]
async fn screenshots_are_taken_alike() {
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
        for (case, mut params) in [
            ("the viewport", json!({})),
            ("the document", json!({"origin": "document"})),
            (
                "a box across the edge",
                json!({"clip": {"type": "box", "x": 350, "y": 10, "width": 100, "height": 30}}),
            ),
            (
                "a box of negative height",
                json!({
                    "origin": "document",
                    "clip": {"type": "box", "x": 10, "y": 800, "width": 20, "height": -30},
                }),
            ),
            ("an element", json!({"clip": {"type": "element", "element": element}})),
        ] {
            client.case(case);
            params["context"] = client.tab.as_str().into();
            let png = BASE64_STANDARD
                .decode(client.quietly("browsingContext.captureScreenshot", params).await.text("data"))
                .unwrap();
            client.record("width and height", &json!(png[16..24]));
        }
        client.case("an empty box");
        let empty = json!({
            "context": client.tab,
            "clip": {"type": "box", "x": 0, "y": 0, "width": 0, "height": 9},
        });
        client.send("browsingContext.captureScreenshot", empty).await;
        client.case("JPEG");
        let jpeg = json!({"context": client.tab, "format": {"type": "image/jpeg", "quality": 0.5}});
        client.record(
            "jpeg",
            &client.quietly("browsingContext.captureScreenshot", jpeg).await.text("data")[..4].into(),
        );
    })
    .await;
}

#[tokio::test]
async fn pages_are_printed_alike() {
    compare(async |client| {
        client.open("a page").await;
        client.case("one page");
        let print = json!({"context": client.tab, "pageRanges": [1], "page": {"width": 10, "height": 10}});
        client.record("pdf", &client.quietly("browsingContext.print", print).await.text("data")[..6].into());
        client.case("a reversed range");
        client.send("browsingContext.print", json!({"context": client.tab, "pageRanges": ["3-2"]})).await;
    })
    .await;
}
