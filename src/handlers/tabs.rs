//! Opening, choosing and closing tabs, and choosing a frame.

use serde_json::{Value, json};

use super::job::Job;
use super::navigation;
use crate::bidi::protocol::attached::OtherTab;
use crate::command::Tabs;
use crate::driver::element::FrameInfo;
use crate::driver::{Tab, Workspace};
use crate::model::urls;
use crate::wire::{Code, Error, Outcome, Result};

pub async fn run(job: &Job, command: Tabs) -> Result<Outcome> {
    let Job { call, workspace, frame, .. } = job;
    match command {
        Tabs::List { all } => list(workspace, all).await,
        Tabs::New { url, isolated } => open(job, url.as_deref(), isolated).await,
        Tabs::Claim { tab } => {
            let tab = workspace.claim(&to_claim(workspace, &tab).await?.context).await?;
            tab.activate().await?;
            Ok(Outcome::new(
                format!("Claimed page {}: {}", tab.index().unwrap_or(0), tab.url()),
                describe(&tab),
            ))
        }
        Tabs::Switch { page, index, url, front } => {
            let index = index.or_else(|| page.as_ref()?.parse().ok());
            let tab = match (url.or(page), index) {
                (_, Some(index)) => by_index(workspace, index)?,
                (Some(part), None) => workspace.page(&part).or_else(|_| by_url(workspace, &part))?,
                (None, None) => job.page.clone().ok_or_else(|| Error::invalid("index or url is required"))?,
            };
            tab.activate().await?;
            if front {
                tab.bring_to_front().await?;
            }
            Ok(Outcome::new(format!("Switched to page: {}", tab.id()), describe(&tab)))
        }
        Tabs::Close { page, index } => {
            let tab = match (index.or_else(|| page.as_ref()?.parse().ok()), page) {
                (Some(index), _) => by_index(workspace, index)?,
                (None, Some(id)) => workspace.page(&id)?,
                (None, None) => frame.tab(),
            };
            let index = tab.index().unwrap_or(0);
            job.on(tab.main_frame()).storage.before_closing(&tab).await;
            tab.close().await?;
            workspace.current_tab().reveal().await?;
            Ok(Outcome::text(format!("Closed page {index}")))
        }
        Tabs::Frames {} => {
            let frames = frame.list_children(call).await?;
            let data = json!(frames);
            Ok(Outcome::new(
                if frames.is_empty() { "No frames found".into() } else { data.to_string() },
                data,
            ))
        }
        Tabs::Frame { name_or_url } => {
            let frames = frame.list_children(call).await?;
            let missing = || Error::new(Code::NoSuchPage, format!("no frame matching {name_or_url:?}"));
            let found = pick_frame(&frames, &name_or_url).ok_or_else(missing)?;
            workspace.choose_frame(&frame.relative(&found.context));
            Ok(Outcome::new(json!(found).to_string(), json!(found)))
        }
    }
}

async fn open(job: &Job, url: Option<&str>, is_isolated: bool) -> Result<Outcome> {
    let (workspace, url) = (&job.workspace, url.map(urls::complete).transpose()?);
    let tab = if is_isolated {
        workspace.open_isolated_tab().await?
    } else {
        workspace.user_context().open_tab().await?
    };
    tab.make_current();
    let job = job.on(tab.main_frame());
    let (mut text, mut data) =
        (format!("New {}page opened", if is_isolated { "isolated " } else { "" }), json!({}));
    match url {
        Some(url) => {
            data = json!(navigation::go(&job, &job.frame, &url).await?);
            text += &format!(" and navigated to {url}");
        }
        None if !is_isolated => return Ok(Outcome::text(text)),
        None => {}
    }
    if is_isolated {
        text += &format!(" (page: {})", tab.page_id());
    }
    data["page"] = tab.page_id().into();
    Ok(Outcome::new(text, data))
}

fn describe(tab: &Tab) -> Value {
    json!({"index": tab.index(), "url": tab.url(), "context": tab.id(), "page": tab.page_id()})
}

/// The ids are in the text only with `all`, since scripts read the plain lines.
async fn list(workspace: &Workspace, all: bool) -> Result<Outcome> {
    let current = workspace.current_tab();
    let (mut text, mut data) = (String::new(), Vec::new());
    for (index, tab) in workspace.tabs().iter().enumerate() {
        let id = if all { format!(" (page: {})", tab.page_id()) } else { String::new() };
        text += &format!("[{index}] {}{id}\n", tab.url());
        let mut row = describe(tab);
        row["current"] = (tab.id() == current.id()).into();
        row["isolated"] = tab.isolation().is_some().into();
        data.push(row);
    }
    let others = if all { workspace.browser().other_tabs().await? } else { Vec::new() };
    for tab in &others {
        text += &format!("{}\n", other_line(tab));
        let OtherTab { context, url, title, is_held } = tab;
        data.push(json!({"index": null, "url": url, "title": title, "page": context, "current": false, "held": is_held}));
    }
    Ok(Outcome::new(text, data.into()))
}

fn other_line(OtherTab { context, url, title, is_held }: &OtherTab) -> String {
    let holder = if *is_held { ", another session's" } else { "" };
    format!("[-] {} {title:?} (page: {context}{holder})", urls::brief(url))
}

/// The one other tab that `wanted` names. Among several, a guess could take the wrong one of a person's tabs.
async fn to_claim(workspace: &Workspace, wanted: &str) -> Result<OtherTab> {
    if !workspace.browser().is_attached() {
        return Err(Error::new(
            Code::InvalidState,
            "only a session that has attached to a browser has tabs to claim",
        ));
    }
    let mut found = workspace.browser().other_tabs().await?;
    let is_exact = |tab: &OtherTab| tab.context == wanted.into() || tab.url == wanted;
    if found.iter().any(is_exact) {
        found.retain(is_exact);
    } else {
        found.retain(|tab| !wanted.is_empty() && (tab.url.contains(wanted) || tab.title.contains(wanted)));
    }
    match &found[..] {
        [] => Err(Error::new(
            Code::NoSuchPage,
            format!("no other tab matches {wanted:?}; `pages --all` lists them"),
        )),
        [tab] if tab.is_held => Err(Error::new(Code::InvalidState, "another session works in that tab")),
        [tab] => Ok(tab.clone()),
        several => {
            let lines: Vec<_> = several.iter().map(other_line).collect();
            Err(Error::invalid(format!(
                "{} tabs match {wanted:?}; give the id of one:\n{}",
                lines.len(),
                lines.join("\n")
            )))
        }
    }
}

fn by_index(workspace: &Workspace, index: usize) -> Result<Tab> {
    let tabs = workspace.tabs();
    let last = tabs.len().saturating_sub(1);
    let missing = || Error::new(Code::NoSuchPage, format!("page index {index} out of range (0-{last})"));
    tabs.get(index).cloned().ok_or_else(missing)
}

fn by_url(workspace: &Workspace, part: &str) -> Result<Tab> {
    let missing =
        || Error::new(Code::NoSuchPage, format!("no page matching URL {part:?}; `pages` lists them"));
    workspace.tabs().into_iter().find(|tab| tab.url().contains(part)).ok_or_else(missing)
}

/// A name counts before a part of a URL.
pub fn pick_frame<'a>(frames: &'a [FrameInfo], name_or_url: &str) -> Option<&'a FrameInfo> {
    let named = frames.iter().find(|frame| frame.name == name_or_url);
    named.or_else(|| frames.iter().find(|frame| frame.url.contains(name_or_url)))
}
