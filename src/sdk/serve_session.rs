//! The BiDi session that a client of `serve` sees. It shares the browser's real session with the
//! service, so the `session` module is answered here, and every other command is passed on.

use std::sync::Mutex;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::outbox::{self, Outbox, Outgoing, answer_message, event_message};
use super::serve_capabilities::{Granted, Wanted};
use super::serve_events::{CREATED, Filter, LOG_ENTRY};
use super::serve_prompts::{Handler, PROMPT_BEHAVIOR, PromptRules, Rule};
use crate::bidi::protocol::Command;
use crate::bidi::protocol::browser::{CreateUserContext, CreatedUserContext};
use crate::bidi::protocol::browsing_context::{ContextInfo, GetTree, HandleUserPrompt, UserPrompt};
use crate::bidi::protocol::network::{
    AuthAction, ContinueRequest, ContinueResponse, ContinueWithAuth, GetData,
};
use crate::bidi::protocol::script::{Evaluate, EvaluateOptions, Evaluated};
use crate::bidi::protocol::session::{Subscribe, Subscribed, Unsubscribe};
use crate::bidi::{Error, ErrorCode, Event, EventData};
use crate::events::Next;
use crate::model::SessionEvent;
use crate::service::Stream;
use crate::session::{Operation, Session};
use crate::sync::Locked;
use crate::wire::Request;

type Answer = Result<Value, Error>;

struct Guest<'a> {
    request: &'a Request,
    session: &'a Session,
    /// For events that have to overtake those in the session's log.
    client: mpsc::Sender<Value>,
    releases: mpsc::UnboundedSender<Release>,
    filter: Mutex<Filter>,
    prompt_rules: Mutex<PromptRules>,
}

/// Returns when the client ends the session, or the browser is gone.
pub async fn run(request: &Request, session: &Session, Stream { commands, client }: Stream) {
    let (outbox, mut delivery) = outbox::open(&session.log, client.clone());
    // Dialogs have a cursor of their own, so that they are answered however slowly the client reads.
    let dialogs = session.log.cursor(|event| prompt_of(event).is_some());
    let (releases, mut due_releases) = mpsc::unbounded_channel();
    let guest = Guest {
        request,
        session,
        client,
        releases,
        filter: Mutex::default(),
        prompt_rules: Mutex::default(),
    };
    let answer_commands = async {
        guest.answer_all(commands, outbox).await;
        // The last answers have yet to go out.
        std::future::pending().await
    };
    let answer_dialogs = async {
        loop {
            dialogs.ready().await;
            if let Some(Next::Entry(entry)) = dialogs.try_next()
                && let Some(prompt) = prompt_of(&entry.event)
            {
                guest.apply_prompt_rule(prompt).await;
            }
        }
    };
    let release_requests = async {
        while let Some(release) = due_releases.recv().await {
            let _ = match release {
                Release::Request(command) => guest.send(command).await,
                Release::Auth(command) => guest.send(command).await,
                Release::Response(command) => guest.send(command).await,
            };
        }
    };
    tokio::select! {
        biased;
        () = answer_commands => {}
        () = answer_dialogs => {}
        () = release_requests => {}
        _ = delivery.run(|outgoing| guest.translate(outgoing)) => {}
    }
}

fn prompt_of(event: &SessionEvent) -> Option<&UserPrompt> {
    let SessionEvent::Protocol { event, .. } = event else { return None };
    if let EventData::UserPromptOpened(prompt) = &event.data { Some(prompt) } else { None }
}

/// The command that sends a blocked request on unchanged. An intercept is to block only what its client is
/// subscribed to, but the browser goes by the service's subscriptions too.
enum Release {
    Request(ContinueRequest),
    Auth(ContinueWithAuth),
    Response(ContinueResponse),
}

fn release_of(event: &Event) -> Option<Release> {
    let request = event.network().filter(|it| it.is_blocked)?.request.request.clone();
    Some(match event.data {
        EventData::BeforeRequestSent(_) => {
            Release::Request(ContinueRequest { request, url: None, method: None, headers: None, body: None })
        }
        EventData::AuthRequired(_) => {
            Release::Auth(ContinueWithAuth { request, action: AuthAction::Default })
        }
        _ => Release::Response(ContinueResponse { request }),
    })
}

