//! Tests of the service and the client that do not depend on the browser's endpoint.

mod command_line;
mod confined;
mod doctor;
mod launching;
mod limits;
mod monitoring;
mod pool;
mod profiles;
mod ready;
mod settings;
mod socket;
mod starting;
mod systemd;
mod users;
