//! The storage file: Vibium's layout, with Playwright's `origins` for any further site. A cookie
//! extension's export, which is a bare list of cookies, is read too.

use serde::Deserialize;
use serde_json::{Value, json};

use super::databases::Databases;
use super::items::Items;
pub use super::items::Site;
use crate::bidi::protocol::network::Bytes;
use crate::bidi::protocol::storage::{Cookie, PartitionKey, SameSite};
use crate::model::urls::origin_of;
use crate::wire::{Error, Result};

#[derive(Debug, Default, PartialEq)]
pub struct StorageState {
    pub cookies: Vec<Cookie>,
    /// The origin of the page, with both its areas.
    pub page: Option<Site>,
    pub others: Vec<Site>,
    pub databases: Vec<Databases>,
}

/// A cookie as any of these programs writes it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a cookie")]
struct FileCookie {
    name: String,
    value: Value,
    domain: Option<String>,
    url: Option<String>,
    path: Option<String>,
    http_only: Option<bool>,
    secure: Option<bool>,
    same_site: Option<String>,
    /// Seconds; -1 marks a session cookie.
    #[serde(alias = "expires", alias = "expirationDate")]
    expiry: Option<f64>,
    /// Extensions say so here, where others put a dot before the domain.
    host_only: Option<bool>,
    partition_key: Option<FilePartition>,
    #[serde(rename = "_crHasCrossSiteAncestor")]
    cross_site: Option<bool>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "partitionKey must be a site, or an object with a topLevelSite")]
enum FilePartition {
    Site(String),
    Key(PartitionKey),
}

impl StorageState {
    pub fn to_json(&self) -> Value {
        let page = self.page.as_ref().map(|Site { origin, local, session }| {
            json!({"localStorage": local, "origin": origin, "sessionStorage": session})
        });
        let cookies: Vec<_> = self.cookies.iter().map(write_cookie).collect();
        let mut file = json!({"cookies": cookies, "storage": page});
        let site = |Site { origin, local, .. }: &Site| {
            let items: Vec<_> =
                local.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
            json!({"origin": origin, "localStorage": items})
        };
        let mut origins: Vec<_> = self.others.iter().map(site).collect();
        for Databases { origin, json, .. } in &self.databases {
            let index = origins.iter().position(|known| known["origin"] == *origin).unwrap_or_else(|| {
                let page = self.page.clone().filter(|page| page.origin == *origin);
                origins
                    .push(site(&page.unwrap_or_else(|| Site { origin: origin.clone(), ..Site::default() })));
                origins.len() - 1
            });
            origins[index]["indexedDB"] = crate::bidi::json::parse(json.as_bytes()).unwrap_or_default();
        }
        if !origins.is_empty() {
            file["origins"] = origins.into();
        }
        file
    }

    /// `current` is the origin of the page, to which storage belongs that names none.
    pub fn from_json(file: &Value, current: &str) -> Result<Self> {
        if file.as_array().is_some_and(|cookies| !cookies.is_empty()) {
            return Self::from_json(&json!({"cookies": file}), current);
        }
        if ["cookies", "storage", "origins"].iter().all(|key| file.get(key).is_none()) {
            return Err(Error::invalid(
                "it is no storage state: it has no \"cookies\", \"storage\" or \"origins\"",
            ));
        }
        if let Some(key) = ["localStorage", "sessionStorage"].into_iter().find(|key| file.get(key).is_some())
        {
            return Err(Error::invalid(format!("{key} belongs in \"storage\", beside its \"origin\"")));
        }
        let page = Some(&file["storage"]).filter(|page| !page.is_null());
        Ok(Self {
            cookies: each(file, "cookies", read_cookie)?,
            page: page
                .map(|page| read_page(page, current))
                .transpose()
                .map_err(|error| error.context("storage"))?,
            others: each(file, "origins", read_site)?,
            databases: each(file, "origins", read_databases)?.into_iter().flatten().collect(),
        })
    }
}

