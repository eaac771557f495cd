//! What a person does in a browser that they have taken over. None of it is logged or recorded.

use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures_util::stream::{FuturesUnordered, StreamExt};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::dispatch;
use super::job::Job;
use crate::bidi::protocol::input::FileDialog;
use crate::command::{self, Command};
use crate::driver::element::{Dropdown, Gesture, Hand};
use crate::model::SessionEvent;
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

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Input {
    Gesture {
        gesture: Gesture,
        modifiers: String,
    },
    Command {
        name: String,
        args: Args,
    },
    /// Answers [`Prompt::Dropdown`].
    Choice {
        index: usize,
    },
    /// Answers [`Prompt::Files`].
    Files {
        files: Vec<SentFile>,
    },
}

#[derive(Deserialize)]
pub struct SentFile {
    name: String,
    base64: String,
}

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
    dropdown: Option<Dropdown>,
    file_dialog: Option<FileDialog>,
}

/// Carries out the inputs until they end. `job` gives one for the current tab. Files are kept below `uploads`,
/// since a page may read them at any later time.
pub async fn attend(job: impl Fn() -> Job, Person { inputs, prompts }: &mut Person, uploads: &Path) {
    let mut file_dialogs = job().frame.catch_file_dialogs().await;
    let (mut hand, mut pending) = (Hand::new(job().frame.tab()), Pending::default());
    // A page that loads takes input meanwhile.
    let mut commands = FuturesUnordered::new();
    loop {
        let prompt = tokio::select! {
            input = inputs.recv() => match input {
                None => return,
                // What follows is meant for the tab that this makes current.
                Some(Input::Command { name, args }) if name.starts_with("page ") => {
                    run_command(job(), name, args).await.map(|()| None)
                }
                Some(Input::Command { name, args }) => {
                    commands.push(run_command(job(), name, args));
                    continue;
                }
                // The next one has the pointer's place too.
                Some(Input::Gesture { gesture: Gesture::Move { .. }, .. }) if !inputs.is_empty() => continue,
                Some(input) => pending.take_input(&job(), &mut hand, input, uploads).await,
            },
            Some(result) = commands.next() => result.map(|()| None),
            Some(dialog) = file_dialogs.next() => pending.ask_for_files(dialog).map(Some),
        };
        if let Some(prompt) = prompt.unwrap_or_else(|error| Some(Prompt::Failure { message: error.message }))
        {
            let _ = prompts.try_send(prompt);
        }
    }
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
                    let may_commit = gesture.may_commit();
                    // A gesture that meets a navigation or the viewport's edge fails, and is no more lost than in a window.
                    let _ = timeout(PATIENCE, hand.make(gesture, &modifiers)).await;
                    if may_commit {
                        job.workspace.log().append(SessionEvent::StateChanged);
                        self.dropdown = timeout(PATIENCE, hand.take_dropdown()).await.ok().flatten();
                        return Ok(self
                            .dropdown
                            .as_mut()
                            .map(|it| Prompt::Dropdown { options: it.options.take() }));
                    }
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
