//! The pool's clockwork: ends orphaned sessions, puts idle ones to sleep, and gives memory back.

use std::time::Duration;

use super::state::Service;
use crate::blocking;
use crate::session::{Order, State};

pub const TICK: Duration = Duration::from_millis(250);

const TICKS_TO_RELEASE: u32 = 20;

/// How often a launch that failed is tried again, so that readiness returns without a command.
const RELAUNCH_EVERY: Duration = Duration::from_secs(15);

pub async fn run(service: &Service) {
    for tick in (0..TICKS_TO_RELEASE).cycle() {
        tokio::time::sleep(TICK).await;
        end_orphans(service).await;
        tidy(service);
        if tick == 0 {
            crate::os::release_memory();
        }
        let failed =
            service.host.last_launch().filter(|launch| launch.failure.is_some() && launch.is_by_settings());
        if failed.is_some_and(|launch| launch.at.elapsed() > RELAUNCH_EVERY) {
            service.host.try_launch().await;
        }
    }
}

/// Ends the sessions whose owner has exited. On macOS, asking about a process runs `ps`.
async fn end_orphans(service: &Service) {
    // A leased session's owner is the service itself.
    for session in service.pool.sessions().into_iter().filter(|session| !session.terms.is_leased) {
        if let Some(owner) = session.terms.owner.clone()
            && !blocking::run(move || owner.is_alive()).await
        {
            session.order(Order::End);
        }
    }
}

fn tidy(service: &Service) {
    let settings = service.host.settings();
    let (mut yielding, mut making_room) = (Vec::new(), 0);
    for session in service.pool.sessions() {
        let it = session.summary();
        if session.ordered() != Order::None && it.state != State::Asleep {
            making_room += 1;
        } else if it.idle.is_zero() || session.keeps_awake() {
        } else if matches!(it.state, State::Asleep | State::Failed) {
            if it.asleep_for > settings.forget_after {
                session.order(Order::End);
            }
        } else if it.idle_timeout.is_some_and(|timeout| it.idle > timeout) {
            session.order(Order::Sleep);
        } else if it.idle > settings.yield_after {
            yielding.push((it.idle, session));
        }
    }
    yielding.sort_by_key(|(idle, _)| std::cmp::Reverse(*idle));
    for (_, session) in yielding.iter().take(service.host.slots.wanted().saturating_sub(making_room)) {
        session.order(Order::Sleep);
    }
}
