//! What pages have logged and fetched.

use super::define::*;

commands! {
    enum Activity {
        /// Show the latest console messages and page errors
        Console {
            /// Only this level and above
            level: Option<String> = flag().choices(&["debug", "info", "warn", "error"]),
        } = spec("console", Group::Debug, Effect::Reads, "console --level error")
            .with(Listing::PARAMS).tool("browser_console").unqueued().despite_dialog();

        /// Show the latest network requests: method, URL, status, time
        Requests {
            /// Only errors and statuses from 400
            failed: bool = flag(),
            /// Only URLs that match this glob, or contain this text
            url: Option<String> = flag(),
            /// Only these methods, with commas between
            method: Option<String> = flag(),
            /// Only these statuses, such as 404, 4xx or 200-299
            status: Option<String> = flag(),
            /// Only these types: document, fetch, xhr, script, stylesheet, image, font, media, other
            r#type: Option<String> = flag(),
            /// End each line with its id, as the four options above do
            ids: bool = flag(),
        } = spec("requests", Group::Network, Effect::Reads, "requests --grep /api/")
            .with(Listing::PARAMS).tool("browser_requests").unqueued().despite_dialog();

        /// Show one request: its headers, timing and posted body
        Request {
            /// From `requests --ids`
            id: usize = positional(),
            /// Give the response's body instead
            body: bool = flag(),
            /// Write that body to this file, byte for byte
            output: Option<String> = flag().short('o'),
            /// Show cookies and authorization headers
            reveal: bool = flag(),
        } = spec("request", Group::Network, Effect::Saves, "request 12 --body -o answer.json")
            .tool("browser_request").unqueued().despite_dialog();

        /// Show the latest WebSocket messages
        WebSockets {} = spec("websockets", Group::Network, Effect::Reads, "websockets --grep ping")
            .with(Listing::PARAMS).tool("browser_websockets").unqueued().despite_dialog();
    }
}

options! {
    struct Listing {
        /// Only lines that contain this
        grep: Option<String> = flag(),
        /// How many of the latest; 0 for all that are kept
        limit: usize = flag().default("100"),
        /// Forget them all afterwards
        clear: bool = flag().cli_only(),
    }
}
