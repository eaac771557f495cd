//! Starting, stopping and saving a session's recording.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde_json::json;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::archive::{self, Chunk};
use super::events::EventTracer;
use super::film::{self, Film};
use super::pictures;
use super::salvage::Manifest;
use super::secrets::Secrets;
use super::spool::Spool;
use super::video::VideoSummary;
use super::writer::{Write, Written};
use crate::bidi::VideoLimits;
use crate::command::RecordOptions;
use crate::driver::{Tab, Workspace};
use crate::events::{Cursor, Next};
use crate::model::SessionEvent;
use crate::secrets::Vault;
use crate::sync::Locked;
use crate::wire::{Code, Error, Result};
use crate::{blocking, files};

/// How many events are handed to the writer before it is waited for. The rest stay in the log, which is bounded.
const EVENTS_AT_ONCE: usize = 200;

/// One session's recorder, whether or not it is recording. Clones share it.
#[derive(Clone)]
pub struct Recorder {
    /// Private to the user.
    directory: PathBuf,
    vault: Vault,
    /// Never held across an await.
    active: Arc<Mutex<Option<Recording>>>,
}

pub(super) struct Recording {
    pub options: RecordOptions,
    /// Where the ZIP goes unless the stop names another place.
    destination: PathBuf,
    /// The current chunk.
    pub spool: Spool,
    /// The calls of the open groups, outermost first.
    pub groups: Vec<String>,
    calls: u64,
    pub secrets: Secrets,
    cursor: Arc<Cursor>,
    events: EventTracer,
    /// A person had the browser at the point that `cursor` has reached.
    is_private: bool,
    video: Option<VideoLimits>,
    film: Option<Film>,
    /// Ends the task that follows the event log.
    _following: DropGuard,
}

pub struct Saved {
    pub path: PathBuf,
    pub steps: usize,
    pub duration_ms: u64,
    pub video: Option<VideoSummary>,
    wants_video: bool,
    /// What is missing from it, and why.
    pub gap: Option<String>,
}

impl Saved {
    pub fn why_no_video(&self) -> &'static str {
        if self.wants_video { "the browser gave no frames" } else { "the recording was started without it" }
    }
}

impl Recorder {
    pub fn new(directory: PathBuf, vault: Vault) -> Self {
        Self { directory, vault, active: Arc::default() }
    }

    pub fn is_recording(&self) -> bool {
        self.active.locked().is_some()
    }

    pub async fn start(
        &self,
        workspace: &Workspace,
        options: RecordOptions,
        limits: VideoLimits,
        destination: PathBuf,
    ) -> Result<()> {
        self.check(&options)?;
        let video = options.video.then_some(limits);
        if let Some(limits) = video {
            film::check(&workspace.current_tab(), limits).await?;
        }
        files::on_file("write", &destination, archive::check_destination).await?;
        // What a killed service left behind.
        let _ = tokio::fs::remove_dir_all(&self.directory).await;
        let (tab, title) = (workspace.current_tab(), options.title.as_ref().unwrap_or(&options.name));
        let spool = Spool::new(&self.directory, 0, title, pictures::viewport(&tab).await).await?;
        let cursor = Arc::new(
            workspace
                .log()
                .cursor(|event| matches!(event, SessionEvent::Protocol { .. } | SessionEvent::Private(_))),
        );
        let stopped = CancellationToken::new();
        tokio::spawn(stopped.clone().run_until_cancelled_owned(self.clone().follow(cursor.clone())));
        let recording = Recording {
            is_private: tab.main_frame().is_private(),
            video,
            film: None,
            events: EventTracer::new(options.bidi),
            options,
            destination,
            spool,
            groups: Vec::new(),
            calls: 0,
            secrets: Secrets::default(),
            cursor,
            _following: stopped.drop_guard(),
        };
        recording.write_manifest();
        *self.active.locked() = Some(recording);
        self.attach(workspace);
        self.flush_video().await;
        self.take_frame(&tab).await;
        Ok(())
    }

    fn check(&self, options: &RecordOptions) -> Result<()> {
        if !(0.0..=1.0).contains(&options.quality) {
            return Err(Error::invalid(format!("invalid quality value: {} (use 0 to 1)", options.quality)));
        }
        if self.is_recording() {
            return Err(Error::new(Code::InvalidState, "already recording — stop it first"));
        }
        Ok(())
    }

    /// Goes on in `workspace` instead of any earlier one, if a recording is on.
    pub fn attach(&self, workspace: &Workspace) {
        let _ = self.with(|recording| {
            if recording.options.snapshots {
                recording.events.collect_bodies(workspace.browser());
            }
            let recorder = self.clone();
            let new_segment = move || recorder.with(|recording| recording.spool.new_segment()).ok();
            recording.film =
                recording.video.map(|limits| Film::start(workspace.clone(), limits, new_segment));
        });
    }

    /// Fetches the frames that the browser holds back. Call it before that is closed.
    pub async fn flush_video(&self) {
        if let Ok(Some(flushed)) = self.with(|recording| recording.film.as_ref().map(Film::flush)) {
            flushed.await;
        }
    }

    async fn follow(self, cursor: Arc<Cursor>) -> Result<()> {
        loop {
            cursor.ready().await;
            self.trace_some_events().await?;
        }
    }

    /// Returns what [`Recording::trace_events`] does, once the writer has caught up.
    async fn trace_some_events(&self) -> Result<Option<u64>> {
        let (last, written) = self.with(|recording| (recording.trace_events(), recording.spool.written()))?;
        written.await.map(|_| last)
    }

    /// Brings the chunk up to the events that have come so far.
    async fn catch_up(&self) -> Result<()> {
        let head = self.with(|recording| recording.cursor.log().head())?;
        while self.trace_some_events().await?.is_some_and(|next| next < head) {}
        Ok(())
    }

