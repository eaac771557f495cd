//! Cookies: the `Storage` domain, and the one command for them that only `Network` has.

use serde::Serialize;
use serde_json::Value;

use super::command::{Empty, commands};
use crate::bridge::ids::BrowserContextId;
use crate::bridge::macros::{incoming, outgoing};

commands! {
    ClearCookies = "Storage.clearCookies" => Empty;
    GetCookies = "Storage.getCookies" => Cookies;
    SetCookies = "Storage.setCookies" => Empty;
    DeleteCookies = "Network.deleteCookies" => Empty;
}

outgoing! {
    struct ClearCookies {} optional { browser_context_id: BrowserContextId }
    struct GetCookies {} optional { browser_context_id: BrowserContextId }
    struct SetCookies { cookies: Vec<CookieParam> } optional { browser_context_id: BrowserContextId }
    struct DeleteCookies { name: String, domain: String, path: String }
        optional { partition_key: PartitionKey }
    /// The fields that are JSON values come from the client's `goog:` fields, and Chrome checks them.
    #[derive(Default)]
    struct CookieParam { name: String, value: String, domain: String, path: String } optional {
        http_only: bool,
        secure: bool,
        same_site: &'static str,
        expires: f64,
        url: Value,
        priority: Value,
        source_scheme: Value,
        source_port: Value,
        partition_key: Value,
    }
}

incoming! {
    struct Cookies { cookies: Vec<Cookie> }
    struct Cookie {
        name: String,
        value: String,
        domain: String,
        path: String,
        size: u64,
        http_only: bool,
        secure: bool,
        same_site: Option<String>,
        /// Seconds since the epoch, or -1 for a session cookie.
        expires: Option<f64>,
        priority: Option<String>,
        source_scheme: Option<String>,
        source_port: Option<i64>,
        partition_key: Option<PartitionKey>,
    }
    #[derive(Clone, Serialize)]
    struct PartitionKey { top_level_site: String, has_cross_site_ancestor: bool }
}
