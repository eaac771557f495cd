//! `upload`.

use crate::support::{Browser, Endpoint, each, test_on};

const PAGE: &str = "<script>
        function take({target}) { log.push([...target.files].map((file) => file.name + file.size).join('+')); target.value = '' }
        const loose = () => Object.assign(document.createElement('input'), {type: 'file', onchange: take}).click();
    </script>
    <input id=several type=file multiple onchange=take(event)><input id=unseen type=file hidden onchange=take(event)>
    <label for=unseen>Label</label><button id=styled onclick=unseen.click()>Choose</button>
    <button id=scripted onclick=loose()>Choose</button><input id=name>
    <form onsubmit=log.push('sent')><button id=send>Send</button></form>
    <form id=order><button id=force type=button onclick=order.submit()>Send</button></form>";

#[test_on(bridge, extended(chromedriver, firefox))]
fn files_reach_the_input_behind_whatever_is_named(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    std::fs::write(browser.path("a.txt"), "alpha").unwrap();
    std::fs::write(browser.path("b.txt"), "beta").unwrap();
    browser.show(PAGE);

    browser.case("several files go to one input", || {
        assert_eq!(browser.ok(&["upload", "#several", "a.txt", "b.txt"]), "Set 2 file(s) on #several");
        assert_eq!(browser.take_log(), "a.txt5+b.txt4");
    });

    browser.case("a hidden input is reached directly, or through a label or a button", || {
        each(["#unseen", "label", "#styled", "#scripted"], |target| {
            browser.ok(&["upload", target, "b.txt"]);
            assert_eq!(browser.take_log(), "b.txt4", "{target}");
        });
    });

    browser.case("a missing file is refused", || {
        browser.fails_with(&["upload", "#several", "missing.txt"], "io", "missing.txt");
    });

    browser.case("two files are refused by an input for one", || {
        browser.fails_with(&["upload", "#unseen", "a.txt", "b.txt"], "not_actionable", "takes one file");
    });

    browser.case("a text field is refused", || {
        browser.fails_with(
            &["upload", "#name", "a.txt"],
            "not_actionable",
            "not an <input type=\"file\"> element",
        );
    });

    browser.case("a button that asks for no files does not get to submit its form", || {
        each(["#send", "#force"], |button| {
            browser.fails_with(
                &["upload", button, "a.txt", "--timeout", "2s"],
                "no_effect",
                "asked for no files",
            );
        });
        assert_eq!(browser.eval("location.href.includes('?')"), "false");
        assert_eq!(browser.take_log(), "");
    });
}

#[test_on(bridge, chromedriver)]
fn a_folder_goes_to_a_field_that_takes_one(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let (folder, file) = (browser.path("photos"), browser.path("photos/trip/sea.txt"));
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    std::fs::write(&file, "sea").unwrap();
    let (folder, file) = (folder.to_str().unwrap(), file.to_str().unwrap());
    browser.show(
        "<input id=folder type=file webkitdirectory onchange=log.push(files[0].webkitRelativePath)><input id=files type=file>
        <button onclick='showOpenFilePicker().catch(() => {})'>Open</button>",
    );
    browser.ok(&["upload", "#folder", folder]);
    assert_eq!(browser.take_log(), "photos/trip/sea.txt");
    browser.fails_with(&["upload", "#folder", file], "not_actionable", "takes a folder, not files");
    browser.fails_with(&["upload", "#files", folder], "not_actionable", "takes files, not a folder");
    browser.fails_with(&["upload", "button", file], "unsupported", "showOpenFilePicker");
}
