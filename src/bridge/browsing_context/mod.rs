//! The `browsingContext` module: tabs and frames, their navigations, prompts and pictures.

pub mod capture;
pub mod frames;
pub mod geometry;
pub mod locate;
pub mod measure;
pub mod navigate;
pub mod navigation;
pub mod navigation_events;
pub mod processor;
pub mod progress;
pub mod prompt;
pub mod store;
