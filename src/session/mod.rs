//! A named browser session. One task keeps it in a browser, and [`Session::execute`] is the one way in.

mod batch;
mod checkpointer;
mod downloaded;
mod execute;
mod family;
mod freezing;
mod handle;
mod handoff;
mod host;
mod inheritance;
mod lifecycle;
mod liveness;
mod lodging;
mod memory;
mod narration;
mod operation;
mod person;
pub mod progress;
mod queue;
mod readiness;
mod reset;
mod seats;
mod serving;
mod shared_browser;
mod slots;
mod spare;
mod status;
mod step;
mod strikes;
mod supervisor;
mod takeover;
#[cfg(test)]
mod tests;
mod thawing;
mod usage;
mod waking;
mod warming;
mod watching;
mod window;

pub use freezing::FrozenPool;
pub use handle::{Session, Terms};
pub use host::Host;
pub use lifecycle::State;
pub use operation::Operation;
pub use status::Order;
pub use watching::{SessionCamera, TabWatcher};

pub use crate::handlers::person::Person;
pub use crate::handlers::person_input::Input;
