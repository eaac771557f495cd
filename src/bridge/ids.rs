//! The ids of both protocols, each a type of its own so that one cannot stand in for another.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$meta:meta])* struct $name:ident($inner:ty);)*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        $(#[$meta])*
        #[serde(transparent)]
        pub struct $name($inner);

        impl From<$inner> for $name {
            fn from(id: $inner) -> Self {
                Self(id)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }
    )*};
}

// Ids that Chrome makes.
ids! {
    /// A DevTools session: the connection to one target.
    struct SessionId(String);
    struct TargetId(String);
    /// A frame. BiDi's browsing context has the same id.
    struct FrameId(String);
    /// A document, or the navigation that will bring it.
    struct LoaderId(String);
    /// A request in the `Network` domain and in BiDi. All steps of a redirect share it.
    struct RequestId(String);
    /// One pause of a request in the `Fetch` domain.
    struct PauseId(String);
    /// The id of an execution context that is unique in the browser. BiDi's realm has the same id.
    struct RealmId(String);
    /// The id of an execution context that most commands go by. It is unique in its renderer only.
    #[derive(Copy)]
    struct ExecutionContextId(i64);
    struct BrowserContextId(String);
    /// An object that Chrome keeps alive for us. BiDi's handle has the same id.
    struct ObjectId(String);
    #[derive(Copy)]
    struct BackendNodeId(i64);
    #[derive(Copy, PartialOrd, Ord)]
    struct WindowId(i32);
    struct HistoryEntryId(i64);
    /// A preload script as one session knows it.
    struct InstalledScriptId(String);
    struct DownloadId(String);
    struct AuthenticatorId(String);
}

// Ids that the bridge or its client makes.
ids! {
    struct CollectorId(String);
    struct InputSourceId(String);
    struct InterceptId(String);
    struct NavigationId(String);
    struct PreloadScriptId(String);
    struct SubscriptionId(String);
}

/// The session of the browser process itself.
pub static BROWSER: SessionId = SessionId(String::new());

impl SessionId {
    pub fn is_browser(&self) -> bool {
        *self == BROWSER
    }
}

impl TargetId {
    /// A tab or an out-of-process frame has the id of the frame at its root.
    pub fn root_frame(&self) -> FrameId {
        FrameId(self.0.clone())
    }
}

impl FrameId {
    /// The target that has this frame at its root.
    pub fn target(&self) -> TargetId {
        TargetId(self.0.clone())
    }
}

impl RequestId {
    /// The request for a document has the id of that document's loader.
    pub fn as_loader(&self) -> LoaderId {
        LoaderId(self.0.clone())
    }

    /// The request for a worker's script has the id of that worker.
    pub fn as_target(&self) -> TargetId {
        TargetId(self.0.clone())
    }
}

/// A BiDi user context. All but the default one have the id of their browser context.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct UserContextId(String);

impl Default for UserContextId {
    fn default() -> Self {
        Self("default".into())
    }
}

impl From<&BrowserContextId> for UserContextId {
    fn from(id: &BrowserContextId) -> Self {
        Self(id.0.clone())
    }
}

impl fmt::Display for UserContextId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A random UUID, which is the form that the specification gives the ids that an endpoint makes.
pub fn new_uuid<T: From<String>>() -> T {
    uuid::Uuid::new_v4().to_string().into()
}
