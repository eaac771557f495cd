//! An element as a command names it. It is looked for anew at each use, so it survives a redraw.

use std::sync::{Arc, Mutex};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::locator::{Locator, Node};
use super::refs::Refs;
use crate::driver::call::Call;
use crate::driver::frame::Frame;
use crate::sync::Locked;
use crate::wire::{Code, Error, Result};

#[derive(Clone)]
pub struct Element {
    /// Where it is looked for.
    pub(super) frame: Frame,
    pub(super) locator: Locator,
}

impl Frame {
    /// A locator with a ref may lead into another frame of the tab.
    pub fn element(&self, locator: Locator) -> Element {
        Element { frame: locator.frame().map_or_else(|| self.clone(), |id| self.relative(id)), locator }
    }

    /// The element of a selector as users write it: CSS, or a ref such as `@e3`.
    pub fn select(&self, selector: &str) -> Result<Element> {
        self.locator(selector).map(|locator| self.element(locator))
    }

    /// See [`Self::select`].
    pub fn locator(&self, selector: &str) -> Result<Locator> {
        let Some(number) = selector.trim().strip_prefix("@e").and_then(|number| number.parse().ok()) else {
            return Ok(Locator::css(selector));
        };
        let (of_tabs, last_numbered) = {
            let refs = self.shared.refs.locked();
            (refs.tabs.clone(), refs.last_numbered.clone())
        };
        let model = self.shared.model();
        let gone = || stale(number, "its page or frame is gone");
        if last_numbered.is_some_and(|tab| !model.has(&tab)) {
            return Err(gone());
        }
        match of_tabs.get(&self.tab_id).and_then(|refs| refs.locked().get(number).cloned()) {
            Some(node) if model.has(&node.context) => {
                Ok(Locator { handle: Some(node), reference: Some(number), ..Locator::default() })
            }
            Some(_) => Err(gone()),
            None if of_tabs.values().any(|refs| refs.locked().get(number).is_some()) => {
                Err(stale(number, "it belongs to a page that is not current"))
            }
            None => {
                let message =
                    format!("element not found: @e{number} is not a ref of the last map or find; run `map`");
                Err(Error::new(Code::StaleRef, message))
            }
        }
    }

    /// The refs of its tab.
    pub(super) fn refs(&self) -> Arc<Mutex<Refs>> {
        self.shared.refs.locked().tabs.entry(self.tab_id.clone()).or_default().clone()
    }

    /// [`Self::refs`], for giving out new ones.
    pub(super) fn refs_to_number(&self) -> Arc<Mutex<Refs>> {
        self.shared.refs.locked().last_numbered = Some(self.tab_id.clone());
        self.refs()
    }

    /// A node that a script of this frame has handed out.
    pub(super) fn node(&self, node: Node) -> Element {
        let handle = Some(Node { context: self.id.clone(), ..node });
        self.element(Locator { handle, ..Locator::default() })
    }

    /// For entry points that wait like those of elements, but are about the whole document.
    pub(super) fn document(&self) -> Element {
        self.element(Locator::default())
    }
}

impl Element {
    /// Calls an entry point that changes nothing, with this element as its `locator` argument.
    pub(super) async fn script<T: DeserializeOwned>(
        &self,
        call: &Call,
        name: &str,
        mut args: Value,
    ) -> Result<T> {
        args["locator"] = self.locator.to_json();
        self.frame.script(call, name, args).await.map_err(|error| self.explain(error))
    }

    /// Lets a navigation arrive, and then asks an entry point about the element as it is now.
    pub async fn query<T: DeserializeOwned>(&self, call: &Call, name: &str, args: Value) -> Result<T> {
        self.frame.settle(call).await?;
        self.script(call, name, args).await
    }

    /// A script knows why a node is stale, but not by which ref it was asked for.
    fn explain(&self, error: Error) -> Error {
        match (self.locator.reference, error.code) {
            (Some(number), Code::StaleRef) => stale(number, &error.message),
            (Some(number), Code::NoSuchPage) => stale(number, "its page or frame is gone"),
            _ => error,
        }
    }
}

impl std::fmt::Display for Element {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.locator.fmt(f)
    }
}

fn stale(number: u32, reason: &str) -> Error {
    Error::new(Code::StaleRef, format!("stale ref @e{number}: {reason}; run `map` again"))
}
