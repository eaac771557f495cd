//! Builds a request from a command line and the environment.

use super::batch;
use super::input::read_stdin;
use super::parse::Invocation;
use crate::command::{self, Argument, Command, Global, Pooled};
use crate::paths::{env, env_path};
use crate::wire::{Error, Kind, LaunchRequest, Request, Result, check_session_name};

/// The variables that are options of one launch.
pub const LAUNCH_VARIABLES: [&str; 8] = [
    "VIBIUM_ENGINE",
    "VIBIUM_ENGINE_PATH",
    "VIBIUM_CHROME_ARGS",
    "VIBIUM_DRIVER",
    "VIBIUM_HEADLESS",
    "VIBIUM_IDLE_TIMEOUT",
    "VIBIUM_CONNECT_URL",
    "VIBIUM_CONNECT_API_KEY",
];

/// The variables that are options of one launch's network.
pub const NETWORK_VARIABLES: [&str; 4] =
    ["VIBIUM_ALLOWED_DOMAINS", "VIBIUM_PROXY", "VIBIUM_PROXY_BYPASS", "VIBIUM_IGNORE_HTTPS_ERRORS"];

/// The variables that choose the kind of a new session.
pub const KIND_VARIABLES: [&str; 5] =
    ["VIBIUM_LIGHT", "VIBIUM_JOIN", "VIBIUM_FORK", "VIBIUM_CDP", "VIBIUM_AUTO_CONNECT"];

impl Invocation {
    /// Builds the request. Every value is checked here, so that a bad one starts no service and no browser.
    pub fn into_request(mut self) -> Result<(Command, Request)> {
        let mut global = self.global()?;
        if let Some(name) = self.from_stdin {
            let text = read_stdin()?;
            self.args.insert(name.into(), text.strip_suffix('\n').unwrap_or(&text).into());
        }
        if self.spec.name == "batch" {
            self.args = batch::steps(&self.args)?;
        }
        let (_, command) = command::parse(self.spec.name, &self.args)?;
        if let Command::Pooled(Pooled::Start { url: Some(url), .. }) = &command {
            global.connect = Some(url.clone());
        }
        let request = Request { command: self.spec.name.into(), args: self.args, ..base(&global)? };
        let has_own_name = !request.oneshot && !matches!(command, Command::Local(_));
        let kind = global.kind().over(&request.kind, has_own_name.then_some(&request.session));
        Ok((command, request.with_kind(kind)))
    }
}

/// A request with everything but its command.
pub fn base(global: &Global) -> Result<Request> {
    let session =
        global.session.clone().or_else(|| env("VIBIUM_SESSION")).unwrap_or_else(|| "default".into());
    check_session_name(&session)?;
    let [light, join, fork, ..] = KIND_VARIABLES;
    let by_variables = Kind { light: typed_env(light)?, join: env(join), fork: env(fork), attached: false };
    let kind = global.kind().over(&by_variables, None);
    kind.parent().map(check_session_name).transpose()?;
    let request = Request {
        session,
        timeout_ms: global.timeout.map(|timeout| timeout.as_millis() as u64),
        cwd: std::env::current_dir().ok().and_then(|dir| dir.into_os_string().into_string().ok()),
        oneshot: global.oneshot.or(typed_env("VIBIUM_ONESHOT")?).unwrap_or(false),
        launch: launch_request(global)?,
        page: global.page_id.clone(),
        takes_progress: true,
        ..Request::default()
    };
    Ok(request.with_kind(kind))
}

fn launch_request(global: &Global) -> Result<LaunchRequest> {
    let [engine, engine_path, chrome_args, driver, headless, idle_timeout, connect_url, api_key] =
        LAUNCH_VARIABLES;
    if global.channel.as_deref() == Some("beta") && env(engine_path).is_none() {
        super::print::aside("Notice: --channel chooses no build; name a beta with VIBIUM_ENGINE_PATH");
    }
    let value = |name: &str| match name {
        "VIBIUM_CACHE_DIR" | "XAUTHORITY" => env_path(name)?.into_os_string().into_string().ok(),
        _ => env(name),
    };
    let key_header = env(api_key).map(|key| format!("Authorization: Bearer {key}"));
    let (connect_url, cdp) = remote_end(global, connect_url)?;
    let [allowed_domains, proxy, proxy_bypass, ignore_https_errors] = NETWORK_VARIABLES;
    Ok(LaunchRequest {
        allowed_domains: global.allowed_domains.clone(),
        allowed_at_most: env(allowed_domains).into_iter().collect(),
        is_agents_proxy: false,
        proxy: global.proxy.clone().or_else(|| env(proxy)),
        proxy_bypass: global.proxy_bypass.clone().or_else(|| env(proxy_bypass)),
        ignore_https_errors: global.ignore_https_errors.or(typed_env(ignore_https_errors)?),
        cdp,
        user_data_dir: global.user_data_path()?,
        engine: global.engine.clone().or_else(|| env(engine)),
        // A bare name is looked for on PATH.
        engine_path: env(engine_path)
            .and_then(|path| if path.contains('/') { env_path(engine_path) } else { Some(path.into()) }),
        chrome_args: env(chrome_args),
        driver: env(driver),
        headless: global.headless.or(typed_env(headless)?),
        idle_timeout_ms: global.idle_timeout.or(typed_env(idle_timeout)?).map(|time| time.as_millis() as u64),
        connect_url,
        connect_headers: key_header
            .into_iter()
            .chain(global.connect_header.iter().flatten().cloned())
            .collect(),
        connect_caps: None,
        env: LaunchRequest::variables().filter_map(|name| Some((name.into(), value(name)?))).collect(),
    })
}

/// The remote end's URL, and what to attach to. Flags overrule variables.
fn remote_end(global: &Global, url_variable: &str) -> Result<(Option<String>, Option<String>)> {
    let [.., cdp, auto_connect] = KIND_VARIABLES;
    let ways = |it: &Global| {
        usize::from(it.connect.is_some())
            + usize::from(it.cdp.is_some())
            + usize::from(it.auto_connect == Some(true))
    };
    let by_variables = Global {
        connect: env(url_variable),
        cdp: env(cdp).filter(|_| global.auto_connect.is_none()),
        auto_connect: global.auto_connect.or(typed_env(auto_connect)?),
        ..Global::default()
    };
    let chosen = if ways(global) > 0 { global } else { &by_variables };
    if ways(chosen) > 1 {
        return Err(Error::invalid(
            "give only one of --connect, --cdp and --auto-connect, or of their variables",
        ));
    }
    Ok((chosen.connect.clone(), chosen.attachment()))
}

fn typed_env<T: Argument>(name: &str) -> Result<Option<T>> {
    let read = |text: String| {
        T::read(&text.as_str().into())
            .ok_or_else(|| Error::invalid(format!("invalid value {text:?} in {name}: use {}", T::WANTED)))
    };
    env(name).map(read).transpose()
}
