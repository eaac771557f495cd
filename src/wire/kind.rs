//! What a session shares with others.

use serde::{Deserialize, Serialize};

/// As a client asks for it, `None` leaves the choice to the settings, and never conflicts with a session that
/// exists. Checkpoints store this shape.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Kind {
    /// It is a user context in a browser that other light sessions use too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub light: Option<bool>,
    /// The session whose cookies and storage it uses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub join: Option<String>,
    /// The session with a copy of whose login it began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fork: Option<String>,
    /// Its browser is its owner's. A client asks for that in its launch options.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub attached: bool,
}

impl Kind {
    /// The names are public: add to them, never rename.
    pub const NAMES: [&str; 5] = ["default", "light", "joined", "forked", "attached"];

    pub fn name(&self) -> &'static str {
        match self {
            Self { join: Some(_), .. } => "joined",
            Self { attached: true, .. } => "attached",
            Self { light: Some(true), .. } => "light",
            Self { fork: Some(_), .. } => "forked",
            _ => "default",
        }
    }

    pub fn is_light(&self) -> bool {
        self.light == Some(true)
    }

    /// Whether it has a browser and a profile of its own.
    pub fn owns_browser(&self) -> bool {
        !self.is_light() && self.join.is_none() && !self.attached
    }

    pub fn parent(&self) -> Option<&str> {
        self.join.as_deref().or(self.fork.as_deref())
    }

    pub fn is_unset(&self) -> bool {
        *self == Self::default()
    }

    /// This, with `base` filling in what it leaves open. A parent that `base` names is none to `session`
    /// if it is that one.
    pub fn over(self, base: &Self, session: Option<&str>) -> Self {
        let has_parent = self.parent().is_some() || base.parent() == session;
        let (join, fork) =
            if has_parent { (self.join, self.fork) } else { (base.join.clone(), base.fork.clone()) };
        Self { light: self.light.or(base.light), join, fork, attached: false }
    }
}
