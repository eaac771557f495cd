//! The `browsingContext` module: tabs, frames, navigations, dialogs and captures.

use serde::{Deserialize, Serialize};

use super::command::Empty;
use super::ids::{ContextId, DownloadId, NavigationId, UserContextId, WindowId};
use super::macros::{commands, received, string_enum};

commands! {
    "browsingContext.activate" => Activate { pub context: ContextId } -> Empty;

    "browsingContext.captureScreenshot" => CaptureScreenshot {
        pub context: ContextId,
        pub origin: Option<ClipOrigin>,
        pub clip: Option<Clip>,
        pub format: Option<ImageFormat>,
    } -> Captured;

    "browsingContext.close" => Close { pub context: ContextId } -> Empty;

    "browsingContext.create" => Create {
        #[serde(rename = "type")]
        pub kind: CreateType,
        pub user_context: Option<UserContextId>,
        pub background: Option<bool>,
    } -> Created;

    "browsingContext.getTree" => GetTree { pub root: Option<ContextId>, pub max_depth: Option<u32> } -> Tree;

    "browsingContext.handleUserPrompt" => HandleUserPrompt {
        pub context: ContextId,
        pub accept: bool,
        pub user_text: Option<String>,
    } -> Empty;

    "browsingContext.navigate" => Navigate {
        pub context: ContextId,
        pub url: String,
        pub wait: Readiness,
    } -> Empty;

    "browsingContext.print" => Print {
        pub context: ContextId,
        pub background: bool,
        pub margin: Option<Margin>,
        pub orientation: Option<&'static str>,
        pub page: PaperSize,
        pub page_ranges: Option<Vec<String>>,
        pub scale: Option<f64>,
        pub shrink_to_fit: bool,
    } -> Captured;

    "browsingContext.reload" => Reload { pub context: ContextId, pub wait: Readiness } -> Empty;

    "browsingContext.setViewport" => SetViewport {
        #[serialize_always]
        pub viewport: Option<Size>,
        #[serialize_always]
        pub device_pixel_ratio: Option<f64>,
        pub context: Option<ContextId>,
        pub user_contexts: Option<Vec<UserContextId>>,
    } -> Empty;

    "browsingContext.traverseHistory" => TraverseHistory { pub context: ContextId, pub delta: i64 } -> Empty;
}

received! {
    Captured {
        /// In base64.
        pub data: String,
    }

    ContextInfo {
        pub context: ContextId,
        pub url: String,
        pub parent: Option<ContextId>,
        pub original_opener: Option<ContextId>,
        pub user_context: Option<UserContextId>,
        pub client_window: Option<WindowId>,
        pub children: Vec<ContextInfo>,
    }

    NavigationInfo { pub context: ContextId, pub navigation: Option<NavigationId>, pub url: String }

    /// The beginning or the end of a download.
    DownloadInfo {
        pub context: ContextId,
        pub navigation: Option<NavigationId>,
        pub download: Option<DownloadId>,
        pub url: String,
        pub suggested_filename: String,
        pub status: DownloadStatus,
        pub filepath: Option<String>,
    }

    UserPrompt {
        pub context: ContextId,
        #[serde(rename = "type")]
        pub kind: PromptType,
        pub message: String,
        pub default_value: String,
    }
}

impl DownloadInfo {
    /// What pairs the two events of one download. Not every endpoint gives a download an id.
    pub fn id(&self) -> DownloadId {
        let of_navigation = || self.navigation.as_ref().map(|id| id.to_string().into());
        self.download.clone().or_else(of_navigation).unwrap_or_else(|| self.url.as_str().into())
    }
}

#[derive(Debug, Deserialize)]
pub struct Tree {
    pub contexts: Vec<ContextInfo>,
}

#[derive(Debug, Deserialize)]
pub struct Created {
    pub context: ContextId,
}

string_enum! {
    enum DownloadStatus {
        Complete = "complete",
    }
}

string_enum! {
    enum PromptType {
        Alert = "alert",
        BeforeUnload = "beforeunload",
        Prompt = "prompt",
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CreateType {
    Tab,
    Window,
}

/// How far a navigation has to get before it is answered.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Readiness {
    None,
    Complete,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ClipOrigin {
    Viewport,
    Document,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "type", rename = "box")]
pub struct Clip {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "type")]
pub enum ImageFormat {
    #[serde(rename = "image/jpeg")]
    Jpeg { quality: f64 },
}

/// In centimetres.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Margin {
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
    pub left: f64,
}

/// In centimetres.
#[serde_with::skip_serializing_none]
#[derive(Clone, Copy, Debug, Serialize)]
pub struct PaperSize {
    pub width: Option<f64>,
    pub height: Option<f64>,
}
