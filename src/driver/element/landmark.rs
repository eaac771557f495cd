//! What an element and its frame are called in another visit to their page, where refs and ids mean nothing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::handle::Element;
use crate::driver::call::Call;
use crate::driver::frame::Frame;
use crate::wire::{Code, Error, Result};

/// Recordings store it.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Landmark {
    /// The parts of a locator other than CSS, such as `role` and `name`.
    pub words: BTreeMap<String, String>,
    /// Which of the matches, from 0: those of `words`, or without any, of `css`.
    pub nth: Option<usize>,
    pub css: Option<String>,
}

impl Element {
    pub async fn landmark(&self, call: &Call) -> Result<Landmark> {
        self.script(call, "landmark", json!({})).await
    }

    pub fn home_frame(&self) -> &Frame {
        &self.frame
    }
}

impl Frame {
    /// What to give to one `frame` command after another, to get here from the tab's own frame.
    pub async fn path(&self, call: &Call) -> Result<Vec<String>> {
        let mut path = Vec::new();
        for pair in self.lineage().windows(2).rev() {
            let siblings = pair[1].list_children(call).await?;
            // `frame` takes the first with that name, or else the first with that in its URL.
            let leads_here = |part: &&str| {
                let named = siblings.iter().find(|it| it.name == *part);
                let first = named.or_else(|| siblings.iter().find(|it| it.url.contains(part)));
                !part.is_empty() && first.is_some_and(|it| it.context == pair[0].id)
            };
            let own = siblings.iter().filter(|it| it.context == pair[0].id);
            // A query often differs from one visit to the next.
            let mut names =
                own.flat_map(|it| [&it.name, it.url.split(['?', '#']).next().unwrap_or_default(), &it.url]);
            let nameless = || Error::new(Code::NoSuchPage, "nothing tells the frame from the others");
            path.push(names.find(leads_here).ok_or_else(nameless)?.into());
        }
        Ok(path)
    }
}
