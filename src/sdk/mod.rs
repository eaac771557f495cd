//! Front ends for programs. Each has a half that meets its client, and a half in the service that
//! speaks the client's protocol with a leased session.

mod outbox;
mod pipe;
mod pipe_events;
pub mod serve;
mod serve_capabilities;
mod serve_events;
mod serve_gate;
mod serve_prompts;
mod serve_session;

use crate::service::Stream;
use crate::session::Session;
use crate::wire::Request;

/// Talks with the client at the other end of `stream`. The session ends when this does.
pub async fn run(request: Request, session: &Session, stream: Stream) {
    if request.command == "pipe" {
        pipe::run(&request, session, stream).await;
    } else {
        serve_session::run(&request, session, stream).await;
    }
}
