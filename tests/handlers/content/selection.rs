//! `read`: which part of a page is its content.

use crate::support::{Browser, Endpoint, assert_contains, test_on};

const AROUND: &str = "<header><a href=/>Clutter logo</a><nav><a href=/a>Clutter menu</a></nav></header>
    <div class=ad-slot>Clutter advert</div>
    <div style=position:fixed;bottom:0>Clutter: we use cookies <button>Accept</button></div>";

const FOOTER: &str = "<footer>Clutter imprint</footer>";

/// Paragraphs that begin with `word`.
fn prose(word: &str, count: usize) -> String {
    let rest = "is grown on hills, picked by hand, rolled, dried and packed, before it travels across the sea to those who drink it.";
    (0..count).map(|number| format!("<p>{word} {number} {rest} It {rest}</p>")).collect()
}

fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[test_on(bridge, extended(firefox))]
fn an_article_is_read_without_what_is_around_it(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(&format!(
        "<title>Tea - The Daily</title>{AROUND}<article><h1>Tea</h1>{}
        <aside class=warning>Mind the steam</aside><h2>Prices</h2><table><tr><th>Kind<th>Price<tr><td>Green<td>4</table>
        <pre class=comment>brew --green</pre>{}<div class=share><button>Clutter share</button></div></article>
        <div class=sidebar>{}</div>{FOOTER}",
        prose("Assam", 4),
        prose("Ceylon", 4),
        prose("Gossip", 2),
    ));
    let text = browser.ok(&["read"]);
    for part in
        ["# Tea\n\nAssam 0", "Mind the steam", "## Prices", "| Green | 4 |", "brew --green", "Ceylon 3"]
    {
        assert_contains(&text, part);
    }
    assert!(!text.contains("Clutter") && !text.contains("Gossip"), "{text}");
    assert_contains(&browser.notices(&["read"]), "words around the main content are left out; --all");
    let all = browser.ok(&["read", "--all"]);
    assert!(all.matches("Clutter").count() == 6 && all.contains("Gossip 1"), "{all}");
}

#[test_on(bridge, extended(firefox))]
fn a_page_that_is_no_article_keeps_all_its_content(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let reply = |n| {
        format!(
            "<div class=comment><div class=author>Wanted user{n}</div><p>Wanted reply {n}: yes, it works for me as well, thank you for the hint.</p></div>"
        )
    };
    let product =
        |n| format!("<li class=card><h3><a href=/{n}>Wanted pot {n}</a></h3><p>Wanted ${n}</p></li>");
    let result =
        |n| format!("<div class=hit><h3><a href=/{n}>Wanted hit {n}</a></h3>{}</div>", prose("Wanted", 1));
    let pages = [
        (
            "a thread",
            format!(
                "<div class=question>{}</div><div id=comments>{}</div>",
                prose("Wanted", 6),
                repeated(8, reply)
            ),
        ),
        (
            "posts of which one is long",
            repeated(3, |n| {
                format!(
                    "<article class=post><div class=by>Wanted {n}</div><div>{}<p>Wanted end</div></article>",
                    prose("Wanted", if n == 1 { 9 } else { 0 })
                )
            }),
        ),
        (
            "products beside a long text",
            format!("<ul>{}</ul><div class=text>{}</div>", repeated(8, product), prose("Wanted", 9)),
        ),
        ("results", repeated(5, result)),
        (
            "an application with help",
            format!(
                "<div class=help>{}</div><form>{}</form>",
                prose("Wanted", 2),
                repeated(9, |n| format!("<p><label>Wanted setting {n} <input value=on></label>"))
            ),
        ),
        (
            "a table",
            format!(
                "<table><tr><th>Wanted<th>Link{}</table>",
                repeated(30, |n| format!("<tr><td>Wanted {n}<td><a href=/{n}>Open</a>"))
            ),
        ),
        (
            "classified adverts",
            repeated(4, |n| format!("<div class=ad>Wanted: a teapot in good order, number {n}</div>")),
        ),
        ("one classified advert", "<div class=ad-details>Wanted: a teapot</div><p class='no-ads bAdQx'>Wanted soon".into()),
        (
            "items with headers and footers of their own",
            format!(
                "<ul><li><header><a href=/p>Wanted pot</a></header><footer>Wanted $12</footer></ul>{}",
                repeated(3, |n| format!("<div class=accordion-item><h2 class=accordion-header><button>Wanted question {n}</button></h2></div>"))
            ),
        ),
        ("an index", format!("<main><p>Wanted</p><nav>{}</nav></main>", repeated(9, |n| format!("<p><a href=/{n}>Wanted guide</a>")))),
        (
            "a form that names the cookie policy",
            "<p>Wanted</p><div role=dialog><input>Wanted: you agree to our <a href=/c>cookie policy</a></div>".into(),
        ),
        ("a restaurant's menu", "<div class=menu><p>Wanted soup<p>Wanted cookies</div>".into()),
    ];
    for (name, content) in pages {
        browser.case(name, || {
            browser.show(&format!("{AROUND}<div>{content}</div>{FOOTER}"));
            let text = browser.ok(&["read"]);
            assert_eq!(text.matches("Wanted").count(), content.matches("Wanted").count(), "{text}");
            assert!(!text.contains("Clutter"), "{text}");
        });
    }

    browser.case("a site map is its own content", || {
        browser.show("<nav><a href=/a>Tea</a></nav>");
        assert_eq!(browser.ok(&["read", "--no-links"]), "Tea");
    });
}
