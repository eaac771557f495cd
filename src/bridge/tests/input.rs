//! What the page sees of keys, pointers, wheels and files.

use serde_json::{Value, json};

use super::{Client, compare, on_the_bridge};

/// A script that notes the given fields of the given events in `seen`.
fn spy(events: &str, fields: &str) -> String {
    format!(
        "<script>seen = []; for (const type of '{events}'.split(' ')) addEventListener(type, (event) => \
         seen.push([type, ...'{fields}'.split(' ').map((field) => event[field])].join(' ')), \
         {{passive: false}})</script>"
    )
}

/// Writes down what the page has noted, a line for each event.
async fn seen(client: &Client) {
    let seen = client.eval("seen.splice(0)").await;
    seen["value"].as_array().unwrap().iter().for_each(|event| client.record("seen", &event["value"]));
}

async fn perform(client: &Client, mut source: Value, actions: Value) {
    source["actions"] = actions;
    client.send("input.performActions", json!({"context": client.tab, "actions": [source]})).await;
}

fn strokes(keys: &[&str]) -> Value {
    keys.iter().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key}))).collect()
}

#[tokio::test]
async fn keys_arrive_alike() {
    compare(async |client| {
        client
            .open(&format!(
                "<textarea></textarea>{}",
                spy("keydown keypress keyup", "key code keyCode location shiftKey ctrlKey repeat")
            ))
            .await;
        client.eval("document.querySelector('textarea').focus()").await;
        let keyboard = json!({"type": "key", "id": "keys"});
        client.case("single keys");
        let keys =
            ["a", "Z", "1", "?", " ", "é", "😀", "\u{E006}", "\u{E003}", "\u{E012}", "\u{E032}", "\u{E051}"];
        perform(client, keyboard.clone(), strokes(&keys)).await;
        seen(client).await;
        client.observe("document.activeElement.value").await;
        client.case("a shortcut");
        let down = |key| json!({"type": "keyDown", "value": key});
        perform(client, keyboard.clone(), json!([down("\u{E009}"), down("a")])).await;
        client.send("input.releaseActions", json!({"context": client.tab})).await;
        client.case("a repeat, then Shift");
        perform(client, keyboard.clone(), json!([down("x"), down("x"), down("\u{E008}"), down("B")])).await;
        client.send("input.releaseActions", json!({"context": client.tab})).await;
        seen(client).await;
        client.observe("document.activeElement.value").await;
        client.case("several characters as one key");
        perform(client, keyboard, strokes(&["two"])).await;
    })
    .await;
}

#[tokio::test]
async fn a_grapheme_of_several_characters_is_one_key() {
    on_the_bridge(async |client| {
        client.open("<input>").await;
        client.eval("document.querySelector('input').focus()").await;
        let keyboard = json!({"type": "key", "id": "keys"});
        perform(client, keyboard, strokes(&["👩‍👩‍👧", "e\u{301}"])).await;
        assert_eq!(client.eval("document.activeElement.value").await["value"], "👩‍👩‍👧e\u{301}");
    })
    .await;
}

#[tokio::test]
async fn shift_changes_what_is_typed() {
    on_the_bridge(async |client| {
        client.open("<input>").await;
        client.eval("document.querySelector('input').focus()").await;
        let keyboard = json!({"type": "key", "id": "keys"});
        perform(client, keyboard.clone(), json!([{"type": "keyDown", "value": "\u{E008}"}])).await;
        perform(client, keyboard, strokes(&["a", "1"])).await;
        assert_eq!(client.eval("document.activeElement.value").await["value"], "A!");
    })
    .await;
}

#[tokio::test]
async fn pointers_and_wheels_arrive_alike() {
    compare(async |client| {
        let events = spy(
            "mousedown mouseup click dblclick auxclick touchstart touchend wheel",
            "clientX clientY button buttons detail deltaY",
        );
        client.open(&format!("<p style='margin: 0; width: 100px; height: 50px'></p>{events}")).await;
        let element = json!({"type": "element", "element": client.eval("document.querySelector('p')").await});
        let (down, up) = (
            |button| json!({"type": "pointerDown", "button": button}),
            |button| json!({"type": "pointerUp", "button": button}),
        );
        let to = |x, y, origin: Value| json!({"type": "pointerMove", "x": x, "y": y, "origin": origin});
        let mouse = json!({"type": "pointer", "id": "mouse"});
        client.case("a double click");
        perform(
            client,
            mouse.clone(),
            json!([to(20, 30, "viewport".into()), down(0), up(0), down(0), up(0)]),
        )
        .await;
        seen(client).await;
        client.case("a click, then the middle button nearby");
        perform(client, mouse.clone(), json!([down(0), up(0), to(5, -5, "pointer".into()), down(1), up(1)]))
            .await;
        seen(client).await;
        client.case("a press on an element, then released");
        perform(client, mouse.clone(), json!([to(1, 2, element), down(0)])).await;
        client.send("input.releaseActions", json!({"context": client.tab})).await;
        seen(client).await;
        client.case("out of bounds");
        perform(client, mouse, json!([to(-1, 0, "viewport".into())])).await;
        client.case("the wheel");
        let scroll = json!([{"type": "scroll", "x": 10, "y": 10, "deltaX": 0, "deltaY": 70}]);
        perform(client, json!({"type": "wheel", "id": "wheel"}), scroll).await;
        seen(client).await;
        client.case("a tap");
        client.eval("void (self.tapped = new Promise((done) => addEventListener('click', done)))").await;
        let finger = json!({"type": "pointer", "id": "finger", "parameters": {"pointerType": "touch"}});
        perform(client, finger, json!([to(40, 40, "viewport".into()), down(0), up(0)])).await;
        client.observe("tapped.then((click) => click.pointerType)").await;
        seen(client).await;
        client.case("a source that changes its type");
        perform(client, json!({"type": "key", "id": "finger"}), json!([])).await;
    })
    .await;
}

