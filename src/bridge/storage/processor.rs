//! The commands that read, set and delete cookies.

use futures_util::future::try_join_all;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::cookie::{Cookie, PartialCookie, SameSite};
use crate::bridge::attached::guard;
use crate::bridge::cdp::storage::{
    ClearCookies, CookieParam, DeleteCookies, GetCookies, PartitionKey, SetCookies,
};
use crate::bridge::error::{Code, Result, invalid, refused_as};
use crate::bridge::ids::{BROWSER, BrowserContextId, FrameId, UserContextId};
use crate::bridge::json::{Bytes, present, to_json};
use crate::bridge::macros::outgoing;
use crate::bridge::state::Bridge;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum PartitionDescriptor {
    Context { context: FrameId },
    StorageKey { user_context: Option<UserContextId>, source_origin: Option<String> },
}

outgoing! {
    /// The cookies that a command is about. It is written as a `storage.PartitionKey`.
    struct Partition {
        user_context: UserContextId,
        #[serde(skip)]
        browser_context_id: Option<BrowserContextId>,
    } optional {
        /// The top-level site of partitioned cookies.
        #[serde(rename = "sourceOrigin")]
        site: String,
    }
}

impl Partition {
    fn resolve(bridge: &Bridge, descriptor: Option<PartitionDescriptor>) -> Result<Self> {
        let state = bridge.state();
        let (user_context, origin) = match descriptor {
            Some(PartitionDescriptor::Context { context }) => {
                (state.contexts.get(&context)?.user_context.clone(), None)
            }
            Some(PartitionDescriptor::StorageKey { user_context, source_origin }) => {
                (user_context.unwrap_or_default(), source_origin)
            }
            None => (UserContextId::default(), None),
        };
        let site = origin.map(|origin| match url::Url::parse(&origin) {
            Ok(url) if url.has_host() => format!("{}://{}", url.scheme(), url.host_str().unwrap_or_default()),
            _ => origin,
        });
        Ok(Self {
            browser_context_id: state.user_contexts.browser_context(&user_context)?,
            user_context,
            site,
        })
    }

    fn contains(&self, cookie: &Cookie) -> bool {
        let cookie_site = cookie.partition_key.as_ref().map(|key| &key.top_level_site);
        self.site.is_none() || self.site.as_ref() == cookie_site
    }

    async fn find_cookies(&self, bridge: &Bridge, filter: &CookieFilter) -> Result<Vec<Cookie>> {
        filter.check()?;
        let command = GetCookies { browser_context_id: self.browser_context_id.clone() };
        let cookies = bridge.cdp.send(&BROWSER, command).await?.cookies.into_iter().map(Cookie::from);
        Ok(cookies.filter(|cookie| self.contains(cookie) && filter.matches(cookie)).collect())
    }

    async fn set_cookies(&self, bridge: &Bridge, cookies: Vec<CookieParam>) -> Result<()> {
        let command = SetCookies { cookies, browser_context_id: self.browser_context_id.clone() };
        bridge.cdp.send(&BROWSER, command).await.map(drop).map_err(refused_as(Code::UnableToSetCookie))
    }
}

#[derive(Default, Deserialize)]
struct CookieFilter {
    /// `null` is refused, because a filter that it emptied would delete every cookie.
    #[serde(default, deserialize_with = "present")]
    value: Option<Bytes>,
    /// The specification lets a filter name any field of a cookie, extensions included.
    #[serde(flatten)]
    fields: Map<String, Value>,
}

impl CookieFilter {
    fn is_empty(&self) -> bool {
        self.value.is_none() && self.fields.is_empty()
    }

    fn check(&self) -> Result<()> {
        let fits = |key: &str, value: &Value| match key {
            "name" | "domain" | "path" => value.is_string(),
            "size" | "expiry" => value.is_u64(),
            "httpOnly" | "secure" => value.is_boolean(),
            "sameSite" => SameSite::deserialize(value).is_ok(),
            _ => true,
        };
        match self.fields.iter().find(|(key, value)| !fits(key, value)) {
            Some((key, value)) => Err(invalid(format!("a cookie's {key} cannot be {value}"))),
            None => Ok(()),
        }
    }

