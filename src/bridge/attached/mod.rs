//! A browser that is somebody else's. The bridge attaches only to the tabs that it opens or is told to claim, and to
//! their popups. The others never hear from it.

pub mod guard;
pub mod store;
pub mod tabs;