impl Guest<'_> {
    async fn answer_all(&self, mut commands: mpsc::Receiver<Value>, outbox: Outbox) -> Option<()> {
        self.contexts().await.ok()?;
        let reply = |id: Option<u64>, answer: Answer| {
            outbox.send(answer_message(id.into(), answer.map_err(Error::into_parts)))
        };
        let mut in_flight = FuturesUnordered::new();
        loop {
            let mut command = tokio::select! {
                biased;
                Some((id, answer)) = in_flight.next() => {
                    reply(Some(id), answer).await;
                    continue;
                }
                command = commands.recv() => command?,
            };
            let params = command.get_mut("params").map(Value::take).filter(Value::is_object);
            let (Some(id), Some(method), Some(params)) =
                (command["id"].as_u64(), command["method"].as_str(), params)
            else {
                let rule = "a command needs a number `id`, a string `method` and an object `params`";
                reply(command["id"].as_u64(), Err(Error::remote(ErrorCode::InvalidArgument, rule))).await;
                continue;
            };
            let answer = match method {
                "session.end" | "browser.close" => {
                    reply(Some(id), Ok(json!({}))).await;
                    return Some(());
                }
                "session.status" => Ok(self.status()),
                "session.new" => self.begin(&params["capabilities"]).await,
                "session.subscribe" => self.subscribe(params, &outbox).await,
                "session.unsubscribe" => self.unsubscribe(&params).await,
                CreateUserContext::METHOD => self.create_user_context(params).await,
                _ => {
                    let method = method.to_owned();
                    in_flight.push(async move { (id, self.relay(method, params).await) });
                    continue;
                }
            };
            reply(Some(id), answer).await;
        }
    }

    async fn execute(&self, operation: Operation) -> Answer {
        Ok(self.session.execute(self.request, operation).await.into_result()?.data.unwrap_or_default())
    }

    async fn pass_on(&self, method: String, params: Value) -> Answer {
        self.execute(Operation::Bidi { method, params, keeps_a_tab: false }).await
    }

    /// Passes on a command of the client's.
    async fn relay(&self, method: String, mut params: Value) -> Answer {
        match method.as_str() {
            // The service has a collector of its own, which must not answer for the client's.
            GetData::METHOD => params["vibium:skipDurable"] = true.into(),
            Subscribe::METHOD => params["vibium:rawHeaders"] = true.into(),
            "input.performActions" => params["vibium:needsContext"] = true.into(),
            _ => {}
        }
        self.pass_on(method, params).await
    }

    async fn send<C: Command>(&self, command: C) -> Answer {
        self.pass_on(C::METHOD.into(), json!(command)).await
    }

    fn translate(&self, Outgoing { event, sequence, .. }: Outgoing) -> Option<Value> {
        let is_wanted = self.filter.locked().observe(event, sequence);
        if !is_wanted && let Some(command) = release_of(event) {
            let _ = self.releases.send(command);
        }
        let handler = match &event.data {
            EventData::UserPromptOpened(prompt) => Some(self.prompt_rule(prompt)),
            _ => None,
        };
        let mut params = is_wanted.then(|| event.params.clone())?;
        if let Some(handler) = handler {
            params["handler"] = json!(handler);
        }
        Some(event_message(&event.method, params))
    }

    /// The real session leaves every prompt open, so the client's own rule is applied here.
    async fn apply_prompt_rule(&self, prompt: &UserPrompt) {
        let rule = self.prompt_rule(prompt);
        if rule != Handler::Ignore {
            let (context, accept) = (prompt.context.clone(), rule == Handler::Accept);
            let _ = self.send(HandleUserPrompt { context, accept, user_text: None }).await;
        }
    }

    /// What the client has asked to be done with `prompt`.
    fn prompt_rule(&self, prompt: &UserPrompt) -> Handler {
        let user_context = self.filter.locked().user_context_of(&prompt.context);
        self.prompt_rules.locked().handler(&prompt.kind, user_context.as_ref())
    }

    /// Keeps the new user context's rule for dialogs from the browser, which is to leave them open.
    async fn create_user_context(&self, mut params: Value) -> Answer {
        let rule = params.as_object_mut().and_then(|fields| fields.remove(PROMPT_BEHAVIOR));
        let rule = rule.map(Rule::of_user_context).transpose()?;
        let created = self.pass_on(CreateUserContext::METHOD.into(), params).await?;
        if let Some(rule) = rule {
            let id = CreatedUserContext::deserialize(&created).unwrap_or_default().user_context;
            self.prompt_rules.locked().of_user_contexts.insert(id, rule);
        }
        Ok(created)
    }

    /// Whether the client has sent `session.new`. It may also do without.
    fn has_begun(&self) -> bool {
        self.prompt_rules.locked().of_session.is_some()
    }

    fn status(&self) -> Value {
        if self.has_begun() {
            json!({"ready": false, "message": "this connection has a session"})
        } else {
            json!({"ready": true, "message": "ready for a session"})
        }
    }

    /// The browser already runs, so only those capabilities can be met that need no launch.
    async fn begin(&self, requested: &Value) -> Answer {
        let refuse = |reason: String| Error::remote(ErrorCode::SessionNotCreated, reason);
        if self.has_begun() {
            return Err(refuse("this connection already has a session".into()));
        }
        let wanted = Wanted::read(requested)?;
        if wanted.proxy.is_some() {
            return Err(refuse(
                "a proxy is set where `vibium serve` starts, with the proxy variables".into(),
            ));
        }
        let insecure = wanted.accept_insecure_certs == Some(true);
        if insecure {
            let accepted = self.execute(Operation::AcceptInsecureCerts).await;
            accepted.map_err(|error| refuse(format!("acceptInsecureCerts: {error}")))?;
        }
        let rule = wanted.unhandled_prompt_behavior.unwrap_or_default();
        let capabilities = json!(Granted::new(&self.user_agent().await?, insecure, &rule));
        self.prompt_rules.locked().of_session = Some(rule);
        Ok(json!({"sessionId": format!("serve-{}", crate::time::epoch_ms()), "capabilities": capabilities}))
    }

    /// Asks a page, as that works with every endpoint.
    async fn user_agent(&self) -> Result<String, Error> {
        let tab = self.contexts().await?.into_iter().next().unwrap_or_default().0.context;
        let options = EvaluateOptions { await_promise: false, ..EvaluateOptions::in_page(&tab) };
        let answer =
            self.send(Evaluate { expression: "navigator.userAgent".into(), user_activation: None, options });
        let evaluated = Evaluated::deserialize(answer.await?).ok().and_then(|it| it.into_result().ok());
        Ok(evaluated.and_then(|value| value.into_string()).unwrap_or_default())
    }

    /// Every context, parents first, with the parameters that `contextCreated` would have for it.
    async fn contexts(&self) -> Result<Vec<(ContextInfo, Value)>, Error> {
        let mut tree = self.send(GetTree { root: None, max_depth: None }).await?;
        let take_list =
            |list: &mut Value| if let Value::Array(items) = list.take() { items } else { Vec::new() };
        let mut waiting = std::collections::VecDeque::from(take_list(&mut tree["contexts"]));
        let mut contexts = Vec::new();
        while let Some(mut params) = waiting.pop_front().filter(Value::is_object) {
            for mut child in take_list(&mut params["children"]).into_iter().filter(Value::is_object) {
                child["parent"] = params["context"].clone();
                waiting.push_back(child);
            }
            let info = ContextInfo::deserialize(&params).unwrap_or_default();
            self.filter.locked().learn(&info);
            contexts.push((info, params));
        }
        Ok(contexts)
    }

    async fn subscribe(&self, params: Value, outbox: &Outbox) -> Answer {
        let mut missed = self.contexts().await?;
        let head = self.session.log.head();
        let is_wanted = |info: &ContextInfo| self.filter.locked().wants(CREATED, Some(&info.context), head);
        missed.retain(|(info, _)| !is_wanted(info));
        // Note it first, since the browser tells of the realms that exist before it answers.
        let id = self.filter.locked().subscribe(&params, head)?;
        missed.retain(|(info, _)| is_wanted(info));
        // The service subscribed to this event long ago, so the browser will not repeat it.
        for (_, params) in missed {
            outbox.send(event_message(CREATED, params)).await;
        }
        match self.relay(Subscribe::METHOD.into(), params).await {
            Ok(real) => self
                .filter
                .locked()
                .confirm(&id, Subscribed::deserialize(real).unwrap_or_default().subscription),
            Err(error) => return self.unsubscribe(&json!({"subscriptions": [id]})).await.and(Err(error)),
        }
        while let Ok(room) = self.client.reserve().await
            && let Some(entry) = self.filter.locked().take_unsent_entry(&id)
        {
            room.send(event_message(LOG_ENTRY, entry));
        }
        Ok(json!({"subscription": id}))
    }

    async fn unsubscribe(&self, params: &Value) -> Answer {
        let subscriptions = self.filter.locked().unsubscribe(params)?;
        if !subscriptions.is_empty() {
            let _ = self.send(Unsubscribe { subscriptions }).await;
        }
        Ok(json!({}))
    }
}
