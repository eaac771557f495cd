//! Pictures of the page.

use super::define::*;

commands! {
    enum Capture {
        /// Save a picture of the page
        Screenshot {
            /// The file to write: PNG, or JPEG if it is named so
            output: String = flag().short('o').default("screenshot.png"),
        } = spec("screenshot", Group::Read, Effect::Saves, "screenshot -o shot.png --full-page")
            .with(Framing::PARAMS).leading_url();

        /// Take a picture of the page
        ScreenshotTool {
            /// Save it under this name instead of returning it
            filename: Option<String> = tool_only(),
        } = spec("screenshot image", Group::Read, Effect::Saves, "")
            .with(Framing::PARAMS).tool_only("browser_screenshot");

        /// Save the page as a PDF
        Pdf {
            /// The file to write
            output: String = flag().short('o').default("page.pdf"),
        } = spec("pdf", Group::Read, Effect::Saves, "pdf -o page.pdf").leading_url();

        /// Print the page to PDF
        PdfTool {
            /// Save it under this name instead of returning base64
            filename: Option<String> = tool_only(),
        } = spec("pdf data", Group::Read, Effect::Saves, "").tool_only("browser_pdf");
    }
}

options! {
    /// What a screenshot shows.
    struct Framing {
        /// The whole page, not only the viewport
        full_page: bool = flag().tool_name("fullPage"),
        /// Only this element: CSS or a ref
        selector: Option<String> = flag(),
        /// Label the controls with new refs
        annotate: bool = flag(),
    }
}
