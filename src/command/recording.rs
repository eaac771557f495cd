//! Recording what a session does, for Playwright's trace viewer.

use super::define::*;

commands! {
    /// Commands on a session's recorder.
    enum Recording {
        /// Start recording a trace
        Start {
            /// Where the ZIP goes at the stop [default: NAME-DATE-TIME.zip]
            output: Option<String> = flag().short('o').tool_name("path"),
            /// The video's largest size, such as 1280x720
            video_size: Option<String> = flag().cli_only(),
            /// The video's largest width
            video_width: Option<f64> = tool_only(),
            /// The video's largest height
            video_height: Option<f64> = tool_only(),
            /// The video's most frames a second
            video_fps: Option<f64> = flag().tool_name("video_frame_rate"),
            /// Accepted for Vibium's sake; a remote browser's video is fetched too
            video_remote: Option<String> = flag().choices(&["keep"]),
        } = spec("record start", Group::Debug, Effect::Saves, "record start --snapshots -o login.zip")
            .with(RecordOptions::PARAMS).tool("browser_record_start").despite_dialog();

        /// Stop recording and save the ZIP
        Stop {
            /// Save it here instead
            output: Option<String> = flag().short('o').tool_name("path"),
        } = spec("record stop", Group::Debug, Effect::Saves, "record stop")
            .tool("browser_record_stop").despite_dialog();

        /// Nest the following steps under a name
        StartGroup {
            /// The name
            name: String = positional().dashes().terse(),
        } = spec("record group start", Group::Debug, Effect::Saves, "record group start Login")
            .tool("browser_record_start_group").despite_dialog();

        /// End the innermost group
        StopGroup {} = spec("record group stop", Group::Debug, Effect::Saves, "record group stop")
            .tool("browser_record_stop_group").despite_dialog();

        /// Drop what was recorded so far and go on afresh
        StartChunk {
            /// The chunk's name
            name: Option<String> = flag(),
            /// Its title in the viewer
            title: Option<String> = flag(),
        } = spec("record chunk start", Group::Debug, Effect::Saves, "record chunk start --title Checkout")
            .tool("browser_record_start_chunk").despite_dialog();

        /// Save the current chunk and keep recording
        StopChunk {
            /// The ZIP to write [default: chunk.zip]
            output: Option<String> = flag().short('o').tool_name("path"),
        } = spec("record chunk stop", Group::Debug, Effect::Saves, "record chunk stop -o part1.zip")
            .tool("browser_record_stop_chunk").despite_dialog();
    }
}

options! {
    struct RecordOptions {
        /// The recording's name
        name: String = flag().default("record"),
        /// Its title in the viewer
        title: Option<String> = flag(),
        /// A picture after each action
        screenshots: bool = flag().default("true"),
        /// The DOM before and after each action
        snapshots: bool = flag(),
        /// Of the pictures
        format: String = flag().choices(&["jpeg", "png"]).default("jpeg"),
        /// Of a JPEG, from 0 to 1
        quality: f64 = flag().default("0.5"),
        /// Also every BiDi event
        bidi: bool = flag(),
        /// No effect
        sources: bool = flag(),
        /// Also a video of the current tab, as video.mp4
        video: bool = flag(),
    }
}
