//! What each command does. The files mirror `src/handlers/` and `src/command/`.

mod actions;
mod activity;
mod capture;
mod clipboard;
mod content;
mod emulation;
mod geometry;
mod hostile;
mod navigation;
mod reading;
mod recording;
mod scripts;
mod sessions;
mod storage;
mod tabs;
mod touch;
mod waits;
