//! The browser's tabs, and its user contexts with their cookies and storage.

use serde_json::{Value, json};
use url::Url;

use crate::bidi::UserContextId;
use crate::bidi::protocol::script::AddPreloadScript;
use crate::bidi::protocol::storage::Cookie;
use crate::command::library::{ContextMethod, Params};
use crate::driver::{Tab, as_function};
use crate::handlers::job::Job;
use crate::model::urls::origin_of;
use crate::persist::storage_file::{Site, StorageState, write_cookie};
use crate::wire::{Error, Result};

pub async fn run(mut job: Job, method: ContextMethod, params: &Params) -> Result<Value> {
    let id = params.text("userContext").map_or(UserContextId::initial(), UserContextId::from);
    job.user_context = job.workspace.user_context_named(id);
    job.guard(carry_out(&job, method, params)).await
}

async fn carry_out(job: &Job, method: ContextMethod, params: &Params) -> Result<Value> {
    let Job { workspace, user_context, storage, .. } = job;
    let page = |tab: Tab| json!({"context": tab.id(), "userContext": user_context.id()});
    match method {
        ContextMethod::FirstPage => match user_context.tabs().into_iter().next() {
            Some(tab) => return Ok(page(tab)),
            None => return user_context.open_tab().await.map(page),
        },
        ContextMethod::NewPage => return user_context.open_tab().await.map(page),
        ContextMethod::Pages => {
            let describe = |tab: &Tab| json!({"context": tab.id(), "url": tab.url(), "userContext": tab.user_context().id()});
            return Ok(json!({"pages": workspace.tabs().iter().map(describe).collect::<Value>()}));
        }
        ContextMethod::NewContext => {
            return Ok(json!({"userContext": workspace.create_user_context().await?.id()}));
        }
        ContextMethod::Cookies => {
            return Ok(json!({"cookies": cookies(job, params.optional("urls")?.unwrap_or_default()).await?}));
        }
        ContextMethod::Storage => {
            let origins: Vec<_> =
                storage.shown_sites(user_context).await?.iter().filter_map(describe_site).collect();
            return Ok(json!({"cookies": cookies(job, Vec::new()).await?, "origins": origins}));
        }
        ContextMethod::AddInitScript => {
            let script = AddPreloadScript {
                function_declaration: as_function(params.text("script")?),
                user_contexts: Some(vec![user_context.id()]),
                ..AddPreloadScript::default()
            };
            return Ok(json!({"script": workspace.browser().add_preload_script(script).await?}));
        }
        ContextMethod::SetCookies => {
            let given = StorageState::from_json(&json!({"cookies": params.json("cookies")}), "")?;
            user_context.set_cookies(&given.cookies).await?;
        }
        ContextMethod::ClearCookies => user_context.delete_cookies(None).await?,
        ContextMethod::SetStorage => {
            set_storage(
                job,
                StorageState::from_json(params.json("state"), &origin_of(&job.frame.known_url()))?,
            )
            .await?
        }
        ContextMethod::ClearStorage => {
            user_context.delete_cookies(None).await?;
            storage.clear_shown_sites(user_context).await?;
        }
    }
    Ok(json!({}))
}

/// Those for any of `urls`, or all if there are none.
async fn cookies(job: &Job, urls: Vec<String>) -> Result<Vec<Value>> {
    let parse = |url: &String| {
        Url::parse(url).map_err(|reason| Error::invalid(format!("invalid URL {url:?}: {reason}")))
    };
    let urls = urls.iter().map(parse).collect::<Result<Vec<_>>>()?;
    let mut cookies = job.user_context.cookies().await?;
    cookies.retain(|cookie| urls.is_empty() || urls.iter().any(|url| is_for(cookie, url)));
    let describe = |cookie: &Cookie| {
        let mut described = write_cookie(cookie);
        described["httpOnly"] = cookie.http_only.into();
        described["secure"] = cookie.secure.into();
        described
    };
    Ok(cookies.iter().map(describe).collect())
}

fn is_for(Cookie { domain, path, .. }: &Cookie, url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let is_its_host =
        host == domain.trim_start_matches('.') || domain.starts_with('.') && host.ends_with(domain);
    let below = url.path().strip_prefix(path.trim_end_matches('/'));
    is_its_host && below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn describe_site(Site { origin, local, session }: &Site) -> Option<Value> {
    let [local, session] = [local, session].map(|items| {
        items.iter().map(|(name, value)| json!({"name": name, "value": value})).collect::<Vec<_>>()
    });
    let is_used = !local.is_empty() || !session.is_empty();
    is_used.then(|| json!({"origin": origin, "localStorage": local, "sessionStorage": session}))
}

/// Storage is written through a tab, so a context that has none gets one for the while.
async fn set_storage(Job { call, storage, user_context, .. }: &Job, state: StorageState) -> Result<()> {
    if let Some(tab) = user_context.tabs().first() {
        return storage.import(call, user_context, &tab.main_frame(), state).await.map(drop);
    }
    let tab = user_context.open_tab().await?;
    let restored = storage.import(call, user_context, &tab.main_frame(), state).await;
    tab.close().await?;
    restored.map(drop)
}
