//! `screenshot` and `pdf`.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::sync::{Mutex, mpsc};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::support::{Endpoint, Home, Response, Site, assert_contains, checkout, each, eventually, test_on};

const TALL: &str = r#"<html style="scrollbar-width: none"><body style="margin: 0; height: 9000px">
    <button style="position: absolute; top: 20px; left: 20px; width: 80px; height: 30px">Go</button>
    <div id=low style="position: absolute; top: 3000px; left: 10px; width: 120px; height: 40px; background: #0f0"></div>
    <div style="height: 60px; overflow: hidden"><div style="height: 100px"></div><p id=cut>Cut off</p></div>
    <script>
      changes = 0;
      onresize = () => changes++;
      onload = () => new MutationObserver(() => changes++).observe(document, {subtree: true, childList: true, attributes: true});
    </script>"#;

fn size(png: &[u8]) -> (u32, u32) {
    assert_eq!(&png[1..4], b"PNG");
    let number = |at: usize| u32::from_be_bytes(png[at..at + 4].try_into().unwrap());
    (number(16), number(20))
}

fn shoot(home: &Home, flags: &[&str]) -> Vec<u8> {
    let said = home.ok(&[&["screenshot", "-o", "new/shot.png"], flags].concat());
    assert_eq!(said, format!("Screenshot saved to {}", home.path("new/shot.png").display()));
    std::fs::read(home.path("new/shot.png")).unwrap()
}

