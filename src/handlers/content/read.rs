//! How `read` is worded.

use crate::command::Paging;
use crate::driver::Call;
use crate::driver::element::Markdown;
use crate::handlers::paging::page;
use crate::wire::NoticeKind;

/// Fewer words than this around an article are its byline and its buttons.
const WORDS_WORTH_A_NOTICE: usize = 50;

pub fn show(call: &Call, markdown: &Markdown, only_outline: bool, paging: &Paging) -> String {
    let words = markdown.words_left_out;
    if words >= WORDS_WORTH_A_NOTICE {
        let message = format!("{words} words around the main content are left out; --all prints them");
        call.notify(NoticeKind::Truncated, message);
    }
    let (mut lines, mut headings) = (Vec::new(), Vec::new());
    for section in &markdown.sections {
        if !lines.is_empty() {
            lines.push("");
        }
        if section.is_heading {
            headings.push(format!("--offset {} {}", lines.len(), section.text));
        }
        lines.extend(section.text.lines());
    }
    match (only_outline, lines.len()) {
        (_, 0) => "... no text is shown".into(),
        (true, total) if headings.is_empty() => format!("... no headings in its {total} lines"),
        (true, _) => page(&headings, paging, |end| format!("--outline --offset {end} or --limit 0")),
        (false, _) => page(&lines, paging, |end| format!("--offset {end}, --outline or --limit 0")),
    }
}
