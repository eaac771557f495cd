//! The HTTP endpoint for monitoring. Other users can reach it: it names no session, URL or title,
//! and changes nothing.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{ALLOW, CACHE_CONTROL, CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::{Method, Response, StatusCode};
use hyper_util::rt::TokioIo;
use serde_json::{Map, Value, json};
use tokio::net::TcpListener;
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use super::health_address::HealthAddress;
use super::report;
use super::state::Service;
use crate::session::State;
use crate::wire::{Kind, LaunchRequest};
use crate::{blocking, paths};

const REQUEST_TIME: Duration = Duration::from_secs(5);
const MAX_REQUEST: usize = 16 << 10;
/// Past this many, the oldest connection is cut, so idle ones cannot lock monitoring out.
const MAX_CONNECTIONS: usize = 64;
const RETRY_EVERY: Duration = Duration::from_secs(1);
/// Measuring memory reads every process, so a flood of scrapes shares one measurement.
const MEMORY_EVERY: Duration = Duration::from_secs(1);
/// How long a launch that failed on one client's own options counts against readiness.
const CLIENT_FAILURE_COUNTS: Duration = Duration::from_secs(60);

/// Listens wherever the settings say, for ever.
pub async fn serve(service: &Arc<Service>) {
    loop {
        let wanted = service.host.settings().health;
        let (listener, endpoint) = match wanted.map(|address| (address, bind(address))) {
            None => (None, HealthAddress::Off),
            Some((_, Ok((listener, address)))) => (Some(listener), HealthAddress::Listening(address)),
            Some((address, Err(reason))) => (None, HealthAddress::Unavailable(address, reason.to_string())),
        };
        if service.health.send_replace(endpoint.clone()) != endpoint {
            tracing::info!("health endpoint: {endpoint}");
        }
        let moved = async {
            while service.host.settings().health == wanted {
                sleep(RETRY_EVERY).await;
            }
        };
        match listener {
            Some(listener) => tokio::select! { () = accept(service, listener) => {}, () = moved => {} },
            None => sleep(RETRY_EVERY).await,
        }
    }
}

fn bind(address: SocketAddr) -> std::io::Result<(TcpListener, SocketAddr)> {
    let listener = std::net::TcpListener::bind(address)?;
    listener.set_nonblocking(true)?;
    let address = listener.local_addr()?;
    Ok((TcpListener::from_std(listener)?, address))
}

async fn accept(service: &Arc<Service>, listener: TcpListener) {
    let measured = Arc::new(Mutex::new(None));
    let mut connections = std::collections::VecDeque::<tokio::task::JoinHandle<()>>::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(Duration::from_millis(50)).await;
            continue;
        };
        connections.retain(|connection| !connection.is_finished());
        connections
            .drain(..connections.len().saturating_sub(MAX_CONNECTIONS - 1))
            .for_each(|oldest| oldest.abort());
        let (service, measured) = (service.clone(), measured.clone());
        connections.push_back(tokio::spawn(async move {
            let answer = hyper::service::service_fn(|request| {
                let (service, measured) = (&service, &measured);
                async move {
                    Ok::<_, Infallible>(respond(service, request.method(), request.uri(), measured).await)
                }
            });
            let mut http = http1::Builder::new();
            http.keep_alive(false).max_buf_size(MAX_REQUEST);
            let _ = timeout(REQUEST_TIME, http.serve_connection(TokioIo::new(stream), answer)).await;
        }));
    }
}

