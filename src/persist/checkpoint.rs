//! The checkpoint file: what a session needs to come back in another browser, or another service.

use serde::{Deserialize, Serialize};

use super::snapshot::Snapshot;
use crate::os::{self, Identity};
use crate::wire::{Kind, LaunchRequest};

/// A later format needs a higher number, and a migration from this one.
const VERSION: u32 = 1;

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
}

impl Checkpoint {
    pub fn new(owner: Option<Identity>, kind: Kind, launch: LaunchRequest, snapshot: Snapshot) -> Self {
        Self { version: VERSION, boot: os::boot_id(), owner, stopped: false, launch, kind, snapshot }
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
            VERSION => serde_json::from_slice(bytes).map_err(damaged),
            other => Err(format!("it has format version {other}, and this release reads {VERSION}")),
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
