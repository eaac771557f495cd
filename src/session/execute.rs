//! The one way into a session: every front end's operations get their turn, their notices and their
//! metrics here.

use std::time::Duration;

use futures_util::FutureExt;
use serde_json::Value;
use tokio::sync::RwLockWriteGuard;
use tokio::time::{Instant, timeout};

use super::batch;
use super::handle::Session;
use super::narration::Narration;
use super::operation::Operation;
use super::readiness::Need;
use super::status::Order;
use super::step::ChangeMarker;
use super::takeover;
use super::usage::{Claim, InFlight};
use crate::bidi::{self, ErrorCode};
use crate::command::library::{Access, Method, MethodKind, Params, TabMethod};
use crate::command::{Command, Effect, Group, PageCommand, People, Spec, Whole};
use crate::driver::{Call, OnDialog};
use crate::events::Reader;
use crate::handlers::{Job, library};
use crate::persist::StorageTracker;
use crate::record::StepInfo;
use crate::wire::{Args, Code, Error, Outcome, Reply, Request, Result};

/// The commands of a BiDi client that wait for a person. Scripts cannot: a client's own upkeep is made of them.
const BIDI_ACTIONS: [&str; 7] = [
    "input.performActions",
    "input.setFiles",
    "browsingContext.activate",
    "browsingContext.close",
    "browsingContext.navigate",
    "browsingContext.reload",
    "browsingContext.traverseHistory",
];

impl Session {
    /// Wakes the session if need be. Dropping the future cancels the operation.
    pub async fn execute(&self, request: &Request, operation: Operation) -> Reply {
        let (name, started, mut in_flight) = (operation.name(), Instant::now(), self.usage.begin());
        let with_data = |result: Result<Value>| Reply::from(result.map(|data| Outcome::new("", data)));
        let reply = match operation {
            Operation::Start(_) => {
                let ready = self.ready(&request.launch, request.timeout(), Need::Tabs).await;
                Reply::new(ready.map(|_| Outcome::default()), self.notices(&in_flight, Reader::Agent, None))
            }
            Operation::Command(spec, command) => self.command(request, &mut in_flight, spec, command).await,
            Operation::Method(method, params) => {
                with_data(Box::pin(self.method(request, method, &params)).await)
            }
            Operation::Bidi { method, params, keeps_a_tab } => {
                with_data(Box::pin(self.bidi(request, &method, params, keeps_a_tab)).await)
            }
            Operation::AcceptInsecureCerts => with_data(Box::pin(self.accept_insecure_certs(request)).await),
        };
        self.measure(name, started, reply.error.as_ref());
        reply
    }

    async fn command(
        &self,
        request: &Request,
        in_flight: &mut InFlight<'_>,
        spec: &Spec,
        command: Command,
    ) -> Reply {
        let turn = if spec.queued { Some(self.turn(request).await) } else { None };
        let _turn = match turn.transpose() {
            Ok(turn) => turn,
            Err(error) => return Reply::new(Err(error), self.notices(in_flight, Reader::Agent, None)),
        };
        if spec.queued {
            in_flight.claim(Claim::HasTurn);
        } else if spec.effect == Effect::Changes {
            in_flight.claim(Claim::Changes);
        }
        let work = self.in_turn(request, in_flight, spec, command).boxed().map(Ok);
        // Whoever only waits or lists may go on beside a person.
        let reply = if spec.queued || spec.group == Group::Act {
            self.takeover.agent(request.timeout(), work).await
        } else {
            work.await
        };
        reply.unwrap_or_else(|error| Err(error).into())
    }

    async fn in_turn(
        &self,
        request: &Request,
        in_flight: &InFlight<'_>,
        spec: &Spec,
        command: Command,
    ) -> Reply {
        let is_observer = matches!(command, Command::Page(PageCommand::Activity(_)));
        let call = Call::new(request.timeout(), OnDialog::Fail).for_page(request.page.clone());
        let result = match command {
            Command::Whole(Whole::Batch { steps }) => {
                return Box::pin(batch::run(self, request, in_flight, steps)).await;
            }
            Command::People(command) => {
                let narration = self.narrate(spec, &request.args);
                let result = match command {
                    People::Handoff { message } => Box::pin(self.hand_off(request, message)).await,
                    People::Show {} => Box::pin(self.move_window(request, true)).await,
                    People::Hide {} => Box::pin(self.move_window(request, false)).await,
                };
                narration.end(&call, &result);
                result
            }
            command => self.step(request, &call, spec, command, &request.args).await,
        };
        let reader = if is_observer { Reader::Observer } else { Reader::Agent };
        Reply::new(result, self.notices(in_flight, reader, Some(&call)))
    }

