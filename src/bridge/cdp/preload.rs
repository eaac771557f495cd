//! The `Preload` domain, which tells of what speculation rules fetch ahead.

use super::command::{Empty, commands};
use crate::bridge::ids::FrameId;
use crate::bridge::macros::{incoming, incoming_enums, outgoing};

commands! {
    Enable = "Preload.enable" => Empty;
}

outgoing! {
    struct Enable {}
}

incoming! {
    struct PrefetchStatusUpdated { initiating_frame_id: FrameId, prefetch_url: String, status: PreloadingStatus }
}

incoming_enums! {
    enum PreloadingStatus { Running, Ready, Success, Failure }
}