async fn respond(
    service: &Service,
    method: &Method,
    uri: &hyper::Uri,
    measured: &Mutex<Option<Instant>>,
) -> Response<Full<Bytes>> {
    let uid = nix::unistd::geteuid().to_string();
    let asked_for = uri.query().unwrap_or_default().split('&').find_map(|pair| pair.strip_prefix("uid="));
    let unavailable = |reason| verdict(StatusCode::SERVICE_UNAVAILABLE, "unavailable", Some(reason));
    match uri.path() {
        _ if !matches!(*method, Method::GET | Method::HEAD) => {
            let mut response = verdict(StatusCode::METHOD_NOT_ALLOWED, "error", Some("only GET and HEAD"));
            response.headers_mut().insert(ALLOW, HeaderValue::from_static("GET, HEAD"));
            response
        }
        _ if asked_for.is_some_and(|asked| asked != uid) => {
            unavailable("this service belongs to another uid")
        }
        "/healthz" => {
            let kinds: Map<_, _> =
                count_kinds(service).map(|(kind, count)| (kind.into(), count.into())).into_iter().collect();
            let mut body = verdict_body("ok");
            body["sessions"] = kinds.into();
            response(StatusCode::OK, "application/json", format!("{body}\n"))
        }
        "/readyz" => {
            obstacle(service).await.map_or_else(|| verdict(StatusCode::OK, "ready", None), unavailable)
        }
        "/metrics" => {
            let text = metrics(service, measured).await;
            response(StatusCode::OK, "application/openmetrics-text; version=1.0.0; charset=utf-8", text)
        }
        _ => verdict(StatusCode::NOT_FOUND, "error", Some("the routes are /healthz, /readyz and /metrics")),
    }
}

fn verdict(code: StatusCode, status: &str, reason: Option<&str>) -> Response<Full<Bytes>> {
    let mut body = verdict_body(status);
    if let Some(reason) = reason {
        body["reason"] = reason.into();
    }
    response(code, "application/json", format!("{body}\n"))
}

fn verdict_body(status: &str) -> Value {
    json!({"status": status, "uid": nix::unistd::geteuid().as_raw(), "version": crate::VERSION})
}

fn count_kinds(service: &Service) -> [(&'static str, usize); Kind::NAMES.len()] {
    let sessions = service.pool.sessions();
    Kind::NAMES
        .map(|name| (name, sessions.iter().filter(|session| session.terms.kind.name() == name).count()))
}

fn response(code: StatusCode, content_type: &'static str, body: String) -> Response<Full<Bytes>> {
    let mut response = Response::new(Full::from(body));
    *response.status_mut() = code;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

/// Why the service is not ready.
pub async fn obstacle(service: &Service) -> Option<&'static str> {
    let (host, state) = (&service.host, service.host.paths.state().to_owned());
    let summaries: Vec<_> = service.pool.sessions().iter().map(|session| session.summary()).collect();
    let cannot_launch = match host.last_launch() {
        Some(launch) if launch.failure.is_none() => false,
        Some(launch) if launch.is_by_settings() || launch.at.elapsed() < CLIENT_FAILURE_COUNTS => true,
        _ => host.resolve(&LaunchRequest::default()).await.is_err(),
    };
    if summaries.iter().any(|it| it.is_late) || host.shared_browsers.is_any_late() {
        Some("a session's browser is frozen")
    } else if summaries.iter().any(|it| it.is_failing) {
        Some("a session is failing to recover")
    } else if blocking::run(move || paths::is_disk_full(&state)).await {
        Some("the disk that holds the sessions is full")
    } else {
        cannot_launch.then_some("a browser cannot be launched; `vibium doctor` says why")
    }
}

async fn metrics(service: &Service, measured: &Mutex<Option<Instant>>) -> String {
    let metrics = &service.host.metrics;
    let mut measured = measured.lock().await;
    if measured.is_none_or(|at| at.elapsed() > MEMORY_EVERY) {
        let bytes = report::memory_below(vec![Some(std::process::id() as i32)]).await;
        metrics.browser_memory.set(bytes.into_iter().flatten().sum::<u64>() as i64);
        *measured = Some(Instant::now());
    }
    let states: Vec<_> = service.pool.sessions().iter().map(|session| session.summary().state).collect();
    for state in State::ALL {
        let count = states.iter().filter(|&&each| each == state).count();
        metrics.sessions.get_or_create(&[("state", state.name())]).set(count as i64);
    }
    for (kind, count) in count_kinds(service) {
        metrics.sessions_by_kind.get_or_create(&[("kind", kind)]).set(count as i64);
    }
    metrics.ready.set(obstacle(service).await.is_none().into());
    metrics.browser_limit.set(service.host.settings().max_browsers as i64);
    metrics.encode()
}
