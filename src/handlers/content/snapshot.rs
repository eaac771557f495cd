//! Which lines of a snapshot are printed, and how.

use crate::command::Paging;
use crate::driver::element::{Line, Reach, Snapshot};
use crate::handlers::paging::page;

/// `command` is what to run for more, where that is not the one which asked.
pub fn show(snapshot: &Snapshot, paging: &Paging, command: &str) -> String {
    let view = &snapshot.view;
    let wanted = in_view(snapshot);
    // Whoever names a part or a text wants it wherever it is.
    let folds = view.scope.is_none() && view.grep.is_none();
    let shown = wanted.iter().filter(|line| !(folds && line.reach == Reach::BehindModal));
    let lines: Vec<_> = shown.map(|line| indented(line)).collect();
    let mut text = match (&view.grep, lines.is_empty()) {
        (Some(_), true) => format!("... none of the {} lines matches", snapshot.lines.len()),
        (None, true) => "... nothing is shown".into(),
        _ => page(&lines, paging, |end| format!("{command}--offset {end}, --grep TEXT or --limit 0")),
    };
    if lines.len() < wanted.len() {
        let folded = wanted.len() - lines.len();
        text +=
            &format!("\n... {folded} lines behind the dialog are folded: use {command}--selector or --grep");
    }
    let deeper =
        snapshot.lines.iter().filter(|line| view.depth.is_some_and(|depth| line.depth >= depth)).count();
    if deeper > 0 {
        text += &format!("\n... {deeper} deeper lines not shown: raise --depth");
    }
    text
}

/// The lines that `--grep` and `--depth` leave.
pub fn in_view(snapshot: &Snapshot) -> Vec<&Line> {
    let lines =
        snapshot.lines.iter().filter(|line| snapshot.view.depth.is_none_or(|depth| line.depth < depth));
    let Some(grep) = &snapshot.view.grep else { return lines.collect() };
    // In a line, the page's quotes and backslashes are escaped.
    let grep = grep.to_lowercase();
    let escaped = grep.replace('\\', "\\\\").replace('"', "\\\"");
    let (mut kept, mut ancestors) = (Vec::new(), Vec::<&Line>::new());
    for line in lines {
        ancestors.retain(|outer| outer.depth < line.depth);
        ancestors.push(line);
        let text = line.text.to_lowercase();
        if text.contains(&grep) || text.contains(&escaped) {
            kept.append(&mut ancestors);
        }
    }
    kept
}

pub fn indented(line: &Line) -> String {
    let mark = if line.has_ref && line.reach != Reach::Reachable { " inert" } else { "" };
    format!("{}{}{mark}", "  ".repeat(line.depth), line.text)
}
