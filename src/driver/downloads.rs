//! Gives each download a safe name of its own. The browser saves them under random names, so neither
//! a page's choice of name nor two downloads at once can overwrite a file.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::call::Call;
use super::shared::Shared;
use super::user_context::UserContext;
use crate::bidi::Event;
use crate::bidi::protocol::browsing_context::{DownloadInfo, DownloadStatus};
use crate::files;
use crate::model::{SessionEvent, split_file_name};
use crate::sync::Locked;
use crate::wire::{Code, Error, Notice, NoticeKind, Result};

impl UserContext {
    /// Tells the browser where the downloads of these tabs go now.
    pub(super) async fn direct_downloads(&self) -> Result<()> {
        let directory = {
            let settings = self.shared.settings.locked();
            settings
                .for_all_tabs
                .emulation
                .download_dir
                .clone()
                .or_else(|| settings.default_download_dir.clone())
        };
        // Note it first: if the command is cancelled, the browser still carries out what was sent.
        let users = self.shared.browser.dispatcher.users_of(self.shared.scope.user_context());
        let note = |directory: &Option<PathBuf>| {
            users.iter().for_each(|user| user.expect_downloads_in(directory.clone()));
        };
        let before = self.shared.model().downloads.directory.clone();
        note(&directory);
        let told = self.shared.bidi().save_downloads_in(directory.as_deref(), self.created_id()).await;
        Ok(told.inspect_err(|_| note(&before))?)
    }
}

/// The oldest download not yet waited for, once it has ended: its path and its URL.
pub async fn wait(shared: &Shared, call: &Call) -> Result<(PathBuf, String)> {
    let claimed = async {
        loop {
            shared.wait_until(|model| model.downloads.oldest().is_some_and(|it| it.end.is_some())).await;
            if let Some(download) = shared.update(|model| model.downloads.claim()) {
                return download;
            }
        }
    };
    tokio::time::timeout_at(call.deadline, claimed).await.unwrap_or_else(|_| {
        let running = shared.model().downloads.oldest().map(|download| download.name.clone());
        let reason = running.map_or("none has begun".into(), |name| format!("{name:?} is still arriving"));
        Err(call.timed_out(format!(" waiting for a download: {reason}")))
    })
}

/// Renames the file of a download that has ended, and only then logs `event`, with the file's final path.
pub fn finish(shared: &Arc<Shared>, info: &DownloadInfo, event: &Arc<Event>) {
    let tab = shared.model().tab_of(&info.context).map(|tab| tab.id.clone());
    let id = info.id();
    let found =
        shared.update(|model| model.downloads.running(&id).map(|it| (it.name.clone(), it.directory.clone())));
    let Some((name, directory)) = found else {
        return shared.log.append(SessionEvent::Protocol { event: event.clone(), tab });
    };
    let saved = info.filepath.as_ref().filter(|_| info.status == DownloadStatus::Complete).map(PathBuf::from);
    let (shared, mut event) = (shared.clone(), Event::clone(event));
    tokio::spawn(async move {
        let end = match (saved, directory) {
            // Only a file in our own directories is ours to move, whatever the endpoint says.
            (Some(path), Some(directory))
                if path
                    .parent()
                    .is_some_and(|parent| parent == directory || Some(parent) == shared.bidi().staging()) =>
            {
                files::on_file("save a download in", &directory, move |directory| {
                    move_into(directory, &path, &name)
                })
                .await
            }
            (Some(path), _) => Ok(path),
            (None, _) => Err(Error::new(
                Code::BrowserError,
                format!("the download of {name:?} failed or was cancelled"),
            )),
        };
        if let Ok(path) = &end {
            shared.update(|model| model.downloads.note_saved(path.clone()));
            event.params["filepath"] = path.to_string_lossy().into();
        }
        let message =
            end.as_ref().map_or_else(Error::to_string, |path| format!("downloaded {}", path.display()));
        // A reset may have forgotten the download meanwhile.
        if shared
            .update(|model| model.downloads.running(&id).map(|download| download.end = Some(end)))
            .is_some()
        {
            shared.log.append(SessionEvent::PageNotice(Notice::new(NoticeKind::Download, message)));
        }
        let event = Event::decode(event.method, event.params).into();
        shared.log.append(SessionEvent::Protocol { event, tab });
    });
}

/// Moves `file` into `directory`, under the first free name of `report.pdf`, `report (1).pdf` and so on.
fn move_into(directory: &Path, file: &Path, name: &str) -> io::Result<PathBuf> {
    std::fs::create_dir_all(directory)?;
    let (stem, extension) = split_file_name(name);
    let mut number = 0;
    loop {
        let mark = if number == 0 { String::new() } else { format!(" ({number})") };
        let target = directory.join(format!("{stem}{mark}{extension}"));
        if target == file {
            return Ok(target);
        }
        // Creating it claims the name; a link that is there already counts as taken.
        match std::fs::File::create_new(&target) {
            Ok(_) => {
                move_file(file, &target).inspect_err(|_| _ = std::fs::remove_file(&target))?;
                return Ok(target);
            }
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            Err(error) => return Err(error),
        }
    }
}

fn move_file(from: &Path, to: &Path) -> io::Result<()> {
    match std::fs::rename(from, to) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            files::replace(to, files::Readers::Usual, |to| io::copy(&mut std::fs::File::open(from)?, to))?;
            std::fs::remove_file(from)
        }
        renamed => renamed,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_taken_name_gets_a_number_and_a_link_is_not_followed() {
        let directory = tempfile::tempdir().unwrap();
        let path = |name: &str| directory.path().join(name);
        std::fs::write(path("a.tar.gz"), "old").unwrap();
        std::os::unix::fs::symlink(path("elsewhere"), path("a (1).tar.gz")).unwrap();
        std::fs::write(path("random"), "new").unwrap();
        assert_eq!(move_into(directory.path(), &path("random"), "a.tar.gz").unwrap(), path("a (2).tar.gz"));
        assert_eq!(std::fs::read_to_string(path("a.tar.gz")).unwrap(), "old");
        assert!(!path("elsewhere").exists());
    }
}
