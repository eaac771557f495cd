//! The client's side of `handoff`: it serves a view for as long as the service wants one.

use tokio::sync::mpsc;

use super::desktop;
use super::server::View;
use crate::client::print;
use crate::command::People;
use crate::paths::Paths;
use crate::upstream::Upstream;
use crate::wire::{Progress, Reply, Request, Result};

/// What the person has to hear while a handoff waits.
pub enum Told {
    Message(String),
    /// Nobody was watching, so a view was started.
    View {
        url: String,
        is_on_desktop: bool,
    },
}

/// Dropping the future withdraws the question, and closes the view.
pub async fn hand_off(paths: Paths, mut request: Request, tell: impl Fn(Told)) -> Result<Reply> {
    request.timeout_ms.get_or_insert(People::HANDOFF_TIMEOUT.as_millis() as u64);
    let (upstream, (progress, mut told)) = (Upstream::new(paths.clone()), mpsc::unbounded_channel());
    let mut reply = std::pin::pin!(upstream.ask(request.clone(), progress));
    let mut view = None;
    let reply = loop {
        tokio::select! {
            reply = &mut reply => break reply,
            Some(progress) = told.recv() => tell(match progress {
                Progress::Message(message) => Told::Message(message),
                Progress::Unwatched { .. } => {
                    let url = view.insert(View::start(paths.clone(), &request, 0).await?).url(Some(&request.session));
                    let message = request.args.get("message").and_then(|it| it.as_str()).unwrap_or_default();
                    let is_on_desktop = request.launch.has_display()
                        && desktop::notify("An agent needs your help", &format!("{message}\n{url}"));
                    Told::View { url, is_on_desktop }
                }
            }),
        }
    };
    if let Some(view) = view {
        view.close().await;
    }
    reply
}

/// The address goes to standard error, since standard output is the answer.
pub async fn hand_off_on_terminal(paths: Paths, request: Request) -> Result<Reply> {
    let tell = |told| match told {
        Told::Message(message) => print::aside(&format!("Notice: {message}")),
        Told::View { url, .. } => print::aside(&format!("Notice: waiting for a person at {url}")),
    };
    hand_off(paths, request, tell).await
}
