//! The `storage` module: cookies.

use serde::{Deserialize, Serialize};

use super::command::Empty;
use super::ids::UserContextId;
use super::macros::{commands, string_enum};
use super::network::Bytes;

commands! {
    "storage.deleteCookies" => DeleteCookies {
        pub filter: Option<CookieFilter>,
        pub partition: Option<Partition>,
    } -> Empty;

    "storage.getCookies" => GetCookies {
        pub filter: Option<CookieFilter>,
        pub partition: Option<Partition>,
    } -> Cookies;

    "storage.setCookie" => SetCookie { pub cookie: NewCookie, pub partition: Option<Partition> } -> Empty;
}

#[derive(Debug, Deserialize)]
pub struct Cookies {
    pub cookies: Vec<Cookie>,
}

/// A `network.Cookie`. Checkpoints store this shape.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: Bytes,
    pub domain: String,
    pub path: String,
    pub http_only: bool,
    pub secure: bool,
    pub same_site: SameSite,
    /// Seconds since the epoch; absent on a session cookie.
    pub expiry: Option<f64>,
    #[serde(rename = "goog:partitionKey")]
    pub partition_key: Option<PartitionKey>,
}

/// A cookie to be stored. Browsers report an expiry with a fraction, but take only whole seconds.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize)]
pub struct NewCookie {
    #[serde(flatten)]
    cookie: Cookie,
    expiry: Option<u64>,
}

impl From<Cookie> for NewCookie {
    fn from(mut cookie: Cookie) -> Self {
        // Chrome reports an unset SameSite as `none`, and drops a `none` without Secure in silence.
        let is_unset = cookie.same_site == SameSite::default();
        if is_unset || cookie.same_site == SameSite::None && !cookie.secure {
            cookie.same_site = SameSite::Default;
        }
        Self { expiry: cookie.expiry.take().map(|seconds| seconds as u64), cookie }
    }
}

string_enum! {
    enum SameSite {
        Default = "default",
        Lax = "lax",
        None = "none",
        Strict = "strict",
    }
}

/// The site under which Chrome keeps a partitioned cookie.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PartitionKey {
    pub top_level_site: Option<String>,
    pub has_cross_site_ancestor: Option<bool>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize)]
pub struct CookieFilter {
    pub name: String,
    pub domain: Option<String>,
    pub path: Option<String>,
}

/// The cookie jar of one user context.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename = "storageKey", rename_all = "camelCase")]
pub struct Partition {
    pub user_context: UserContextId,
}
