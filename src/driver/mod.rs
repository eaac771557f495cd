//! Handles that do things in a browser, in WebDriver BiDi and for any vendor. A [`Browser`] holds
//! [`Workspace`]s, which hold [`Tab`]s; a tab holds [`Frame`]s, and a frame [`Element`]s. Handles are
//! cheap to clone. A method that can wait takes the [`Call`] whose deadline it keeps.

mod browser;
mod call;
mod camera;
mod capture;
mod clipboard;
mod clock;
mod cookies;
mod deadline;
mod dialog;
mod dispatch;
mod downloads;
pub mod element;
mod emulation;
mod eval;
mod eval_forms;
mod file_dialogs;
mod frame;
mod handover;
mod incoming;
mod modal_prompt;
mod navigation;
mod network;
mod pass_through;
mod passkeys;
mod policy;
mod remote_value;
mod router;
mod sandbox;
mod shared;
mod staging;
mod tab;
mod user_context;
mod waits;
mod window;
mod workspace;

pub use browser::Browser;
pub use call::{Aim, AimSlot, Call, OnDialog};
pub use camera::{Camera, Picture};
pub use capture::{Metrics, Region, Shot};
pub use clock::Advance;
pub use element::Element;
pub use emulation::{Emulator, as_function};
pub use frame::Frame;
pub use handover::FrozenWorkspace;
pub use modal_prompt::is_blur;
pub use navigation::{Arrival, IfStuck};
pub use network::{BODY_BUDGET, BodyCollector, RouteAnswer};
pub use policy::{Needs, Policy, Verdict};
pub use tab::Tab;
pub use user_context::UserContext;
pub use workspace::Workspace;
