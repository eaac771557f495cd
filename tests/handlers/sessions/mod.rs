//! Starting, sharing, resetting and ending sessions, and `batch`.

mod batch;
mod isolation;
mod reset;
mod stop;
