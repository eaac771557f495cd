//! Several clients and front ends on one session, none of which may cost another anything.

mod events;
mod front_ends;
mod methods;
mod pipe;
