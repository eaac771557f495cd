//! From a new process to a serving one, whether a manager, a client or a person started it.

use std::io::Write;
use std::os::fd::FromRawFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::time::{Duration, Instant};

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};

use super::handover::{Handover, Received};
use super::leftovers::{Leftovers, salvage_recordings, stored_sessions};
use super::listener::Listener;
use super::state::{Service, Streams, Upgrade};
use super::{logging, main_loop, manager};
use crate::lock::{self, Lock};
use crate::model::SessionEvent;
use crate::os;
use crate::paths::Paths;
use crate::session::Host;
use crate::settings::Settings;
use crate::sync::Locked;
use crate::wire::{Code, Error, Notice, Outcome, Reply, Result, frame};

/// How long a service that is on its way out may hold the lock.
const HANDOVER: Duration = Duration::from_secs(30);

struct Prepared<F> {
    host: Arc<Host>,
    listener: Listener,
    /// To be held until the last browser is gone.
    lock: Arc<Lock>,
    stop: F,
    /// What each session has to be told of its recording.
    salvaged: Vec<(String, Notice)>,
}

/// Serves until it is told to stop. A `forked` service tells its starter on standard output, with
/// one reply, that some service now answers or why none does.
pub async fn run(forked: bool, streams: Streams) -> Result<()> {
    // SAFETY: the service manager passed this descriptor, and nothing else here uses it.
    let inherited = os::activated_listener().map(|fd| unsafe { UnixListener::from_raw_fd(fd) });
    let waiting = inherited.as_ref().and_then(|listener| listener.try_clone().ok());
    let prepared = prepare(forked, inherited).await;
    if forked {
        tell(&mut std::io::stdout(), prepared.as_ref().map(drop).map_err(Error::clone));
        let _ = std::fs::File::options().write(true).open("/dev/null").map(|null| {
            let _ = (nix::unistd::dup2_stdout(&null), nix::unistd::dup2_stderr(&null));
        });
    }
    let Prepared { host, listener, lock: _lock, stop, salvaged } = match prepared {
        Ok(Some(prepared)) => prepared,
        Ok(None) if forked => return Ok(()),
        Ok(None) => {
            return Err(Error::new(
                Code::ServiceUnavailable,
                "a service is already running; see `vibium service status`",
            ));
        }
        Err(error) => {
            manager::failed(&error.message);
            // The clients that made the manager start this service would otherwise wait for ever.
            if let Some(listener) = waiting.filter(|listener| listener.set_nonblocking(true).is_ok()) {
                listener
                    .incoming()
                    .map_while(Result::ok)
                    .for_each(|mut client| tell(&mut client, Err(error.clone())));
            }
            return Err(error);
        }
    };
    drop(waiting);
    let service = Service::new(host, listener.path().into(), !forked, streams);
    for (name, notice) in salvaged {
        tracing::info!(session = name, "{}", notice.message);
        service
            .pool
            .find(&name)
            .await
            .inspect(|session| session.log.append(SessionEvent::SessionNotice(notice)));
    }
    tracing::info!("vibiumd v{} listens on {}", crate::VERSION, listener.path().display());
    manager::ready();
    main_loop::run(service, listener, stop).await
}

/// Goes on from where the program that this process ran before an upgrade has left off.
pub async fn resume(
    Received { handover, mut descriptors, failure }: Received,
    streams: Streams,
) -> Result<()> {
    let Handover { release, lock, listener, is_managers_socket, stays, is_to_stop, mut pool } = handover;
    let paths = Paths::from_env()?;
    let unusable = |reason| Error::new(Code::Internal, format!("cannot go on after the upgrade: {reason}"));
    let lock = Arc::new(Lock::resume(descriptors.take(lock).map_err(unusable)?, &paths));
    let listener =
        descriptors.take(listener).and_then(|it| Listener::resume(it, is_managers_socket, lock.clone()));
    let listener = listener.map_err(unusable)?;
    let settings = Settings::load(&paths)?;
    let (host, stop) = set_up(paths, settings)?;

    let mut leftovers = Leftovers::find(&host.paths);
    let stored: Vec<_> =
        stored_sessions(&host.paths).into_iter().filter(|it| !it.stopped).map(|it| it.name).collect();
    let mut browsers = Vec::new();
    for occupied in std::mem::take(&mut pool.browsers) {
        let (claim, profile) = (occupied.browser.claim().to_owned(), occupied.browser.profile().clone());
        if let Some(browser) = occupied.inherit(&mut descriptors, &stored) {
            leftovers.spare(&claim, &profile);
            browsers.push(browser);
        }
    }
    drop(descriptors);
    host.metrics.reaped.inc_by(leftovers.sweep() as u64);
    crate::browser::reap_strays();

    let service = Service::new(host.clone(), listener.path().into(), stays, streams);
    *service.upgrade.locked() = Upgrade::Settling;
    let (mut checkpointed, settling) = (pool.awake.clone(), service.clone());
    let thawed = pool.thaw(&host, browsers, service.pool.sessions());
    tokio::spawn(async move {
        let kept = thawed.await;
        checkpointed.retain(|name| !kept.contains(name));
        tracing::info!(
            "v{} has taken over from v{release}, with {} sessions at work",
            crate::VERSION,
            kept.len()
        );
        *settling.upgrade.locked() = Upgrade::Done { from: release, kept, checkpointed, failure };
        if is_to_stop {
            settling.stopping.cancel();
        }
    });
    main_loop::run(service, listener, stop).await
}

