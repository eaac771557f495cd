//! `find`, by each kind of query.

use super::PAGE;
use crate::support::{Browser, Endpoint, assert_contains, each, test_on};

#[test_on(bridge, extended(chromedriver, firefox))]
fn find_gives_a_ref_for_what_matches(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(PAGE);

    browser.case("every kind of query finds its element", || {
        let mail = r#"[input] "Email address" placeholder="you@host" value="ann" required"#;
        let rows = [
            (&["h2"][..], r#"[h2] "Your cart""#),
            (&["css", "h2 > b"], r#"[b] "cart""#),
            (&["tag", "h2"], r#"[h2] "Your cart""#),
            (&["text", "Your cart"], r#"[h2] "Your cart""#),
            (&["text", "car"], r#"[b] "cart""#),
            (&["text", "Sign in"], r#"[button] "Sign in""#),
            (&["role", "button", "--name", "Sign in"], r#"[button] "Sign in""#),
            (&["role", "button"], r#"[button] "Sign in now""#),
            (&["role", "link"], r#"[a] "Deepest""#),
            (&["label", "Email"], mail),
            (&["placeholder", "you@host"], mail),
            (&["alt", "A cat"], r#"[img] "A cat""#),
            (&["title", "Big tip"], r#"[img] "A cat""#),
            (&["testid", "go"], r#"[button] "Sign in""#),
            (&["xpath", "//h2/b"], r#"[b] "cart""#),
            (&["#host >> i"], r#"[i] "In shadow""#),
            (&["#host >> #deep >> a"], r#"[a] "Deepest""#),
            (&["body >>> a[href='/a>>b']"], r#"[a] "Deepest""#),
        ];
        each(rows, |(query, line)| {
            assert_eq!(browser.ok(&[&["find"], query].concat()), format!("@e1 {line}"), "{query:?}");
        });
    });

    browser.case("the ref stands for the element that was found", || {
        browser.ok(&["find", "body >>> a[href='/a>>b']"]);
        assert_eq!(browser.ok(&["attr", "@e1", "href"]), "/a>>b");
    });

    browser.case("--all numbers every match", || {
        assert_eq!(
            browser.ok(&["find", "button", "--all"]),
            "@e1 [button] \"Sign in now\"\n@e2 [button] \"Sign in\""
        );
    });

    browser.case("--limit tells of the rest, and gives them no refs", || {
        assert_contains(&browser.notices(&["find", "button", "--all", "--limit", "1"]), "1 of 2 matches");
        browser.fails_with(&["text", "@e2"], "stale_ref", "@e2");
    });

    browser.case("--all with no match is no error", || {
        assert_eq!(browser.ok(&["find", "#host >> a", "--all"]), "No elements found");
    });

    browser.case("no match is an error after the timeout", || {
        let absent = ["find", "text", "zzz", "--timeout", "300"];
        browser.fails_with(&absent, "element_not_found", "element not found: text=zzz (timeout 300ms)");
    });

    browser.case("a bad selector fails without waiting", || {
        browser.fails_with(
            &["find", "a[", "--timeout", "10m"],
            "invalid_argument",
            "not a valid CSS selector",
        );
    });
}
