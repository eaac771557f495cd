//! Which of the service's sessions a tool call goes to.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use super::arguments::ToolCall;
use crate::sync::Locked;
use crate::wire::{Code, Error, Kind, LaunchRequest, Request, Result, check_session_name};

/// The longest name that, with the private prefix, still fits a session name's 64 characters.
const LONGEST_NAME: usize = 40;

pub struct Sessions {
    /// The command line's options, and the session of a call that names none.
    base: Request,
    /// The prefix of every private session's name. It holds a hash of the time, because pids are reused.
    prefix: String,
    known: Mutex<HashMap<String, Arc<Session>>>,
}

pub struct Session {
    base: Request,
    /// What `browser_start` launched with, where it differs from the command line.
    launch: Mutex<Option<(LaunchRequest, Kind)>>,
    turn: tokio::sync::Mutex<()>,
}

impl Sessions {
    pub fn new(mut base: Request, is_shared: bool) -> Self {
        let prefix =
            format!("mcp-{}-{:04x}", std::process::id(), digest(std::time::SystemTime::now()) as u16);
        if !is_shared {
            base.session.clone_from(&prefix);
        }
        base.oneshot = false;
        // An agent may narrow the server's list.
        base.launch.allowed_at_most.extend(base.launch.allowed_domains.take().map(|lists| lists.join(",")));
        Self { base, prefix, known: Mutex::default() }
    }

    /// The service's name for the session that a call names.
    fn full_name(&self, given: Option<&str>) -> Result<String> {
        if let Some(name) = given {
            check_session_name(name)?;
        }
        Ok(match given {
            None => self.base.session.clone(),
            // Accept a name that has the prefix already, as `browser_sessions` shows it.
            Some(name) if name.starts_with(&self.prefix) => name.into(),
            Some(name) if name.len() > LONGEST_NAME => format!("{}-{:x}", self.prefix, digest(name)),
            Some(name) => format!("{}-{name}", self.prefix),
        })
    }

    /// The kind that a call asks for. It can join or fork only the sessions that it could use itself.
    pub fn kind_of(&self, call: &ToolCall) -> Result<Kind> {
        let parent = |given: &str| -> Result<String> {
            let name = self.full_name(Some(given))?;
            let means_unnamed =
                given == "default" && !self.known.locked().contains_key(&name) || given == self.base.session;
            Ok(if means_unnamed { self.base.session.clone() } else { name })
        };
        let parent = |given: &Option<String>| given.as_deref().map(parent).transpose();
        // Agents repeat `light: false` without meaning to overrule the command line.
        let light = call.launch.light.filter(|&light| light);
        Ok(Kind {
            light,
            join: parent(&call.launch.join)?,
            fork: parent(&call.launch.fork)?,
            attached: false,
        })
    }

    pub fn named(&self, given: Option<&str>) -> Result<Arc<Session>> {
        let name = self.full_name(given)?;
        let mut known = self.known.locked();
        let session = known.entry(name).or_insert_with_key(|name| {
            let owner = name.starts_with(&self.prefix).then(|| std::process::id() as i32);
            let base = Request { session: name.clone(), owner, ..self.base.clone() };
            Arc::new(Session { base, launch: Mutex::default(), turn: tokio::sync::Mutex::default() })
        });
        Ok(session.clone())
    }
}

impl Session {
    pub fn request(&self, call: &ToolCall, kind: Kind) -> Result<Request> {
        let by_flags = || (self.base.launch.clone(), self.base.kind.clone());
        let (mut launch, base_kind) = self.launch.locked().clone().unwrap_or_else(by_flags);
        // Agents repeat the defaults of Vibium's schema, `headless: false` and `engine: "chrome"`,
        // without meaning to overrule the command line or the lack of a display.
        launch.headless = call.launch.headless.filter(|&headless| headless).or(launch.headless);
        if let Some(engine) = &call.launch.engine
            && (engine != "chrome" || launch.engine.is_none())
        {
            launch.engine = Some(engine.clone());
        }
        if let Some(cdp) = call.launch.attachment().filter(|cdp| cdp != LaunchRequest::NO_ATTACH)
            && launch.cdp.as_ref() != Some(&cdp)
        {
            // The command line's keys are for the command line's browser.
            launch =
                LaunchRequest { cdp: Some(cdp), connect_url: None, connect_headers: Vec::new(), ..launch };
        }
        launch.allowed_domains =
            call.launch.allowed_domains.clone().filter(|list| !list.is_empty()).or(launch.allowed_domains);
        // What a server's proxy sees and lets through may be its user's reason for naming it.
        launch.is_agents_proxy |= call.launch.proxy.is_some() || call.launch.proxy_bypass.is_some();
        if self.base.launch.proxy.is_some() && launch.is_agents_proxy {
            return Err(Error::new(
                Code::NotAllowed,
                "this server was given a proxy, which a tool call cannot change",
            ));
        }
        launch.proxy = call.launch.proxy.clone().or(launch.proxy);
        launch.proxy_bypass = call.launch.proxy_bypass.clone().or(launch.proxy_bypass);
        launch.ignore_https_errors =
            call.launch.ignore_https_errors.filter(|&ignores| ignores).or(launch.ignore_https_errors);
        launch.user_data_dir = call.launch.user_data_path()?.or(launch.user_data_dir);
        let request = Request {
            page: call.launch.page_id.clone(),
            command: call.spec.name.into(),
            args: call.args.clone(),
            timeout_ms: call.timeout_ms.or(self.base.timeout_ms),
            launch,
            ..self.base.clone()
        };
        Ok(request.with_kind(kind.over(&base_kind, Some(&self.base.session))))
    }

    pub fn keep_launch(&self, launch: LaunchRequest, kind: Kind) {
        *self.launch.locked() = Some((launch, kind));
    }

    pub fn forget_launch(&self) {
        *self.launch.locked() = None;
    }

    /// Waits for this session's turn. Calls that an agent sends together travel on separate connections,
    /// and would otherwise lose their order.
    pub async fn turn(&self) -> tokio::sync::MutexGuard<'_, ()> {
        self.turn.lock().await
    }
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
