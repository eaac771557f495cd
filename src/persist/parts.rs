//! The files that hold a checkpoint's large storage. Each is named after its contents, so a checkpoint writes only
//! those that have changed. Everything here blocks on the disk.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use sha2::{Digest, Sha256};

use super::items::{Items, size_of_items};
use super::snapshot::Snapshot;
use crate::paths;
use crate::sync::Locked;
use crate::wire::{Result, frame};

/// Storage of up to this many bytes stays in the checkpoint's own file.
const INLINE_BYTES: usize = 16 << 10;

/// How many bytes of items a part has on average.
const PART_BYTES: usize = 128 << 10;

/// The names of the parts of each value that has been taken out of a snapshot, by the value's JSON pointer.
pub type Index = BTreeMap<String, Vec<String>>;

/// Clones share what is known of the directory.
#[derive(Clone, Debug)]
pub struct Parts {
    dir: PathBuf,
    /// The names that the last checkpoint gave to its values, so that unchanged ones are not encoded again.
    named: Arc<Mutex<Vec<Named>>>,
}

/// A value, and the names of its parts.
type Named = (Identity, Vec<String>);

/// Tells a value by its address, without keeping it in memory.
#[derive(Debug)]
enum Identity {
    Items(Weak<BTreeMap<String, String>>),
    Text(Weak<str>),
}

impl PartialEq for Identity {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Items(one), Self::Items(other)) => one.ptr_eq(other),
            (Self::Text(one), Self::Text(other)) => one.ptr_eq(other),
            _ => false,
        }
    }
}

/// A value of a snapshot that may be large.
enum Bulk<'a> {
    Items(&'a mut Items),
    Text(&'a mut Arc<str>),
}

impl Bulk<'_> {
    fn is_large(&self) -> bool {
        INLINE_BYTES
            < match self {
                Self::Items(items) => size_of_items(items),
                Self::Text(text) => text.len(),
            }
    }

    fn identity(&self) -> Identity {
        match self {
            Self::Items(items) => Identity::Items(Arc::downgrade(items)),
            Self::Text(text) => Identity::Text(Arc::downgrade(text)),
        }
    }

    /// Gives `write` the contents of each of its parts, and collects their names.
    fn encode(&self, mut write: impl FnMut(&[u8]) -> Result<String>) -> Result<Vec<String>> {
        match self {
            Self::Items(items) => split(items).iter().map(|part| write(&frame::encode(part)?)).collect(),
            Self::Text(text) => Ok(vec![write(text.as_bytes())?]),
        }
    }

    fn clear(self) {
        match self {
            Self::Items(items) => *items = Items::default(),
            Self::Text(text) => *text = Arc::default(),
        }
    }

    /// Adds what one part holds. `None` if that makes no sense.
    fn add(&mut self, part: &[u8]) -> Option<()> {
        match self {
            Self::Items(items) => Arc::make_mut(items).append(&mut serde_json::from_slice(part).ok()?),
            Self::Text(text) => **text = str::from_utf8(part).ok()?.into(),
        }
        Some(())
    }
}

/// Every value of `snapshot` that may be large, with its JSON pointer. That of `snapshot` itself is `at`.
fn bulk_of<'a>(snapshot: &'a mut Snapshot, at: &str) -> Vec<(String, Bulk<'a>)> {
    let mut found = Vec::new();
    for (index, local) in snapshot.local_storage.iter_mut().enumerate() {
        found.push((format!("{at}/local_storage/{index}/items"), Bulk::Items(&mut local.items)));
    }
    for (index, frame) in snapshot.frame_storage.iter_mut().enumerate() {
        found.push((format!("{at}/frame_storage/{index}/items"), Bulk::Items(&mut frame.items)));
    }
    for (index, databases) in snapshot.databases.iter_mut().enumerate() {
        found.push((format!("{at}/databases/{index}/json"), Bulk::Text(&mut databases.json)));
    }
    for (index, tab) in snapshot.tabs.iter_mut().enumerate() {
        let at = format!("{at}/tabs/{index}");
        for (origin, items) in &mut tab.session_storage {
            let key = origin.replace('~', "~0").replace('/', "~1");
            found.push((format!("{at}/session_storage/{key}"), Bulk::Items(items)));
        }
        for (index, frame) in tab.frames.iter_mut().enumerate() {
            found.push((format!("{at}/frames/{index}/items"), Bulk::Items(&mut frame.items)));
        }
    }
    for (index, page) in snapshot.isolated.iter_mut().enumerate() {
        found.extend(bulk_of(page, &format!("{at}/isolated/{index}")));
    }
    found
}

/// Whether a part ends with an item depends on that item alone, so a change leaves the other parts as they are.
fn split(items: &Items) -> Vec<BTreeMap<&str, &str>> {
    let mut parts = vec![BTreeMap::new()];
    for (name, value) in items.iter() {
        let size = name.len() + value.len();
        // A large item is a part by itself, or a change to a small one would write it again.
        if size >= PART_BYTES / 2 {
            parts.extend([BTreeMap::from([(name.as_str(), value.as_str())]), BTreeMap::new()]);
            continue;
        }
        parts.last_mut().map(|part| part.insert(name, value));
        if BuildHasherDefault::<DefaultHasher>::default().hash_one(name) as usize % PART_BYTES < size {
            parts.push(BTreeMap::new());
        }
    }
    parts.retain(|part| !part.is_empty());
    parts
}