    /// The time spent waiting for a launch is not taken from the command's own.
    async fn turn(&self, request: &Request) -> Result<RwLockWriteGuard<'_, ()>> {
        let expired = async {
            self.ready(&request.launch, request.timeout(), Need::Tabs).await?;
            tokio::time::sleep(request.timeout()).await;
            if self.is_taken_over() {
                return Err(takeover::timed_out(request.timeout()));
            }
            let waited = humantime::format_duration(request.timeout());
            let message = format!("timeout after {waited} waiting for an earlier command of this session");
            Err(Error::new(Code::Timeout, message))
        };
        tokio::select! {
            biased;
            turn = self.queue.session_turn() => Ok(turn),
            expired = expired => expired,
        }
    }

    /// Methods run side by side, since one may wait for a dialog or a request that another answers.
    async fn method(&self, request: &Request, method: &Method, params: &Params) -> Result<Value> {
        if let MethodKind::Stop = method.kind {
            self.order(Order::End);
            return Ok(Args::new().into());
        }
        let patience: Duration = params.optional("timeout")?.unwrap_or(request.timeout());
        let storage = self.ready(&request.launch, patience, Need::Browser).await?;
        let call = Call::new(patience, OnDialog::Wait);
        let job = || Job::new(call.clone(), &storage, &self.recorder, &self.network, request.cwd.as_deref());
        let _marker = (method.access != Access::Reads).then(|| ChangeMarker(&self.log));
        let work = async {
            match method.kind {
                MethodKind::InTab(kind) => self.in_tab(&storage, &call, job, method, kind, params).await,
                MethodKind::Context(kind) => Box::pin(library::in_user_context(job(), kind, params)).await,
                MethodKind::Recording(kind) => {
                    // It goes with the session at the latest.
                    let scratch = self.store.dir().join("unnamed.zip");
                    Box::pin(library::record(&job(), kind, params, &scratch)).await
                }
                MethodKind::Route(kind) => library::settle_request(&job(), kind, params).await,
                MethodKind::SaveDownload => library::save_download(&job(), params).await,
                MethodKind::Stop => Ok(Value::Null),
            }
        };
        let work = self.while_running(&storage, work).boxed();
        // A request that a client holds must go on, or the person's page would hang.
        if matches!(method.access, Access::Reads | Access::Waits)
            || matches!(method.kind, MethodKind::Route(_))
        {
            work.await
        } else {
            self.takeover.agent(patience, work).await
        }
    }

    async fn in_tab(
        &self,
        storage: &StorageTracker,
        call: &Call,
        job: impl Fn() -> Job,
        method: &Method,
        kind: TabMethod,
        params: &Params,
    ) -> Result<Value> {
        let frame = library::frame_of(storage.workspace(), params)?;
        let tab = frame.tab();
        let mut _turn = None;
        if method.access == Access::Input {
            let turn = timeout(call.timeout, self.queue.tab_turn(tab.id())).await;
            _turn = Some(turn.map_err(|_| call.timed_out(" waiting for an earlier action"))?);
            // The libraries read events instead. An action counts a new page error as a sign of life, and
            // a full inbox takes none.
            self.log.views(|views| views.take_notices(Reader::Agent));
        }
        let work = async {
            Box::pin(library::in_tab(job(), frame.clone(), kind, params))
                .await
                .map(|data| Outcome::new("", data))
        };
        let info = || Some(StepInfo::of_method(method, params));
        let secrecy = StepInfo::of_method(method, &Params(Args::new()));
        let narration = Narration::begin(&self.log, method.name, &params.0, &secrecy);
        let result = self.recorder.step(info, || frame.clone(), &call.aim, work).await;
        narration.end(call, &result);
        Ok(result?.data.unwrap_or_default())
    }

    async fn bidi(&self, request: &Request, method: &str, params: Value, keeps_a_tab: bool) -> Result<Value> {
        // Clients dismiss a dialog by themselves, and take this error to mean that somebody else was faster.
        if method == "browsingContext.handleUserPrompt" && self.is_taken_over() {
            let message = "no such alert for this client: a person has the browser, and answers its dialogs";
            return Err(bidi::Error::remote(ErrorCode::NoSuchAlert, message).into());
        }
        let storage = self.ready(&request.launch, request.timeout(), Need::Browser).await?;
        let _marker = ChangeMarker(&self.log);
        let work =
            self.while_running(&storage, storage.workspace().pass_through(method, params, keeps_a_tab));
        if BIDI_ACTIONS.contains(&method) {
            self.takeover.agent(request.timeout(), work).await
        } else {
            work.await
        }
    }

    async fn accept_insecure_certs(&self, request: &Request) -> Result<Value> {
        let storage = self.ready(&request.launch, request.timeout(), Need::Browser).await?;
        self.while_running(&storage, storage.workspace().browser().accept_insecure_certs()).await?;
        Ok(Value::Null)
    }
}
