//! What the service tells systemd. Without systemd, all of it does nothing.

use std::time::Duration;

use sd_notify::NotifyState;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::time::{Instant, sleep, timeout};

use super::health;
use super::state::Service;
use crate::session::State;
use crate::wire::{Request, frame};

pub fn is_present() -> bool {
    std::env::var_os("NOTIFY_SOCKET").is_some()
}

pub fn ready() {
    notify(&[NotifyState::Ready]);
}

pub fn stopping() {
    notify(&[NotifyState::Stopping, NotifyState::Status("Putting sessions to sleep")]);
}

pub fn failed(reason: &str) {
    notify(&[NotifyState::Status(&reason.replace('\n', " "))]);
}

fn notify(states: &[NotifyState]) {
    let _ = sd_notify::notify(states);
}

/// Keeps the status line current, and feeds the watchdog for as long as the socket answers.
pub async fn keep_informed(service: &Service) {
    if !is_present() {
        return std::future::pending().await;
    }
    let feed_every = sd_notify::watchdog_enabled().map(|limit| limit / 3);
    let (mut shown, mut fed) = (String::new(), None::<Instant>);
    loop {
        let line = status_line(service).await;
        if line != shown {
            notify(&[NotifyState::Status(&line)]);
            shown = line;
        }
        if let Some(every) = feed_every.filter(|&every| fed.is_none_or(|at| at.elapsed() >= every))
            && let Ok(Ok(true)) = timeout(every, answers(service)).await
        {
            notify(&[NotifyState::Watchdog]);
            fed = Some(Instant::now());
        }
        sleep(feed_every.unwrap_or(Duration::MAX).min(Duration::from_secs(1)) / 2).await;
    }
}

async fn status_line(service: &Service) -> String {
    let states: Vec<_> = service.pool.sessions().iter().map(|session| session.summary().state).collect();
    let count =
        |state: State| Some(states.iter().filter(|&&each| each == state).count()).filter(|&count| count > 0);
    let counts: Vec<_> =
        State::ALL.iter().filter_map(|&state| Some(format!("{} {}", count(state)?, state.name()))).collect();
    let sessions = match states.len() {
        0 => "0 sessions".into(),
        1 => format!("1 session: {}", counts.join(", ")),
        many => format!("{many} sessions: {}", counts.join(", ")),
    };
    health::obstacle(service).await.map_or(sessions.clone(), |obstacle| format!("{sessions}; {obstacle}"))
}

/// Asks the way a client would.
async fn answers(service: &Service) -> std::io::Result<bool> {
    let request = Request::service_status();
    let mut stream = tokio::net::UnixStream::connect(&service.socket).await?;
    stream.write_all(&frame::encode(&request).map_err(std::io::Error::other)?).await?;
    Ok(BufReader::new(stream).read_line(&mut String::new()).await? > 0)
}
