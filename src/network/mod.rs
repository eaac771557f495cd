//! A session's control of its network: routes, added headers, HTTP logins and HAR files. All of it is kept in the session's
//! directory, and so outlasts its browsers.

mod control;
mod glob;
pub mod har;
mod policy;
mod responses;
mod rules;
mod unheld_challenge;

pub use control::Network;
pub use glob::Glob;
pub use responses::{MAX_BODY, Recorded, Responses};
pub use rules::{Action, AddedHeader, Login, Password, Route};
