//! The `vibium:*` methods that Vibium's client libraries call through `pipe`.

mod kinds;
mod methods;
mod params;

pub use kinds::*;
pub use methods::Method;
pub use params::Params;
