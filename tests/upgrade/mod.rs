//! `service upgrade`: the service moves to another program, and its browsers go on running.

mod kinds;
mod pages;
mod refusals;
