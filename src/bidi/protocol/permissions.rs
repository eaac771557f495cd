//! The `permissions` module, which the Permissions specification adds to BiDi.

use serde::Serialize;

use super::command::Empty;
use super::ids::UserContextId;
use super::macros::commands;

commands! {
    "permissions.setPermission" => SetPermission {
        pub descriptor: Descriptor,
        pub state: String,
        pub origin: String,
        pub user_context: UserContextId,
    } -> Empty;
}

#[derive(Clone, Debug, Serialize)]
pub struct Descriptor {
    pub name: String,
}
