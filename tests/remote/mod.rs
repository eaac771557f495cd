//! Using a browser elsewhere.

mod faults;
mod servers;
