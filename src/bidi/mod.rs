//! WebDriver BiDi: the typed protocol, the connection to an endpoint, and each vendor's quirks.
//! Nothing above this module knows which endpoint it has.

mod channel;
mod connection;
mod error;
mod event;
pub mod json;
mod link;
pub mod protocol;
mod vendor;
pub mod websocket;

pub use channel::{Channel, Listening};
pub use connection::{Connection, Vendor};
pub use error::{Error, ErrorCode};
pub use event::{Event, EventData};
pub use link::Link;
pub use protocol::ids::{ContextId, DownloadId, NavigationId, PreloadScriptId, UserContextId};
pub use vendor::{
    CAPTURE_RETRY_PAUSES, NetworkFailure, Presence, ScreenRecording, Screencast, VideoLimits,
    brings_error_page, is_error_page,
};
