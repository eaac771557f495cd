//! What the bridge knows of a target that it is attached to.

use serde::{Deserialize, Serialize};

use crate::bridge::ids::{FrameId, SessionId, TargetId};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum TargetKind {
    Tab,
    Frame,
    Worker,
    /// Attached for its network and its realm, once for each tab that it serves.
    ServiceWorker,
    /// Attached for its network and its realm.
    SharedWorker,
}

impl TargetKind {
    pub fn has_document(self) -> bool {
        matches!(self, Self::Tab | Self::Frame)
    }
}

/// An upgrade hands this shape over: new fields need defaults.
#[derive(Clone, Serialize, Deserialize)]
pub struct Target {
    pub id: TargetId,
    pub kind: TargetKind,
    /// False for all but one of a service worker's sessions.
    pub reports_requests: bool,
    /// The frame at the target's root, or the frame that owns the worker.
    pub context: FrameId,
    /// The frame around [`Self::context`].
    pub parent_frame: Option<FrameId>,
    /// The session through which the target was attached.
    pub parent_session: SessionId,
    pub is_crashed: bool,
    /// The renderer is set up, and its frames and realms are known.
    pub is_ready: bool,
    pub intercepts_file_dialog: bool,
}
