//! Tells the browser what surroundings its pages are to see, and keeps a record for the next browser.

use std::sync::Arc;

use futures_util::future::join_all;
use serde_json::json;

use super::dispatch;
use super::shared::{Applied, Shared};
use super::tab::Tab;
use super::user_context::UserContext;
use crate::bidi::protocol::browsing_context::{SetViewport, Size};
use crate::bidi::protocol::emulation::{
    NetworkConditions, Scope, SetGeolocationOverride, SetLocaleOverride, SetMediaFeaturesOverride,
    SetNetworkConditions, SetTimezoneOverride, SetTouchOverride, SetUserAgentOverride,
};
use crate::bidi::protocol::permissions::{Descriptor, SetPermission};
use crate::bidi::protocol::script::{AddPreloadScript, Evaluate, EvaluateOptions, RemovePreloadScript};
use crate::bidi::{ContextId, UserContextId};
use crate::injected::{CLOCK, GEOLOCATION};
use crate::model::{Emulation, FakeClock, Viewport};
use crate::sync::Locked;
use crate::wire::{Code, Error, Result};

/// Changes the emulation of every tab, those opened later included, or of one tab alone.
#[derive(Clone)]
pub struct Emulator {
    pub(super) shared: Arc<Shared>,
    pub(super) only_tab: Option<ContextId>,
}

impl Tab {
    pub fn emulator(&self) -> Emulator {
        Emulator { shared: self.shared.clone(), only_tab: Some(self.id.clone()) }
    }
}

impl Emulator {
    pub fn settings(&self) -> Emulation {
        self.with_applied(|applied| applied.emulation.clone())
    }

    /// The settings, unless the browser has yet to answer a change of them.
    pub fn confirmed_settings(&self) -> Option<Emulation> {
        self.with_applied(|applied| (!applied.is_unconfirmed).then(|| applied.emulation.clone()))
    }

    /// Changes the settings, and tells the browser what differs. A change that it refuses is not kept.
    pub async fn change(&self, change: impl FnOnce(&mut Emulation)) -> Result<()> {
        let host = self.shared.settings.locked().host.upgrade();
        let old = host.map_or_else(|| self.settings(), |shared| Self { shared, only_tab: None }.settings());
        let mut new = old.clone();
        change(&mut new);
        if matches!(self.shared.scope, dispatch::Scope::Guest(_)) {
            let message = "a joined session has the emulation and the download directory of the one that it joined; set them there";
            return if new == old { Ok(()) } else { Err(Error::new(Code::Unsupported, message)) };
        }
        // Note it first: if the command is cancelled, the browser still carries out what was sent.
        self.with_applied(|applied| {
            applied.emulation = new.clone();
            applied.is_unconfirmed = true;
        });
        let result = self.apply(&old, &new).await;
        self.with_applied(|applied| {
            applied.is_unconfirmed = false;
            if result.is_err() {
                applied.emulation = old;
            }
        });
        result
    }

