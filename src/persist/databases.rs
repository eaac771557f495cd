//! The IndexedDB databases of an origin, in which some sites keep their login.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::bidi::protocol::script::LocalValue;
use crate::blocking;
use crate::driver::Frame;
use crate::injected::INDEXED_DB;
use crate::wire::Result;

/// Checkpoints store this shape.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Databases {
    pub origin: String,
    /// A JSON list, as in Playwright's storage state. Only page scripts look inside.
    pub json: Arc<str>,
    /// The names of those that are too large to copy, or hold what no script can copy.
    #[serde(default, skip_serializing_if = "Vec::is_empty", rename = "leftOut")]
    pub left_out: Vec<String>,
}

impl Databases {
    pub fn is_empty(&self) -> bool {
        &*self.json == "[]" && self.left_out.is_empty()
    }

    /// A sentence for each that is left out.
    pub fn losses(&self) -> impl Iterator<Item = String> {
        self.left_out.iter().map(|name| {
            format!(
                "the IndexedDB database {name:?} of {} is left out: it is over 2 MB, or holds a key that cannot be exported",
                self.origin
            )
        })
    }
}

/// `None` for a document that has no storage.
pub async fn read(frame: &Frame) -> Result<Option<Databases>> {
    let Some(text) = frame.call_on_page_objects(INDEXED_DB, Vec::new()).await?.into_string() else {
        return Ok(None);
    };
    Ok(blocking::if_large(text.len(), move || serde_json::from_str(&text).ok()).await)
}

/// Adds the records to the databases of the origin that `frame` shows, and makes those that it lacks.
pub async fn write(frame: &Frame, databases: &Databases) -> Result<()> {
    frame
        .call_on_page_objects(INDEXED_DB, vec![LocalValue::String(databases.json.to_string())])
        .await
        .map(drop)
}
