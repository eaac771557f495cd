//! Records a session's steps as a trace for Playwright's viewer. The recorder belongs to the
//! session and writes to disk as it goes, so a recording outlives the browser that it began in.

mod archive;
mod events;
mod har;
mod pictures;
mod recorder;
mod secrets;
mod spool;
mod step;
mod step_info;
mod trace;
mod writer;

pub use recorder::{NO_VIDEO, Recorder, Saved};
pub use step_info::StepInfo;
