//! References to nodes that hold in every realm of the node's document.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::bridge::ids::{BackendNodeId, FrameId, LoaderId};

/// A `script.SharedReference`. Its id has the form that chromedriver gives it.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SharedReference {
    pub shared_id: String,
}

impl SharedReference {
    pub fn new(context: &FrameId, document: &LoaderId, node: BackendNodeId) -> Self {
        Self { shared_id: format!("f.{context}.d.{document}.e.{node}") }
    }

    /// Chrome's id of the node, if the node belongs to `document`.
    pub fn node_in(&self, document: &LoaderId) -> Option<BackendNodeId> {
        let (_, node) = self.shared_id.split_once(&format!(".d.{document}.e."))?;
        node.parse::<i64>().ok().map(BackendNodeId::from)
    }
}

impl fmt::Display for SharedReference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.shared_id.fmt(formatter)
    }
}
