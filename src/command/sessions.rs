//! Starting, listing and ending sessions.

use std::path::PathBuf;
use std::time::Duration;

use super::define::*;
use crate::wire::{Args, Error, Kind, LaunchRequest, Result};

commands! {
    /// Commands on the pool. None waits behind a session's other commands.
    enum Pooled {
        /// Start the session's browser
        Start {
            /// A remote browser: a BiDi endpoint (ws, wss) or a WebDriver server (http, https)
            url: Option<String> = positional().cli_only(),
            /// Keep the profile across stops and reboots, until `sessions remove`
            persist: bool = flag().cli_only(),
        } = spec("start", Group::Sessions, Effect::Changes, "start --headless").tool("browser_start");

        /// End the session and close its browser
        Stop {} = spec("stop", Group::Sessions, Effect::Changes, "stop").tool("browser_stop");

        /// Make sure that the service runs and the session exists
        DaemonStart {
            /// Stay until the session ends, and end it on Ctrl-C
            foreground: bool = flag(),
        } = spec("daemon start", Group::Sessions, Effect::Changes, "daemon start --idle-timeout 10m");

        /// End the session
        DaemonStop {} = spec("daemon stop", Group::Sessions, Effect::Changes, "daemon stop");

        /// Show whether the session exists; exit 1 if not
        DaemonStatus {} = spec("daemon status", Group::Sessions, Effect::Reads, "daemon status --json");

        /// List the browser sessions
        List {} = spec("sessions", Group::Sessions, Effect::Reads, "sessions").tool("browser_sessions");

        /// End a session and delete its persistent profile
        Remove {
            /// The session's name
            name: String = positional(),
        } = spec("sessions remove", Group::Sessions, Effect::Changes, "sessions remove work");

        /// Show the service's pid, socket and health address; exit 1 if it does not run
        ServiceStatus {} = spec("service status", Group::Sessions, Effect::Reads, "service status");

        /// Start the service, and keep it running when it has no session
        ServiceStart {} = spec("service start", Group::Sessions, Effect::Changes, "service start");
    }
}

impl Pooled {
    pub fn starts_service(&self) -> bool {
        matches!(self, Self::Start { .. } | Self::DaemonStart { .. } | Self::ServiceStart {})
    }
}

commands! {
    enum Whole {
        /// Make the session as new: no cookies, storage, cache, permissions, pages or emulation
        Reset {} = spec("reset", Group::Sessions, Effect::Changes, "reset").tool("browser_reset");

        /// Run several commands, and stop at the first that fails
        Batch {
            /// Calls of the other tools, in order
            steps: Vec<Args> = tool_only(),
        } = spec("batch", Group::Act, Effect::Changes, "batch 'fill @e1 ann' 'click @e2'")
            .tool("browser_batch").with(BatchSource::PARAMS);
    }
}

options! {
    /// Where the command line's `batch` gets its steps.
    struct BatchSource {
        /// Command lines, one to an argument; without any, they are read from standard input
        lines: Option<Vec<String>> = positional().cli_only(),
        /// Read the command lines from this file
        file: Option<String> = flag().short('f').cli_only(),
    }
}

options! {
    /// Options that every command line takes.
    struct Global {
        /// The session to use (VIBIUM_SESSION, else "default")
        session: Option<String> = flag(),
        /// Answer in JSON
        json: bool = flag(),
        /// How long to wait: milliseconds, or a time such as 5s [default: 30s]
        timeout: Option<Duration> = flag(),
        /// Use a fresh session for this one command (VIBIUM_ONESHOT=1)
        oneshot: Option<bool> = flag(),
        /// Share one browser with other light sessions, and nothing in it (VIBIUM_LIGHT=1)
        light: Option<bool> = flag(),
        /// Use the live cookies and storage of this session, in tabs of one's own (VIBIUM_JOIN)
        join: Option<String> = flag(),
        /// Begin with a copy of this session's login (VIBIUM_FORK)
        fork: Option<String> = flag(),
        /// Attach to the running browser with this DevTools port or URL (VIBIUM_CDP)
        cdp: Option<String> = flag(),
        /// Attach to your running Chrome, Chromium, Edge or Brave (VIBIUM_AUTO_CONNECT=1)
        auto_connect: Option<bool> = flag().tool_name("autoConnect"),
        /// Keep Chrome's profile in this directory, which is made if missing and never deleted
        user_data_dir: Option<String> = flag().tool_name("userDataDir"),
        /// The only hosts that the browser may reach: example.com, *.example.com (VIBIUM_ALLOWED_DOMAINS)
        allowed_domains: Option<Vec<String>> = flag().tool_name("allowedDomains"),
        /// Browse through this proxy: [SCHEME://][USER:PASSWORD@]HOST:PORT (VIBIUM_PROXY)
        proxy: Option<String> = flag(),
        /// Hosts to reach without the proxy, with commas between (VIBIUM_PROXY_BYPASS)
        proxy_bypass: Option<String> = flag().tool_name("proxyBypass"),
        /// Accept any certificate (VIBIUM_IGNORE_HTTPS_ERRORS=1)
        ignore_https_errors: Option<bool> = flag().tool_name("ignoreHttpsErrors"),
        /// Work on the page of this id in place of the current one
        page_id: Option<String> = flag(),
        /// Show no window; the default where there is no display
        headless: Option<bool> = flag(),
        /// The browser to launch (VIBIUM_ENGINE)
        engine: Option<String> = flag().choices(&["chrome", "firefox"]),
        /// Accepted for Vibium's sake; VIBIUM_ENGINE_PATH chooses the build
        channel: Option<String> = flag().choices(&["release", "beta"]),
        /// Put the session to sleep after this long unused; 0 for never [default: 30m]
        idle_timeout: Option<Duration> = flag(),
        /// Use the remote browser at this URL (VIBIUM_CONNECT_URL)
        connect: Option<String> = flag(),
        /// A "Name: value" header for the remote browser; may be repeated
        connect_header: Option<Vec<String>> = flag(),
        /// Report the session, the socket and the time taken on standard error
        verbose: bool = flag().short('v'),
    }
}

impl Global {
    pub fn kind(&self) -> Kind {
        Kind { light: self.light, join: self.join.clone(), fork: self.fork.clone(), attached: false }
    }

    /// What [`LaunchRequest::cdp`] is to be.
    pub fn attachment(&self) -> Option<String> {
        let word = |is_on| if is_on { LaunchRequest::AUTO_CONNECT } else { LaunchRequest::NO_ATTACH };
        self.cdp.clone().or_else(|| Some(word(self.auto_connect?).into()))
    }

    /// `--user-data-dir`, from where this process stands. No shell reads an MCP configuration, so `~` is expanded.
    pub fn user_data_path(&self) -> Result<Option<PathBuf>> {
        let Some(given) = &self.user_data_dir else { return Ok(None) };
        let in_home = given.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        let path = std::path::absolute(in_home.unwrap_or_else(|| given.into()));
        path.map(|path| Some(path.components().collect()))
            .map_err(|reason| Error::invalid(format!("invalid user data directory: {reason}")))
    }
}
