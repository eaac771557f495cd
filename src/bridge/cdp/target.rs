//! The `Target` domain.

use super::command::{Empty, commands};
use crate::bridge::ids::{BrowserContextId, FrameId, SessionId, TargetId};
use crate::bridge::macros::{incoming, incoming_enums, outgoing};

commands! {
    AttachToTarget = "Target.attachToTarget" => Attachment;
    CloseTarget = "Target.closeTarget" => Empty;
    CreateBrowserContext = "Target.createBrowserContext" => CreatedBrowserContext;
    CreateTarget = "Target.createTarget" => CreatedTarget;
    DetachFromTarget = "Target.detachFromTarget" => Empty;
    DisposeBrowserContext = "Target.disposeBrowserContext" => Empty;
    GetTargets = "Target.getTargets" => Targets;
    SetDiscoverTargets = "Target.setDiscoverTargets" => Empty;
    SetAutoAttach = "Target.setAutoAttach" => Empty;
}

outgoing! {
    struct AttachToTarget { target_id: TargetId, flatten: bool }
    struct DetachFromTarget { session_id: SessionId }
    struct GetTargets {}
    struct SetDiscoverTargets { discover: bool, filter: Vec<FilterEntry> }
    struct CloseTarget { target_id: TargetId }
    struct CreateBrowserContext { dispose_on_detach: bool }
        optional { proxy_server: String, proxy_bypass_list: String }
    struct CreateTarget { url: &'static str, new_window: bool }
        optional { browser_context_id: BrowserContextId, background: bool }
    struct DisposeBrowserContext { browser_context_id: BrowserContextId }
    struct SetAutoAttach {
        auto_attach: bool,
        wait_for_debugger_on_start: bool,
        flatten: bool,
        filter: Vec<FilterEntry>,
    }
    struct FilterEntry { r#type: TargetType }
}

incoming! {
    struct Attachment { session_id: SessionId }
    struct Targets { target_infos: Vec<TargetInfo> }
    struct TargetCreated { target_info: TargetInfo }
    struct CreatedBrowserContext { browser_context_id: BrowserContextId }
    struct CreatedTarget { target_id: TargetId }

    struct AttachedToTarget { session_id: SessionId, target_info: TargetInfo }
    struct DetachedFromTarget { session_id: SessionId }
    struct TargetInfo {
        target_id: TargetId,
        r#type: TargetType,
        /// Set for a page that is no tab, such as one that is being prerendered.
        subtype: Option<String>,
        url: String,
        title: String,
        browser_context_id: BrowserContextId,
        parent_frame_id: Option<FrameId>,
        opener_id: Option<TargetId>,
        opener_frame_id: Option<FrameId>,
    }
}

incoming_enums! {
    #[derive(serde::Serialize)]
    #[serde(rename_all = "snake_case")]
    enum TargetType { Page, Iframe, Worker, ServiceWorker, SharedWorker }
}