/// The colour of one pixel, as the browser decodes it.
fn pixel(home: &Home, png: &[u8], x: u32, y: u32) -> String {
    let script = format!(
        "const pen = new OffscreenCanvas(1, 1).getContext('2d');
         const blob = await (await fetch('data:image/png;base64,{}')).blob();
         pen.drawImage(await createImageBitmap(blob), -{x}, -{y});
         pen.getImageData(0, 0, 1, 1).data.slice(0, 3).join()",
        BASE64_STANDARD.encode(png)
    );
    home.run_with_input(&["eval", "--stdin"], script).stdout
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_capture_shows_what_was_asked_for(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page(TALL));
    home.ok(&["viewport", "400", "300"]);
    home.ok(&["go", &site.url("/")]);

    home.case("a screenshot has the viewport's size", || {
        assert_eq!(size(&shoot(&home, &[])), (400, 300));
    });

    home.case("--full-page has the page's height", || {
        assert_eq!(size(&shoot(&home, &["--full-page"])).1, 9000);
    });

    home.case("--annotate draws on the picture", || {
        assert_eq!(pixel(&home, &shoot(&home, &["--annotate"]), 60, 50), "224,0,0");
    });

    home.case("--selector shows the element alone, and does not scroll", || {
        each(["0", "2900"], |scrolled| {
            home.ok(&["eval", &format!("scrollTo(0, {scrolled})")]);
            let element = shoot(&home, &["--selector", "#low"]);
            assert_eq!(size(&element), (120, 40));
            assert_eq!([pixel(&home, &element, 0, 0), pixel(&home, &element, 119, 39)], ["0,255,0"; 2]);
            assert_eq!(home.ok(&["eval", "scrollY"]), scrolled);
        });
    });

    home.case("pdf writes a PDF", || {
        assert_contains(&home.ok(&["pdf"]), &format!("PDF saved to {} (", home.path("page.pdf").display()));
        assert!(std::fs::read(home.path("page.pdf")).unwrap().starts_with(b"%PDF"));
    });

    home.case("pdf's flags choose the paper and the pages", || {
        let pages = |flags: &str| {
            home.ok(&["pdf"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>());
            let sizes = home.program("node").arg(checkout("tests/support/pdf-pages.js")).output().unwrap();
            serde_json::from_slice::<Vec<[u32; 2]>>(&sizes.stdout).unwrap()
        };
        let paper = "--page-width 12.7 --page-height 25.4";
        assert_eq!(pages(&format!("{paper} --page-ranges 1-2,4 --background")), [[5, 10]; 3]);
        assert_eq!(pages(&format!("{paper} --page-ranges 2 --landscape")), [[10, 5]]);
        assert!(pages("--scale 0.5").len() < pages("--margin 1").len());
        assert!(pages("--margin 1").len() < pages("--margin 5").len());
        each([["--scale", "3"], ["--margin", "20"], ["--page-ranges", "x"]], |flag| {
            home.fails(&[&["pdf"], &flag[..]].concat());
        });
        let past_the_last = ["pdf", "--page-ranges", "900"];
        if endpoint.has_gap("pages past the last") {
            assert_contains(&home.json(&past_the_last)["notices"].to_string(), "does not check page ranges");
        } else {
            home.fails(&past_the_last);
        }
    });

    home.case("a name that ends in .jpg gets a JPEG", || {
        home.ok(&["screenshot", "-o", "shot.jpg"]);
        assert!(std::fs::read(home.path("shot.jpg")).unwrap().starts_with(b"\xff\xd8"));
    });

    home.case("no capture has changed or resized the page", || {
        assert_eq!(home.ok(&["eval", "changes"]), "0");
    });

    home.case("pdf says when the page has chosen its own paper", || {
        let is_told = || home.run(&["pdf", "--landscape"]).stderr.contains("@page rule");
        assert!(!is_told());
        home.ok(&["eval", "document.head.insertAdjacentHTML('beforeend', '<style>@media print { @page { size: A5 } }</style>')"]);
        assert!(is_told());
    });

    home.case("a missing element is not found", || {
        assert_contains(
            &home.fails(&["screenshot", "--selector", "#none", "--timeout", "200"]),
            "element not found",
        );
    });

    home.case("an element that is cut off is refused", || {
        assert_contains(
            &home.fails(&["screenshot", "--selector", "#cut"]),
            "scrolled out of the box around it",
        );
    });

    home.case("a directory is refused as the output", || {
        assert_contains(&home.fails(&["screenshot", "-o", "new"]), "it is a directory");
    });

    home.case("the image for the MCP server is cut at 8000 pixels and scaled to 2000", || {
        home.ok(&["viewport", "200", "300", "--dpr", "2"]);
        let socket = home.json(&["service", "status"])["data"]["socket"].as_str().unwrap().to_owned();
        let mut stream = UnixStream::connect(socket).unwrap();
        let request = json!({"protocol": 1, "session": "default", "command": "screenshot image", "args": {"full_page": true}});
        writeln!(stream, "{request}").unwrap();
        let reply: Value =
            serde_json::from_str(&BufReader::new(&stream).lines().next().unwrap().unwrap()).unwrap();
        assert_eq!(
            size(&BASE64_STANDARD.decode(reply["outcome"]["image"]["base64"].as_str().unwrap()).unwrap()).1,
            2000
        );
        assert_eq!(reply["notices"][0]["kind"], "truncated");
        assert_contains(reply["notices"][1]["message"].as_str().unwrap(), "x4000 CSS pixels; multiply its coordinates by 2.000");
    });
}

#[test_on(bridge, chromedriver, firefox)]
fn a_screenshot_shows_the_current_page(endpoint: Endpoint) {
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let site = Site::with(move |request| {
        let is_slow = request.path == "/slow" && released.lock().unwrap().recv().is_ok();
        Some(Response::html(if is_slow { "<body bgcolor=#0000ff>" } else { "<body bgcolor=#00ff00>" }))
    });
    let home = Home::on(endpoint);

    home.case("behind a popup, it shows the opener", || {
        home.ok(&["eval", &site.url("/"), "void open('/popup')"]);
        assert_eq!(pixel(&home, &shoot(&home, &[]), 5, 5), "0,255,0");
    });

    let shoot_the_arrival = || {
        let screenshot = home.spawn(&["screenshot"]);
        release.send(()).unwrap();
        let output = screenshot.wait();
        assert_eq!(output.code, 0, "{output:?}");
        assert_eq!(pixel(&home, &std::fs::read(home.path("screenshot.png")).unwrap(), 5, 5), "0,0,255");
    };

    home.case("during a navigation, it waits for the new page", || {
        home.ok(&["eval", &format!("location = '{}'", site.other_url("/slow"))]);
        eventually("the navigation has begun", || !site.requests("/slow").is_empty());
        assert_contains(&home.fails(&["screenshot", "--timeout", "200"]), "no answer yet from");
        shoot_the_arrival();
    });

    // Whether the new page has a picture by then is a race, so it is run several times.
    home.case("it does not fail on a page that is yet to be drawn", || {
        for earlier in 1..5 {
            home.ok(&["go", &site.url("/")]);
            home.ok(&["eval", &format!("location = '{}'", site.other_url("/slow"))]);
            eventually("the navigation has begun", || site.requests("/slow").len() > earlier);
            shoot_the_arrival();
        }
    });
}