impl Parts {
    pub fn new(dir: PathBuf) -> Self {
        Self { dir, named: Arc::default() }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Moves the large values of `snapshot` into parts. `durable` ones survive a power cut.
    pub fn take_from(&self, snapshot: &mut Snapshot, durable: bool) -> Result<Index> {
        let mut on_disk = self.names();
        let mut named = self.named.locked();
        let earlier = std::mem::take(&mut *named);
        let mut index = Index::new();
        for (pointer, value) in bulk_of(snapshot, "").into_iter().filter(|(_, value)| value.is_large()) {
            let identity = value.identity();
            let known = earlier.iter().find(|(known, _)| *known == identity).map(|(_, names)| names);
            let names = match known.filter(|names| names.iter().all(|name| on_disk.contains(name))) {
                Some(names) => names.clone(),
                None => value.encode(|contents| {
                    let name = hex::encode(Sha256::digest(contents));
                    if on_disk.insert(name.clone()) {
                        paths::make_private(&self.dir)?;
                        paths::write_private(&self.dir.join(&name), contents, durable)?;
                    }
                    Ok(name)
                })?,
            };
            named.push((identity, names.clone()));
            index.insert(pointer, names);
            value.clear();
        }
        Ok(index)
    }

    /// Undoes [`Self::take_from`]. `None` if a part is missing or damaged.
    pub fn put_back(&self, snapshot: &mut Snapshot, index: &Index) -> Option<()> {
        for (pointer, mut value) in bulk_of(snapshot, "") {
            for name in index.get(&pointer).into_iter().flatten() {
                value.add(&std::fs::read(self.dir.join(name)).ok()?)?;
            }
        }
        Some(())
    }

    /// Deletes the parts that `index` does not name, since they may hold a login that has been ended.
    pub fn keep_only(&self, index: &Index) {
        let needed: HashSet<_> = index.values().flatten().collect();
        for name in self.names().iter().filter(|name| !needed.contains(name)) {
            let _ = std::fs::remove_file(self.dir.join(name));
        }
    }

    fn names(&self) -> HashSet<String> {
        let name = |path: PathBuf| OsString::from(path.file_name()?).into_string().ok();
        paths::entries(&self.dir).into_iter().filter_map(name).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::databases::Databases;
    use super::super::items::{FrameItems, OriginItems};
    use super::super::snapshot::SavedTab;
    use super::*;

    fn rows(count: usize) -> BTreeMap<String, String> {
        (0..count).map(|row| (format!("row {row}"), "é".repeat(500))).collect()
    }

    fn local(items: BTreeMap<String, String>) -> Snapshot {
        let local = OriginItems { origin: "https://a.test".into(), items: items.into(), may_be_old: false };
        Snapshot { local_storage: vec![local], ..Snapshot::default() }
    }

    #[test]
    fn every_large_value_leaves_the_snapshot_and_comes_back() {
        let frame = FrameItems { origins: Vec::new(), items: rows(41).into() };
        let session_storage = [("https://a.test".into(), rows(42).into())].into();
        let page = Snapshot {
            frame_storage: vec![frame.clone()],
            databases: vec![Databases {
                origin: "a".into(),
                json: "x".repeat(20_000).into(),
                left_out: vec![],
            }],
            tabs: vec![SavedTab { session_storage, frames: vec![frame], ..SavedTab::default() }],
            ..local(rows(400))
        };
        let whole = Snapshot { isolated: vec![page.clone()], ..page };
        let dir = tempfile::tempdir().unwrap();
        let (parts, mut snapshot) = (Parts::new(dir.path().join("parts")), whole.clone());
        let index = parts.take_from(&mut snapshot, false).unwrap();
        let json = serde_json::to_value(&snapshot).unwrap();
        assert!(json.to_string().len() < 2000, "{json}");
        assert!(index.keys().all(|pointer| json.pointer(pointer).is_some()), "{index:?}");
        parts.put_back(&mut snapshot, &index).unwrap();
        assert!(snapshot == whole);
    }

    #[test]
    fn a_small_change_writes_little_and_leaves_nothing_old() {
        for (name, mut items) in
            [("many items", rows(2000)), ("one item", [("a".into(), "x".repeat(2 << 20))].into())]
        {
            let dir = tempfile::tempdir().unwrap();
            let parts = Parts::new(dir.path().join("parts"));
            let mut save = |token: &str| {
                items.insert("row 1000 token".into(), token.into());
                parts.keep_only(&parts.take_from(&mut local(items.clone()), false).unwrap());
                parts.names()
            };
            let (before, after) = (save("first login"), save("second"));
            let read = |name: &String| std::fs::read_to_string(parts.dir.join(name)).unwrap();
            let written: usize = after.difference(&before).map(|name| read(name).len()).sum();
            assert!((1..500_000).contains(&written), "{name}: {written}");
            assert!(after.iter().all(|name| !read(name).contains("first login")), "{name}");
        }
    }
}