#[tokio::test]
async fn drag_and_drop_carries_its_data() {
    on_the_bridge(async |client| {
        let page = "<style>div { height: 100px }</style>\
            <div draggable=true ondragstart=pack(event.dataTransfer)></div>\
            <div ondragover=event.preventDefault() ondrop=\"drop(event.dataTransfer.getData('text'))\"></div>\
            <script>dropped = new Promise((done) => self.drop = done); ondragend = () => drop('cancelled');\
            function pack(data) {\
                data.setData('text', 'cargo');\
                for (let item = 0; item < ballast; item++) data.setData('x' + item, 'y'.repeat(300));\
            }</script>";
        let to = |y| json!({"type": "pointerMove", "x": 50, "y": y});
        let (down, up) =
            (json!({"type": "pointerDown", "button": 0}), json!({"type": "pointerUp", "button": 0}));
        for (case, ballast, actions) in [
            ("one move", 0, json!([to(50), down, to(150), up])),
            ("several moves", 0, json!([to(50), down, to(60), to(140), to(150), up])),
            ("so much data that Chrome hears late of the drag", 3000, json!([to(50), down, to(150), up])),
        ] {
            client.case(case);
            client.open(&format!("{page}<script>ballast = {ballast}</script>")).await;
            client.quietly("input.performActions", client.mouse(&client.tab, actions)).await;
            assert_eq!(client.eval("dropped").await["value"], "cargo");
        }
    })
    .await;
}

#[tokio::test]
async fn a_drag_ends_though_a_navigation_is_never_answered() {
    on_the_bridge(async |client| {
        let page = "<script>onmousedown = () => location = '/never'; \
            onmouseup = () => console.log('released')</script>";
        client.open(page).await;
        let to = |y| json!({"type": "pointerMove", "x": 50, "y": y, "duration": 100});
        let actions =
            json!([to(50), {"type": "pointerDown", "button": 0}, to(150), {"type": "pointerUp", "button": 0}]);
        client.subscribe(&["log.entryAdded"]).await;
        client.quietly("input.performActions", client.mouse(&client.tab, actions)).await;
        assert_eq!(client.event("log.entryAdded").await["text"], "released");
    })
    .await;
}

#[tokio::test]
async fn input_to_a_frame_is_in_that_frames_coordinates() {
    on_the_bridge(async |client| {
        let page = format!("<input style='width: 100%; height: 90px'>{}", spy("click", "clientX clientY"));
        let style = "margin: 30px; border: 7px solid; padding: 5px; transform: scale(0.5)";
        let frame = |url| format!("<iframe style='{style}' src='{url}'></iframe>");
        client.open(&(frame(client.site.page(&page)) + &frame(client.site.foreign_page(&page)))).await;
        for frame in client.frames(&client.tab).await {
            client.click(&frame, 40, 60).await.unwrap();
            while client.eval("document.activeElement.localName").await["value"] != "iframe"
                || client.eval_in(&frame, "document.hasFocus()").await["value"] != true
            {}
            let keys = json!([{"type": "key", "id": "keys", "actions": strokes(&["k"])}]);
            client.quietly("input.performActions", json!({"context": frame, "actions": keys})).await;
            assert_eq!(
                client.eval_in(&frame, "seen + document.activeElement.value").await["value"],
                "click 40 60k"
            );
        }
    })
    .await;
}

#[tokio::test]
async fn a_new_pointer_starts_at_the_corner_of_its_frame() {
    on_the_bridge(async |client| {
        let page = client.site.page(&spy("mousemove", "clientX clientY"));
        client.open(&format!("<iframe style='margin: 30px' src='{page}'></iframe>")).await;
        let frame = client.frames(&client.tab).await.remove(0);
        let step = json!([{"type": "pointerMove", "origin": "pointer", "x": 10, "y": 5}]);
        client.quietly("input.performActions", client.mouse(&frame, step)).await;
        assert_eq!(client.eval_in(&frame, "String(seen)").await["value"], "mousemove 10 5");
    })
    .await;
}

#[tokio::test]
async fn files_are_chosen_alike() {
    compare(async |client| {
        client.open(&format!("<input type=file><input>{}", spy("input change", "bubbles"))).await;
        client.subscribe(&["input.fileDialogOpened"]).await;
        let (input, text) =
            (client.eval("document.body.children[0]").await, client.eval("document.body.children[1]").await);
        let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
        for (case, element, files) in [
            ("one file", &input, vec![manifest]),
            ("too many files", &input, vec![manifest; 2]),
            ("no file input", &text, vec![manifest]),
            ("no files", &input, vec![]),
        ] {
            client.case(case);
            client
                .send("input.setFiles", json!({"context": client.tab, "element": element, "files": files}))
                .await;
            client.observe("[...document.body.children[0].files].map((file) => file.name).join()").await;
            seen(client).await;
        }
        client.case("the dialog");
        client.click(&client.tab, 15, 15).await.unwrap();
        client.events_until("input.fileDialogOpened").await;
    })
    .await;
}