pub fn write_cookie(cookie: &Cookie) -> Value {
    let Cookie { name, domain, path, .. } = cookie;
    let value = cookie.value.to_text();
    let partition = cookie.partition_key.as_ref();
    // Vibium calls an unset one `none`. Beside `secure`, that would come back as a wider one.
    let same_site = match &cookie.same_site {
        SameSite::Default if cookie.secure => &SameSite::Lax,
        SameSite::Default => &SameSite::None,
        named => named,
    };
    let mut written = json!({
        "name": name,
        "value": value,
        "domain": domain,
        "path": path,
        "httpOnly": cookie.http_only.then_some(true),
        "secure": cookie.secure.then_some(true),
        "sameSite": same_site,
        "size": name.len() + value.len(),
        "expiry": cookie.expiry.map(|seconds| seconds as u64),
        "partitionKey": partition.map(|key| &key.top_level_site),
        "_crHasCrossSiteAncestor": partition.map(|key| key.has_cross_site_ancestor),
    });
    if let Some(fields) = written.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    written
}

fn each<T>(parent: &Value, key: &str, read: impl Fn(&Value) -> Result<T>) -> Result<Vec<T>> {
    match &parent[key] {
        Value::Null => Ok(Vec::new()),
        Value::Array(items) => {
            let read = |(index, item)| read(item).map_err(|error| error.context(format!("{key}[{index}]")));
            items.iter().enumerate().map(read).collect()
        }
        _ => Err(Error::invalid(format!("{key} must be a list"))),
    }
}

fn read_databases(site: &Value) -> Result<Option<Databases>> {
    let check = |database: &Value| {
        let is_whole =
            database["name"].is_string() && database["version"].is_u64() && database["stores"].is_array();
        is_whole.then_some(()).ok_or_else(|| Error::invalid("a database needs a name, a version and stores"))
    };
    if each(site, "indexedDB", check)?.is_empty() {
        return Ok(None);
    }
    Ok(Some(Databases {
        origin: read_site(site)?.origin,
        json: site["indexedDB"].to_string().into(),
        left_out: Vec::new(),
    }))
}

fn read_cookie(given: &Value) -> Result<Cookie> {
    let cookie = FileCookie::deserialize(given).map_err(|error| Error::invalid(error.to_string()))?;
    let url = cookie.url.and_then(|url| url::Url::parse(&url).ok());
    let domain =
        cookie.domain.or_else(|| Some(url.as_ref()?.host_str()?.into())).filter(|domain| !domain.is_empty());
    let domain = domain.map(|domain| match cookie.host_only {
        Some(is_exact) => format!("{}{}", if is_exact { "" } else { "." }, domain.trim_start_matches('.')),
        None => domain,
    });
    let same_site = match cookie.same_site.unwrap_or_default().to_ascii_lowercase().as_str() {
        "" | "default" | "unspecified" => SameSite::Default,
        "no_restriction" => SameSite::None,
        known @ ("strict" | "lax" | "none") => known.into(),
        other => return Err(Error::invalid(format!("sameSite is {other:?}; use Strict, Lax or None"))),
    };
    let cross_site = cookie.cross_site.unwrap_or(true);
    Ok(Cookie {
        value: Bytes::String(text(&cookie.value).map_err(|error| error.context("value"))?),
        name: cookie.name,
        domain: domain.ok_or_else(|| Error::invalid("it needs a domain or a url"))?,
        path: cookie.path.filter(|path| !path.is_empty()).unwrap_or_else(|| "/".into()),
        http_only: cookie.http_only.unwrap_or(false),
        secure: cookie.secure.unwrap_or_else(|| url.is_some_and(|url| url.scheme() == "https")),
        same_site,
        expiry: cookie.expiry.filter(|seconds| *seconds > 0.0),
        partition_key: cookie.partition_key.and_then(|key| {
            let (top_level_site, cross_site) = match key {
                FilePartition::Site(site) => (site, cross_site),
                FilePartition::Key(key) => (key.top_level_site?, key.has_cross_site_ancestor.unwrap_or(true)),
            };
            Some(PartitionKey {
                top_level_site: Some(top_level_site),
                has_cross_site_ancestor: Some(cross_site),
            })
        }),
    })
}

