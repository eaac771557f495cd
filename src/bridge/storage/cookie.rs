//! Cookies in BiDi's shapes, converted from and to Chrome's. Fields that the standard lacks have
//! the prefix `goog:`.

use serde::Deserialize;
use serde_json::Value;

use crate::bridge::cdp::storage::{self, CookieParam, PartitionKey};
use crate::bridge::json::Bytes;
use crate::bridge::macros::outgoing;

outgoing! {
    /// A `network.Cookie`.
    struct Cookie {
        name: String,
        value: Bytes,
        domain: String,
        path: String,
        size: u64,
        http_only: bool,
        secure: bool,
        same_site: String,
    } optional {
        expiry: u64,
        #[serde(rename = "goog:priority")]
        priority: String,
        #[serde(rename = "goog:sourceScheme")]
        source_scheme: String,
        #[serde(rename = "goog:sourcePort")]
        source_port: i64,
        #[serde(rename = "goog:partitionKey")]
        partition_key: PartitionKey,
    }
}

impl From<storage::Cookie> for Cookie {
    fn from(cookie: storage::Cookie) -> Self {
        Self {
            name: cookie.name,
            value: Bytes::String(cookie.value),
            domain: cookie.domain,
            path: cookie.path,
            size: cookie.size,
            http_only: cookie.http_only,
            secure: cookie.secure,
            same_site: cookie.same_site.as_deref().unwrap_or("default").to_lowercase(),
            expiry: cookie.expires.filter(|at| *at >= 0.0).map(|at| at.round() as u64),
            priority: cookie.priority,
            source_scheme: cookie.source_scheme,
            source_port: cookie.source_port,
            partition_key: cookie.partition_key,
        }
    }
}

/// A `storage.PartialCookie`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PartialCookie {
    name: String,
    value: Bytes,
    domain: String,
    path: Option<String>,
    http_only: Option<bool>,
    secure: Option<bool>,
    same_site: Option<SameSite>,
    expiry: Option<f64>,
    #[serde(rename = "goog:url")]
    url: Option<Value>,
    #[serde(rename = "goog:priority")]
    priority: Option<Value>,
    #[serde(rename = "goog:sourceScheme")]
    source_scheme: Option<Value>,
    #[serde(rename = "goog:sourcePort")]
    source_port: Option<Value>,
    #[serde(rename = "goog:partitionKey")]
    partition_key: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SameSite {
    Strict,
    Lax,
    None,
    Default,
}

impl SameSite {
    /// The value in `Set-Cookie`, which is also Chrome's.
    pub fn attribute(self) -> Option<&'static str> {
        match self {
            Self::Strict => Some("Strict"),
            Self::Lax => Some("Lax"),
            Self::None => Some("None"),
            Self::Default => None,
        }
    }
}

impl From<PartialCookie> for CookieParam {
    fn from(cookie: PartialCookie) -> Self {
        Self {
            name: cookie.name,
            value: cookie.value.to_text(),
            domain: cookie.domain,
            path: cookie.path.unwrap_or_else(|| "/".into()),
            http_only: cookie.http_only,
            secure: cookie.secure,
            same_site: cookie.same_site.and_then(SameSite::attribute),
            expires: cookie.expiry,
            url: cookie.url,
            priority: cookie.priority,
            source_scheme: cookie.source_scheme,
            source_port: cookie.source_port,
            partition_key: cookie.partition_key,
        }
    }
}
