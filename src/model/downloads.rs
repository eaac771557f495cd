//! The downloads that nobody has waited for yet, and the safe names that they will get.

use std::collections::VecDeque;
use std::path::PathBuf;

use super::urls::brief;
use crate::bidi::DownloadId;
use crate::bidi::protocol::browsing_context::DownloadInfo;
use crate::wire::Result;

/// Past this many that nobody has waited for, the oldest are forgotten; their files stay.
const MAX_DOWNLOADS: usize = 100;

/// Past this many, the oldest files no longer count towards the session's limit.
const MAX_SAVED: usize = 10_000;

/// Leaves room for a number within the 255 bytes that file systems allow.
const MAX_NAME_BYTES: usize = 200;

#[derive(Debug, Default)]
pub struct Downloads {
    /// Where the browser has been told to save files.
    pub directory: Option<PathBuf>,
    /// Oldest first.
    unclaimed: VecDeque<Download>,
    /// The files that have arrived, claimed or not, oldest first.
    saved: VecDeque<PathBuf>,
}

#[derive(Debug)]
pub struct Download {
    id: DownloadId,
    url: String,
    pub name: String,
    /// Where the browser had been told to save files when this one began.
    pub directory: Option<PathBuf>,
    /// The file under its final name, or why there is none. `None` while it arrives.
    pub end: Option<Result<PathBuf>>,
}

impl Downloads {
    /// Returns the name that the file will get.
    pub(super) fn begin(&mut self, info: &DownloadInfo) -> String {
        if self.unclaimed.len() == MAX_DOWNLOADS {
            self.unclaimed.pop_front();
        }
        let name = safe_name(&info.suggested_filename);
        self.unclaimed.push_back(Download {
            id: info.id(),
            url: brief(&info.url),
            name: name.clone(),
            directory: self.directory.clone(),
            end: None,
        });
        name
    }

    pub fn running(&mut self, id: &DownloadId) -> Option<&mut Download> {
        self.unclaimed.iter_mut().find(|download| download.id == *id && download.end.is_none())
    }

    pub fn is_running(&self, id: &DownloadId) -> bool {
        self.unclaimed.iter().any(|download| download.id == *id && download.end.is_none())
    }

    pub fn note_saved(&mut self, file: PathBuf) {
        self.saved.drain(..self.saved.len().saturating_sub(MAX_SAVED - 1));
        self.saved.push_back(file);
    }

    pub fn saved(&self) -> impl Iterator<Item = &PathBuf> {
        self.saved.iter()
    }

    /// The id and the name of each that is still arriving.
    pub fn arriving(&self) -> impl Iterator<Item = (String, String)> {
        self.unclaimed.iter().filter(|it| it.end.is_none()).map(|it| (it.id.to_string(), it.name.clone()))
    }

    /// The path and the URL of each that has arrived.
    pub fn finished(&self) -> Vec<(PathBuf, String)> {
        self.unclaimed.iter().filter_map(|it| Some((it.end.clone()?.ok()?, it.url.clone()))).collect()
    }

    pub fn add_finished(&mut self, path: PathBuf, url: String) {
        let (id, name, directory) = Default::default();
        self.unclaimed.push_back(Download { id, url, name, directory, end: Some(Ok(path)) });
    }

    pub fn oldest(&self) -> Option<&Download> {
        self.unclaimed.front()
    }

    /// Takes the oldest download if it has ended, and gives its path and its URL.
    pub fn claim(&mut self) -> Option<Result<(PathBuf, String)>> {
        self.oldest()?.end.as_ref()?;
        let Download { end, url, .. } = self.unclaimed.pop_front()?;
        Some(end?.map(|path| (path, url)))
    }

    pub fn forget(&mut self) {
        self.unclaimed.clear();
    }
}

/// `report` and `.pdf`, or `source` and `.tar.gz`.
pub fn split_file_name(name: &str) -> (&str, &str) {
    let dot = name.rfind(".tar.").or_else(|| name.rfind('.')).filter(|dot| name.len() - dot <= 16);
    name.split_at(dot.unwrap_or(name.len()))
}

/// One path component that is not hidden, not an option to a program, and prints as what it is.
fn safe_name(suggested: &str) -> String {
    let is_unsafe = |c: char| {
        c.is_control() || matches!(c, '/' | '\\' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let name = suggested.replace(is_unsafe, "_");
    let (stem, extension) = split_file_name(name.trim_start_matches(['.', '-', ' ']).trim_end());
    let stem: String =
        stem.char_indices().take_while(|(at, _)| *at < MAX_NAME_BYTES).map(|(_, c)| c).collect();
    format!("{}{extension}", if stem.is_empty() { "download" } else { &stem })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_name_stays_one_plain_component(suggested in "(\\.\\.|/|\\\\|\\.|-|\\x00|\\x1b|\\PC){0,300}") {
            let name = safe_name(&suggested);
            prop_assert_eq!(Path::new(&name).file_name(), Some(name.as_ref()));
            prop_assert!(name.len() < 240 && !name.starts_with(['.', '-']) && !name.contains(char::is_control));
        }
    }
}
