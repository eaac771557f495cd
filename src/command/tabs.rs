//! Choosing among pages and frames.

use super::define::*;

commands! {
    enum Tabs {
        /// List the open pages
        List {
            /// Also the other tabs of an attached browser
            all: bool = flag().terse(),
        } = spec("pages", Group::Pages, Effect::Reads, "pages")
            .tool("browser_list_pages").unqueued().despite_dialog();

        /// Open a page and make it current
        New {
            /// The address to open in it
            url: Option<String> = positional(),
            /// Give it cookies and storage of its own
            isolated: bool = flag(),
        } = spec("page new", Group::Pages, Effect::Changes, "page new https://example.com")
            .tool("browser_new_page").despite_dialog();

        /// Take one of the other tabs of an attached browser, and make it current
        Claim {
            /// The tab's id, or a part of its URL or title
            tab: String = positional(),
        } = spec("page claim", Group::Pages, Effect::Changes, "page claim mail.example.com")
            .tool("browser_claim_page").despite_dialog();

        /// Make another page current
        Switch {
            /// The page's index or id, or a part of its URL
            page: Option<String> = positional().cli_only(),
            /// The page's index
            index: Option<usize> = tool_only().terse(),
            /// A part of the page's URL
            url: Option<String> = tool_only(),
            /// Also bring it and its window to the front, for a person to see
            front: bool = flag().terse(),
        } = spec("page switch", Group::Pages, Effect::Changes, "page switch 1")
            .tool("browser_switch_page").despite_dialog();

        /// Close a page
        Close {
            /// The page's index or id; the current page if left out
            page: Option<String> = positional().cli_only(),
            /// The page's index; the current page if left out
            index: Option<usize> = tool_only(),
        } = spec("page close", Group::Pages, Effect::Changes, "page close 1")
            .tool("browser_close_page").despite_dialog();

        /// List the frames of the current page or frame
        Frames {} = spec("frames", Group::Pages, Effect::Reads, "frames").tool("browser_frames");

        /// Direct later commands at a frame, until the next page switch
        Frame {
            /// The frame's name, or a part of its URL
            name_or_url: String = positional().tool_name("nameOrUrl"),
        } = spec("frame", Group::Pages, Effect::Changes, "frame checkout").tool("browser_frame");
    }
}
