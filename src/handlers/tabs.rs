//! Opening, choosing and closing tabs, and choosing a frame.

use serde_json::json;

use super::job::Job;
use super::navigation;
use crate::command::Tabs;
use crate::driver::element::FrameInfo;
use crate::driver::{Tab, Workspace};
use crate::model::urls;
use crate::wire::{Code, Error, Outcome, Result};

pub async fn run(job: &Job, command: Tabs) -> Result<Outcome> {
    let Job { call, workspace, frame, .. } = job;
    match command {
        Tabs::List {} => Ok(list(workspace)),
        Tabs::New { url } => {
            let url = url.as_deref().map(urls::complete).transpose()?;
            let tab = job.user_context.open_tab().await?;
            tab.make_current();
            let Some(url) = url else { return Ok(Outcome::text("New page opened")) };
            let arrival = navigation::go(job, &tab.main_frame(), &url).await?;
            Ok(Outcome::new(format!("New page opened and navigated to {url}"), json!(arrival)))
        }
        Tabs::Switch { page, index, url } => {
            let index = index.or_else(|| page.as_ref()?.parse().ok());
            let tab = match (url.or(page), index) {
                (_, Some(index)) => by_index(workspace, index)?,
                (Some(part), None) => by_url(workspace, &part)?,
                (None, None) => return Err(Error::invalid("index or url is required")),
            };
            tab.activate().await?;
            let data = json!({"index": tab.index(), "url": tab.url(), "context": tab.id()});
            Ok(Outcome::new(format!("Switched to page: {}", tab.id()), data))
        }
        Tabs::Close { index } => {
            let index = index.or_else(|| frame.tab().index()).unwrap_or(0);
            let tab = by_index(workspace, index)?;
            job.storage.before_closing(&tab).await;
            tab.close().await?;
            workspace.current_tab().bring_to_front().await?;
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

fn list(workspace: &Workspace) -> Outcome {
    let current = workspace.current_tab();
    let (mut text, mut data) = (String::new(), Vec::new());
    for (index, tab) in workspace.tabs().iter().enumerate() {
        let url = tab.url();
        text += &format!("[{index}] {url}\n");
        data.push(
            json!({"index": index, "url": url, "context": tab.id(), "current": tab.id() == current.id()}),
        );
    }
    Outcome::new(text, data.into())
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
