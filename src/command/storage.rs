//! What sites keep in the browser.

use super::define::*;

commands! {
    enum Cookies {
        /// List the cookies, or set one
        ListOrSet {
            /// The cookie's name; alone, it narrows the list
            name: Option<String> = positional(),
            /// Its new value
            value: Option<String> = positional().dashes(),
            /// Its host, or .domain to include subdomains [default: the page's host]
            domain: Option<String> = flag(),
            /// Its path
            path: String = flag().default("/"),
        } = spec("cookies", Group::State, Effect::Changes, "cookies theme dark").despite_dialog();

        /// List the cookies
        List {} = spec("cookies list", Group::State, Effect::Reads, "")
            .tool_only("browser_get_cookies").despite_dialog();

        /// Set a cookie
        Set {
            /// Its name
            name: String = tool_only().terse(),
            /// Its value
            value: String = tool_only().terse(),
            /// The page's host if left out
            domain: Option<String> = tool_only(),
            /// Its path
            path: String = tool_only().default("/"),
        } = spec("cookies set", Group::State, Effect::Changes, "")
            .tool_only("browser_set_cookie").despite_dialog();

        /// Delete cookies
        Clear {
            /// Only those of this name
            name: Option<String> = positional(),
        } = spec("cookies clear", Group::State, Effect::Changes, "cookies clear")
            .tool("browser_delete_cookies").despite_dialog();
    }
}

commands! {
    enum Storage {
        /// Export cookies, local storage and session storage as JSON
        Export {
            /// Write them to this file, readable by you alone
            output: Option<String> = flag().short('o').cli_only(),
            /// With IndexedDB, where some sites keep their login
            indexed_db: bool = flag(),
        } = spec("storage", Group::State, Effect::Saves, "storage -o state.json").tool("browser_storage_state");

        /// Load cookies and storage from a file of Vibium's or Playwright's
        Restore {
            /// The JSON file
            path: String = positional().terse(),
        } = spec("storage restore", Group::State, Effect::Changes, "storage restore state.json")
            .tool("browser_restore_storage");
    }
}

commands! {
    enum Passkeys {
        /// Add a virtual authenticator, whose passkeys last with the session's login
        Enable {} = spec("passkey enable", Group::State, Effect::Changes, "passkey enable").tool("browser_passkey_enable");

        /// List its passkeys
        List {} = spec("passkey list", Group::State, Effect::Reads, "passkey list").tool("browser_passkey_list");

        /// Remove it, and delete its passkeys
        Disable {} = spec("passkey disable", Group::State, Effect::Changes, "passkey disable").tool("browser_passkey_disable");
    }
}
