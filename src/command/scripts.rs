//! Running the user's own code and markup in the page.

use super::define::*;

commands! {
    enum Scripts {
        /// Run JavaScript in the page and get its last value; await works
        Eval {
            /// An expression or statements
            expression: String = positional().dashes().stdin(),
        } = spec("eval", Group::Act, Effect::Changes, "eval 'document.title'")
            .tool("browser_evaluate").leading_url();

        /// Replace the page's HTML, keeping its URL
        Content {
            /// The new document
            html: String = positional().dashes().stdin().terse(),
        } = spec("content", Group::Act, Effect::Changes, "content '<h1>Hello</h1>'").tool("browser_set_content");
    }
}
