//! Faking responses, adding to requests, and recording both.

use std::time::Duration;

use super::define::*;

commands! {
    enum Routes {
        /// Answer, fail or delay the requests whose URL matches; the newest route wins
        Add {
            /// For the whole URL: * stays within a path segment, ** does not, {a,b} is either
            pattern: Option<String> = positional().unless("har"),
        } = spec("route", Group::Network, Effect::Changes, "route '**/api/user' --body '{\"name\":\"Ann\"}'")
            .with(RouteOptions::PARAMS).tool("browser_route").despite_dialog();

        /// List the routes, newest first, with their hits
        List {} = spec("routes", Group::Network, Effect::Reads, "routes").tool("browser_routes").unqueued().despite_dialog();

        /// Remove the routes of one glob, or all
        Remove {
            /// As it was given to `route`
            pattern: Option<String> = positional(),
        } = spec("unroute", Group::Network, Effect::Changes, "unroute '**/api/user'").tool("browser_unroute").despite_dialog();
    }
}

options! {
    struct RouteOptions {
        /// The response's status [default: 200]
        status: Option<u16> = flag(),
        /// The response's body
        body: Option<String> = flag().dashes(),
        /// Take the body from this file, as it is now
        file: Option<String> = flag(),
        /// Else it follows from the file's name, or is JSON, HTML or text as the body is
        content_type: Option<String> = flag(),
        /// A "Name: value" header of the response; may be repeated
        header: Option<Vec<String>> = flag(),
        /// Fail the request instead
        abort: bool = flag(),
        /// Hold the request this long first; with nothing else, the server then answers
        delay: Option<Duration> = flag(),
        /// Only requests of this method
        method: Option<String> = flag(),
        /// Only this many requests
        times: Option<usize> = flag(),
        /// Answer from this HAR file, or Playwright's ZIP of one
        har: Option<String> = flag(),
        /// What becomes of a request that the HAR file lacks [default: abort]
        not_found: Option<String> = flag().choices(&["abort", "fallback"]),
    }
}

commands! {
    enum Access {
        /// Add a header to every request to one origin
        Header {
            /// "Name: value"
            header: String = positional(),
            /// Such as https://api.example.com
            origin: String = flag(),
        } = spec("header", Group::Network, Effect::Changes, "header 'X-Team: qa' --origin https://example.com")
            .tool("browser_set_header").despite_dialog();

        /// List the added headers and the HTTP logins, without their values
        Headers {} = spec("headers", Group::Network, Effect::Reads, "headers").tool("browser_headers").despite_dialog();

        /// Remove added headers
        ClearHeaders {
            /// Only those of this name
            name: Option<String> = positional(),
            /// Only those of this origin
            origin: Option<String> = flag(),
        } = spec("header clear", Group::Network, Effect::Changes, "header clear X-Team").tool("browser_clear_headers").despite_dialog();

        /// Answer one origin's HTTP authentication
        Auth {
            /// The user's name
            username: String = positional(),
            /// The password
            password: Option<String> = positional().dashes().stdin().unless("secret"),
            /// Take it from the stored secret of this name
            secret: Option<String> = flag(),
            /// Such as https://staging.example.com
            origin: String = flag(),
        } = spec("auth", Group::Network, Effect::Changes, "auth ann --secret staging --origin https://staging.example.com")
            .tool("browser_set_auth").despite_dialog();

        /// Stop answering HTTP authentication
        ClearAuth {
            /// Only that of this origin
            origin: Option<String> = flag(),
        } = spec("auth clear", Group::Network, Effect::Changes, "auth clear").tool("browser_clear_auth").despite_dialog();
    }
}

commands! {
    enum Har {
        /// Begin to record requests, with their bodies
        Start {} = spec("har start", Group::Network, Effect::Saves, "har start").tool("browser_har_start").despite_dialog();

        /// Stop, and write them as HAR 1.2
        Stop {
            /// The file, readable by you alone
            output: String = flag().short('o'),
            /// Keep cookies and authorization headers
            reveal: bool = flag(),
        } = spec("har stop", Group::Network, Effect::Saves, "har stop -o session.har").tool("browser_har_stop").despite_dialog();
    }
}
