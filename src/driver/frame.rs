//! A document's place: a tab's own, or an iframe.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::call::{Call, OnDialog};
use super::shared::Shared;
use crate::bidi::ContextId;
use crate::bidi::protocol::Command;
use crate::bidi::protocol::script::{Evaluate, EvaluateOptions};
use crate::model::urls::brief;
use crate::model::{Dialog, Model, Navigation, Phase};
use crate::wire::{Code, Error, Result};

/// How long a page may keep silent before it counts as stuck.
const STUCK_AFTER: Duration = Duration::from_secs(1);

/// A document that streams without end is never parsed, and can be read all the same.
const PARSING_PATIENCE: Duration = Duration::from_secs(5);

/// It outlives its documents, and may outlive the frame itself; commands then fail.
#[derive(Clone)]
pub struct Frame {
    pub(super) shared: Arc<Shared>,
    pub(super) id: ContextId,
    pub(super) tab_id: ContextId,
}

impl Frame {
    pub(super) fn new(shared: &Arc<Shared>, id: &ContextId) -> Self {
        let tab_id = shared.model().tab_of(id).map_or(id, |tab| &tab.id).clone();
        Self { shared: shared.clone(), id: id.clone(), tab_id }
    }

    /// Where commands go: the chosen frame, or else the current tab's own.
    pub(super) fn current(shared: &Arc<Shared>) -> Self {
        let id = shared.model().current_frame().clone();
        Self::new(shared, &id)
    }

    /// Another frame of the same tab, which the model need not know yet.
    pub fn relative(&self, id: &ContextId) -> Self {
        Self { id: id.clone(), ..self.clone() }
    }

    pub fn id(&self) -> &ContextId {
        &self.id
    }

    pub fn is_main(&self) -> bool {
        self.id == self.tab_id
    }

    pub fn exists(&self) -> bool {
        self.shared.model().has(&self.id)
    }

    /// The address as the browser's events have told it.
    pub fn known_url(&self) -> String {
        self.shared.model().url(&self.id).into()
    }

    /// This frame, then the frames around it, out to the tab's own.
    pub(super) fn lineage(&self) -> Vec<Self> {
        self.shared.model().lineage(&self.id).map(|id| self.relative(id)).collect()
    }

    /// This frame and every frame below it.
    pub(super) fn subtree(&self) -> Vec<Self> {
        self.shared.model().subtree(&self.id).iter().map(|id| self.relative(id)).collect()
    }

    pub(super) fn navigation(&self) -> Option<Navigation> {
        self.shared.model().navigation(&self.id).cloned()
    }

    /// Counts the documents and history entries that its tab has shown, frames included.
    pub(super) fn moves(&self) -> Option<u64> {
        self.shared.model().tab(&self.tab_id).map(|tab| tab.moves)
    }

    /// The address from which it awaits a first answer. Scripts stall until that comes.
    pub(super) fn awaited_url(&self) -> Option<String> {
        let model = self.shared.model();
        model.navigation(&self.id).filter(|it| it.is_unanswered()).map(|it| brief(&it.url))
    }

    /// Whether its tab is alive, and shows no dialog.
    pub fn can_answer(&self) -> bool {
        self.shared.model().tab_of(&self.id).is_some_and(|tab| tab.dialogs.is_empty() && !tab.is_crashed)
    }

    /// Whether nothing that we know of keeps it from running a script now.
    pub fn is_scriptable(&self) -> bool {
        self.can_answer() && self.awaited_url().is_none()
    }

    /// Gives a check of whether a person has had the browser at any time from now until then.
    pub fn privacy_check(&self) -> impl Fn() -> bool + use<> {
        let shared = self.shared.clone();
        let handbacks = shared.log.views(|views| views.handbacks());
        move || shared.log.views(|views| views.was_private_since(handbacks))
    }

    /// Whether a person has the browser, so that nothing it shows is to be kept.
    pub fn is_private(&self) -> bool {
        self.shared.log.views(|views| views.is_private())
    }

