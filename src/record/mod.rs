//! Records a session's steps as a trace for Playwright's viewer. The recorder belongs to the
//! session and writes to disk as it goes, so a recording outlives the browser that it began in.

mod archive;
mod events;
mod film;
mod har;
mod pictures;
mod recorder;
mod replay;
mod salvage;
mod secrets;
mod spool;
mod step;
mod step_info;
mod trace;
mod video;
mod writer;

pub use recorder::{Recorder, Saved};
pub use replay::Replay;
pub use salvage::salvage;
pub use step::is_cut;
pub use step_info::StepInfo;
