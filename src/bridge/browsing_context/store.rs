//! The tree of browsing contexts. A context's id is Chrome's id of its frame.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;

use super::navigation::Navigations;
use crate::bridge::cdp::page::DialogType;
use crate::bridge::error::{Code, Result, invalid, not_found};
use crate::bridge::ids::{FrameId, LoaderId, SessionId, UserContextId, WindowId};
use crate::bridge::input::store::InputState;
use crate::bridge::macros::outgoing;

/// The parameters of a command that names a context and nothing else.
#[derive(Deserialize)]
pub struct ContextParams {
    pub context: FrameId,
}

#[derive(Default)]
pub struct Context {
    pub id: FrameId,
    pub parent: Option<FrameId>,
    pub children: Vec<FrameId>,
    /// The top-level context. For a tab, this is its own id.
    pub tab: FrameId,
    /// The session of the renderer that holds the frame now.
    pub session: SessionId,
    pub user_context: UserContextId,
    pub url: String,
    /// The loader of the current document.
    pub document: LoaderId,
    pub navigations: Navigations,
    /// Chrome is detaching this frame's descendants, and then the frame itself.
    pub is_detaching: bool,
    // The remaining fields are set on tabs only.
    pub opener: Option<FrameId>,
    pub window: Option<WindowId>,
    /// Oldest first. A frame of another site can open a second one, and Chrome then closes the first.
    pub prompts: Vec<Prompt>,
    /// How often a `beforeunload` prompt was dismissed.
    pub unload_refusals: u32,
    /// The renderer has yet to report the last dismissal, which will cancel whatever is under way then.
    pub is_refusing_unload: bool,
    /// Waiting for this lock is what queues `input` commands.
    pub input: Arc<tokio::sync::Mutex<InputState>>,
}

/// A dialog that is showing.
pub struct Prompt {
    pub context: FrameId,
    pub kind: DialogType,
    pub message: String,
    pub default_value: String,
}

outgoing! {
    /// A `browsingContext.Info`.
    struct ContextInfo {
        context: FrameId,
        url: String,
        user_context: UserContextId,
        original_opener: Option<FrameId>,
        client_window: String,
        children: Option<Vec<ContextInfo>>,
    } optional {
        /// Only the root of a described tree has this field, which is `null` for a tab.
        parent: Option<FrameId>,
    }
}

#[derive(Default)]
pub struct Contexts {
    by_id: HashMap<FrameId, Context>,
    /// Top-level contexts, oldest first.
    tabs: Vec<FrameId>,
}

impl Contexts {
    pub fn find(&self, id: &FrameId) -> Option<&Context> {
        self.by_id.get(id)
    }

    pub fn find_mut(&mut self, id: &FrameId) -> Option<&mut Context> {
        self.by_id.get_mut(id)
    }

    /// Like [`Self::find`], with the error that a command gives for an unknown context.
    pub fn get(&self, id: &FrameId) -> Result<&Context> {
        self.find(id).ok_or_else(|| not_found(Code::NoSuchFrame, id))
    }

    /// The context `id`, which must be top-level.
    pub fn tab(&self, id: &FrameId) -> Result<&Context> {
        let context = self.get(id)?;
        if context.parent.is_some() {
            return Err(invalid(format!("{id} is not a top-level context")));
        }
        Ok(context)
    }

    pub fn tab_of(&self, id: &FrameId) -> Option<&Context> {
        self.find(&self.find(id)?.tab)
    }

    /// The current document of a context, or an id that no document has if the context is gone.
    pub fn document_of(&self, id: &FrameId) -> LoaderId {
        self.find(id).map(|context| context.document.clone()).unwrap_or_default()
    }

    pub fn tabs(&self) -> impl Iterator<Item = &Context> {
        self.tabs.iter().filter_map(|id| self.find(id))
    }

    /// Every context, parents before their children.
    pub fn all(&self) -> impl Iterator<Item = &Context> {
        self.tabs.iter().flat_map(|tab| self.subtree(tab))
    }

    /// A context and all its descendants, parents before their children.
    pub fn subtree(&self, id: &FrameId) -> Vec<&Context> {
        let mut found = Vec::from_iter(self.find(id));
        let mut next = 0;
        while let Some(&context) = found.get(next) {
            found.extend(context.children.iter().filter_map(|child| self.find(child)));
            next += 1;
        }
        found
    }

    pub fn insert(&mut self, context: Context) {
        if let Some(siblings) = self.children_mut(context.parent.as_ref()) {
            siblings.push(context.id.clone());
            self.by_id.insert(context.id.clone(), context);
        }
    }

    /// Removes a context with all its descendants.
    pub fn remove(&mut self, id: &FrameId) {
        let Some(context) = self.by_id.remove(id) else { return };
        context.children.iter().for_each(|child| self.remove(child));
        if let Some(siblings) = self.children_mut(context.parent.as_ref()) {
            siblings.retain(|sibling| sibling != id);
        }
    }

    /// The children of `parent`, or the tabs if there is none.
    fn children_mut(&mut self, parent: Option<&FrameId>) -> Option<&mut Vec<FrameId>> {
        match parent {
            Some(parent) => self.find_mut(parent).map(|parent| &mut parent.children),
            None => Some(&mut self.tabs),
        }
    }

    /// Describes a context with `depth` levels of children, or with all of them.
    pub fn describe(&self, context: &Context, depth: Option<u64>) -> ContextInfo {
        ContextInfo { parent: Some(context.parent.clone()), ..self.describe_child(context, depth) }
    }

    fn describe_child(&self, context: &Context, depth: Option<u64>) -> ContextInfo {
        let children = (depth != Some(0)).then(|| {
            let children = context.children.iter().filter_map(|child| self.find(child));
            children.map(|child| self.describe_child(child, depth.map(|depth| depth - 1))).collect()
        });
        let window = self.find(&context.tab).and_then(|tab| tab.window);
        ContextInfo {
            context: context.id.clone(),
            url: context.url.clone(),
            user_context: context.user_context.clone(),
            original_opener: context.opener.clone(),
            client_window: window.map(|id| id.to_string()).unwrap_or_default(),
            children,
            parent: None,
        }
    }
}