    /// If the file cannot be written, the recording goes on, so that another place can be tried.
    pub async fn stop(&self, destination: Option<PathBuf>) -> Result<Saved> {
        let declared = self.with(|recording| recording.destination.clone())?;
        let saved = self.save_chunk(&destination.unwrap_or(declared)).await?;
        self.discard().await;
        Ok(saved)
    }

    /// Saves a recording that its session would otherwise take along.
    pub async fn finish(&self) {
        if self.is_recording() && self.stop(None).await.is_err() {
            tracing::warn!("a recording could not be saved when its session closed");
            self.discard().await;
        }
    }

    /// Ends the recording, and returns once its files are gone.
    async fn discard(&self) {
        let ended = self.active.locked().take();
        let Some(written) = ended.map(|recording| recording.spool.written()) else { return };
        if let Ok(written) = written.await {
            blocking::run(move || drop(std::fs::remove_dir_all(written.directory.path()))).await;
        }
    }

    /// Writes the current chunk as it stands; the recording goes on.
    pub async fn save_chunk(&self, path: &Path) -> Result<Saved> {
        self.flush_video().await;
        self.catch_up().await?;
        let (written, chunk, steps, wants_video) =
            self.with(|Recording { spool, groups, secrets, video, .. }| {
                let chunk = Chunk {
                    number: spool.number,
                    lengths: [0; 2],
                    duration_ms: spool.now() as u64,
                    closing: groups.iter().rev().map(|call| spool.end_of(call)).collect(),
                    secrets: secrets.with(&self.vault.mask()),
                };
                (spool.written(), chunk, spool.steps, video.is_some())
            })?;
        let Written { directory, trace_length, network_length, gap } = written.await?;
        let (duration_ms, chunk) =
            (chunk.duration_ms, Chunk { lengths: [trace_length, network_length], ..chunk });
        let video =
            files::on_file("write", path, move |path| archive::write(path, directory.path(), &chunk)).await?;
        self.with(|recording| recording.spool.saved_steps = steps)?;
        let gap =
            gap.or_else(|| (wants_video && video.is_none()).then(|| "the browser gave no video".into()));
        Ok(Saved { path: path.into(), steps, duration_ms, video, wants_video, gap })
    }

    /// Returns how many steps of the previous chunk had not been saved.
    pub async fn start_chunk(&self, workspace: &Workspace, title: Option<String>) -> Result<usize> {
        let tab = workspace.current_tab();
        let (options, number) =
            self.with(|recording| (recording.options.clone(), recording.spool.number + 1))?;
        let title = title.or(options.title).unwrap_or(options.name);
        let next = Spool::new(&self.directory, number, &title, pictures::viewport(&tab).await).await?;
        self.catch_up().await?;
        let previous = self.with(|recording| {
            recording.groups.clear();
            let previous = std::mem::replace(&mut recording.spool, next);
            recording.write_manifest();
            previous
        })?;
        self.flush_video().await;
        self.take_frame(&tab).await;
        Ok(previous.steps.saturating_sub(previous.saved_steps))
    }

    pub fn start_group(&self, name: &str) -> Result<()> {
        self.with(|recording| {
            let call = recording.next_call();
            recording.spool.trace(json!({
                "type": "before", "title": name, "callId": call, "startTime": recording.spool.now(),
                "class": "Tracing", "method": "tracingGroup", "params": {"name": name},
                "parentId": recording.groups.last(),
            }));
            recording.groups.push(call);
        })
    }

    pub fn stop_group(&self) -> Result<()> {
        self.with(|Recording { groups, spool, .. }| {
            let call = groups.pop().ok_or_else(|| Error::new(Code::InvalidState, "no group is open"))?;
            spool.trace(spool.end_of(&call));
            Ok(())
        })?
    }

    /// Adds a picture of `tab` to the film strip.
    pub(super) async fn take_frame(&self, tab: &Tab) {
        let Ok(options) = self.with(|recording| recording.options.clone()) else { return };
        if options.screenshots
            && let Some(picture) = pictures::screenshot(tab, &options).await
        {
            let _ = self.with(|recording| recording.spool.write(picture.into_write(recording.spool.now())));
        }
    }

    pub(super) fn with<T>(&self, change: impl FnOnce(&mut Recording) -> T) -> Result<T> {
        let changed = self.active.locked().as_mut().map(change);
        changed.ok_or_else(|| Error::new(Code::InvalidState, "no recording in progress"))
    }
}

impl Recording {
    pub fn next_call(&mut self) -> String {
        self.calls += 1;
        format!("call@{}", self.calls)
    }

    /// Keeps on disk what [`super::salvage`] would need.
    pub fn write_manifest(&self) {
        let (destination, number) = (self.destination.clone(), self.spool.number);
        if let Ok(manifest) =
            serde_json::to_value(Manifest { destination, number, secrets: self.secrets.to_vec() })
        {
            self.spool.write(Write::Manifest(manifest));
        }
    }

    /// Returns the sequence number from which events may remain, or `None` if none does.
    fn trace_events(&mut self) -> Option<u64> {
        let mut next = 0;
        for _ in 0..EVENTS_AT_ONCE {
            match self.cursor.try_next()? {
                Next::Entry(entry) => {
                    next = entry.sequence + 1;
                    match &entry.event {
                        SessionEvent::Private(is_private) => self.is_private = *is_private,
                        SessionEvent::Protocol { event, .. } if !self.is_private => {
                            self.events.trace(&self.spool, event, entry.at)
                        }
                        _ => {}
                    }
                }
                Next::Missed(_) => {
                    self.spool.write(Write::Gap("events came faster than they could be written".into()))
                }
            }
        }
        Some(next)
    }
}
