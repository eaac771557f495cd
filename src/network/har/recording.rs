//! `har start` to `har stop`. Each entry goes to a file of lines as its request ends, so a crash loses only those under way.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::timeout;

use super::entry::{entry, mask_logins};
use crate::bidi::protocol::network::{Bytes, DataType, Header, NetworkEvent};
use crate::bidi::{Event, EventData};
use crate::driver::Browser;
use crate::files::{self, Readers};
use crate::secrets::{Mask, Vault};
use crate::wire::{Code, Error, Result};
use crate::{blocking, paths};

/// Past this size, entries have no bodies.
const MAX_BYTES: u64 = 1 << 30;
/// How many requests may be under way, and how many may wait to be written.
const MAX_WAITING: usize = 5000;
/// How long `har stop` waits for requests that are under way. Some never end.
const OPEN_PATIENCE: Duration = Duration::from_secs(2);
const BODY_PATIENCE: Duration = Duration::from_secs(10);

/// Clones share it.
#[derive(Clone)]
pub struct Recording {
    file: PathBuf,
    vault: Vault,
    state: Arc<watch::Sender<HarQueue>>,
    /// Held while the file is written.
    writing: Arc<tokio::sync::Mutex<()>>,
}

#[derive(Default)]
struct HarQueue {
    is_on: bool,
    /// The `beforeRequestSent` of each request under way.
    open: VecDeque<Arc<Event>>,
    /// The first and last events of those that have yet to be written.
    ended: VecDeque<(Arc<Event>, Arc<Event>)>,
    /// How many were given up, or could not be written.
    lost: usize,
}

pub struct Saved {
    pub entries: usize,
    /// Requests that had not ended, or could not be written.
    pub left_out: usize,
    pub without_body: usize,
}

impl Recording {
    pub fn new(file: PathBuf, vault: Vault) -> Self {
        Self { file, vault, state: Arc::default(), writing: Arc::default() }
    }

    pub fn is_on(&self) -> bool {
        self.state.borrow().is_on
    }

    /// Takes up a recording that an earlier service began. It blocks.
    pub fn resume(&self) {
        // That service may have been killed in the middle of a line.
        let is_on =
            File::options().append(true).open(&self.file).map(|mut file| _ = file.write_all(b"\n")).is_ok();
        self.state.send_modify(|state| state.is_on = is_on);
    }

    pub async fn start(&self, browser: &Browser) -> Result<()> {
        if self.is_on() {
            return Err(Error::new(
                Code::InvalidState,
                "a HAR recording is already on; `har stop -o FILE` ends it",
            ));
        }
        browser.keep_bodies().await?;
        let file = self.file.clone();
        blocking::run(move || {
            paths::make_private(file.parent().unwrap_or(&file))
                .and_then(|()| paths::write_private(&file, b"", false))
        })
        .await?;
        self.state.send_replace(HarQueue { is_on: true, ..HarQueue::default() });
        Ok(())
    }

    /// The requests of the browser before will never end.
    pub fn browser_changed(&self) {
        self.state.send_modify(|state| state.lost += std::mem::take(&mut state.open).len());
    }

    /// A request that begins while `is_private` is left out.
    pub fn observe(&self, event: &Arc<Event>, is_private: impl Fn() -> bool) {
        let Some(request) = event.network().filter(|it| self.is_on() && it.request.url.starts_with("http"))
        else {
            return;
        };
        self.state.send_modify(|state| match event.data {
            _ if state.open.len() + state.ended.len() >= MAX_WAITING
                && matches!(event.data, EventData::BeforeRequestSent(_)) =>
            {
                state.lost += 1
            }
            EventData::BeforeRequestSent(_) if is_private() => {}
            EventData::BeforeRequestSent(_) => state.open.push_back(event.clone()),
            EventData::ResponseCompleted(_) | EventData::FetchError(_) => {
                let at = state
                    .open
                    .iter()
                    .position(|first| first.network().is_some_and(|it| it.hop() == request.hop()));
                // chromedriver may report only the end of the hop that follows a redirect.
                let first = at
                    .and_then(|at| state.open.remove(at))
                    .or_else(|| (request.redirect_count > 0 && !is_private()).then(|| event.clone()));
                state.ended.extend(first.map(|first| (first, event.clone())));
            }
            _ => {}
        });
    }

    /// Writes the entries of requests as they end. Never returns.
    pub async fn follow(&self, browser: &Browser) {
        let mut changes = self.state.subscribe();
        loop {
            let next = changes
                .wait_for(|state| !state.ended.is_empty())
                .await
                .ok()
                .and_then(|state| state.ended.front().cloned());
            let Some((first, last)) = next else { continue };
            let is_written = match first.network().zip(last.network()) {
                Some((first, last)) => self.write(browser, first, last).await.is_ok(),
                None => false,
            };
            self.state.send_modify(|state| {
                state.ended.pop_front();
                state.lost += usize::from(!is_written);
            });
        }
    }

