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
        } = spec("pdf", Group::Read, Effect::Saves, "pdf -o page.pdf --landscape").with(Paper::PARAMS).leading_url();

        /// Print the page to PDF
        PdfTool {
            /// Save it under this name instead of returning base64
            filename: Option<String> = tool_only(),
        } = spec("pdf data", Group::Read, Effect::Saves, "").with(Paper::PARAMS).tool_only("browser_pdf");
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

options! {
    /// How a PDF is laid out.
    struct Paper {
        /// Print background colours and images
        background: bool = flag().default("true"),
        /// Turn the paper on its side
        landscape: bool = flag(),
        /// Centimetres on each side: 1 if left out
        margin: Option<f64> = flag(),
        /// Centimetres: 21.59 if left out
        page_width: Option<f64> = flag().tool_name("pageWidth"),
        /// Centimetres: 27.94 if left out
        page_height: Option<f64> = flag().tool_name("pageHeight"),
        /// Only these pages, such as 1-3,5
        page_ranges: Option<Vec<String>> = flag().tool_name("pageRanges"),
        /// From 0.1 to 2
        scale: Option<f64> = flag(),
    }
}
