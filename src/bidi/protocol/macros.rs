//! Short forms for the protocol's many small types.

/// Structs that are sent: `"method" => Name { fields } -> Reply;`.
/// A field that is `None` is left out, unless it is marked `#[serialize_always]`.
macro_rules! commands {
    ($($(#[$meta:meta])* $method:literal => $name:ident $fields:tt -> $reply:ty;)+) => {$(
        #[serde_with::skip_serializing_none]
        #[derive(Clone, Debug, serde::Serialize)]
        #[serde(rename_all = "camelCase")]
        $(#[$meta])*
        pub struct $name $fields

        impl super::command::Command for $name {
            const METHOD: &str = $method;
            type Reply = $reply;
        }
    )+};
}

/// Structs that are read. A field that is missing or `null` gets its default value.
macro_rules! received {
    ($($(#[$meta:meta])* $name:ident {$($(#[$field_meta:meta])* pub $field:ident: $type:ty),+ $(,)?})+) => {$(
        #[derive(Clone, Debug, Default, serde::Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        $(#[$meta])*
        pub struct $name {$(
            $(#[$field_meta])*
            #[serde(deserialize_with = "super::command::or_default")]
            pub $field: $type,
        )+}
    )+};
}

/// An enum of the protocol's words. A word that we do not know is kept as `Other`.
macro_rules! string_enum {
    ($(#[$meta:meta])* enum $name:ident { $($variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(from = "String", into = "String")]
        pub enum $name {
            $($variant,)+
            Other(String),
        }

        impl $name {
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $word,)+
                    Self::Other(word) => word,
                }
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::Other(String::new())
            }
        }

        impl From<&str> for $name {
            fn from(word: &str) -> Self {
                match word {
                    $($word => Self::$variant,)+
                    other => Self::Other(other.into()),
                }
            }
        }

        impl From<String> for $name {
            fn from(word: String) -> Self {
                word.as_str().into()
            }
        }

        impl From<$name> for String {
            fn from(word: $name) -> Self {
                word.as_str().into()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.as_str())
            }
        }
    };
}

pub(crate) use {commands, received, string_enum};
