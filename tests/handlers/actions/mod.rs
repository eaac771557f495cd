//! The commands that act on a page. Each checks its own work.

mod check;
mod click;
mod drag;
mod effects;
mod entry;
mod fill;
mod frameworks;
mod keyboard;
mod notices;
mod pointer;
mod select;
mod until;
mod upload;
