//! A workspace as one release of the service leaves it to the next, in a browser that goes on running.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::browser::Browser;
use super::dispatch::Scope;
use super::element::locator::Node;
use super::element::refs::Refs;
use super::shared::Shared;
use super::workspace::Workspace;
use crate::bidi::protocol::browsing_context::{ContextInfo, GetTree};
use crate::bidi::protocol::script::{CallFunction, EvaluateOptions};
use crate::bidi::{ContextId, UserContextId};
use crate::events::EventLog;
use crate::injected::{SANDBOX, UNINSTALL};
use crate::model::{Emulation, Model};
use crate::sync::Locked;
use crate::wire::Result;

/// A later release reads this shape: new fields need defaults, and none may change its meaning.
#[derive(Serialize, Deserialize)]
pub struct FrozenWorkspace {
    scope: Scope,
    /// In the order of their indices.
    tabs: Vec<FrozenTab>,
    current: ContextId,
    last_numbered: Option<ContextId>,
    /// The number of the mouse that is in use.
    mouse: u8,
    isolations: Vec<UserContextId>,
    emulation: Emulation,
    download_dir: Option<PathBuf>,
    /// The path and the URL of each that nobody has waited for.
    downloads: Vec<(PathBuf, String)>,
}

#[derive(Serialize, Deserialize)]
struct FrozenTab {
    id: ContextId,
    page_id: String,
    chosen_frame: ContextId,
    /// Each with its number, and the frame of its node.
    refs: Vec<(u32, ContextId, Node)>,
}

impl Workspace {
    pub fn freeze(&self) -> FrozenWorkspace {
        let emulation = self.emulator().settings();
        let (model, refs) = (self.model(), self.shared.refs.locked());
        let tabs = model.tabs().iter().map(|tab| FrozenTab {
            id: tab.id.clone(),
            page_id: tab.page_id.clone(),
            chosen_frame: model.chosen_frame(&tab.id).clone(),
            refs: (refs.tabs.get(&tab.id).into_iter().flat_map(|refs| refs.locked().table()))
                .map(|(number, node)| (number, node.context.clone(), node))
                .collect(),
        });
        FrozenWorkspace {
            scope: self.shared.scope.clone(),
            tabs: tabs.collect(),
            current: model.current_tab().clone(),
            last_numbered: refs.last_numbered.clone(),
            mouse: *self.shared.mouse.locked(),
            isolations: model.isolations().to_vec(),
            emulation,
            download_dir: model.downloads.directory.clone(),
            downloads: model.downloads.finished(),
        }
    }
}

impl FrozenWorkspace {
    /// Takes its tabs up in `browser`, whose events must be deferred meanwhile.
    pub async fn thaw(&self, browser: &Browser, log: EventLog) -> Result<Workspace> {
        let landlord = (self.scope != Scope::Browser).then(|| browser.clone());
        let own = landlord.as_ref().map_or_else(|| browser.clone(), Browser::share);
        let workspace = Workspace { shared: Shared::new(own, self.scope.clone(), log), landlord };
        let tree = browser.bidi.send(GetTree { root: None, max_depth: None }).await?.contexts;
        let find = |tab: &FrozenTab| tree.iter().find(|info| info.context == tab.id);
        workspace.shared.update(|model| self.fill(model, self.tabs.iter().filter_map(find)));
        workspace.shared.settings.locked().is_inherited = true;
        self.take_up_tabs(&workspace);
        Ok(workspace)
    }

    fn fill<'a>(&self, model: &mut Model, tabs: impl Iterator<Item = &'a ContextInfo>) {
        tabs.for_each(|info| model.add_context(info));
        // They are no news.
        model.take_events();
        self.isolations.iter().for_each(|id| model.isolate(id.clone()));
        model.downloads.directory.clone_from(&self.download_dir);
        self.downloads.iter().for_each(|(path, url)| model.downloads.add_finished(path.clone(), url.clone()));
    }

    /// Opens a workspace in an attached browser, with those of its tabs that are still there.
    pub async fn claim_again(&self, browser: Browser, log: EventLog) -> Result<Workspace> {
        let workspace = Workspace { shared: Shared::new(browser, Scope::Browser, log), landlord: None };
        for tab in &self.tabs {
            let _ = workspace.claim(&tab.id).await;
        }
        self.take_up_tabs(&workspace);
        workspace.open_first_tab().await?;
        Ok(workspace)
    }

    /// Whether `workspace` has every tab that this had.
    pub fn is_whole_in(&self, workspace: &Workspace) -> bool {
        self.tabs.iter().all(|tab| workspace.model().has(&tab.id))
    }

    /// Gives the tabs their ids, frames and refs, and makes way in their documents for the scripts of this release.
    fn take_up_tabs(&self, workspace: &Workspace) {
        let shared = &workspace.shared;
        shared.update(|model| {
            if model.has(&self.current) {
                model.switch_to(&self.current);
            }
            for tab in &self.tabs {
                model.set_page_id(&tab.id, &tab.page_id);
                if tab.chosen_frame != tab.id {
                    model.choose_frame(&tab.chosen_frame);
                }
            }
        });
        *shared.mouse.locked() = self.mouse;
        shared.refs.locked().last_numbered.clone_from(&self.last_numbered);
        for tab in self.tabs.iter().filter(|tab| !tab.refs.is_empty()) {
            let refs =
                tab.refs.iter().cloned().map(|(number, context, node)| (number, Node { context, ..node }));
            shared.refs.locked().tabs.insert(tab.id.clone(), std::sync::Mutex::new(Refs::of(refs)).into());
        }
        for context in workspace.model().contexts() {
            let mut options = EvaluateOptions::in_page(context);
            options.target.sandbox = Some(SANDBOX);
            drop(shared.bidi().send(CallFunction {
                function_declaration: UNINSTALL,
                arguments: Vec::new(),
                options,
            }));
        }
    }

    pub fn emulation(&self) -> &Emulation {
        &self.emulation
    }
}
