//! What a person does in a browser that they have taken over. None of it is logged or recorded.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, OptionFuture};
use futures_util::stream::{FuturesUnordered, StreamExt};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::dispatch;
use super::job::Job;
use super::person_input::{Backlog, Input, SentFile};
use crate::bidi::ContextId;
use crate::bidi::protocol::input::FileDialog;
use crate::command::{self, Command};
use crate::driver::Workspace;
use crate::driver::element::{Dropdown, Gesture, Hand};
use crate::model::{Model, SessionEvent};
use crate::wire::{Args, Code, Error, Result};
use crate::{files, paths};

/// The commands behind the address bar, the tabs and a dialog's buttons.
const COMMANDS: [&str; 9] = [
    "go",
    "back",
    "forward",
    "reload",
    "page new",
    "page switch",
    "page close",
    "dialog accept",
    "dialog dismiss",
];

/// How long a page that does not take a gesture holds up the next.
const PATIENCE: Duration = Duration::from_secs(2);

const MISSED_INPUT: &str = "the page is not responding, and has missed some of your input";

/// What the person has to be shown besides the picture.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Prompt {
    Dropdown { options: Value },
    Files { multiple: bool },
    Failure { message: String },
}

/// The person's end of a takeover.
pub struct Person {
    pub inputs: mpsc::Receiver<Input>,
    pub prompts: mpsc::Sender<Prompt>,
}

#[derive(Default)]
struct Pending {
    /// Tells whether the last gesture has opened a list. On a busy page it goes on until the person does something else.
    dropdown_search: Option<BoxFuture<'static, Option<Dropdown>>>,
    /// The list that the last press opened, where a screenshot may close it before the release.
    opened_at_press: Option<Dropdown>,
    dropdown: Option<Dropdown>,
    file_dialog: Option<FileDialog>,
    /// The page has not taken the last gesture in time.
    has_stalled: bool,
}

/// Carries out the inputs until they end, and fails if the page has missed the last of them. `job` gives one for the
/// current tab. Files are kept below `uploads`, since a page may read them at any later time.
pub async fn attend(
    job: impl Fn() -> Job,
    Person { inputs, prompts }: &mut Person,
    uploads: &Path,
) -> Result<()> {
    let mut file_dialogs = job().frame.catch_file_dialogs().await;
    let (mut hand, mut pending) = (Hand::new(job().frame.tab()), Pending::default());
    let (workspace, mut backlog) = (job().workspace, Backlog::new(inputs));
    let mut known_tabs = workspace.tabs().iter().map(|tab| tab.id().clone()).collect();
    // A page that loads takes input meanwhile.
    let mut commands = FuturesUnordered::new();
    loop {
        let prompt = tokio::select! {
            input = backlog.next() => match input {
                None => break,
                // What follows is meant for the tab that this makes current.
                Some(Input::Command { name, args }) if name.starts_with("page ") => {
                    run_command(job(), name, args).await.map(|()| None)
                }
                Some(Input::Command { name, args }) => {
                    commands.push(run_command(job(), name, args));
                    continue;
                }
                // The next one has the pointer's place too.
                Some(Input::Gesture { gesture: Gesture::Move { .. }, .. }) if !backlog.is_empty() => continue,
                Some(input) => pending.take_input(&job(), &mut hand, input, uploads).await,
            },
            Some(result) = commands.next() => result.map(|()| None),
            Some(found) = OptionFuture::from(pending.dropdown_search.as_mut()) => Ok(pending.offer(found)),
            Some(dialog) = file_dialogs.next() => pending.ask_for_files(dialog).map(Some),
            popup = next_popup(&workspace, &mut known_tabs) => {
                let _ = timeout(PATIENCE, async { workspace.frame(&popup)?.tab().activate().await }).await;
                continue;
            }
        };
        let mut prompt = prompt.unwrap_or_else(|error| Some(Prompt::Failure { message: error.message }));
        if std::mem::take(&mut pending.has_stalled) && backlog.skip_gestures() {
            if backlog.is_over() {
                return Err(Error::new(Code::Timeout, MISSED_INPUT));
            }
            prompt = Some(Prompt::Failure { message: MISSED_INPUT.into() });
        }
        prompt.into_iter().for_each(|prompt| _ = prompts.try_send(prompt));
    }
    // An address or a dialog's answer may be the person's last word.
    let _ = timeout(PATIENCE, commands.count()).await;
    Ok(())
}

/// Waits for a tab that the current one opens, which a window would bring to the front.
async fn next_popup(workspace: &Workspace, known: &mut HashSet<ContextId>) -> ContextId {
    let mut popup = None;
    let has_opened = |model: &Model| {
        let new = model.tabs().iter().filter(|tab| known.insert(tab.id.clone()));
        popup = new
            .filter(|tab| tab.opener.as_ref() == Some(model.current_tab()))
            .map(|tab| tab.id.clone())
            .last();
        popup.is_some()
    };
    workspace.wait_until(has_opened).await;
    popup.unwrap_or_default()
}

