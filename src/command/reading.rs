//! Finding elements, reading them and waiting for them.

use super::define::*;

options! {
    /// Makes a `find` list its matches.
    struct Several {
        /// List every match instead of waiting for one
        all: bool = flag().cli_only(),
        /// With --all, how many to list; 0 for no limit
        limit: usize = flag().default("10").cli_only(),
    }
}

const fn find(name: &'static str, example: &'static str) -> Spec {
    spec(name, Group::Read, Effect::Reads, example).with(Several::PARAMS)
}

const fn read(name: &'static str, example: &'static str) -> Spec {
    spec(name, Group::Read, Effect::Reads, example)
}

commands! {
    enum Reading {
        /// List the controls, with refs (@e1) to use as selectors
        Map {
            /// Only inside this element
            selector: Option<String> = flag(),
            /// Lines to print: 500 if left out, 0 for all
            limit: Option<usize> = flag().terse(),
            /// Lines to skip
            offset: Option<usize> = flag().terse(),
            /// Only lines with this text
            grep: Option<String> = flag().dashes().terse(),
        } = read("map", "map --grep Delete").tool("browser_map");

        /// Show how the map has changed; refs keep their numbers
        DiffMap {
            /// Lines to print: 500 if left out, 0 for all
            limit: Option<usize> = flag().cli_only(),
        } = read("diff map", "diff map").tool("browser_diff_map");

        /// Wait for an element and give it the ref @e1
        Find {
            /// CSS selector
            selector: Option<String> = positional(),
            /// ARIA role
            role: Option<String> = tool_only().terse(),
            /// Part of its text
            text: Option<String> = tool_only(),
            /// Part of its label
            label: Option<String> = tool_only(),
            /// Its placeholder
            placeholder: Option<String> = tool_only().terse(),
            /// Its alt text
            alt: Option<String> = tool_only().terse(),
            /// Its title
            title: Option<String> = tool_only().terse(),
            /// Its data-testid
            testid: Option<String> = tool_only().terse(),
            /// XPath
            xpath: Option<String> = tool_only().terse(),
        } = find("find", "find 'nav a' --all").tool("browser_find").leading_url();

        /// List matching elements, with refs
        FindAll {
            /// CSS selector
            selector: String = tool_only().terse(),
            /// How many; 0 for all
            limit: usize = tool_only().default("10"),
        } = read("find all", "find 'nav a' --all").tool_only("browser_find_all");

        /// Find an element by a CSS selector, as a bare `find` does
        FindCss {
            /// CSS selector
            selector: String = positional(),
        } = find("find css", "find css 'nav a'");

        /// Find an element by its tag
        FindTag {
            /// The tag's name, such as button
            tag: String = positional(),
        } = find("find tag", "find tag h1");

        /// Find an element by its ARIA role
        FindRole {
            /// The role, such as button or heading
            role: String = positional(),
            /// Its accessible name, or a part of it
            name: Option<String> = flag().dashes(),
        } = find("find role", "find role button --name 'Sign in'");

        /// Find an element by the text that it shows
        FindText {
            /// The text, or a part of it
            text: String = positional().dashes(),
        } = find("find text", "find text 'Sign in'");

        /// Find a field by its label
        FindLabel {
            /// The label, or a part of it
            label: String = positional().dashes(),
        } = find("find label", "find label Email");

        /// Find a field by its placeholder
        FindPlaceholder {
            /// The whole placeholder
            placeholder: String = positional().dashes(),
        } = find("find placeholder", "find placeholder Search");

        /// Find an image by its alt text
        FindAlt {
            /// The whole alt text
            alt: String = positional().dashes(),
        } = find("find alt", "find alt Logo");

        /// Find an element by its title attribute
        FindTitle {
            /// The whole title
            title: String = positional().dashes(),
        } = find("find title", "find title Settings");

        /// Find an element by its data-testid attribute
        FindTestid {
            /// The whole id
            testid: String = positional(),
        } = find("find testid", "find testid submit");

        /// Find an element by XPath
        FindXpath {
            /// The XPath expression
            xpath: String = positional(),
        } = find("find xpath", "find xpath //main//a");

        /// Get the text of the page or of an element
        Text {
            /// CSS selector or ref
            selector: Option<String> = positional(),
            /// Only what it shows
            rendered: bool = flag(),
        } = read("text", "text h1").tool("browser_get_text").leading_url();

        /// Get the HTML of the page or of an element
        Html {
            /// CSS selector or ref
            selector: Option<String> = positional(),
            /// Include the element's own tag
            outer: bool = flag(),
        } = read("html", "html main --outer").tool("browser_get_html").leading_url();

        /// Get an attribute of an element
        Attr {
            /// CSS selector or ref
            selector: String = positional(),
            /// The attribute's name
            attribute: String = positional().terse(),
        } = read("attr", "attr @e1 href").tool("browser_get_attribute");

        /// Get what a field holds
        Value {
            /// CSS selector or ref
            selector: String = positional(),
        } = read("value", "value '#email'").tool("browser_get_value");

        /// Count matching elements
        Count {
            /// CSS selector
            selector: String = positional(),
        } = read("count", "count li").tool("browser_count");

        /// Tell whether an element is visible
        IsVisible {
            /// CSS selector or ref
            selector: String = positional(),
            /// Exit with 1 if it is not
            fail: bool = flag().cli_only(),
        } = read("is visible", "is visible .banner").tool("browser_is_visible");

        /// Tell whether an element is enabled
        IsEnabled {
            /// CSS selector or ref
            selector: String = positional(),
            /// Exit with 1 if it is not
            fail: bool = flag().cli_only(),
        } = read("is enabled", "is enabled @e3").tool("browser_is_enabled");

        /// Tell whether a checkbox or radio button is checked
        IsChecked {
            /// CSS selector or ref
            selector: String = positional(),
            /// Exit with 1 if it is not
            fail: bool = flag().cli_only(),
        } = read("is checked", "is checked '#terms' --fail").tool("browser_is_checked");

        /// The same as `is checked`
        IsSet {
            /// CSS selector or ref
            selector: String = positional(),
            /// Exit with 1 if it is not
            fail: bool = flag().cli_only(),
        } = read("is set", "is set '#terms' --fail").tool("browser_is_set");

        /// Show the checks that an element must pass before an action
        IsActionable {
            /// CSS selector or ref
            selector: String = positional(),
        } = read("is actionable", "is actionable @e3").leading_url();

        /// Get the accessibility tree as JSON
        Tree {
            /// Keep generic containers too
            everything: bool = flag(),
            /// Only this element's part of the tree
            selector: Option<String> = flag().cli_only(),
        } = read("a11y-tree", "a11y-tree").tool("browser_a11y_tree");

        /// Wait until an element is in a state
        Wait {
            /// CSS selector or ref
            selector: String = positional(),
            /// The state
            state: String = flag().default("attached").choices(&["attached", "visible", "hidden", "detached"]),
        } = spec("wait", Group::Wait, Effect::Reads, "wait .spinner --state hidden").tool("browser_wait").unqueued();

        /// Wait until the page shows a text
        WaitText {
            /// The text
            text: String = positional().dashes().terse(),
        } = spec("wait text", Group::Wait, Effect::Reads, "wait text Welcome")
            .tool("browser_wait_for_text").unqueued();
    }
}
