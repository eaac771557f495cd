//! `select`, in a `<select>` and in an ARIA combobox.

use crate::support::{Browser, Endpoint, assert_contains, each, test_on};

const LISTS: &str = r#"<input id=plain type=checkbox>
    <select id=fruit onchange=log.push(value)><option value="">None<option value=a selected>Apple
        <option value=b>Banana<option value=c disabled>Cherry</select>
    <select id=stuck onchange="value = 'One'"><option>One<option>Two</select>
    <div id=wrapper><div id=country role=combobox aria-controls=list aria-expanded=false tabindex=0 onclick=unfold(true) onkeydown=unfold(false)>Pick</div></div>
    <ul id=list role=listbox hidden onclick="country.textContent = event.target.textContent; unfold(false)">
        <li role=option>Norway<li role=option>Peru</ul>
    <script>function unfold(open) { country.ariaExpanded = open; setTimeout(() => list.hidden = !open, 30) }</script>"#;

#[test_on(bridge, extended(chromedriver, firefox))]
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

#[test_on(bridge, extended(firefox))]
fn a_multiple_list_takes_several_values_and_says_what_it_lost(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<select id=native multiple><option>red<option selected>green<option selected>blue</select>
        <ul id=aria role=listbox aria-multiselectable=true onclick=\"event.target.ariaSelected = event.target.ariaSelected !== 'true'\">
        <li role=option>red<li role=option aria-selected=true>green<li role=option>blue</ul>
        <select id=single><option value=2>1<option value=3>2</select>",
    );
    let rows: [(&[&str], &str, &str); 7] = [
        (
            &["#native", "red"],
            "red",
            "selection: unselected \"green\", \"blue\"; --add keeps what is selected\n",
        ),
        (&["#native", "blue", "--add"], "red\nblue", ""),
        (&["#native", "blue", "red", "green"], "red\ngreen\nblue", ""),
        (
            &["#aria", "red", "blue"],
            "red\nblue",
            "selection: unselected \"green\"; --add keeps what is selected\n",
        ),
        (&["#aria", "red"], "red\nblue", "selection: still chosen too: \"blue\"\n"),
        (&["#aria", "green", "--add"], "red\ngreen\nblue", ""),
        (&["#single", "3"], "3", ""),
    ];
    each(rows, |(args, chosen, notices)| {
        assert_eq!(browser.notices(&[&["select"], args].concat()), notices);
        assert_eq!(browser.ok(&["value", args[0]]), chosen);
    });
    browser.case("the map shows all that is chosen", || {
        assert_eq!(browser.ok(&["map"]).matches("value=\"red, green, blue\"").count(), 2);
    });
    browser.case("a text that is one option's value and another's label gets a notice", || {
        assert_contains(&browser.notices(&["select", "#single", "2"]), "\"2\" is the value of \"1\"");
    });
    browser.case("a single list refuses several values", || {
        browser.fails_with(&["select", "#single", "2", "3"], "not_actionable", "one option at a time");
    });
}

/// Each page defines `draw`, which fills the list.
const DROPDOWN: &str = "<div id=box role=combobox aria-controls=list aria-expanded=false tabindex=0
        onclick='unfold(true); draw()' onkeydown=unfold(false)>Pick</div>
    <div id=popup hidden onclick='if (event.target.title) { box.textContent = event.target.title; unfold(false) }'>
    <input id=search hidden oninput=draw()><div id=list></div></div>
    <script>const unfold = (open) => { box.ariaExpanded = open; popup.hidden = !open };
    const names = Array.from({ length: 200 }, (_, index) => `Town ${index}`);
    const rows = (names, role) => names.map((name) => `<div ${role} title='${name}' style=height:20px>${name}</div>`).join('')
    </script>";

#[test_on(bridge, extended(firefox))]
fn an_option_is_found_however_its_list_draws_it(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let lists = [
        ("without a role", "draw = () => list.innerHTML = rows(names.slice(148, 152), '')"),
        (
            "only when searched for",
            "search.hidden = false;
            draw = () => list.innerHTML = rows(names.filter((it) => it.startsWith(search.value)).slice(0, 3), 'role=option')",
        ),
        (
            "only when scrolled to",
            "list.style = 'height: 200px; overflow: auto';
            list.onscroll = draw = () => { const first = Math.floor(list.scrollTop / 20);
                list.innerHTML = `<div style='padding-top: ${first * 20}px; height: ${4000 - first * 20}px'>`
                    + rows(names.slice(first, first + 11), 'role=option') }",
        ),
        (
            "anew under the pointer",
            "draw = () => list.innerHTML = rows(names.slice(148, 152), 'role=option');
            list.addEventListener('pointermove', draw, { once: true })",
        ),
    ];
    each(lists, |(_, script)| {
        browser.show(&format!("{DROPDOWN}<script>{script}</script>"));
        browser.ok(&["select", "#box", "Town 150"]);
        assert_eq!(browser.ok(&["value", "#box"]), "Town 150");
    });
    browser.case("neither its list nor a hint is taken for what a combobox has chosen", || {
        browser.show(
            "<div style='border:1px solid'><input id=town role=combobox aria-controls=list style=border:0 onclick='window.list.hidden = false'>
            <kbd>Ctrl K</kbd><ul id=list hidden onclick='log.push(town.value = `Osaka`); hidden = true'><li>Osaka</ul></div>",
        );
        assert_eq!(browser.ok(&["value", "#town"]), "");
        browser.ok(&["select", "#town", "Osaka"]);
        assert_eq!(browser.take_log(), "Osaka");
    });
    browser.case("a datalist's option is filled in", || {
        browser.show(
            "<input id=town list=towns><datalist id=towns><option value=Oslo><option value=Osaka></datalist>",
        );
        browser.ok(&["select", "#town", "Osaka"]);
        assert_eq!(browser.ok(&["value", "#town"]), "Osaka");
    });
}
