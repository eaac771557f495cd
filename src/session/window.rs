//! `show` and `hide`. A browser cannot gain or lose its window, so the session sleeps and wakes in another.

use std::time::Duration;

use serde_json::json;
use tokio::time::timeout;

use super::handle::Session;
use super::readiness::Need;
use super::status::{Order, Window};
use crate::blocking;
use crate::model::SessionEvent;
use crate::os::focus;
use crate::wire::{Code, Error, LaunchRequest, NoticeKind, Outcome, Request, Result};

const LOST: [&str; 5] = ["form contents", "history", "script state", "refs", "the chosen frame"];

const DISPLAY_PATIENCE: Duration = Duration::from_secs(10);

impl Session {
    pub(super) async fn move_window(&self, request: &Request, shows: bool) -> Result<Outcome> {
        let launch = LaunchRequest { headless: None, ..request.launch.clone() };
        let is_asleep = self.work().is_none();
        if !is_asleep {
            self.ready(&launch, request.timeout(), Need::Tabs).await?;
        }
        self.check_movable(&launch, shows)?;
        let has_window = self.status.borrow().lifecycle.options().map(|options| options.has_window());
        let is_moved = has_window != Some(shows);
        if is_moved {
            self.check_no_guest_is_taken_over()?;
            if shows {
                check_display(&launch).await?;
            }
            self.status.send_modify(|status| {
                // Whichever it is now, it has no window when it next wakes.
                status.launch.headless = Some(true);
                status.window = if shows { Window::Wanted(launch.env.clone()) } else { Window::Hidden };
            });
            if has_window.is_some() {
                self.order(Order::Sleep);
            }
        }
        let storage = self.ready(&launch, request.timeout(), Need::Tabs).await?;
        self.check_movable(&launch, shows)?;
        if shows {
            storage.workspace().current_tab().bring_to_front().await?;
        }
        let place = if shows { "in a window" } else { "headless" };
        if !is_moved || is_asleep {
            let already = if is_moved { "now" } else { "already" };
            return Ok(Outcome::new(
                format!("The session is {already} {place}"),
                json!({"headless": !shows, "lost": []}),
            ));
        }
        self.log.append(SessionEvent::Retracted(NoticeKind::Recovery));
        let text = format!(
            "The session is now {place}, with its cookies, storage and tabs; the pages were loaded afresh. Lost: {}",
            LOST.join(", ")
        );
        Ok(Outcome::new(text, json!({"headless": !shows, "lost": LOST})))
    }

    fn check_movable(&self, launch: &LaunchRequest, shows: bool) -> Result<()> {
        let is_elsewhere =
            self.status.borrow().lifecycle.options().is_some_and(|options| !options.is_local());
        let why = if let Some(host) = &self.terms.kind.join {
            format!("this session is in the browser of {host:?}; show or hide that one")
        } else if is_elsewhere || self.terms.kind.attached {
            "only a browser that we launch can be shown or hidden".into()
        } else if self.terms.is_leased {
            "a session that ends with its connection has no checkpoint to move with".into()
        } else if shows && !launch.has_display() {
            "there is no display for a window; `vibium watch` shows the session without one".into()
        } else {
            return Ok(());
        };
        Err(Error::new(Code::Unsupported, why))
    }
}

/// Tries an X display before the pages are closed for its sake.
async fn check_display(launch: &LaunchRequest) -> Result<()> {
    let is_on_x = cfg!(target_os = "linux") && !launch.env.contains_key("WAYLAND_DISPLAY");
    let Some(display) = launch.env.get("DISPLAY").filter(|_| is_on_x).cloned() else { return Ok(()) };
    let message =
        format!("the display {display} does not answer; `vibium watch` shows the session without one");
    match timeout(DISPLAY_PATIENCE, blocking::run(move || focus::is_display_dead(&display))).await {
        Ok(false) => Ok(()),
        _ => Err(Error::new(Code::Unsupported, message)),
    }
}