    async fn write(&self, browser: &Browser, first: &NetworkEvent, last: &NetworkEvent) -> io::Result<()> {
        let fetch = async |data_type| {
            timeout(BODY_PATIENCE, browser.body(last.request.request.clone(), data_type)).await.ok()?.ok()?
        };
        let mut entry = entry(last, first.timestamp, (last.timestamp - first.timestamp).max(0.0));
        let posted = match first.request.posted() {
            None if first.request.has_body() => fetch(DataType::Request).await,
            posted => posted,
        };
        let has_body = last.error_text.is_none()
            && last.request.method != "HEAD"
            && !matches!(last.status(), Some(204 | 205 | 301..=303 | 307 | 308));
        let body = if has_body { fetch(DataType::Response).await } else { Some(Bytes::default()) };
        let posted_type = Header::find(&last.request.headers, "content-type").unwrap_or_default();
        let (file, mask, writing) =
            (self.file.clone(), self.vault.mask(), self.writing.clone().lock_owned().await);
        let append = move || {
            let mut file = File::options().append(true).open(file)?;
            mask.json(&mut entry, &["startedDateTime"]);
            if let Some(posted) = posted {
                entry["request"]["postData"] = json!({"mimeType": posted_type});
                put_body(&mut entry["request"]["postData"], posted, &mask, "_encoding");
            }
            match body.filter(|_| file.metadata().is_ok_and(|it| it.len() < MAX_BYTES)) {
                Some(body) => put_body(&mut entry["response"]["content"], body, &mask, "encoding"),
                None => entry["response"]["content"]["comment"] = "the body was not kept".into(),
            }
            let written = file.write_all(format!("{entry}\n").as_bytes());
            drop(writing);
            written
        };
        blocking::run(append).await
    }

    pub async fn settle(&self) {
        drop(self.writing.lock().await);
    }

    /// If `path` cannot be written, the recording goes on. With `reveals`, cookies and authorization headers stay.
    pub async fn stop(&self, path: &Path, reveals: bool) -> Result<Saved> {
        if !self.is_on() {
            return Err(Error::new(Code::InvalidState, "no HAR recording is on; `har start` begins one"));
        }
        let mut changes = self.state.subscribe();
        drop(timeout(OPEN_PATIENCE, changes.wait_for(|state| state.open.is_empty())).await);
        drop(changes.wait_for(|state| state.ended.is_empty()).await);
        let (file, mask, _writing) = (self.file.clone(), self.vault.mask(), self.writing.lock().await);
        let mut saved =
            files::on_file("write", path, move |path| export(&file, path, &mask, reveals)).await?;
        let last = self.state.send_replace(HarQueue::default());
        saved.left_out += last.lost + last.open.len() + last.ended.len();
        let file = self.file.clone();
        let _ = blocking::run(move || std::fs::remove_file(file)).await;
        Ok(saved)
    }
}

/// `encoding` names the field that tells of base64.
fn put_body(content: &mut Value, body: Bytes, mask: &Mask, encoding: &str) {
    match Bytes::of(mask.bytes(&body.into_bytes().unwrap_or_default()).into()) {
        Bytes::String(text) => content["text"] = text.into(),
        Bytes::Base64(text) => {
            content["text"] = text.into();
            content[encoding] = "base64".into();
        }
    }
}

fn export(lines: &Path, path: &Path, mask: &Mask, reveals: bool) -> io::Result<Saved> {
    files::replace(path, Readers::Owner, |file| write_entries(lines, file, mask, reveals))
}

fn write_entries(lines: &Path, file: &mut File, mask: &Mask, reveals: bool) -> io::Result<Saved> {
    let mut saved = Saved { entries: 0, left_out: 0, without_body: 0 };
    let (lines, mut output) = (BufReader::new(File::open(lines)?), BufWriter::new(file));
    write!(
        output,
        r#"{{"log":{{"version":"1.2","creator":{},"entries":["#,
        json!({"name": "vibium", "version": crate::VERSION})
    )?;
    for line in lines.split(b'\n') {
        let line = line?;
        let Ok(mut entry) = serde_json::from_slice::<Value>(&line) else {
            saved.left_out += usize::from(!line.is_empty());
            continue;
        };
        // A secret may have been stored since the entry was written.
        mask.json(&mut entry, &["startedDateTime", "encoding"]);
        if !reveals {
            mask_logins(&mut entry);
        }
        write!(output, "{}\n{entry}", if saved.entries == 0 { "" } else { "," })?;
        saved.entries += 1;
        saved.without_body += usize::from(entry["response"]["content"]["text"].is_null());
    }
    output.write_all(b"\n]}}\n")?;
    output.flush().map(|()| saved)
}