    /// Gives a new browser each setting in turn, so that one it refuses does not cost the rest.
    pub async fn restore(&self, saved: &Emulation) -> Result<()> {
        let parts: [fn(&mut Emulation, Emulation); 11] = [
            |to, from| to.viewport = from.viewport,
            |to, from| {
                to.media_type = from.media_type;
                to.media_features = from.media_features;
            },
            |to, from| to.geolocation = from.geolocation,
            |to, from| {
                to.offline = from.offline;
                to.throttle = from.throttle;
            },
            |to, from| {
                to.init_scripts = from.init_scripts;
                to.clock = from.clock;
            },
            |to, from| to.timezone = from.timezone,
            |to, from| to.download_dir = from.download_dir,
            |to, from| to.locale = from.locale,
            |to, from| to.permissions = from.permissions,
            |to, from| to.user_agent = from.user_agent,
            |to, from| to.touch_points = from.touch_points,
        ];
        for part in parts {
            match self.change(|emulation| part(emulation, saved.clone())).await {
                Err(error) if error.code == Code::Crashed => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    fn with_applied<T>(&self, use_it: impl FnOnce(&mut Applied) -> T) -> T {
        let is_closed = self.only_tab.as_ref().is_some_and(|tab| !self.shared.model().has(tab));
        let mut settings = self.shared.settings.locked();
        match &self.only_tab {
            None => use_it(&mut settings.for_all_tabs),
            Some(_) if is_closed => use_it(&mut Applied::default()),
            Some(tab) => use_it(settings.by_tab.entry(tab.clone()).or_default()),
        }
    }

    fn user_context(&self) -> UserContext {
        match &self.only_tab {
            Some(tab) => Tab::new(&self.shared, tab).user_context(),
            None => UserContext::first_of(&self.shared),
        }
    }

    /// With those of isolated pages, unless it is for one tab.
    fn user_contexts(&self) -> Vec<UserContext> {
        let isolations =
            if self.only_tab.is_none() { self.shared.model().isolations().to_vec() } else { Vec::new() };
        let isolated =
            isolations.into_iter().map(|id| UserContext { shared: self.shared.clone(), id: Some(id) });
        [self.user_context()].into_iter().chain(isolated).collect()
    }

    fn user_context_ids(&self) -> Vec<UserContextId> {
        self.user_contexts().iter().map(UserContext::id).collect()
    }

    /// Gives a new isolated page the settings of the others.
    pub(super) async fn extend_to_isolated(&self) -> Result<()> {
        let settings = Emulation { download_dir: None, ..self.settings() };
        self.apply(&Emulation::default(), &settings).await?;
        self.direct_isolated_downloads().await
    }

    async fn direct_isolated_downloads(&self) -> Result<()> {
        let Some(directory) = self.shared.model().downloads.directory.clone() else { return Ok(()) };
        for user_context in self.user_contexts().iter().skip(1) {
            self.shared.bidi().save_downloads_in(Some(&directory), user_context.created_id()).await?;
        }
        Ok(())
    }

    fn tabs(&self) -> Vec<Tab> {
        match &self.only_tab {
            Some(tab) => vec![Tab::new(&self.shared, tab)],
            None => self.user_contexts().iter().flat_map(UserContext::tabs).collect(),
        }
    }

    fn scope(&self) -> Scope {
        match &self.only_tab {
            Some(tab) => Scope::Contexts(vec![tab.clone()]),
            None => Scope::UserContexts(self.user_context_ids()),
        }
    }

    async fn apply(&self, old: &Emulation, new: &Emulation) -> Result<()> {
        let bidi = self.shared.bidi();
        // Touch comes first, so that an endpoint which lacks it is not left with half a device.
        if old.touch_points != new.touch_points {
            bidi.send(SetTouchOverride { max_touch_points: new.touch_points, scope: self.scope() }).await?;
        }
        if old.user_agent != new.user_agent {
            bidi.send(SetUserAgentOverride { user_agent: new.user_agent.clone(), scope: self.scope() })
                .await?;
        }
        if old.viewport != new.viewport {
            self.set_viewport(new.viewport).await?;
        }
        let has_new_features = old.media_features != new.media_features;
        if has_new_features {
            let features = Some(new.media_features.clone()).filter(|features| !features.is_empty());
            bidi.send(SetMediaFeaturesOverride { features, scope: self.scope() }).await?;
        }
        // Setting the features ends a media type, so that has to be set again.
        if old.media_type != new.media_type || has_new_features && new.media_type.is_some() {
            join_all(self.tabs().iter().map(|tab| self.set_media_type(&tab.id)))
                .await
                .into_iter()
                .collect::<Result<()>>()?;
        }
        if old.geolocation != new.geolocation {
            bidi.send(SetGeolocationOverride { coordinates: new.geolocation, scope: self.scope() }).await?;
            for user_context in self.user_contexts().iter().filter(|_| new.geolocation.is_some()) {
                bidi.quirks().allow_geolocation(user_context.created_id()).await?;
            }
            // A page that is stuck or shows a dialog must not hold the setting up, so none is waited for.
            for frame in self.tabs().iter().flat_map(|tab| tab.main_frame().subtree()) {
                let Some(function) = geolocation_preload(new) else { break };
                let options = EvaluateOptions::in_page(&frame.id);
                drop(bidi.send(Evaluate {
                    expression: format!("({function})()"),
                    user_activation: None,
                    options,
                }));
            }
        }
        if old.offline != new.offline || old.throttle != new.throttle {
            let network_conditions = new
                .offline
                .then_some(NetworkConditions::Offline)
                .or(new.throttle.map(NetworkConditions::Throttled));
            bidi.send(SetNetworkConditions { network_conditions, scope: self.scope() }).await?;
        }
        if old.timezone != new.timezone {
            bidi.send(SetTimezoneOverride { timezone: new.timezone.clone(), scope: self.scope() }).await?;
        }
        if old.locale != new.locale {
            bidi.send(SetLocaleOverride { locale: new.locale.clone(), scope: self.scope() }).await?;
        }
        self.set_permissions(old, new).await?;
        if old.clock != new.clock
            || old.init_scripts != new.init_scripts
            || old.geolocation != new.geolocation
        {
            self.replace_preloads(new).await?;
        }
        if old.download_dir != new.download_dir {
            self.user_context().direct_downloads().await?;
            self.direct_isolated_downloads().await?;
        }
        Ok(())
    }

    /// Sends those that are new. Only a reset takes one away, and that clears the browser's own record.
    async fn set_permissions(&self, old: &Emulation, new: &Emulation) -> Result<()> {
        for (origin, states) in &new.permissions {
            for (name, state) in states {
                if old.permissions.get(origin).and_then(|states| states.get(name)) == Some(state) {
                    continue;
                }
                for user_context in self.user_context_ids() {
                    let descriptor = Descriptor { name: name.clone() };
                    let command = SetPermission {
                        descriptor,
                        state: state.clone(),
                        origin: origin.clone(),
                        user_context,
                    };
                    self.shared.bidi().send(command).await?;
                }
            }
        }
        Ok(())
    }

    async fn set_viewport(&self, viewport: Option<Viewport>) -> Result<()> {
        let command = SetViewport {
            viewport: viewport.map(|Viewport { width, height, .. }| Size { width, height }),
            device_pixel_ratio: viewport.and_then(|viewport| viewport.ratio),
            context: self.only_tab.clone(),
            user_contexts: self.only_tab.is_none().then(|| self.user_context_ids()),
        };
        let _viewport = self.shared.viewport.lock().await;
        Ok(self.shared.bidi().send(command).await.map(drop)?)
    }

    /// The media type is the one setting that each tab has to be told by itself.
    pub(super) fn extend_to_new_tab(self, tab: ContextId) {
        if self.with_applied(|applied| applied.emulation.media_type.is_some()) {
            tokio::spawn(async move { self.set_media_type(&tab).await });
        }
    }

    async fn set_media_type(&self, tab: &ContextId) -> Result<()> {
        let Emulation { media_type, media_features, .. } = self.settings();
        Ok(self.shared.bidi().quirks().set_media_type(tab, media_type.as_deref(), &media_features).await?)
    }

    /// All are added anew, so that the clock stays ahead of the scripts that may read it.
    async fn replace_preloads(&self, emulation: &Emulation) -> Result<()> {
        let bidi = self.shared.bidi();
        let old = self.with_applied(|applied| std::mem::take(&mut applied.preloads));
        let removed = join_all(old.into_iter().map(|script| bidi.send(RemovePreloadScript { script })));
        let scripts = emulation.init_scripts.iter().map(|source| as_function(source));
        let functions =
            emulation.clock.iter().map(clock_preload).chain(geolocation_preload(emulation)).chain(scripts);
        let added = join_all(functions.map(|function_declaration| {
            let contexts = self.only_tab.clone().map(|tab| vec![tab]);
            let own = self.shared.scope.user_context().filter(|_| contexts.is_none());
            let user_contexts = own.map(|_| self.user_context_ids());
            bidi.send(AddPreloadScript {
                function_declaration,
                contexts,
                user_contexts,
                ..AddPreloadScript::default()
            })
        }));
        // A task of its own keeps the scripts' ids even if the command is cancelled.
        let emulator = self.clone();
        let noted = tokio::spawn(async move {
            removed.await;
            for answer in added.await {
                let script = answer?.script;
                emulator.with_applied(|applied| applied.preloads.push(script));
            }
            Ok(())
        });
        noted.await.map_err(|error| Error::new(Code::Internal, error.to_string()))?
    }
}

pub fn as_function(statements: &str) -> String {
    format!("() => {{{statements}\n}}")
}

/// Preload scripts take no values as arguments, and this JSON holds only numbers and booleans.
fn clock_preload(clock: &FakeClock) -> String {
    format!("() => {{ ({CLOCK})({}) }}", json!(json!({"clock": clock}).to_string()))
}

fn geolocation_preload(emulation: &Emulation) -> Option<String> {
    Some(format!("() => {{ ({GEOLOCATION})({}) }}", json!(json!(emulation.geolocation?).to_string())))
}
