//! A person's turn in the browser. The agent's actions wait until it is over.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{RwLock, watch};
use tokio::time::{sleep, timeout};

use super::progress;
use crate::wire::{Code, Error, Result};

/// How long an action that is under way gets to end, before the person has the browser all the same.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Takeover {
    /// The agent's actions share it, and the person has it alone.
    controls: RwLock<()>,
    /// Stands for the person who has the controls or waits for them.
    person: watch::Sender<Option<Arc<()>>>,
}

/// A person's claim to the controls. Dropping it gives them back.
pub struct Claim<'a> {
    takeover: &'a Takeover,
    person: Arc<()>,
}

impl Takeover {
    pub fn is_on(&self) -> bool {
        self.person.borrow().is_some()
    }

    pub fn claim(&self) -> Result<Claim<'_>> {
        if self.is_on() {
            return Err(Error::new(Code::TakenOver, "another viewer has taken over this session"));
        }
        let person = Arc::new(());
        self.person.send_replace(Some(person.clone()));
        Ok(Claim { takeover: self, person })
    }

    /// Takes the controls from whoever has them, and returns when that person has let go.
    pub async fn end(&self) {
        self.person.send_replace(None);
        drop(self.controls.read().await);
    }

    /// Runs an agent's action once no person has the browser, and fails it if one takes over meanwhile.
    pub async fn agent<T>(&self, patience: Duration, action: impl Future<Output = Result<T>>) -> Result<T> {
        if self.is_on() {
            progress::tell("a person has the browser; waiting for them to hand it back");
        }
        let _controls = timeout(patience, self.controls.read()).await.map_err(|_| timed_out(patience))?;
        let displaced = async {
            let mut person = self.person.subscribe();
            loop {
                let _ = person.wait_for(Option::is_some).await;
                sleep(GRACE).await;
                if self.is_on() {
                    return;
                }
            }
        };
        tokio::select! {
            biased;
            result = action => result,
            () = displaced => Err(Error::new(
                Code::TakenOver,
                "a person took over the browser during the command, which may or may not have taken effect",
            )),
        }
    }
}

impl Claim<'_> {
    /// Runs `work` once no action is under way. `None` if the controls are taken away first.
    pub async fn hold<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut person = self.takeover.person.subscribe();
        let _controls = self.takeover.controls.write().await;
        tokio::select! {
            biased;
            _ = person.wait_for(|now| !self.is(now)) => None,
            done = work => Some(done),
        }
    }

    fn is(&self, person: &Option<Arc<()>>) -> bool {
        person.as_ref().is_some_and(|person| Arc::ptr_eq(person, &self.person))
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.takeover.person.send_if_modified(|person| self.is(person) && person.take().is_some());
    }
}

/// The error of a command that has waited for a person in vain.
pub fn timed_out(waited: Duration) -> Error {
    let waited = humantime::format_duration(waited);
    Error::new(
        Code::TakenOver,
        format!("a person has the browser, and has not handed it back within {waited}"),
    )
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    #[tokio::test(start_paused = true)]
    async fn an_action_waits_for_the_person_until_its_timeout() {
        for (name, stay, expected) in [("a short stay", 1, None), ("a long one", 2, Some(Code::TakenOver))] {
            let takeover = Takeover::default();
            let person = async { takeover.claim().unwrap().hold(sleep(MINUTE * stay)).await };
            let (_, result) = tokio::join!(biased; person, takeover.agent(MINUTE * 3 / 2, async { Ok(()) }));
            assert_eq!(result.err().map(|error| error.code), expected, "{name}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn an_action_under_way_may_end_but_not_hold_the_person_up() {
        for (name, takes, is_done) in [("a quick one", GRACE / 2, true), ("a slow one", MINUTE, false)] {
            let takeover = Takeover::default();
            let action = takeover.agent(MINUTE, async {
                sleep(takes).await;
                Ok(())
            });
            let person = async { timeout(GRACE * 2, takeover.claim().unwrap().hold(async {})).await };
            let (result, held) = tokio::join!(biased; action, person);
            assert_eq!((result.is_ok(), held), (is_done, Ok(Some(()))), "{name}");
        }
    }

    #[tokio::test]
    async fn only_one_person_has_the_controls_until_they_are_taken_away() {
        let takeover = Takeover::default();
        let first = takeover.claim().unwrap();
        assert!(takeover.claim().is_err());
        assert_eq!(tokio::join!(biased; first.hold(pending::<()>()), takeover.end()).0, None);
        let _second = takeover.claim().unwrap();
        drop(first);
        assert!(takeover.is_on());
    }
}
