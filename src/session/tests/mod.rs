//! Sessions on a fake endpoint, with paused time: minutes of back-off take no time at all.

mod checkpoints;
mod fake;
mod fixture;
mod notices;
mod queue;
mod recovery;
