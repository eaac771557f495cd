//! The surroundings that pages are made to see. Checkpoints store these shapes: new fields need
//! defaults, and none may change its meaning.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::bidi::protocol::emulation::{Coordinates, Throttle};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Emulation {
    pub viewport: Option<Viewport>,
    /// `screen` or `print`.
    pub media_type: Option<String>,
    /// By their names in CSS.
    pub media_features: BTreeMap<String, String>,
    pub geolocation: Option<Coordinates>,
    pub offline: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub throttle: Option<Throttle>,
    pub init_scripts: Vec<String>,
    pub clock: Option<FakeClock>,
    pub timezone: Option<String>,
    pub download_dir: Option<PathBuf>,
    /// A BCP 47 tag.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locale: Option<String>,
    /// By origin, then by name: `granted`, `denied` or `prompt`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub permissions: BTreeMap<String, BTreeMap<String, String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_agent: Option<String>,
    /// How many fingers the screen takes at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub touch_points: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Viewport {
    pub width: usize,
    pub height: usize,
    pub ratio: Option<f64>,
}

/// A clock that the user sets and moves. The service holds the time, so that it carries over to new
/// documents, tabs and browsers; each document holds its own timers. Times are milliseconds since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FakeClock {
    /// What the clock showed at the real time `since`.
    pub time: f64,
    pub since: f64,
    pub paused: bool,
    /// What `Date` shows instead, while timers go on.
    pub fixed: Option<f64>,
}

impl FakeClock {
    /// A clock that shows the real time `now`, and runs.
    pub fn real(now: f64) -> Self {
        Self { time: now, since: now, paused: false, fixed: None }
    }

    /// The same clock, read at the real time `now`.
    pub fn at(self, now: f64) -> Self {
        let time = if self.paused { self.time } else { self.time + now - self.since };
        Self { time, since: now, ..self }
    }
}
