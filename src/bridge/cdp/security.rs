//! The `Security` domain.

use super::command::{Empty, commands};
use crate::bridge::macros::outgoing;

commands! {
    SetIgnoreCertificateErrors = "Security.setIgnoreCertificateErrors" => Empty;
}

outgoing! {
    struct SetIgnoreCertificateErrors { ignore: bool }
}
