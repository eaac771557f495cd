//! What clients and the service say to each other: JSON lines on a Unix socket.

mod error;
pub mod frame;
mod kind;
mod launch;
mod message;
mod notice;

pub use error::{Cause, Code, Error, Result};
pub use kind::Kind;
pub use launch::LaunchRequest;
pub use message::{
    Args, Image, NEWEST_PROTOCOL, Outcome, PROTOCOL, Progress, Reply, Request, Step, check_session_name,
};
pub use notice::{Notice, NoticeKind};
