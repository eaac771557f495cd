//! `map`, `diff map` and `find`: which elements there are, under which refs.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::future::{BoxFuture, join_all};
use serde_json::{Value, json};

use super::entry::{Entry, Listing};
use super::handle::Element;
use super::locator::Locator;
use super::refs::{Diff, Numbered};
use crate::driver::call::Call;
use crate::driver::frame::Frame;
use crate::model::urls::brief;
use crate::model::{Area, Placed};
use crate::sync::Locked;
use crate::wire::{Code, Error, NoticeKind, Result};

/// A frame that is still loading or is stuck must not cost the map of the rest.
const FRAME_PATIENCE: Duration = Duration::from_secs(5);

impl Frame {
    /// Maps the document, or what is inside `scope`, in place of all earlier refs.
    pub async fn map(&self, call: &Call, scope: Option<Locator>) -> Result<Vec<Numbered>> {
        let entries = self.survey(call, scope.as_ref(), false).await?;
        Ok(self.shared.refs.locked().replace_map(scope, entries))
    }

    pub async fn diff_map(&self, call: &Call) -> Result<Diff> {
        let no_map = || Error::new(Code::InvalidState, "no previous map to diff against — run `map` first");
        let scope = self.shared.refs.locked().last_scope().ok_or_else(no_map)?;
        if let Some(scope) = &scope {
            let has_changed = self.element(scope.clone()).query(call, "changedOutside", json!({})).await?;
            let rest =
                if has_changed { ", and the page has changed outside it; `map` shows all" } else { "" };
            call.notify(
                NoticeKind::Truncated,
                format!("the diff looks only inside {scope}, as the last map did{rest}"),
            );
        }
        let entries = self.survey(call, scope.as_ref(), false).await?;
        Ok(self.shared.refs.locked().advance(entries))
    }

    /// Maps the document, and draws each ref on `png`, a screenshot in base64 that shows `area` of it.
    pub async fn annotate(&self, call: &Call, png: &str, area: Area) -> Result<String> {
        let entries = self.survey(call, None, true).await?;
        let entries = self.shared.refs.locked().replace_map(None, entries);
        let mark = |(number, entry): &Numbered| {
            Some(json!({"label": format!("@e{number}"), "box": entry.placed?.bounds}))
        };
        let marks: Value = entries.iter().filter_map(mark).collect();
        self.script(call, "annotate", json!({"png": png, "area": area, "marks": marks})).await
    }

    /// With `boxes`, the entries carry their place in the viewport.
    async fn survey(&self, call: &Call, scope: Option<&Locator>, boxes: bool) -> Result<Vec<Entry>> {
        let args = json!({"boxes": boxes});
        let Some(scope) = scope else {
            self.settle(call).await?;
            return self.with_frames(call, self.script(call, "map", args).await?, boxes).await;
        };
        let scope = self.element(scope.clone());
        scope.frame.with_frames(call, scope.query(call, "map", args).await?, boxes).await
    }

    /// The entries of its own `listing`, with those of each frame in the frame's place.
    fn with_frames<'a>(
        &'a self,
        call: &'a Call,
        listing: Listing,
        boxes: bool,
    ) -> BoxFuture<'a, Result<Vec<Entry>>> {
        Box::pin(async move {
            let own = listing.into_entries(&self.id);
            if own.iter().all(|entry| entry.frame.is_none()) {
                return Ok(own);
            }
            let children = self.children_by_slot(call).await?;
            let parts = join_all(own.into_iter().map(|entry| async {
                let Some(slot) = entry.frame else { return vec![(entry, None)] };
                let Some(child) = children.get(&slot) else { return Vec::new() };
                let inner = child.entries_within(call, &entry, boxes).await;
                inner.into_iter().map(|each| (each, Some(entry.name.clone()))).collect()
            }));
            Ok(name_frames(parts.await.into_iter().flatten().collect()))
        })
    }

    /// Its entries, placed in the viewport of `owner`, the element that shows it.
    async fn entries_within(&self, call: &Call, owner: &Entry, boxes: bool) -> Vec<Entry> {
        let listed = async {
            self.with_frames(call, self.script(call, "map", json!({"boxes": boxes})).await?, boxes).await
        };
        let mut entries = match tokio::time::timeout(FRAME_PATIENCE.min(call.remaining()), listed).await {
            Ok(Ok(entries)) => entries,
            Ok(Err(error)) if error.code == Code::NoSuchPage => Vec::new(),
            _ => {
                let url = brief(&self.known_url());
                call.notify(
                    NoticeKind::Truncated,
                    format!("the frame at {url} did not answer, and is left out"),
                );
                Vec::new()
            }
        };
        for entry in &mut entries {
            let shown = entry.placed.zip(owner.placed).and_then(|(inner, frame)| frame.show(inner.bounds));
            entry.placed = shown.map(Placed::from);
            entry.inherit_from(owner);
        }
        entries
    }
}

impl Element {
    /// Waits for a match and makes it `@e1`.
    pub async fn find(&self, call: &Call) -> Result<Vec<Numbered>> {
        let found = self.poll::<Listing>(call, "find", json!({})).await;
        // After a failure, `@e1` must not pass for what was asked for.
        self.number(Vec::new());
        let listing = found?.map_err(|_| {
            let message = format!("element not found: {self} (timeout {})", call.timeout_text());
            Error::new(Code::ElementNotFound, message)
        })?;
        Ok(self.number(listing.into_entries(&self.frame.id)))
    }

    /// The first `limit` matches there are now, or all for 0; and how many there are.
    pub async fn find_all(&self, call: &Call, limit: usize) -> Result<(Vec<Numbered>, usize)> {
        let listing: Listing = self.query(call, "findAll", json!({"limit": limit})).await?;
        let total = listing.total;
        Ok((self.number(listing.into_entries(&self.frame.id)), total))
    }

    fn number(&self, entries: Vec<Entry>) -> Vec<Numbered> {
        self.frame.shared.refs.locked().replace(entries)
    }
}

/// Each document tells its own twins apart. Twins in different ones get their frame's name.
fn name_frames(entries: Vec<(Entry, Option<String>)>) -> Vec<Entry> {
    let mut counts = HashMap::<_, usize>::new();
    entries.iter().for_each(|(entry, _)| *counts.entry(entry.line(0)).or_default() += 1);
    let named = entries.into_iter().map(|(mut entry, frame)| {
        if let Some(frame) = frame.filter(|frame| !frame.is_empty() && counts[&entry.line(0)] > 1) {
            entry.row = Some(entry.row.map_or_else(|| frame.clone(), |row| format!("{row}, {frame}")));
        }
        entry
    });
    named.collect()
}
