//! What makes a struct a DevTools command.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bridge::macros::incoming;

/// A struct that holds the parameters of a DevTools command.
pub trait Command: Serialize + Send + 'static {
    type Reply: DeserializeOwned + Send + 'static;

    fn method(&self) -> &str;

    /// Roughly how many bytes the command has, if a client can make it large. A large command is
    /// serialized on the blocking pool.
    fn size(&self) -> usize {
        0
    }
}

incoming! {
    /// A reply or an event of which nothing is read.
    struct Empty {}
}

/// Implements [`Command`]: `Struct = "Domain.method" => Reply;`, optionally with `, size = closure`.
macro_rules! commands {
    ($($name:ident = $method:literal => $reply:ty $(, size = $size:expr)?;)*) => {$(
        impl $crate::bridge::cdp::command::Command for $name {
            type Reply = $reply;

            fn method(&self) -> &str {
                $method
            }

            $(fn size(&self) -> usize {
                let size: fn(&Self) -> usize = $size;
                size(self)
            })?
        }
    )*};
}

pub(super) use commands;
