//! Giving files to a file input, or to whatever opens one.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::attempt::Attempt;
use super::handle::Element;
use super::locator::Node;
use super::pointer::{self, aim};
use super::report::Report;
use super::wait::WIDGET_PATIENCE;
use crate::bidi::protocol::input::{SetFiles, SharedReference};
use crate::bidi::protocol::script::RemoteValue;
use crate::files::on_file;
use crate::wire::{Code, Error, Result};

/// The file input that takes the files.
enum FileInput {
    InPage(Node),
    /// One that a script made and never put in the document.
    Detached(RemoteValue),
}

pub async fn upload(attempt: &Attempt<'_>, target: &Element, files: &[PathBuf]) -> Result<Report> {
    let (call, frame) = (attempt.call, attempt.frame());
    let mut is_folder = false;
    for file in files {
        is_folder |= on_file("read", file, check_readable).await?;
    }
    if is_folder && files.len() > 1 {
        return Err(Error::invalid("a folder must be the only path"));
    }
    let input = match target.require(call, "fileInput", json!({})).await? {
        Some(node) => FileInput::InPage(node),
        None => match click_for_input(attempt, target).await? {
            Ok(input) => input,
            Err(report) => return Ok(report),
        },
    };
    let readable = frame.readable_paths(files).await?;
    let set_files = |node: RemoteValue| {
        let element = SharedReference { shared_id: node.shared_id };
        let command = SetFiles { context: frame.id.clone(), element, files: readable.clone() };
        attempt.unless_interrupted(frame.send(call, command))
    };
    match input {
        FileInput::InPage(node) => {
            let args = json!({"locator": {"handle": node}, "count": files.len(), "isFolder": is_folder});
            let node = frame.script_remote(call, "watchFiles", &args).await?;
            attempt.begin().await?;
            set_files(node).await?;
            let names: Vec<_> =
                files.iter().filter_map(|file| Some(file.file_name()?.to_string_lossy())).collect();
            attempt.conclude("uploaded", json!({"names": names})).await
        }
        FileInput::Detached(node) if node.has_attribute("webkitdirectory") != is_folder => {
            let takes = if is_folder { "files, not a folder" } else { "a folder, not files" };
            Err(Error::new(Code::NotActionable, format!("the field takes {takes}")))
        }
        FileInput::Detached(node) => set_files(node).await.map(|_| Report::alive()),
    }
}

/// The browser takes any path, and fails only when the page reads the file. Returns whether it is a folder.
fn check_readable(path: &Path) -> std::io::Result<bool> {
    let kind = path.metadata()?.file_type();
    if kind.is_dir() {
        return path
            .read_dir()?
            .next()
            .map(|_| true)
            .ok_or_else(|| std::io::Error::other("the folder is empty"));
    }
    if !kind.is_file() {
        return Err(std::io::Error::other("it is not a file"));
    }
    std::fs::File::open(path).map(|_| false)
}

/// Clicks a button to see which input it opens. Without one, gives the click's report.
async fn click_for_input(attempt: &Attempt<'_>, button: &Element) -> Result<Result<FileInput, Report>> {
    // Where the event is unknown, inputs in the document are still found.
    let mut dialogs = attempt.frame().catch_file_dialogs().await;
    pointer::click_at(attempt, aim(attempt, button, "upload").await?.point, 1).await?;
    let document = attempt.frame().document();
    let in_page = document.poll_for::<Option<Node>>(attempt.call, "askedInput", json!({}), WIDGET_PATIENCE);
    let input = tokio::select! {
        Some(dialog) = dialogs.next() => Some(FileInput::Detached(dialog.element.ok_or_else(|| {
            let message = "the page asks for files with showOpenFilePicker, which only a person can answer";
            Error::new(Code::Unsupported, message)
        })?)),
        node = in_page => node?.ok().flatten().map(FileInput::InPage),
    };
    let mut report = attempt.conclude("report", json!({})).await?;
    report.failure =
        Some("not an <input type=\"file\"> element, and a click on it asked for no files".into());
    Ok(input.ok_or(report))
}
