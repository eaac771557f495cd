//! Moving between addresses.

use super::define::*;

commands! {
    enum Navigation {
        /// Open a URL and wait until it has loaded
        Go {
            /// The address; a missing scheme is filled in
            url: String = positional(),
        } = spec("go", Group::Navigate, Effect::Changes, "go https://example.com")
            .alias("navigate").tool("browser_navigate").offers_map().offers_diff();

        /// Go back one step in the history
        Back {} = spec("back", Group::Navigate, Effect::Changes, "back").tool("browser_back").offers_diff();

        /// Go forward one step in the history
        Forward {} = spec("forward", Group::Navigate, Effect::Changes, "forward").tool("browser_forward").offers_diff();

        /// Load the page again
        Reload {} = spec("reload", Group::Navigate, Effect::Changes, "reload").tool("browser_reload").offers_diff();

        /// Get the page's URL
        Url {} = spec("url", Group::Read, Effect::Reads, "url").tool("browser_get_url");

        /// Get the page's title
        Title {} = spec("title", Group::Read, Effect::Reads, "title").tool("browser_get_title");
    }
}
