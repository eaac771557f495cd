//! The `Page` domain.

use super::command::{Empty, commands};
use crate::bridge::ids::{BackendNodeId, FrameId, HistoryEntryId, InstalledScriptId, LoaderId};
use crate::bridge::macros::{incoming, incoming_enums, outgoing};

commands! {
    AddScript = "Page.addScriptToEvaluateOnNewDocument" => AddedScript, size = |it| it.source.len();
    BringToFront = "Page.bringToFront" => Empty;
    CaptureScreenshot = "Page.captureScreenshot" => Captured;
    Close = "Page.close" => Empty;
    CreateIsolatedWorld = "Page.createIsolatedWorld" => Empty;
    Enable = "Page.enable" => Empty;
    GetFrameTree = "Page.getFrameTree" => RootFrameTree;
    GetLayoutMetrics = "Page.getLayoutMetrics" => LayoutMetrics;
    GetNavigationHistory = "Page.getNavigationHistory" => NavigationHistory;
    HandleDialog = "Page.handleJavaScriptDialog" => Empty;
    Navigate = "Page.navigate" => Navigated, size = |it| it.url.len();
    NavigateToHistoryEntry = "Page.navigateToHistoryEntry" => Empty;
    PrintToPdf = "Page.printToPDF" => Captured;
    Reload = "Page.reload" => Empty;
    RemoveScript = "Page.removeScriptToEvaluateOnNewDocument" => Empty;
    SetBypassCsp = "Page.setBypassCSP" => Empty;
    SetInterceptFileChooserDialog = "Page.setInterceptFileChooserDialog" => Empty;
    SetLifecycleEventsEnabled = "Page.setLifecycleEventsEnabled" => Empty;
    StartScreencast = "Page.startScreencast" => Empty;
}

outgoing! {
    struct AddScript { source: String, run_immediately: bool } optional { world_name: String }
    struct BringToFront {}
    struct StartScreencast { max_width: u32, max_height: u32, every_nth_frame: i32 }
    #[derive(Clone, Default)]
    struct CaptureScreenshot { optimize_for_speed: bool }
        optional { format: String, quality: i64, clip: Clip, capture_beyond_viewport: bool }
    #[derive(Clone)]
    struct Clip { x: f64, y: f64, width: f64, height: f64, scale: f64 }
    struct Close {}
    struct CreateIsolatedWorld { frame_id: FrameId, world_name: String }
    struct Enable {}
    struct GetFrameTree {}
    struct GetLayoutMetrics {}
    struct GetNavigationHistory {}
    struct HandleDialog { accept: bool, prompt_text: String }
    struct Navigate { url: String, frame_id: FrameId } optional { transition_type: &'static str }
    struct NavigateToHistoryEntry { entry_id: HistoryEntryId }
    /// Lengths are in inches.
    struct PrintToPdf { landscape: bool, page_ranges: String } optional {
        print_background: bool,
        margin_top: f64,
        margin_right: f64,
        margin_bottom: f64,
        margin_left: f64,
        paper_width: f64,
        paper_height: f64,
        scale: f64,
        #[serde(rename = "preferCSSPageSize")]
        prefer_css_page_size: bool,
    }
    struct Reload {} optional { ignore_cache: bool }
    struct RemoveScript { identifier: InstalledScriptId }
    struct SetBypassCsp { enabled: bool }
    struct SetInterceptFileChooserDialog { enabled: bool }
    struct SetLifecycleEventsEnabled { enabled: bool }
}

// Replies.
incoming! {
    struct AddedScript { identifier: InstalledScriptId }
    /// An image or a PDF, in base64.
    struct Captured { data: String }
    struct RootFrameTree { frame_tree: FrameTree }
    struct FrameTree { frame: Frame, child_frames: Vec<FrameTree> }
    struct Frame {
        id: FrameId,
        parent_id: Option<FrameId>,
        loader_id: LoaderId,
        url: String,
        url_fragment: String,
        unreachable_url: Option<String>,
    }
    struct LayoutMetrics { css_visual_viewport: VisualViewport, css_content_size: ContentSize }
    struct VisualViewport { page_x: f64, page_y: f64, client_width: f64, client_height: f64 }
    struct ContentSize { width: f64, height: f64 }
    struct NavigationHistory { current_index: i64, entries: Vec<HistoryEntry> }
    struct HistoryEntry { id: HistoryEntryId }
    struct Navigated {
        /// Absent if the navigation stays in the document.
        loader_id: Option<LoaderId>,
        error_text: Option<String>,
    }
}

impl Frame {
    /// The URL with its fragment. An error page goes by the URL that could not be reached.
    pub fn full_url(&self) -> String {
        match &self.unreachable_url {
            Some(url) => url.clone(),
            None => format!("{}{}", self.url, self.url_fragment),
        }
    }
}

// Events.
incoming! {
    struct DialogOpening { frame_id: FrameId, r#type: DialogType, message: String, default_prompt: String }
    struct DialogClosed { frame_id: FrameId, result: bool, user_input: String }
    struct FileChooserOpened { frame_id: FrameId, mode: ChooserMode, backend_node_id: Option<BackendNodeId> }
    struct FrameAttached { frame_id: FrameId, parent_frame_id: FrameId }
    /// A script has called `document.open()`.
    struct DocumentOpened { frame: Frame }
    struct FrameSubtreeWillBeDetached { frame_id: FrameId }
    struct FrameDetached { frame_id: FrameId, reason: DetachReason }
    struct FrameNavigated { frame: Frame, r#type: CommitType }
    struct FrameRequestedNavigation {
        frame_id: FrameId,
        url: String,
        reason: RequestReason,
        disposition: Disposition,
    }
    struct FrameStartedNavigating {
        frame_id: FrameId,
        url: String,
        loader_id: LoaderId,
        navigation_type: NavigationType,
    }
    struct FrameStoppedLoading { frame_id: FrameId }
    struct Lifecycle { frame_id: FrameId, loader_id: LoaderId, name: Milestone }
    struct NavigatedWithinDocument { frame_id: FrameId, url: String, navigation_type: SameDocumentType }
}

incoming_enums! {
    #[serde(rename_all = "camelCase")]
    enum ChooserMode { SelectMultiple }
    enum CommitType { BackForwardCacheRestore }
    #[serde(rename_all = "camelCase")]
    enum DetachReason {
        /// The frame moves to another process.
        Swap,
    }
    /// BiDi has the same names.
    #[derive(serde::Serialize)]
    #[serde(rename_all = "lowercase")]
    enum DialogType { Alert, Confirm, Prompt, BeforeUnload }
    #[serde(rename_all = "camelCase")]
    enum Disposition { CurrentTab }
    enum Milestone {
        #[serde(rename = "DOMContentLoaded")]
        DomContentLoaded,
        #[serde(rename = "load")]
        Load,
    }
    #[serde(rename_all = "camelCase")]
    enum NavigationType { SameDocument, HistorySameDocument }
    #[serde(rename_all = "camelCase")]
    enum RequestReason { InitialFrameNavigation }
    #[serde(rename_all = "camelCase")]
    enum SameDocumentType { Fragment }
}
