//! Between a frame and the documents around it.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::bidi::protocol::browsing_context::GetTree;
use crate::bidi::protocol::script::RemoteValue;
use crate::driver::call::Call;
use crate::driver::frame::Frame;
use crate::model::{Area, Placed, Point};
use crate::wire::{Code, Error, Result};

/// A frame as the `frames` command lists it.
#[derive(serde::Serialize)]
pub struct FrameInfo {
    pub context: crate::bidi::ContextId,
    pub url: String,
    pub name: String,
}

impl Frame {
    /// The frames directly inside this one, in the browser's order.
    pub async fn list_children(&self, call: &Call) -> Result<Vec<FrameInfo>> {
        let tree =
            self.shared.bidi().send(GetTree { root: Some(self.id.clone()), max_depth: Some(1) }).await?;
        let mut children = Vec::new();
        for child in tree.contexts.into_iter().flat_map(|root| root.children) {
            match self.relative(&child.context).script(call, "frameName", Value::Null).await {
                Ok(name) => children.push(FrameInfo { context: child.context, url: child.url, name }),
                Err(error) if error.code == Code::NoSuchPage => {}
                Err(error) => return Err(error),
            }
        }
        Ok(children)
    }

    /// The frames in its document, by the slot in which the page scripts hold each one's element.
    pub(super) async fn children_by_slot(&self, call: &Call) -> Result<HashMap<u64, Self>> {
        let pairs = self.script_remote(call, "frameWindows", &Value::Null).await?.into_items();
        let child = |pair: RemoteValue| {
            let [slot, window] = &pair.into_items()[..] else { return None };
            Some((slot.value.as_u64()?, self.relative(&window.window()?)))
        };
        Ok(pairs.into_iter().filter_map(child).collect())
    }

    /// Each frame around this one, innermost first, with the slot of the element that leads down here.
    /// The list ends early at a frame inside a closed shadow root.
    async fn owners(&self, call: &Call) -> Result<Vec<(Self, u64)>> {
        let mut owners = Vec::new();
        for pair in self.lineage().windows(2) {
            let (inner, outer) = (&pair[0], &pair[1]);
            let children = outer.children_by_slot(call).await?;
            let Some((slot, _)) = children.iter().find(|(_, child)| child.id == inner.id) else { break };
            owners.push((outer.clone(), *slot));
        }
        Ok(owners)
    }

    /// Waits until nothing in the documents around it covers `point`, and returns where that lies in
    /// the tab's viewport.
    pub(super) async fn reach(&self, call: &Call, mut point: Point) -> Result<Point> {
        for (outer, slot) in self.owners(call).await? {
            let args = json!({"slot": slot, "x": point.x, "y": point.y});
            point = outer.document().require(call, "throughFrame", args).await?;
        }
        Ok(point)
    }

    /// Turns a box in its own viewport into one in the tab's.
    pub(super) async fn in_tab(&self, call: &Call, mut bounds: Area) -> Result<Area> {
        for (outer, slot) in self.owners(call).await? {
            let frame: Placed = outer.script(call, "frameBox", json!({"slot": slot})).await?;
            let hidden = || Error::new(Code::NotActionable, "the element is scrolled out of its frame");
            bounds = frame.show(bounds).ok_or_else(hidden)?;
        }
        Ok(bounds)
    }
}
