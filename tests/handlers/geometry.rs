//! Pictures, paper and scrolling on pages that are not laid out from their top left corner.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::support::{Browser, Endpoint, each, test_on};

/// The red, green and blue of the middle pixel of a screenshot of `selector`, read by the browser.
fn colour_of(browser: &Browser, selector: &str) -> String {
    let file = browser.path("shot.png");
    browser.ok(&["screenshot", "--selector", selector, "-o", file.to_str().unwrap()]);
    let png = BASE64_STANDARD.encode(std::fs::read(file).unwrap());
    browser.eval(&format!(
        "createImageBitmap(await (await fetch('data:image/png;base64,{png}')).blob()).then((image) => {{
            const pen = new OffscreenCanvas(1, 1).getContext('2d');
            pen.drawImage(image, -image.width / 2, -image.height / 2);
            return pen.getImageData(0, 0, 1, 1).data.slice(0, 3).join()
        }})"
    ))
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_screenshot_shows_its_element_however_the_page_is_written(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let writings = ["direction:rtl", "writing-mode:vertical-rl", "writing-mode:vertical-lr;direction:rtl"];
    each(writings, |writing| {
        browser.show(&format!(
            "<html style={writing}><style>p {{ position: absolute; margin: 0; width: 100px; height: 100px }}</style>
            <body style=margin:0><div style=position:relative;width:2000px;height:1500px;background:blue>
            <p id=near style=top:0;right:0;background:lime></p><p id=far style=bottom:0;left:0;background:red>"
        ));
        let rows = [("#near", "0,255,0"), ("#far", "255,0,0")];
        if endpoint.has_gap("pages that scroll leftward or upward") {
            browser.fails_with(
                &["screenshot", "--full-page", "-o", "/dev/null"],
                "unsupported",
                "only the viewport",
            );
        } else {
            each(rows, |(selector, colour)| assert_eq!(colour_of(&browser, selector), colour));
        }
        each(rows, |(selector, colour)| {
            browser.ok(&["scroll", "into-view", selector]);
            assert_eq!(colour_of(&browser, selector), colour);
        });
    });
}

#[test_on(bridge, chromedriver)]
fn a_pdf_has_the_paper_size_that_the_page_asks_for(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let file = browser.path("page.pdf");
    each([("size: A5 landscape", "/MediaBox [0 0 59"), ("", "/MediaBox [0 0 612 792]")], |(rule, paper)| {
        browser.show(&format!("<style>@page {{ {rule} }}</style>Text"));
        browser.ok(&["pdf", "-o", file.to_str().unwrap()]);
        assert!(String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains(paper));
    });
}

#[test_on(bridge, extended(firefox))]
fn scroll_finds_a_scroller_that_is_off_centre(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<body style=margin:0;height:100vh;overflow:hidden;display:flex>
        <main id=list style=width:30%;overflow:auto><p style=height:5000px></main><p>Reading pane",
    );
    assert_eq!(browser.notices(&["scroll", "down"]), "");
    assert_eq!(browser.eval("list.scrollTop"), "360");
}
