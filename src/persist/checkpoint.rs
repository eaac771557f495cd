//! The checkpoint file: what a session needs to come back in another browser, or another service.

use serde::{Deserialize, Serialize};

use super::parts::{Index, Parts};
use super::snapshot::Snapshot;
use crate::os::{self, Identity};
use crate::wire::{Error, Kind, LaunchRequest};

/// A later format needs a higher number, and a migration from these.
const VERSION: u32 = 1;
/// The same, with large storage in files of its own. A release that knows no parts must not take it for whole.
const VERSION_WITH_PARTS: u32 = 2;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    version: u32,
    /// The boot in which it was written. Only persistent sessions outlive theirs.
    #[serde(default)]
    pub boot: String,
    #[serde(default)]
    pub owner: Option<Identity>,
    /// A persistent session that was stopped.
    #[serde(default)]
    pub stopped: bool,
    #[serde(default)]
    pub launch: LaunchRequest,
    #[serde(default, skip_serializing_if = "Kind::is_unset")]
    pub kind: Kind,
    pub snapshot: Snapshot,
    /// What has been taken out of the snapshot.
    #[serde(default, skip_serializing_if = "Index::is_empty")]
    pub(super) parts: Index,
}

impl Checkpoint {
    pub fn new(owner: Option<Identity>, kind: Kind, launch: LaunchRequest, snapshot: Snapshot) -> Self {
        Self {
            version: VERSION,
            boot: os::boot_id(),
            owner,
            stopped: false,
            launch,
            kind,
            snapshot,
            parts: Index::new(),
        }
    }

    /// A copy whose large storage has been written to `parts`.
    pub(super) fn divided(&self, parts: &Parts, durable: bool) -> Result<Self, Error> {
        let mut divided = self.clone();
        divided.parts = parts.take_from(&mut divided.snapshot, durable)?;
        divided.version = if divided.parts.is_empty() { VERSION } else { VERSION_WITH_PARTS };
        Ok(divided)
    }

    /// Undoes [`Self::divided`]. The error says why it cannot.
    pub(super) fn joined(mut self, parts: &Parts) -> Result<Self, String> {
        let index = std::mem::take(&mut self.parts);
        parts.put_back(&mut self.snapshot, &index).ok_or("a part of it is missing or damaged")?;
        Ok(Self { version: VERSION, ..self })
    }

    /// What remains of a persistent session after `stop`: its login, since session cookies are in no profile.
    pub(super) fn into_stopped(self) -> Self {
        // The profile suits only the engine that made it.
        let launch = LaunchRequest { engine: self.launch.engine, ..LaunchRequest::default() };
        Self { stopped: true, ..Self::new(None, Kind::default(), launch, self.snapshot.without_tabs()) }
    }

    /// The error says why the file cannot be used.
    pub(super) fn decode(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        // serde's own message may quote the file, which holds cookies.
        let damaged = |_| "it is damaged".to_owned();
        match serde_json::from_slice::<Header>(bytes).map_err(damaged)?.version {
            VERSION | VERSION_WITH_PARTS => serde_json::from_slice(bytes).map_err(damaged),
            other => Err(format!(
                "it has format version {other}, and this release reads up to {VERSION_WITH_PARTS}"
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn a_version_1_checkpoint_opens_whole() {
        for sample in [
            include_str!("../../tests/samples/checkpoint-v1.json"),
            include_str!("../../tests/samples/checkpoint-v1-light.json"),
            include_str!("../../tests/samples/checkpoint-v1-isolated.json"),
        ] {
            let loaded = serde_json::to_value(Checkpoint::decode(sample.as_bytes()).unwrap()).unwrap();
            assert_holds(&loaded, &serde_json::from_str(sample).unwrap());
        }
    }

    #[test]
    fn a_version_2_checkpoint_opens_whole() {
        let dir = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/checkpoint-v2");
        let divided = Checkpoint::decode(&std::fs::read(dir.join("checkpoint.json")).unwrap()).unwrap();
        let snapshot = divided.joined(&Parts::new(dir.join("checkpoint.parts"))).unwrap().snapshot;
        let (local, session) = (&snapshot.local_storage[0].items, &snapshot.tabs[0].session_storage);
        assert_eq!((local["token"].as_str(), local["large"].len()), ("in", 70_000));
        assert_eq!(session["http://127.0.0.1:8911"]["draft"].len(), 17_000);
        assert!(snapshot.databases[0].json.contains(&"d".repeat(17_000)));
    }

    /// Later releases may add fields, but lose none.
    fn assert_holds(whole: &Value, part: &Value) {
        match part {
            Value::Object(fields) => fields.iter().for_each(|(key, part)| assert_holds(&whole[key], part)),
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(at, part)| assert_holds(&whole[at], part))
            }
            _ => assert_eq!(whole, part),
        }
    }
}
