//! What a ref stands for: the element that was seen, and never its neighbour.

use crate::support::{Browser, Endpoint, each, test_on};

const CHANGING_ROWS: &str = "<script>const flip = (node, a, b) => node.textContent = node.textContent === a ? b : a</script>
    <p id=state>Idle</p>
    <button onclick=\"flip(this, 'Play', 'Pause'); flip(state, 'Idle', 'Busy')\">Play</button>
    <button onclick=\"flip(this, 'Mute', 'Unmute')\">Mute</button>
    <ul>
      <li>Ann <i>1 like</i><button onclick=\"flip(this.previousSibling, '1 like', '2 likes')\">Like</button>
      <li>Bob <i>2 likes</i><button onclick=\"flip(this.previousSibling, '2 likes', '3 likes')\">Like</button>
    </ul>
    <div><button onclick=\"flip(this, 'Follow Cy', 'Unfollow Cy')\">Follow Cy</button><button>Follow Di</button></div>
    <ol><li>Tea (1 vote) <button onclick=\"flip(this.previousSibling, 'Tea (1 vote) ', 'Tea (2 vote) ')\">Vote</button>
        <li>Rum (4 vote) <button>Vote</button></ol>
    <div><input oninput=this.nextSibling?.remove()><b>Name is required</b></div><div><input><b>Age is required</b></div>";

fn bobs_button(browser: &Browser, layout: &str) -> String {
    browser.find_ref(match layout {
        "labels" => "Delete Bob",
        "numbered" => r#""Delete" in "Row 2""#,
        _ => r#""Delete" in "Bob""#,
    })
}

#[test_on(bridge, chromedriver, firefox)]
fn refs_work_in_frames_and_shadow_roots(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let inner = browser.serve("<button onclick=\"this.textContent='Deep done'\">Deep</button>");
    let frame = browser.serve(&format!(
        "<input aria-label=Card><button onclick='this.after(`Paid ${{this.previousSibling.value}}`)'>Pay</button>
        <iframe src={}></iframe>",
        browser.site.url(&inner)
    ));
    browser.show(&format!(
        "<div id=host><template shadowrootmode=open><p><template shadowrootmode=open>
            <button onclick=log.push('shadow')>Nested</button>
        </template></p></template></div>
        <div style=height:2000px></div>
        <iframe width=500 height=300 style='border:9px solid;padding:7px' src={}></iframe><a href=#>Last</a>
        <div id=veil hidden style='position:fixed;inset:0'>Veil</div>",
        browser.site.other_url(&frame)
    ));
    let expected = "@e1 [button] \"Nested\"\n@e2 [input] \"Card\"\n@e3 [button] \"Pay\"\n@e4 [button] \"Deep\"\n@e5 [a] \"Last\"";
    assert_eq!(browser.ok(&["map"]), expected);

    browser.case("a ref in a nested shadow root can be clicked", || {
        browser.ok(&["click", "@e1"]);
        assert_eq!(browser.take_log(), "shadow");
    });

    browser.case("refs in a cross-site frame take text and clicks", || {
        browser.ok(&["fill", "@e2", "42"]);
        browser.ok(&["type", "@e2", "43"]);
        browser.ok(&["click", "@e3", "--until-text", "Paid 4243"]);
    });

    browser.case("a ref in a frame within a frame can be clicked and read", || {
        browser.ok(&["click", "@e4"]);
        assert_eq!(browser.ok(&["text", "@e4"]), "Deep done");
        browser.ok(&["wait", "text", "Deep done"]);
    });

    browser.case("a cover in the top page blocks a click in a frame", || {
        browser.eval("veil.hidden = false");
        browser.fails_with(
            &["click", "@e3", "--timeout", "1s"],
            "not_actionable",
            "obscured by <div id=\"veil\">",
        );
    });

    browser.case("a ref in a removed frame is stale", || {
        browser.eval("document.querySelector('iframe').remove()");
        browser.fails_with(&["click", "@e3"], "stale_ref", "run `map` again");
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_ref_is_the_row_that_was_seen_or_is_refused(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);

    browser.case("a node that is reused for another row is refused", || {
        each(["table", "numbered", "cards", "labels", "grid", "fields"], |layout| {
            browser.open(&format!("/rows.html?layout={layout}&nodes=reused"));
            for change in [
                "['New', 'Ann', 'Bob', 'Cy']",
                "['Ann', 'Cy']",
                "['Cy', 'Ann', 'Bob']",
                "['Di', 'Ed', 'Flo']",
            ] {
                let bob = bobs_button(&browser, layout);
                browser.eval(&format!("show({change})"));
                let answer = browser.json(&["click", &bob]);
                assert_eq!(answer["code"], "stale_ref", "{layout}, {change}: {answer}");
                assert_eq!(browser.eval("show(['Ann', 'Bob', 'Cy']); deleted"), "[]");
            }
        });
    });

    browser.case("a node that moves with its row is followed", || {
        each(["table", "cards", "labels", "grid", "fields"], |layout| {
            browser.open(&format!("/rows.html?layout={layout}&nodes=kept"));
            let bob = bobs_button(&browser, layout);
            browser.eval("show(['New', 'Cy', 'Ann', 'Bob'])");
            browser.ok(&["click", &bob]);
            assert_eq!(browser.eval("deleted"), r#"["Bob"]"#, "{layout}");
        });
    });

    browser.case("an only row, which has no siblings to be told from, is refused once it has one", || {
        each(["table", "cards", "labels"], |layout| {
            browser.open(&format!("/rows.html?layout={layout}&nodes=reused"));
            browser.eval("show(['Bob'])");
            let bob = browser.find_ref("[button]");
            browser.eval("show(['Ann', 'Bob'])");
            browser.fails_with(&["click", &bob], "stale_ref", "Bob");
        });
    });

    browser.case("an only row that is replaced is refused", || {
        browser.open("/rows.html?nodes=reused");
        browser.eval("show(['Bob'])");
        let bob = browser.find_ref("[button]");
        browser.eval("show(['Cy'])");
        browser.fails_with(&["click", &bob], "stale_ref", "Bob");
    });

    browser.case("a node that was rebuilt is refused without waiting", || {
        browser.open("/rows.html?nodes=rebuilt");
        let bob = bobs_button(&browser, "table");
        browser.eval("show(['Ann', 'Bob', 'Cy'])");
        browser.fails_with(
            &["click", &bob, "--timeout", "10m"],
            "stale_ref",
            "has left the page; run `map` again",
        );
    });

    browser.case("a ref from before a reload is refused without waiting", || {
        let bob = bobs_button(&browser, "table");
        browser.ok(&["reload"]);
        browser.fails_with(
            &["click", &bob, "--timeout", "10m"],
            "stale_ref",
            "has navigated since; run `map` again",
        );
    });

    browser.case("a ref that was never given is refused without waiting", || {
        browser.fails_with(&["click", "@e99", "--timeout", "10m"], "stale_ref", "@e99 is not a ref");
    });

    browser.case("a ref outlives changes that leave its row the same", || {
        browser.show(CHANGING_ROWS);
        browser.ok(&["map"]);
        for reference in ["@e1", "@e2", "@e1", "@e3", "@e4", "@e3", "@e5", "@e5", "@e7", "@e7"] {
            browser.ok(&["click", reference]);
        }
        browser.ok(&["fill", "@e9", "Ann"]);
        browser.ok(&["fill", "@e9", "Anne"]);
        assert_eq!([browser.ok(&["text", "@e1"]), browser.ok(&["text", "@e2"])], ["Play", "Unmute"]);
    });
}