fn tell(starter: &mut impl Write, result: Result<()>) {
    let reply = Reply::from(result.map(|()| Outcome::default()));
    let _ = frame::encode(&reply).map(|line| starter.write_all(&line).and_then(|()| starter.flush()));
}

/// `None` if another service runs.
async fn prepare(
    forked: bool,
    inherited: Option<UnixListener>,
) -> Result<Option<Prepared<impl Future<Output = ()>>>> {
    let paths = Paths::from_env()?;
    let settings = Settings::load(&paths)?;
    let managed = !forked && (inherited.is_some() || manager::is_present());
    let Some(lock) = take_lock(&paths, managed).await?.map(Arc::new) else { return Ok(None) };
    let (host, stop) = set_up(paths, settings)?;
    let salvaged = salvage_recordings(&host.paths).await;
    host.metrics.reaped.inc_by(Leftovers::find(&host.paths).sweep() as u64);
    tokio::spawn(crate::browser::release_abandoned(&host.paths));
    let listener = Listener::new(inherited, host.paths.socket(), lock.clone())?;
    Ok(Some(Prepared { host, listener, lock, stop, salvaged }))
}

/// Sets up the log, the signals and the limits of this process. The future returns when it is told to stop.
fn set_up(paths: Paths, settings: Settings) -> Result<(Arc<Host>, impl Future<Output = ()>)> {
    let host = Host::new(paths, settings);
    logging::init(&host);
    let stop = signals(host.clone())
        .map_err(|reason| Error::new(Code::Internal, format!("cannot handle signals: {reason}")))?;
    if host.settings().reaping != os::Reaping::Portable {
        os::adopt_orphans();
    }
    let delegated =
        os::cgroup_of(std::process::id() as i32).filter(|_| host.settings().reaping == os::Reaping::Cgroup);
    if let Some(group) = delegated.and_then(|own| os::MemoryGroup::set_up(&own)) {
        group.limit(host.settings().limits.pool_memory);
        host.memory_kills.watch(group);
    }
    // Each browser takes half a dozen descriptors, and each client one.
    if let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) {
        let _ = setrlimit(Resource::RLIMIT_NOFILE, soft.max(hard.min(8192)), hard);
    }
    Ok((host, stop))
}

/// A `managed` service takes over from one that runs outside the manager, whose sessions it resumes.
async fn take_lock(paths: &Paths, managed: bool) -> Result<Option<Lock>> {
    let (started, mut asked_to_leave) = (Instant::now(), None);
    while started.elapsed() < HANDOVER {
        if let Some(lock) = Lock::try_take(paths)? {
            return Ok(Some(lock));
        }
        match lock::holder(paths) {
            Some(holder) if !managed && UnixStream::connect(&holder.socket).is_ok() => return Ok(None),
            Some(holder) if managed && asked_to_leave.replace(holder.pid) != Some(holder.pid) => {
                holder.terminate()
            }
            _ => {}
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    let holder = lock::holder(paths).map_or("another process".into(), |holder| format!("pid {}", holder.pid));
    let message = format!(
        "{holder} holds {} and does not answer; try `vibium service restart`",
        paths.lock().display()
    );
    Err(Error::new(Code::ServiceUnavailable, message))
}

/// Reloads the settings on SIGHUP, and returns on SIGTERM or SIGINT.
fn signals(host: Arc<Host>) -> std::io::Result<impl Future<Output = ()>> {
    let (mut reload, mut terminate, mut interrupt) =
        (signal(SignalKind::hangup())?, signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        loop {
            tokio::select! {
                _ = terminate.recv() => return,
                _ = interrupt.recv() => return,
                _ = reload.recv() => match Settings::load(&host.paths) {
                    Ok(settings) => {
                        host.set_settings(settings);
                        tracing::info!("settings reloaded");
                    }
                    Err(error) => tracing::error!("the settings stay as they were: {error}"),
                },
            }
        }
    })
}
