//! Answers one request: finds or makes its session, or acts on the pool itself.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::pool::Lease;
use super::state::Service;
use super::{admission, offline, report, upgrade};
use crate::command::{self, Command, Local, Pooled, Spec};
use crate::session::{Operation, Order, Session, State, Terms};
use crate::wire::{
    Code, Error, NEWEST_PROTOCOL, Outcome, PROTOCOL, Reply, Request, Result, check_session_name,
};
use crate::{blocking, os};

/// The spare starts this long after a session has opened, so as not to slow that session's reply.
const SPARE_DELAY: Duration = Duration::from_millis(50);

/// The lease is for a request that turns its connection into the stream of one session.
pub async fn answer(service: &Arc<Service>, request: &Request) -> (Reply, Option<Lease>) {
    let (spec, command) = match check(request) {
        Ok(checked) => checked,
        Err(error) => return (Err(error).into(), None),
    };
    service.host.vault.refresh().await;
    // Clients and the watchdog ask for the status to learn whether the service is frozen.
    let is_held_back = !matches!(
        command,
        Command::Pooled(Pooled::ServiceStatus {}) | Command::Local(Local::ServiceUpgrade { .. })
    );
    let _running = if is_held_back { Some(service.gate.read().await) } else { None };
    match command {
        _ if service.stopping.is_cancelled() => (Reply { leaving: true, ..Reply::default() }, None),
        Command::Pooled(command @ (Pooled::Start { .. } | Pooled::DaemonStart { .. })) => {
            in_session(service, request, spec, Command::Pooled(command)).await
        }
        Command::Local(Local::ServiceUpgrade { program: Some(program) }) if !request.stream => {
            (upgrade::begin(service, program.into(), request.timeout()).await.into(), None)
        }
        Command::Local(Local::Watch { .. }) if request.stream => (Reply::default(), None),
        Command::Local(_) if !request.stream => {
            (Err(Error::invalid("this command is the client's own")).into(), None)
        }
        Command::Pooled(command) => (on_pool(service, request, command).await, None),
        command => in_session(service, request, spec, command).await,
    }
}

fn check(request: &Request) -> Result<(&'static Spec, Command)> {
    if !(PROTOCOL..=NEWEST_PROTOCOL).contains(&request.protocol) {
        return Err(Error::unknown_to_service(format_args!("protocol {}", request.protocol)));
    }
    check_session_name(&request.session)?;
    command::check(&request.command, &request.args).map_err(|error| match error.code {
        Code::UnknownCommand => Error::unknown_to_service(format_args!("the command {:?}", request.command)),
        _ => error,
    })
}

async fn in_session(
    service: &Arc<Service>,
    request: &Request,
    spec: &'static Spec,
    command: Command,
) -> (Reply, Option<Lease>) {
    static LEASES: AtomicU64 = AtomicU64::new(1);
    // `start` asks for a session that stays, whatever VIBIUM_ONESHOT says.
    let is_leased = request.oneshot && !matches!(command, Command::Pooled(_)) || request.stream;
    let name = if is_leased {
        let kind = if request.stream { spec.name } else { "oneshot" };
        format!("{kind}-{}-{}", std::process::id(), LEASES.fetch_add(1, Ordering::Relaxed))
    } else {
        request.session.clone()
    };
    let persist = matches!(command, Command::Pooled(Pooled::Start { persist: true, .. }));
    // A lease cannot outlive its connection, and so not this service either.
    let owner = match if is_leased { Some(std::process::id() as i32) } else { request.owner } {
        Some(pid) => {
            let process = crate::blocking::run(move || os::process(pid)).await;
            Some(process.map_or(os::Identity { pid, started: String::new() }, |it| it.id))
        }
        None => None,
    };
    let terms = Terms { owner, is_leased, persist, ..Terms::default() };
    let is_start = matches!(command, Command::Pooled(_));
    let (session, is_new) = match admission::admit(service, request, &name, terms, is_start).await {
        Ok(admitted) if !service.stopping.is_cancelled() => admitted,
        Err(error) if !service.stopping.is_cancelled() => return (Err(error).into(), None),
        _ => return (Reply { leaving: true, ..Reply::default() }, None),
    };
    let mut lease = is_leased.then(|| Lease::new(session.clone()));
    let reply = match command {
        Command::Pooled(_) | Command::Local(_) => start(service, &session, request, spec, is_new).await,
        command => session.execute(request, Operation::Command(spec, command)).await,
    };
    let has_browser = session.summary().state == State::Ready;
    if let Some(lease) = lease.take_if(|_| !request.stream || reply.error.is_some()) {
        lease.end().await;
    } else if session.ordered() >= Order::End {
        session.finished().await;
    }
    if is_new && has_browser && session.terms.kind.owns_browser() {
        let (host, launch) = (service.host.clone(), request.launch.clone());
        tokio::spawn(async move {
            tokio::time::sleep(SPARE_DELAY).await;
            host.warm_spare(&launch).await;
        });
    }
    (reply, lease)
}

