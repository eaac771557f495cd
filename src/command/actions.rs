//! Acting on elements, and with the mouse and the keyboard.

use super::define::*;

options! {
    /// What has to follow an action.
    struct Until {
        /// Element to await
        until: Option<String> = flag().terse(),
        /// Text to await
        until_text: Option<String> = flag().dashes().terse(),
        /// URL part to await
        until_url: Option<String> = flag().terse(),
        /// Repeat while ignored
        retry: bool = flag().terse(),
    }
}

const fn gesture(name: &'static str, example: &'static str) -> Spec {
    spec(name, Group::Act, Effect::Changes, example).offers_diff()
}

pub(super) const fn action(name: &'static str, example: &'static str) -> Spec {
    gesture(name, example).with(Until::PARAMS).offers_map()
}

commands! {
    enum Acting {
        /// Click an element
        Click {
            /// CSS selector or ref
            selector: String = positional(),
            /// left, middle or right
            button: Option<String> = flag(),
            /// Such as Control,Shift
            modifiers: Option<String> = flag(),
        } = action("click", "click @e3 --until-text Thanks --retry").tool("browser_click").leading_url();

        /// Double-click an element
        DoubleClick {
            /// CSS selector or ref
            selector: String = positional(),
        } = action("dblclick", "dblclick td.name").tool("browser_dblclick");

        /// Move the pointer onto an element
        Hover {
            /// CSS selector or ref
            selector: String = positional(),
        } = action("hover", "hover .menu").tool("browser_hover").leading_url();

        /// Focus an element
        Focus {
            /// CSS selector or ref
            selector: String = positional(),
        } = gesture("focus", "focus '#email'").tool("browser_focus");

        /// Replace what a field holds
        Fill {
            /// CSS selector or ref
            selector: String = positional(),
            /// The new value
            text: Option<String> = positional().dashes().unless("secret").terse(),
            /// Enter the stored secret of this name in its place
            secret: Option<String> = flag().terse(),
            /// The secret is a seed: enter its current code
            totp: bool = flag().terse(),
            /// Then leave it
            commit: bool = flag(),
        } = action("fill", "fill @e1 ann@example.test").tool("browser_fill");

        /// Add text to a field, key by key
        Type {
            /// CSS or ref; else at the caret
            selector: Option<String> = positional(),
            /// The text
            text: Option<String> = positional().dashes().unless("secret").terse(),
            /// Enter the stored secret of this name in its place
            secret: Option<String> = flag().terse(),
            /// The secret is a seed: enter its current code
            totp: bool = flag().terse(),
        } = action("type", "type '#search' rust").tool("browser_type").leading_url();

        /// Choose an option of a list
        Select {
            /// CSS selector or ref
            selector: String = positional(),
            /// Its value or label
            value: String = positional().dashes(),
            /// Further options
            more: Option<Vec<String>> = positional(),
            /// Keep what is selected
            add: bool = flag(),
        } = action("select", "select '#country' Norway").tool("browser_select");

        /// Check a checkbox, radio button or switch
        Check {
            /// CSS selector or ref
            selector: String = positional(),
        } = action("check", "check '#terms'").tool("browser_check");

        /// Uncheck a checkbox or switch
        Uncheck {
            /// CSS selector or ref
            selector: String = positional(),
        } = action("uncheck", "uncheck '#newsletter'").tool("browser_uncheck");

        /// The same as `check`
        Set {
            /// CSS selector or ref
            selector: String = positional(),
            /// False unchecks it
            value: bool = tool_only().default("true"),
        } = action("set", "set '#terms'").tool("browser_set");

        /// The same as `uncheck`
        Unset {
            /// CSS selector or ref
            selector: String = positional(),
        } = action("unset", "unset '#newsletter'").tool("browser_unset");

        /// Press a key, on an element or at the focus
        Press {
            /// Such as Enter or Control+a
            key: String = positional(),
            /// CSS selector or ref
            selector: Option<String> = positional(),
        } = action("press", "press Enter '#search'").tool("browser_press");

        /// Press keys wherever the focus is
        Keys {
            /// Such as Shift+Tab; spaces separate several
            keys: String = positional(),
        } = action("keys", "keys Control+a").tool("browser_keys");

        /// Drag an element onto another
        Drag {
            /// CSS selector or ref
            source: String = positional().terse(),
            /// Where to drop it
            target: String = positional().terse(),
        } = action("drag", "drag @e1 '#done'").tool("browser_drag");

        /// Give files to a file field, or to the button that opens one
        Upload {
            /// CSS selector or ref
            selector: String = positional(),
            /// Paths of the files, or of a folder
            files: Vec<String> = positional(),
        } = action("upload", "upload '#photo' me.jpg").tool("browser_upload");

        /// Move the pointer to a point of the viewport
        MouseMove {
            /// Pixels from the left
            x: f64 = positional(),
            /// Pixels from the top
            y: f64 = positional(),
        } = gesture("mouse move", "mouse move 100 200").tool("browser_mouse_move");

        /// Click at a point, or where the pointer is
        MouseClick {
            /// Pixels from the left
            x: Option<f64> = positional(),
            /// Pixels from the top
            y: Option<f64> = positional(),
            /// 0 left, 1 middle, 2 right
            button: usize = flag().default("0"),
        } = gesture("mouse click", "mouse click 100 200").with(Until::PARAMS).tool("browser_mouse_click");

        /// Press a mouse button and hold it
        MouseDown {
            /// 0 left, 1 middle, 2 right
            button: usize = flag().default("0"),
        } = gesture("mouse down", "mouse down").tool("browser_mouse_down");

        /// Release a mouse button
        MouseUp {
            /// 0 left, 1 middle, 2 right
            button: usize = flag().default("0"),
        } = gesture("mouse up", "mouse up").tool("browser_mouse_up");

        /// Scroll the page or an element
        Scroll {
            /// Which way
            direction: String = positional().default("down").choices(&["up", "down", "left", "right"]),
            /// Steps of 120 pixels
            amount: usize = flag().default("3"),
            /// The element to scroll in
            selector: Option<String> = flag(),
        } = gesture("scroll", "scroll down --amount 5").tool("browser_scroll").offers_map();

        /// Scroll an element into view
        ScrollIntoView {
            /// CSS selector or ref
            selector: String = positional(),
        } = gesture("scroll into-view", "scroll into-view footer").tool("browser_scroll_into_view");

        /// Outline an element in red for 3 seconds
        Highlight {
            /// CSS selector or ref
            selector: String = positional(),
        } = spec("highlight", Group::Act, Effect::Changes, "highlight @e1").tool("browser_highlight");
    }
}
