//! `browser_handoff`. A view's address is for the client's user, who has to get it before the call ends.

use std::collections::HashMap;
use std::sync::Mutex;

use futures_util::stream::{FuturesUnordered, StreamExt};
use rmcp::RoleServer;
use rmcp::model::{
    ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction, InputRequest, InputRequiredResult,
    InputResponses, ProtocolVersion,
};
use rmcp::service::RequestContext;
use serde_json::json;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::progress::Reporter;
use crate::paths::Paths;
use crate::sync::Locked;
use crate::token::Token;
use crate::watch::{self, Told};
use crate::wire::{Code, Error, Reply, Request, Result};

const QUESTION: &str = "view";

/// The handoffs whose client has been sent away with a question, by the state that it is to come back with.
#[derive(Default)]
pub struct Handoffs(Mutex<HashMap<String, Handoff>>);

/// Dropping it withdraws the question to the person.
struct Handoff {
    message: String,
    told: mpsc::UnboundedReceiver<Told>,
    reply: AbortOnDropHandle<Result<Reply>>,
}

pub enum Turn {
    Ended(Box<Reply>),
    /// From protocol 2026-07-28 on, a server asks by answering the call, which the client then makes again.
    Asks(InputRequiredResult),
}

impl Handoffs {
    pub async fn begin(
        &self,
        paths: Paths,
        request: Request,
        context: &RequestContext<RoleServer>,
    ) -> Result<Turn> {
        let message = request.args.get("message").and_then(|it| it.as_str()).unwrap_or_default().to_owned();
        let (teller, told) = mpsc::unbounded_channel();
        let reply = tokio::spawn(watch::hand_off(paths, request, move |told| _ = teller.send(told)));
        self.follow(Handoff { message, told, reply: AbortOnDropHandle::new(reply) }, context).await
    }

    pub async fn resume(
        &self,
        state: &str,
        responses: Option<InputResponses>,
        context: &RequestContext<RoleServer>,
    ) -> Result<Turn> {
        let handoff = self
            .0
            .locked()
            .remove(state)
            .ok_or_else(|| Error::new(Code::InvalidState, "that handoff is over"))?;
        let response =
            responses.and_then(|mut responses| serde_json::from_value(responses.remove(QUESTION)?).ok());
        if response.is_some_and(is_refusal) && !handoff.reply.is_finished() {
            return Err(declined());
        }
        self.follow(handoff, context).await
    }

    async fn follow(&self, mut handoff: Handoff, context: &RequestContext<RoleServer>) -> Result<Turn> {
        let mut reporter = Reporter::new(context);
        // The handoff may end while the client still shows its question.
        let mut asked = FuturesUnordered::new();
        loop {
            let told = tokio::select! {
                reply = &mut handoff.reply => {
                    return reply.map_err(|_| crate::upstream::cancelled())?.map(|reply| Turn::Ended(reply.into()));
                }
                Some(Ok(response)) = asked.next() => {
                    if is_refusal(response) {
                        return Err(declined());
                    }
                    continue;
                }
                Some(told) = handoff.told.recv() => told,
            };
            let (url, is_on_desktop) = match told {
                Told::View { url, is_on_desktop } => (url, is_on_desktop),
                Told::Message(message) => {
                    reporter.report(message).await;
                    continue;
                }
            };
            let is_reported = reporter.report(format!("{} Open {url}", handoff.message)).await;
            match question(context, &handoff.message, &url) {
                Some(question) if context.protocol_version() >= Some(ProtocolVersion::V_2026_07_28) => {
                    return self.send_away(handoff, question).map(Turn::Asks);
                }
                Some(question) => asked.push(context.peer.create_elicitation(question)),
                None if is_reported || is_on_desktop => {}
                None => {
                    let message = "nobody is watching, and this client cannot show its user an address during a call; \
                                   ask the user to run `vibium watch` and open its page, and then call again";
                    return Err(Error::new(Code::Unsupported, message));
                }
            }
        }
    }

    fn send_away(&self, handoff: Handoff, question: ElicitRequestParams) -> Result<InputRequiredResult> {
        let state =
            Token::new().map_err(|reason| Error::new(Code::Internal, reason.to_string()))?.to_string();
        self.0.locked().insert(state.clone(), handoff);
        let requests = [(QUESTION.into(), InputRequest::Elicitation(ElicitRequest::new(question)))];
        Ok(InputRequiredResult::new(Some(requests.into()), Some(state)))
    }
}

/// Has the client offer the address as a link or, failing that, show it in a form without fields.
fn question(context: &RequestContext<RoleServer>, message: &str, url: &str) -> Option<ElicitRequestParams> {
    let question = if context.client_capabilities()?.elicitation?.url.is_some() {
        json!({"mode": "url", "message": message, "url": url, "elicitationId": context.id.to_string()})
    } else {
        let message = format!("{message}\n\nOpen {url} and press Done there.");
        json!({"mode": "form", "message": message, "requestedSchema": {"type": "object", "properties": {}}})
    };
    serde_json::from_value(question).ok()
}

/// Merely closing the question is none: the person may have the page open by then.
fn is_refusal(response: ElicitResult) -> bool {
    response.action == ElicitationAction::Decline
}

fn declined() -> Error {
    Error::new(Code::Cancelled, "the person declined the handoff")
}