async fn start(
    service: &Service,
    session: &Session,
    request: &Request,
    spec: &'static Spec,
    is_new: bool,
) -> Reply {
    let was_running = matches!(session.summary().state, State::Ready | State::Recovering);
    let mut reply = session.execute(request, Operation::Start(spec)).await;
    if reply.error.is_none() {
        let engine = request.launch.clone().over(&service.host.settings().launch).engine.unwrap_or_default();
        let (remote, kind) = (session.remote(), &session.terms.kind);
        let parent = kind.parent().unwrap_or_default();
        let text = match spec.name {
            "daemon start" if is_new => format!("Daemon started (pid {})", std::process::id()),
            "daemon start" => "Daemon is already running.".into(),
            _ if is_new && kind.join.is_some() => format!("Joined session {parent}"),
            _ if is_new && kind.fork.is_some() => format!("Forked session {parent}"),
            _ if kind.attached => format!("Attached to {}", session.attached().unwrap_or_default()),
            _ if remote.is_some() => {
                format!("Connected to {} (daemon pid {})", remote.unwrap_or_default(), std::process::id())
            }
            _ if was_running => "Browser already running".into(),
            _ => format!("Browser launched ({engine}, headless: {})", session.summary().headless),
        };
        reply.outcome = Outcome::new(
            text,
            serde_json::json!({"session": session.name, "created": is_new, "kind": kind.name()}),
        );
    }
    reply
}

async fn on_pool(service: &Arc<Service>, request: &Request, command: Pooled) -> Reply {
    let paths = &service.host.paths;
    match command {
        Pooled::Stop {} | Pooled::DaemonStop {} => match service.pool.find(&request.session).await {
            Some(session) => session.end(Order::End).await.map(|()| report::stopped(&command, true)),
            None => Ok(report::stopped(&command, false)),
        }
        .into(),
        Pooled::Remove { name } => match service.pool.find(&name).await {
            Some(session) => session.end(Order::Remove).await.map(|()| report::removed(&name)),
            None => {
                let paths = paths.clone();
                blocking::run(move || offline::remove(&paths, &name)).await
            }
        }
        .into(),
        Pooled::DaemonStatus {} => report::daemon_status(service, &request.session).await,
        Pooled::List {} => Ok(report::sessions(paths, &service.pool.sessions()).await).into(),
        Pooled::ServiceStatus {} => Ok(report::service_status(service)).into(),
        Pooled::ServiceStart {} | Pooled::Start { .. } | Pooled::DaemonStart { .. } => {
            service.stays.store(true, Ordering::Relaxed);
            service.host.warm_spare(&request.launch).await;
            let pid = std::process::id();
            Ok(Outcome::new(format!("Service is running (pid {pid})"), serde_json::json!({"pid": pid})))
                .into()
        }
    }
}
