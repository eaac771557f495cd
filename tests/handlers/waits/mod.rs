//! The waits that need no element, and the answers to dialogs.

mod dialog;
mod download;
mod page;
