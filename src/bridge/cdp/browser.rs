//! The `Browser` domain.

use serde::Serialize;
use serde_json::Value;

use super::command::{Empty, commands};
use crate::bridge::ids::{BrowserContextId, DownloadId, FrameId, TargetId, WindowId};
use crate::bridge::macros::{incoming, incoming_enums, outgoing};

commands! {
    Close = "Browser.close" => Empty;
    GetProcessInfo = "SystemInfo.getProcessInfo" => Processes;
    GetVersion = "Browser.getVersion" => Version;
    GetWindowBounds = "Browser.getWindowBounds" => WindowBounds;
    GetWindowForTarget = "Browser.getWindowForTarget" => Window;
    SetDownloadBehavior = "Browser.setDownloadBehavior" => Empty;
    SetPermission = "Browser.setPermission" => Empty;
    SetWindowBounds = "Browser.setWindowBounds" => Empty;
}

outgoing! {
    struct Close {}
    struct GetProcessInfo {}
    struct GetVersion {}
    struct GetWindowBounds { window_id: WindowId }
    struct GetWindowForTarget { target_id: TargetId }
    struct SetDownloadBehavior { behavior: DownloadBehavior, events_enabled: bool }
        optional { download_path: String, browser_context_id: BrowserContextId }
    struct SetPermission { permission: Value, setting: String, origin: String }
        optional { embedded_origin: String, browser_context_id: BrowserContextId }
    struct SetWindowBounds { window_id: WindowId, bounds: NewBounds }
    #[derive(Default)]
    struct NewBounds {} optional { window_state: String, left: i32, top: i32, width: u32, height: u32 }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum DownloadBehavior {
    Allow,
    Deny,
    Default,
}

incoming! {
    struct Processes { process_info: Vec<ProcessInfo> }
    struct ProcessInfo { r#type: String, id: u32 }
    struct Version { product: String, user_agent: String }
    struct Window { window_id: WindowId, bounds: Bounds }
    struct WindowBounds { bounds: Bounds }
    struct Bounds { window_state: String, left: i64, top: i64, width: i64, height: i64 }

    struct DownloadWillBegin { frame_id: FrameId, guid: DownloadId, url: String, suggested_filename: String }
    struct DownloadProgress { guid: DownloadId, state: DownloadState, file_path: Option<String> }
}

incoming_enums! {
    #[serde(rename_all = "camelCase")]
    enum DownloadState { InProgress, Completed }
}