async fn run_command(job: Job, name: String, args: Args) -> Result<()> {
    let (spec, Command::Page(command)) = command::check(&name, &args)? else {
        return Err(not_offered(&name));
    };
    if !COMMANDS.contains(&spec.name) {
        return Err(not_offered(&name));
    }
    let result = Box::pin(dispatch::run(&job, spec, command, &args)).await;
    job.workspace.log().append(SessionEvent::StateChanged);
    match result {
        // The person sees the dialog.
        Err(error) if error.code == Code::DialogOpen => Ok(()),
        result => result.map(drop),
    }
}

fn not_offered(name: &str) -> Error {
    Error::invalid(format!("a viewer cannot run `{name}`"))
}

impl Pending {
    async fn take_input(
        &mut self,
        job: &Job,
        hand: &mut Hand,
        input: Input,
        uploads: &Path,
    ) -> Result<Option<Prompt>> {
        let frame = &job.frame;
        let work = async {
            match input {
                Input::Gesture { gesture, modifiers } if frame.can_answer() => {
                    if hand.tab.id() != frame.id() {
                        *hand = Hand::new(frame.tab());
                    }
                    return Ok(self.take_gesture(job, hand, gesture, &modifiers).await);
                }
                Input::Choice { index } => {
                    if let Some(dropdown) = self.dropdown.take() {
                        job.guard(dropdown.choose(index)).await?;
                    }
                }
                Input::Files { files } => {
                    if let Some(FileDialog { context, element: Some(input), .. }) = self.file_dialog.take() {
                        let saved = save(uploads, files).await?;
                        job.guard(job.workspace.frame(&context)?.set_files(input, saved)).await?;
                    }
                }
                Input::Gesture { .. } | Input::Command { .. } => {}
            }
            Ok(None)
        };
        frame.unless_dialog(&job.call, work).await.unwrap_or(Ok(None))
    }

    async fn take_gesture(
        &mut self,
        job: &Job,
        hand: &mut Hand,
        gesture: Gesture,
        modifiers: &str,
    ) -> Option<Prompt> {
        let (tab, may_commit) = (job.frame.tab(), gesture.may_commit());
        self.dropdown_search.take_if(|_| gesture.is_deed());
        let mut screenshots_held = None;
        if gesture.may_open_list() {
            self.opened_at_press = None;
            screenshots_held = timeout(PATIENCE, tab.hold_screenshots()).await.ok().flatten();
        }
        // A gesture that meets a navigation or the viewport's edge fails, and is no more lost than in a window.
        self.has_stalled = timeout(PATIENCE, hand.make(gesture, modifiers)).await.is_err();
        if screenshots_held.is_some() && !self.has_stalled {
            self.opened_at_press = timeout(PATIENCE, hand.tab.find_dropdown()).await.ok().flatten();
        }
        if !may_commit {
            return None;
        }
        job.workspace.log().append(SessionEvent::StateChanged);
        let search =
            self.dropdown_search.insert(hand.tab.clone().take_dropdown(self.opened_at_press.take()).boxed());
        if self.has_stalled {
            return None;
        }
        let found = timeout(PATIENCE, search).await.ok()?;
        self.offer(found)
    }

    fn offer(&mut self, found: Option<Dropdown>) -> Option<Prompt> {
        (self.dropdown_search, self.dropdown) = (None, found);
        self.dropdown.as_mut().map(|it| Prompt::Dropdown { options: it.options.take() })
    }

    fn ask_for_files(&mut self, dialog: FileDialog) -> Result<Prompt> {
        if dialog.element.is_none() {
            let message =
                "this page asks for files in a way that only a window can answer; `vibium show` gives it one";
            return Err(Error::new(Code::Unsupported, message));
        }
        Ok(Prompt::Files { multiple: self.file_dialog.insert(dialog).multiple })
    }
}

/// Each file gets a directory of its own, so that it can keep its name.
async fn save(uploads: &Path, files: Vec<SentFile>) -> Result<Vec<PathBuf>> {
    let save_all = move |uploads: &Path| {
        paths::make_private(uploads).map_err(std::io::Error::other)?;
        let save = |SentFile { name, base64 }| {
            let name = Path::new(&name).file_name().unwrap_or("file".as_ref());
            let path = tempfile::tempdir_in(uploads)?.keep().join(name);
            std::fs::write(&path, BASE64_STANDARD.decode(base64).map_err(std::io::Error::other)?)
                .map(|()| path)
        };
        files.into_iter().map(save).collect()
    };
    files::on_file("write in", uploads, save_all).await
}
