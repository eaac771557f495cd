//! `map`, `diff map` and `find`: which elements there are, under which refs.

use std::collections::HashMap;

use futures_util::future::{BoxFuture, join_all};
use serde_json::{Value, json};

use super::entry::{Entry, Listing};
use super::handle::Element;
use super::locator::Locator;
use super::refs::{Diff, Numbered};
use super::survey::Listeners;
use crate::driver::call::Call;
use crate::driver::frame::Frame;
use crate::model::{Area, Placed};
use crate::sync::Locked;
use crate::wire::{Code, Error, NoticeKind, Result};

impl Frame {
    /// Maps the document, or what is inside `scope`, in place of all earlier refs.
    pub async fn map(&self, call: &Call, scope: Option<Locator>) -> Result<Vec<Numbered>> {
        let entries = self.entries(call, scope.as_ref(), false).await?;
        Ok(self.refs_to_number().locked().replace_map(scope, entries))
    }

    pub async fn diff_map(&self, call: &Call) -> Result<Diff> {
        let no_map = || Error::new(Code::InvalidState, "no previous map to diff against — run `map` first");
        let scope = self.refs().locked().last_scope().ok_or_else(no_map)?;
        if let Some(scope) = &scope {
            let has_changed = self.element(scope.clone()).query(call, "changedOutside", json!({})).await?;
            let rest =
                if has_changed { ", and the page has changed outside it; `map` shows all" } else { "" };
            call.notify(
                NoticeKind::Truncated,
                format!("the diff looks only inside {scope}, as the last map did{rest}"),
            );
        }
        let entries = self.entries(call, scope.as_ref(), false).await?;
        let diff = self.refs_to_number().locked().advance(entries);
        if diff.has_repointed {
            call.notify(NoticeKind::Other, "the refs are the last map's again, not those printed since");
        }
        Ok(diff)
    }

    /// Maps the document, and draws each ref on `png`, a screenshot in base64 that shows `area` of it.
    pub async fn annotate(&self, call: &Call, png: &str, area: Area) -> Result<String> {
        let entries = self.entries(call, None, true).await?;
        let entries = self.refs_to_number().locked().replace_map(None, entries);
        let mark = |(number, entry): &Numbered| {
            Some(json!({"label": format!("@e{number}"), "box": entry.placed?.bounds}))
        };
        let marks: Value = entries.iter().filter_map(mark).collect();
        self.script(call, "annotate", json!({"png": png, "area": area, "marks": marks})).await
    }

    /// With `boxes`, the entries carry their place in the viewport.
    async fn entries(&self, call: &Call, scope: Option<&Locator>, boxes: bool) -> Result<Vec<Entry>> {
        self.holder_of(call, scope).await?.with_frames(call, scope, boxes).await
    }

    /// Its own entries, with those of each frame in the frame's place.
    fn with_frames<'a>(
        &'a self,
        call: &'a Call,
        scope: Option<&'a Locator>,
        boxes: bool,
    ) -> BoxFuture<'a, Result<Vec<Entry>>> {
        Box::pin(async move {
            let args = json!({"boxes": boxes});
            let listing: Listing = self.survey(call, scope, "map", args, Listeners::Wanted).await?;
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
        let mut entries =
            self.unless_silent(call, self.with_frames(call, None, boxes)).await.unwrap_or_default();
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
        self.frame.refs_to_number().locked().replace(entries)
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
