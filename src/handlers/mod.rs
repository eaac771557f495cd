//! What each command does, and how its answer is worded. The files mirror those of `command/`.

mod actions;
mod activity;
mod capture;
mod clipboard;
mod content;
mod dispatch;
mod emulation;
mod job;
pub mod library;
mod navigation;
mod network;
mod paging;
pub mod person;
pub mod person_input;
mod reading;
pub mod recording;
mod scripts;
mod storage;
mod tabs;
mod touch;
mod waits;

pub use dispatch::run;
pub use job::Job;
