//! What clients and the service say to each other: JSON lines on a Unix socket.

mod error;
pub mod frame;
mod message;
mod notice;

pub use error::{Cause, Code, Error, Result};
pub use message::{Args, Image, LaunchRequest, Outcome, PROTOCOL, Reply, Request, Step, check_session_name};
pub use notice::{Notice, NoticeKind};
