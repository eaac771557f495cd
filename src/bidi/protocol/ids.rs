//! The endpoint's names for things. Each is a type of its own, so that none can pass for another.

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$meta:meta])* $name:ident,)+) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(String);

        impl From<&str> for $name {
            fn from(id: &str) -> Self {
                Self(id.into())
            }
        }

        impl From<String> for $name {
            fn from(id: String) -> Self {
                Self(id)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.0)
            }
        }
    )+};
}

ids! {
    /// A browsing context: a tab or a frame.
    ContextId,
    /// A set of tabs with cookies and storage of their own.
    UserContextId,
    NavigationId,
    DownloadId,
    RequestId,
    InterceptId,
    CollectorId,
    PreloadScriptId,
    SubscriptionId,
    WindowId,
    /// A passkey.
    CredentialId,
    /// Keeps a JavaScript value alive until it is disowned.
    ObjectHandle,
    /// Names a DOM node across realms.
    SharedId,
    /// A session of Chrome's own protocol, which has one for each renderer.
    DevToolsSessionId,
    /// Bytes that Chrome holds for us to read.
    StreamId,
}

impl UserContextId {
    /// The user context that every browser starts with.
    pub fn initial() -> Self {
        "default".into()
    }

    pub fn is_initial(&self) -> bool {
        self.0 == "default"
    }
}
