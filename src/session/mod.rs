//! A named browser session. One task keeps it in a browser, and [`Session::execute`] is the one way in.

mod batch;
mod checkpointer;
mod execute;
mod family;
mod handle;
mod host;
mod lifecycle;
mod liveness;
mod lodging;
mod operation;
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
#[cfg(test)]
mod tests;
mod usage;
mod warming;

pub use handle::{Session, Terms};
pub use host::Host;
pub use lifecycle::State;
pub use operation::Operation;
pub use status::Order;
