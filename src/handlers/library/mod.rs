//! What each method of the client libraries does. The command line treats a session as one whole; a
//! library has several user contexts, gives each tab settings of its own, and answers dialogs as they come.

mod contexts;
mod downloads;
mod elements;
mod network;
mod pages;
mod recording;
mod tabs;

pub use contexts::run as in_user_context;
pub use downloads::save as save_download;
pub use network::{SOCKET_CHANNEL, settle as settle_request};
pub use recording::run as record;
pub use tabs::{frame_of, run as in_tab};