    /// Whether its main thread gets to a script in reasonable time.
    pub(super) async fn responds(&self) -> bool {
        let options = EvaluateOptions { await_promise: false, ..EvaluateOptions::in_page(&self.id) };
        let probe = Evaluate { expression: "0".into(), user_activation: None, options };
        timeout(STUCK_AFTER, self.shared.bidi().send(probe)).await.is_ok()
    }

    /// Interrupts the script that it runs. `None` if the browser has not answered within `patience`.
    pub(super) async fn stop_script(&self, patience: Duration) -> Option<Result<(), crate::bidi::Error>> {
        timeout(patience, self.shared.bidi().quirks().stop_script(&self.id)).await.ok()
    }

    /// Interrupts a script that keeps it from responding. Returns whether it responds now.
    pub(super) async fn unstick(&self) -> bool {
        self.stop_script(STUCK_AFTER).await;
        self.responds().await
    }

    pub(super) fn dialog_in<'a>(&self, model: &'a Model) -> Option<&'a Dialog> {
        model.tab(&self.tab_id)?.dialogs.last()
    }

    pub fn refuse_if_dialog(&self) -> Result<()> {
        self.dialog_in(&self.shared.model()).map_or(Ok(()), |dialog| Err(dialog.to_error()))
    }

    /// Returns once its tab shows no dialog.
    pub async fn dialog_answered(&self) {
        self.shared.wait_until(|model| self.dialog_in(model).is_none()).await;
    }

    /// Runs `work`, which a dialog would stall, and does as the call says when one opens.
    pub async fn unless_dialog<T>(&self, call: &Call, work: impl Future<Output = T>) -> Result<T> {
        match call.on_dialog {
            OnDialog::Fail => self.until_dialog(work).await,
            OnDialog::Wait => Ok(work.await),
        }
    }

    /// Runs `work`, and fails once another tab's dialog holds this one up. Tabs that opened one another
    /// may share a thread.
    pub(super) async fn unless_other_dialog<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let blocker = |model: &Model| model.related_tab_with_dialog(&self.tab_id);
        let blocked = async {
            loop {
                let index = self.shared.wait_for(blocker).await;
                if self.is_scriptable()
                    && !self.responds().await
                    && blocker(&self.shared.model()) == Some(index)
                {
                    let message = format!(
                        "blocked by an open alert dialog: page {index} has one, and shares a thread with this page"
                    );
                    return Error::new(Code::DialogOpen, message);
                }
                tokio::time::sleep(STUCK_AFTER).await;
            }
        };
        tokio::select! {
            biased;
            done = work => done,
            error = blocked => Err(error),
        }
    }

    /// Runs `work`, and fails as soon as the tab shows a dialog.
    pub(super) async fn until_dialog<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let dialog = self.shared.wait_for(|model| self.dialog_in(model).map(Dialog::to_error));
        tokio::select! {
            biased;
            done = work => Ok(done),
            error = dialog => Err(error),
        }
    }

    /// Sends at once a command that a dialog would stall; see [`Self::unless_dialog`].
    pub(super) fn send<'a, C: Command + 'a>(
        &'a self,
        call: &'a Call,
        command: C,
    ) -> impl Future<Output = Result<C::Reply>> + use<'a, C> {
        let answer = self.shared.bidi().send(command);
        async move { Ok(self.unless_dialog(call, answer).await??) }
    }

    /// Waits until no navigation is under way, or its new document is parsed.
    pub async fn usable(&self, call: &Call) -> Result<()> {
        let is_usable = |model: &Model| model.navigation(&self.id).is_none_or(|it| it.phase >= Phase::Parsed);
        self.unless_dialog(call, self.shared.wait_until(is_usable)).await
    }

    /// [`Self::usable`] for a while, so that a read is of the new page and of all of it.
    pub async fn settle(&self, call: &Call) -> Result<()> {
        timeout(PARSING_PATIENCE.min(call.remaining() / 2), self.usable(call)).await.unwrap_or(Ok(()))
    }
}
