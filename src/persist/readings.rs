//! Reads a document's storage again at a cost in proportion to what has changed. The document and we both keep the last
//! reading, under a token; when the tokens agree, it sends only the difference.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use tokio::sync::{Notify, oneshot};

use super::items::{Items, Site, size_of_items};
use crate::bidi::protocol::script::LocalValue;
use crate::bidi::{ContextId, json};
use crate::blocking;
use crate::driver::Frame;
use crate::injected::STORAGE_CHANGES;
use crate::sync::Locked;
use crate::wire::Result;

/// The last reading of each open document. Clones share them.
#[derive(Clone, Default)]
pub struct Readings(Arc<Mutex<HashMap<ContextId, Reading>>>);

#[derive(Clone, Default)]
struct Reading {
    token: String,
    site: Site,
}

/// The items that have been set, and as `None` those that have been removed.
type AreaChanges = BTreeMap<String, Option<String>>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Changes {
    token: String,
    /// They are not since the last reading, but since the storage was empty.
    is_whole: bool,
    origin: String,
    local: AreaChanges,
    session: AreaChanges,
}

impl Readings {
    /// `None` for a document that has no storage. It goes on if the caller gives up, so that the next one is quick,
    /// and then tells `changed` if it has found anything new.
    pub async fn read(&self, frame: &Frame, changed: Arc<Notify>) -> Result<Option<Site>> {
        let (readings, frame, (answer, answered)) = (self.clone(), frame.clone(), oneshot::channel());
        tokio::spawn(async move {
            let before = readings.0.locked().get(frame.id()).map(|last| last.site.clone());
            if let Err(Ok(unheard)) = answer.send(readings.update(&frame).await)
                && unheard != before
            {
                changed.notify_one();
            }
        });
        answered.await.unwrap_or(Ok(None))
    }

    async fn update(&self, frame: &Frame) -> Result<Option<Site>> {
        let last = self.0.locked().get(frame.id()).cloned().unwrap_or_default();
        let answer =
            frame.call_function(STORAGE_CHANGES, vec![LocalValue::String(last.token.clone())]).await?;
        let Some(text) = answer.into_string() else { return Ok(None) };
        let bytes = text.len() + size_of_items(&last.site.local) + size_of_items(&last.site.session);
        let Some(reading) = blocking::if_large(bytes, move || last.followed_by(&text)).await else {
            return Ok(None);
        };
        let mut readings = self.0.locked();
        readings.retain(|context, _| frame.relative(context).exists());
        readings.insert(frame.id().clone(), reading.clone());
        Ok(Some(reading.site))
    }
}

impl Reading {
    fn followed_by(self, changes: &str) -> Option<Self> {
        let Changes { token, is_whole, origin, local, session } =
            serde_json::from_value(json::parse(changes.as_bytes()).ok()?).ok()?;
        let last = if is_whole { Site::default() } else { self.site };
        let site =
            Site { origin, local: changed(last.local, local), session: changed(last.session, session) };
        Some(Self { token, site })
    }
}

/// Items that have not changed stay shared with their earlier copies.
fn changed(mut items: Items, changes: AreaChanges) -> Items {
    for (name, value) in changes {
        let items = Arc::make_mut(&mut items);
        match value {
            Some(value) => items.insert(name, value),
            None => items.remove(&name),
        };
    }
    items
}