/// Older releases of Vibium wrote `storage` as a string of JSON, without an origin.
fn read_page(given: &Value, current: &str) -> Result<Site> {
    let Value::String(text) = given else { return read_site(given) };
    let mut page: Value =
        serde_json::from_str(text).map_err(|error| Error::invalid(format!("it is not JSON: {error}")))?;
    let Some(fields) = page.as_object_mut().filter(|fields| !fields.contains_key("origin")) else {
        return read_site(&page);
    };
    fields.insert("origin".into(), current.into());
    read_site(&page).map_err(|error| error.context("it names no origin, so it is for the page that is open"))
}

fn read_site(given: &Value) -> Result<Site> {
    let (local, session) = (read_items(given, "localStorage")?, read_items(given, "sessionStorage")?);
    let named = given["origin"].as_str().unwrap_or_default();
    let origin = origin_of(named);
    let has_storage = ["http://", "https://", "file://"].iter().any(|scheme| origin.starts_with(scheme));
    if !given.is_object() || !(has_storage || local.is_empty() && session.is_empty()) {
        return Err(Error::invalid(format!("the origin {named:?} is not like https://example.com")));
    }
    Ok(Site { origin, local, session })
}

/// Vibium writes an object, and Playwright a list of names and values.
fn read_items(site: &Value, key: &str) -> Result<Items> {
    if let Value::Object(items) = &site[key] {
        let item = |(name, value): (&String, _)| {
            Ok((name.clone(), text(value).map_err(|error| error.context(format!("{key}[{name:?}]")))?))
        };
        return items.iter().map(item).collect::<Result<_>>().map(Items::new);
    }
    let item = |item: &Value| {
        let field = |field| text(&item[field]).map_err(|error| error.context(field));
        Ok((field("name")?, field("value")?))
    };
    Ok(Items::new(each(site, key, item)?.into_iter().collect()))
}

/// Browsers store only text; a number or a boolean that was typed without quotes means its text.
fn text(value: &Value) -> Result<String> {
    <String as crate::command::Argument>::read(value).ok_or_else(|| Error::invalid("it must be a string"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_playwrights_survives_our_own_layout() {
        let read = StorageState::from_json(&json!({
            "cookies": [
                {"name": "a", "value": "1", "domain": ".shop.test", "path": "/", "expires": -1, "sameSite": "Lax"},
                {"name": "b", "value": "2", "url": "https://pay.test/", "expires": 4e9, "sameSite": "None", "partitionKey": "https://shop.test"},
            ],
            "origins": [{"origin": "https://shop.test/", "localStorage": [{"name": "k", "value": "v"}]}],
        }), "")
        .unwrap();
        assert_eq!((read.cookies[0].expiry, read.cookies[0].same_site.as_str()), (None, "lax"));
        assert_eq!((read.cookies[1].domain.as_str(), read.cookies[1].secure), ("pay.test", true));
        assert_eq!(read.others[0].origin, "https://shop.test");
        assert_eq!(StorageState::from_json(&read.to_json(), "").unwrap(), read);
    }

    #[test]
    fn a_fault_is_named_with_its_place() {
        for (file, words) in [
            (json!([]), "no storage state"),
            (json!({"cookies": [], "localStorage": {"k": "v"}}), "localStorage belongs in"),
            (json!({"cookies": {}}), "cookies must be a list"),
            (json!({"cookies": [{"name": "a", "value": "1"}]}), "cookies[0]: it needs a domain"),
            (json!({"storage": {"origin": "shop.test", "localStorage": {"k": "v"}}}), "storage: the origin"),
            (
                json!({"origins": [{"origin": "https://a.test", "localStorage": [{"name": "k"}]}]}),
                "localStorage[0]: value",
            ),
        ] {
            let message = StorageState::from_json(&file, "").unwrap_err().message;
            assert!(message.contains(words), "{message}");
        }
    }
}
