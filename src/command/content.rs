//! Reading a whole page in few words.

use super::define::*;

options! {
    /// Which lines of a long answer are printed.
    struct Paging {
        /// Lines to print: 500 if left out, 0 for all
        limit: Option<usize> = flag().terse(),
        /// Lines to skip
        offset: Option<usize> = flag().terse(),
    }
}

const fn paged(name: &'static str, example: &'static str) -> Spec {
    spec(name, Group::Read, Effect::Reads, example).with(Paging::PARAMS)
}

commands! {
    enum Content {
        /// Get the main content as Markdown
        Read {
            /// CSS selector or ref; only that element
            selector: Option<String> = positional(),
            /// With menus and all else
            all: bool = flag(),
            /// Leave out the URLs of links
            no_links: bool = flag().terse(),
            /// Only headings, with offsets
            outline: bool = flag(),
        } = paged("read", "read --outline").tool("browser_read").leading_url();

        /// Outline the page's text and controls, with refs
        Snapshot {
            /// Only this element
            selector: Option<String> = flag().terse(),
            /// Only controls
            interactive: bool = flag(),
            /// Only this many levels
            depth: Option<usize> = flag().terse(),
            /// Only what is in view
            viewport: bool = flag(),
            /// Only lines with this text, and those around them
            grep: Option<String> = flag().dashes().terse(),
        } = paged("snapshot", "snapshot --grep Total").tool("browser_snapshot");

        /// Show how the page differs from the last snapshot
        DiffSnapshot {
            /// Lines to print: 500 if left out, 0 for all
            limit: Option<usize> = flag().terse(),
        } = spec("diff snapshot", Group::Read, Effect::Reads, "diff snapshot").tool("browser_diff_snapshot");
    }
}
