//! Macros that declare the messages of both protocols without repeating serde's attributes.

/// Declares structs that are read from Chrome. A field that Chrome leaves out reads as its default
/// and an unknown one is ignored, so that another version of Chrome loses us no message.
macro_rules! incoming {
    ($(
        $(#[$meta:meta])*
        struct $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)? }
    )*) => {$(
        #[derive(Debug, Default, serde::Deserialize)]
        $(#[$meta])*
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $($(#[$field_meta])* pub $field: $type),* }
    )*};
}

/// Declares enums that are read from Chrome. Each gains a variant `Other` for every member that
/// is not listed.
macro_rules! incoming_enums {
    ($(
        $(#[$meta:meta])*
        enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident),* $(,)? }
    )*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
        $(#[$meta])*
        pub enum $name {
            $($(#[$variant_meta])* $variant,)*
            #[default]
            #[serde(other)]
            Other,
        }
    )*};
}

/// Declares structs that are sent. A field under `optional` is an `Option` that is left out when
/// it is `None`, because both protocols tell an absent field from one that is `null`.
macro_rules! outgoing {
    ($(
        $(#[$meta:meta])*
        struct $name:ident $(<$lifetime:lifetime>)?
        { $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)? }
        $(optional { $($(#[$optional_meta:meta])* $optional:ident: $optional_type:ty),* $(,)? })?
    )*) => {$(
        #[derive(serde::Serialize)]
        $(#[$meta])*
        #[serde(rename_all = "camelCase")]
        pub struct $name $(<$lifetime>)? {
            $($(#[$field_meta])* pub $field: $type,)*
            $($(
                $(#[$optional_meta])*
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $optional: Option<$optional_type>,
            )*)?
        }
    )*};
}

pub(super) use {incoming, incoming_enums, outgoing};
