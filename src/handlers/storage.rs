//! Cookies, and the export and restore of a login.

use std::path::Path;

use serde_json::json;

use super::job::Job;
use crate::bidi::json;
use crate::bidi::protocol::network::Bytes;
use crate::bidi::protocol::storage::Cookie;
use crate::blocking;
use crate::command::{Cookies, Passkeys, Storage};
use crate::files::{self, Readers};
use crate::model::urls::origin_of;
use crate::persist::cookies_txt;
use crate::persist::storage_file::{StorageState, write_cookie};
use crate::wire::{Error, NoticeKind, Outcome, Result};

pub async fn cookies(job: &Job, command: Cookies) -> Result<Outcome> {
    match command {
        Cookies::Set { name, value, domain, path }
        | Cookies::ListOrSet { name: Some(name), value: Some(value), domain, path } => {
            let text = format!("Cookie set: {name}={value}");
            let stored =
                async { job.user_context.set_cookies(&[for_page(job, name, value, domain, path)?]).await };
            stored.await.map_err(|error| error.context("failed to set cookie"))?;
            Ok(Outcome::text(text))
        }
        Cookies::ListOrSet { name, .. } => list(job, name.as_deref()).await,
        Cookies::List {} => list(job, None).await,
        Cookies::Clear { name } => {
            job.user_context.delete_cookies(name.as_deref()).await?;
            Ok(Outcome::text(
                name.map_or("All cookies deleted".into(), |name| format!("Cookie {name:?} deleted")),
            ))
        }
    }
}

async fn list(job: &Job, name: Option<&str>) -> Result<Outcome> {
    let mut cookies = job.user_context.cookies().await?;
    cookies.retain(|cookie| name.is_none_or(|name| cookie.name == name));
    let line = |Cookie { name, value, domain, path, .. }: &Cookie| {
        format!("{name}={} (domain={domain}, path={path})", value.to_text())
    };
    let lines: Vec<_> = cookies.iter().map(line).collect();
    let text = if lines.is_empty() { "No cookies".into() } else { lines.join("\n") };
    Ok(Outcome::new(text, cookies.iter().map(write_cookie).collect()))
}

fn for_page(job: &Job, name: String, value: String, domain: Option<String>, path: String) -> Result<Cookie> {
    let own_host = || Some(url::Url::parse(&job.frame.known_url()).ok()?.host_str()?.to_owned());
    let domain = domain.or_else(own_host);
    let domain =
        domain.ok_or_else(|| Error::invalid("the page has no host; open a site first, or give a domain"))?;
    let secure = name.starts_with("__Secure-") || name.starts_with("__Host-");
    Ok(Cookie { name, value: Bytes::String(value), domain, path, secure, ..Cookie::default() })
}

pub async fn passkeys(Job { user_context, workspace, .. }: &Job, command: Passkeys) -> Result<Outcome> {
    workspace.browser().require_bridge("a virtual authenticator")?;
    let held = user_context.passkeys().await?;
    match command {
        Passkeys::Enable {} => user_context
            .set_passkeys(Some(held.unwrap_or_default()))
            .await
            .map(|()| Outcome::text("Virtual authenticator enabled")),
        Passkeys::Disable {} => {
            user_context.set_passkeys(None).await?;
            Ok(Outcome::text(format!(
                "Virtual authenticator removed, with {} passkey(s)",
                held.unwrap_or_default().len()
            )))
        }
        Passkeys::List {} => {
            let held = held.unwrap_or_default();
            let lines: Vec<_> = held
                .iter()
                .map(|it| format!("{} {:?} {}", it.rp_id, it.user_name, it.credential_id))
                .collect();
            let data = held
                .iter()
                .map(|it| json!({"site": it.rp_id, "user": it.user_name, "id": it.credential_id}))
                .collect();
            Ok(Outcome::new(if lines.is_empty() { "No passkeys".into() } else { lines.join("\n") }, data))
        }
    }
}

pub async fn transfer(job: &Job, command: Storage) -> Result<Outcome> {
    let Job { call, storage, frame, user_context, .. } = job;
    match command {
        Storage::Export { output, indexed_db } => {
            let state = storage
                .export(call, frame, indexed_db)
                .await
                .map_err(|error| error.context("failed to get storage"))?;
            let mask = job.network.vault.mask();
            let (file, is_masked) = blocking::run(move || {
                let mut data = state.to_json();
                let whole = (!mask.is_empty()).then(|| data.clone());
                mask.data(&mut data);
                let is_masked = whole.is_some_and(|whole| whole != data);
                (Outcome::new(format!("{data:#}"), data), is_masked)
            })
            .await;
            if is_masked {
                call.notify(
                    NoticeKind::Reformatted,
                    "a stored secret in it is masked, so it may not restore the login",
                );
            }
            let Some(output) = output else { return Ok(file) };
            let path = job.path(&output)?;
            files::save(&path, file.text.into_bytes(), Readers::Owner).await?;
            Ok(Outcome::new(format!("State saved to {output}"), json!({"path": path.display().to_string()})))
        }
        Storage::Restore { path } => {
            let path = job.path(&path)?;
            let restored = async { storage.import(call, user_context, frame, read(job, &path).await?).await };
            let cookies = restored.await.map_err(|error| error.context("failed to restore storage"))?;
            let path = path.display().to_string();
            let text = format!("Storage state restored from {path} ({cookies} cookies)");
            Ok(Outcome::new(text, json!({"path": path, "cookies": cookies})))
        }
    }
}

async fn read(job: &Job, path: &Path) -> Result<StorageState> {
    let text = files::read_text(path).await?;
    let current = origin_of(&job.frame.known_url());
    let parse = move |text: String| {
        if !text.trim_start().starts_with(['{', '[']) {
            return Ok(StorageState { cookies: cookies_txt::parse(&text)?, ..StorageState::default() });
        }
        let file = json::parse(text.as_bytes())
            .map_err(|error| Error::invalid(format!("it is not JSON: {error}")))?;
        StorageState::from_json(&file, &current)
    };
    blocking::if_large(text.len(), move || parse(text)).await.map_err(|error| error.context(path.display()))
}
