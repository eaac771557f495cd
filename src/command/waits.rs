//! Waiting for the page as a whole, and answering its dialogs.

use std::time::Duration;

use super::define::*;

commands! {
    enum PageWaits {
        /// Wait until the URL contains a text
        Url {
            /// A part of the URL; * stands for anything
            pattern: String = positional().dashes(),
        } = spec("wait url", Group::Wait, Effect::Reads, "wait url /dashboard")
            .tool("browser_wait_for_url").unqueued();

        /// Wait until the page has loaded
        Load {} = spec("wait load", Group::Wait, Effect::Reads, "wait load")
            .tool("browser_wait_for_load").unqueued();

        /// Wait until JavaScript gives a truthy value
        Truthy {
            /// An expression, or a function to call
            expression: String = positional().dashes(),
        } = spec("wait fn", Group::Wait, Effect::Changes, "wait fn 'window.ready === true'")
            .tool("browser_wait_for_fn").unqueued();

        /// Wait for the oldest download not yet waited for, and get its path
        Download {} = spec("wait download", Group::Wait, Effect::Saves, "wait download")
            .tool("browser_wait_for_download").unqueued().despite_dialog();

        /// Wait for a response, which may have come since the last action began
        Response {
            /// A glob for its whole URL, such as **/api/*, or a part of that
            pattern: String = positional(),
        } = spec("wait response", Group::Wait, Effect::Reads, "wait response '**/api/orders'")
            .tool("browser_wait_for_response").unqueued().despite_dialog();

        /// Do nothing for a time
        Sleep {
            /// Milliseconds, or a time such as 2s
            milliseconds: Duration = positional().dashes().tool_name("ms"),
        } = spec("sleep", Group::Wait, Effect::Reads, "sleep 500")
            .tool("browser_sleep").unqueued().despite_dialog();
    }
}

commands! {
    enum Dialogs {
        /// Accept the open dialog
        Accept {
            /// The answer to a prompt
            text: Option<String> = positional().dashes(),
        } = spec("dialog accept", Group::Act, Effect::Changes, "dialog accept Ann")
            .tool("browser_dialog_accept").offers_diff().unqueued().despite_dialog();

        /// Dismiss the open dialog
        Dismiss {} = spec("dialog dismiss", Group::Act, Effect::Changes, "dialog dismiss")
            .tool("browser_dialog_dismiss").offers_diff().unqueued().despite_dialog();
    }
}
