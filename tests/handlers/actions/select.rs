//! `select`, in a `<select>` and in an ARIA combobox.

use crate::support::{Browser, Endpoint, test_on};

const LISTS: &str = r#"<input id=plain type=checkbox>
    <select id=fruit onchange=log.push(value)><option value="">None<option value=a selected>Apple
        <option value=b>Banana<option value=c disabled>Cherry</select>
    <select id=stuck onchange="value = 'One'"><option>One<option>Two</select>
    <div id=wrapper><div id=country role=combobox aria-controls=list aria-expanded=false tabindex=0 onclick=unfold(true) onkeydown=unfold(false)>Pick</div></div>
    <ul id=list role=listbox hidden onclick="country.textContent = event.target.textContent; unfold(false)">
        <li role=option>Norway<li role=option>Peru</ul>
    <script>function unfold(open) { country.ariaExpanded = open; setTimeout(() => list.hidden = !open, 30) }</script>"#;

#[test_on(bridge, chromedriver, firefox)]
fn an_option_is_chosen_or_select_fails(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(LISTS);

    browser.case("an option is chosen by its label or its value", || {
        assert_eq!(browser.ok(&["select", "#fruit", "Banana"]), "Selected value \"Banana\" in #fruit");
        browser.ok(&["select", "#fruit", ""]);
        browser.ok(&["select", "#fruit", "a"]);
        assert_eq!(browser.take_log(), "b,,a");
    });

    browser.case("a disabled option is refused", || {
        browser.fails_with(&["select", "#fruit", "c"], "not_actionable", "the option \"c\" is disabled");
        assert_eq!(browser.take_log(), "");
    });

    browser.case("an unknown option gets the list of options", || {
        let listed = r#"no <option> matches "zz"; the options are "None" (value ""), "Apple" (value "a")"#;
        browser.fails_with(&["select", "#fruit", "zz"], "element_not_found", listed);
        assert_eq!(browser.take_log(), "");
    });

    browser.case("a choice that the page undoes is a failure", || {
        browser.fails_with(&["select", "#stuck", "Two"], "no_effect", "set it back to \"One\"");
    });

    browser.case("another kind of element is refused", || {
        browser.fails_with(&["select", "#plain", "x"], "not_actionable", "not a <select> element");
    });

    browser.case("a combobox is opened, by itself or through its wrapper", || {
        browser.ok(&["select", "#wrapper", "Norway"]);
        browser.ok(&["select", "#country", "Peru"]);
        assert_eq!(browser.ok(&["text", "#country"]), "Peru");
    });

    browser.case("an unknown option of a combobox gets the list of options", || {
        browser.fails_with(
            &["select", "#country", "Mars", "--timeout", "2s"],
            "element_not_found",
            r#""Norway", "Peru""#,
        );
    });

    browser.case("the option is taken from the list that opens, not from another", || {
        browser.show(
            "<ul role=listbox onclick=log.push('other')><li role=option>Peru</ul>
            <div id=to role=combobox onclick='setTimeout(() => list.hidden = false, 100)'>Pick</div>
            <ul id=list role=listbox hidden onclick='to.textContent = event.target.textContent; hidden = true'><li role=option>Peru</ul>",
        );
        browser.ok(&["select", "#to", "Peru"]);
        assert_eq!(browser.take_log(), "");
    });
}