    fn matches(&self, cookie: &Cookie) -> bool {
        if self.is_empty() {
            return true;
        }
        let written = to_json(cookie);
        self.value.as_ref().is_none_or(|value| value.to_text() == cookie.value.to_text())
            && self.fields.iter().all(|(key, wanted)| written[key] == *wanted)
    }
}

#[derive(Deserialize)]
pub struct CookieQuery {
    #[serde(default)]
    filter: CookieFilter,
    partition: Option<PartitionDescriptor>,
}

outgoing! {
    struct GetCookiesResult { cookies: Vec<Cookie>, partition_key: Partition }
    /// The result of setting or deleting cookies.
    struct ChangeCookiesResult { partition_key: Partition }
}

pub async fn get_cookies(bridge: &Bridge, CookieQuery { filter, partition }: CookieQuery) -> Result<Value> {
    let partition = Partition::resolve(bridge, partition)?;
    let cookies = partition.find_cookies(bridge, &filter).await?;
    Ok(to_json(GetCookiesResult { cookies, partition_key: partition }))
}

pub async fn delete_cookies(
    bridge: &Bridge,
    CookieQuery { filter, partition }: CookieQuery,
) -> Result<Value> {
    let partition = Partition::resolve(bridge, partition)?;
    if filter.is_empty() && partition.browser_context_id.is_none() {
        guard::refuse_if_attached(&bridge.state(), "clearing all cookies")?;
    }
    if filter.is_empty() && partition.site.is_none() {
        let command = ClearCookies { browser_context_id: partition.browser_context_id.clone() };
        bridge.cdp.send(&BROWSER, command).await?;
    } else {
        delete_each(bridge, &partition, partition.find_cookies(bridge, &filter).await?).await?;
    }
    Ok(to_json(ChangeCookiesResult { partition_key: partition }))
}

async fn delete_each(bridge: &Bridge, partition: &Partition, cookies: Vec<Cookie>) -> Result<()> {
    let session = {
        let state = bridge.state();
        let tab = state.contexts.tabs().find(|tab| tab.user_context == partition.user_context);
        tab.map(|tab| tab.session.clone())
    };
    // Only a tab's session can delete one cookie. Without a tab, an expired cookie replaces it.
    let Some(session) = session else {
        return partition.set_cookies(bridge, cookies.into_iter().map(expired).collect()).await;
    };
    let delete = |Cookie { name, domain, path, partition_key, .. }| {
        bridge.cdp.send(&session, DeleteCookies { name, domain, path, partition_key })
    };
    try_join_all(cookies.into_iter().map(delete)).await?;
    Ok(())
}

fn expired(cookie: Cookie) -> CookieParam {
    CookieParam {
        name: cookie.name,
        value: "x".into(),
        domain: cookie.domain,
        path: cookie.path,
        secure: Some(cookie.secure),
        expires: Some(1.0),
        partition_key: cookie.partition_key.map(to_json),
        ..CookieParam::default()
    }
}

#[derive(Deserialize)]
pub struct SetCookie {
    cookie: PartialCookie,
    partition: Option<PartitionDescriptor>,
}

pub async fn set_cookie(bridge: &Bridge, SetCookie { cookie, partition }: SetCookie) -> Result<Value> {
    let partition = Partition::resolve(bridge, partition)?;
    let mut cookie = CookieParam::from(cookie);
    if let Some(top_level_site) = partition.site.clone() {
        cookie.partition_key = Some(to_json(PartitionKey { top_level_site, has_cross_site_ancestor: false }));
    }
    partition.set_cookies(bridge, vec![cookie]).await?;
    Ok(to_json(ChangeCookiesResult { partition_key: partition }))
}
