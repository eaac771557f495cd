//! Rows, cells and options in the map, and the context that it gives them.

use crate::support::{Browser, Endpoint, assert_contains, each, test_on};

#[test_on(bridge, extended(firefox))]
fn the_map_lists_cells_options_and_rows_with_their_own_context(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let cell = |number, code, output| {
        format!(
            "<div><div><div>[{number}]</div><div contenteditable>{code}</div></div><pre>{output}</pre></div>"
        )
    };
    let notebook = format!("<div>{}{}</div>", cell(1, "f(21)", "forty-two"), cell(2, "f(4)", "8"));
    let rows = [
        (notebook.as_str(), "@e2 [div] role=textbox value=\"f(4)\" in \"[2]\""),
        (
            "<table><tr><th>Title<th>Stock<tr><td>Dune<td><input name=a><tr><td>Emma<td><input name=b></table>",
            "@e2 [input] name=\"b\" in \"Emma, Stock\"",
        ),
        (
            "<div role=grid><p role=row><b role=columnheader>Title</b><b role=columnheader>Stock</b>
            <p role=row><i role=gridcell>Dune</i><i role=gridcell>3</i><p role=row><i role=gridcell>Emma</i><i role=gridcell>5</i></div>",
            "@e6 [i] \"5\" role=gridcell in \"Emma, Stock\"",
        ),
        ("<select multiple aria-label=Groups><option>Sales<option selected>Editors</select>", "@e3 [option] \"Editors\" selected"),
        ("<ul><li><span tabindex=-1>a.txt</span><li><span tabindex=-1>b.txt</span></ul>", "@e2 [span] \"b.txt\""),
        ("<p style=cursor:move>One<p style=cursor:grab>Two", "@e2 [p] \"Two\""),
    ];
    each(rows, |(page, last_line)| {
        browser.show(page);
        assert_eq!(browser.ok(&["map"]).lines().last(), Some(last_line));
    });
}

#[test_on(bridge)]
fn a_diff_tells_its_scope_and_whether_anything_changed_outside(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show("<main><button onclick=\"document.body.append(cloneNode(true))\">Open</button></main>");
    browser.ok(&["map", "--selector", "main"]);
    assert_eq!(
        browser.notices(&["diff", "map"]),
        "truncated: the diff looks only inside main, as the last map did\n"
    );
    browser.ok(&["click", "@e1"]);
    assert_contains(&browser.notices(&["diff", "map"]), "the page has changed outside it");
}

#[test_on(bridge)]
fn text_is_the_text_content_unless_the_rendered_text_is_asked_for(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show("<main><div>one</div><div hidden>two</div><div>three</div></main>");
    assert_eq!(browser.ok(&["text", "main"]), "onetwothree");
    assert_eq!(browser.ok(&["text", "main", "--rendered"]), "one\nthree");
}
