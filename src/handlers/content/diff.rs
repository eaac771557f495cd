//! What has changed between two snapshots.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::snapshot::{in_view, indented, show};
use crate::blocking;
use crate::command::Paging;
use crate::driver::element::{Capture, Line, Reach, Snapshot};
use crate::handlers::job::Job;
use crate::handlers::paging::page;
use crate::wire::Result;

/// After this long, the search for the shortest diff settles for a longer one.
const PATIENCE: Duration = Duration::from_millis(500);

/// Of a longer run of removed lines, only this many are printed: they can no longer be acted on.
const MAX_REMOVED_RUN: usize = 12;

/// The page as it was before an action with `--diff`.
pub struct Baseline {
    page: Option<Capture>,
    requests: u64,
}

impl Baseline {
    pub async fn take(Job { call, frame, .. }: &Job) -> Self {
        let page = frame.guard(call, async { Ok(frame.before_action(call).await) }).await;
        Self { page: page.ok().flatten(), requests: frame.requests_started() }
    }

    /// Waits for the page to settle, and words what has changed.
    pub async fn changes(self, Job { call, frame, .. }: &Job) -> Result<String> {
        let is_quiet = frame.wait_until_quiet(call, self.requests);
        let (before, after) = frame.after_action(call, self.page, is_quiet).await?;
        Ok(blocking::run(move || describe(before.as_ref(), &after, None)).await)
    }
}

pub async fn against_last(job: &Job, limit: Option<usize>) -> Result<String> {
    let [last, new] = job.frame.snapshot_again(&job.call).await?;
    Ok(blocking::run(move || describe(Some(&last), &new, limit)).await)
}

/// Of a new document, everything is new, and so it is printed as a snapshot.
fn describe(before: Option<&Snapshot>, after: &Snapshot, limit: Option<usize>) -> String {
    let Some(before) = before.filter(|before| before.document == after.document && !after.is_newly_unfolded)
    else {
        return show(after, &Paging { limit, offset: None }, "`snapshot` with ");
    };
    let longest_run = if limit == Some(0) { usize::MAX } else { MAX_REMOVED_RUN };
    let lines = changed_lines(&in_view(before), &in_view(after), longest_run);
    if lines.is_empty() {
        return "No changes detected".into();
    }
    page(&lines, &Paging { limit, offset: None }, |_| "`snapshot`".into())
}

/// Removed lines after `-` and added ones after `+`, each below the unchanged lines that it is inside of.
fn changed_lines(old: &[&Line], new: &[&Line], longest_run: usize) -> Vec<String> {
    fn keys<'a>(lines: &[&'a Line]) -> Vec<(usize, &'a str, bool)> {
        lines
            .iter()
            .map(|line| (line.depth, line.text.as_str(), line.has_ref && line.reach == Reach::Inert))
            .collect()
    }
    let deadline = Some(Instant::now() + PATIENCE);
    let mut printed = Vec::new();
    // The unchanged lines around the place that the walk has reached, which have not been printed yet.
    let mut context = Vec::<&Line>::new();
    for step in capture_diff_slices_deadline(Algorithm::Patience, &keys(old), &keys(new), deadline) {
        let (tag, removed, added) = step.as_tag_tuple();
        let (removed, added) = (&old[removed], &new[added]);
        if tag == DiffTag::Equal {
            for line in added {
                context.retain(|outer| outer.depth < line.depth);
                context.push(line);
            }
            continue;
        }
        let depth = removed.first().into_iter().chain(added.first()).map(|line| line.depth).max();
        let around = context.drain(..).filter(|outer| Some(outer.depth) < depth);
        printed.extend(around.map(|line| format!("  {}", indented(line))));
        printed.extend(removed.iter().take(longest_run).map(|line| format!("- {}", indented(line))));
        if removed.len() > longest_run {
            printed.push(format!("... {} more lines removed", removed.len() - longest_run));
        }
        printed.extend(added.iter().map(|line| format!("+ {}", indented(line))));
    }
    printed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn diff(old: &str, new: &str, longest_run: usize) -> String {
        let parse = |text: &str| -> Vec<_> {
            let line = |line: &str| Line {
                depth: (line.len() - line.trim_start().len()) / 2,
                reach: Reach::Reachable,
                has_ref: false,
                text: line.trim_start().to_string(),
            };
            text.lines().map(line).collect()
        };
        let (old, new) = (parse(old), parse(new));
        changed_lines(&Vec::from_iter(&old), &Vec::from_iter(&new), longest_run).join("\n")
    }

    #[test]
    fn a_change_stands_below_its_ancestors_and_no_other_line() {
        let old = "nav\n  a\nmain\n  b\n  form\n    c\n    d\n  e";
        let new = "nav\n  a\nmain\n  b\n  form\n    c\n    D\n  e\n  f";
        assert_eq!(diff(old, new, 9), "  main\n    form\n-     d\n+     D\n+   f");
    }

    #[test]
    fn a_long_run_of_removed_lines_is_counted() {
        assert_eq!(diff("a\nb\nc\nd", "e", 2), "- a\n- b\n... 2 more lines removed\n+ e");
    }
}
