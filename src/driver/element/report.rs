//! What came of one attempt at an action.

use serde::Deserialize;

use crate::wire::Notice;

/// What the page script saw while it watched the action.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Report {
    /// Why the input was kept from the page. Nothing has happened, so it is safe to try again.
    pub blocked: Option<String>,
    /// The input was sent, and the page does not show the result that it should.
    pub failure: Option<String>,
    /// What the user should know of a result that is no failure.
    pub notices: Vec<Notice>,
    /// Something shows that the page has taken the action up.
    pub alive: bool,
    /// Not even the focus, the selection or the scroll position changed.
    pub unchanged: bool,
    /// The browser is about to navigate, open a page or download.
    pub leaving: bool,
    /// There was nothing to do.
    #[serde(skip)]
    pub already: bool,
    /// The target holds a password.
    #[serde(skip)]
    pub secret: bool,
}

impl Report {
    pub fn alive() -> Self {
        Self { alive: true, ..Self::default() }
    }

    pub fn already() -> Self {
        Self { already: true, ..Self::alive() }
    }

    pub fn blocked(reason: &str) -> Self {
        Self { blocked: Some(reason.into()), ..Self::default() }
    }

    /// Whether the input reached the page and had its result.
    pub fn is_done(&self) -> bool {
        self.blocked.is_none() && self.failure.is_none()
    }

    /// The report of an action in two parts, of which this is the first.
    pub fn then(self, next: Self) -> Self {
        Self {
            // A blocked second part is a failure, because trying again would repeat the first.
            failure: next.failure.or(next.blocked),
            notices: [self.notices, next.notices].concat(),
            alive: self.alive || next.alive,
            unchanged: self.unchanged && next.unchanged,
            ..self
        }
    }
}
