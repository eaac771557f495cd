//! Lends a session's browser to a person.

use std::time::Duration;

use super::handle::Session;
use super::readiness::Need;
use crate::driver::{Call, OnDialog};
use crate::handlers::Job;
use crate::handlers::person::{self, Person};
use crate::model::SessionEvent;
use crate::wire::{LaunchRequest, NoticeKind, Request, Result};

/// How long a person's navigation may take.
const PATIENCE: Duration = Duration::from_secs(60);

/// Keeps what the pages do out of logs and recordings, until it is dropped.
struct Privacy<'a>(&'a Session);

impl<'a> Privacy<'a> {
    fn begin(session: &'a Session) -> Self {
        session.log.append(SessionEvent::Private(true));
        session.log.append(SessionEvent::Milestone("a person took over".into()));
        Self(session)
    }
}

impl Drop for Privacy<'_> {
    fn drop(&mut self) {
        self.0.log.append(SessionEvent::Private(false));
        self.0.log.append(SessionEvent::StateChanged);
        self.0.notify(
            NoticeKind::Takeover,
            "a person has used the browser and handed it back; pages may have changed",
        );
    }
}

impl Session {
    /// Gives `person` the browser, through crashes, until their inputs end or the future is dropped. It wakes the
    /// session, with the environment of `request` if it has none of its own.
    pub async fn take_over(&self, request: &Request, mut person: Person) -> Result<()> {
        let claim = self.takeover.claim()?;
        let _in_flight = self.usage.begin();
        let attend = async {
            let _privacy = Privacy::begin(self);
            while !(person.inputs.is_closed() && person.inputs.is_empty()) {
                let own = self.status.borrow().launch.env.clone();
                let env = if own.is_empty() { request.launch.env.clone() } else { own };
                let storage = self
                    .ready(&LaunchRequest { env, ..LaunchRequest::default() }, PATIENCE, Need::Tabs)
                    .await?;
                let job = || {
                    let call = Call::new(PATIENCE, OnDialog::Fail);
                    let job = Job::new(call, &storage, &self.recorder, &self.network, None);
                    job.on(storage.workspace().current_tab().main_frame())
                };
                let uploads = self.store.uploads_dir();
                tokio::select! {
                    ended = Box::pin(person::attend(job, &mut person, &uploads)) => ended?,
                    () = storage.workspace().browser().disconnected() => {}
                }
            }
            Ok(())
        };
        claim.hold(attend).await.unwrap_or(Ok(()))
    }
}
