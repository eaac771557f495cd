//! Starts Chrome behind one of its two endpoints: the bridge, or chromedriver.

use std::path::Path;

use serde_json::{Value, json};
use tokio::net::unix::pipe;

use super::claim::Claim;
use super::diagnose::failed;
use super::options::{Driver, Local};
use super::tree::Tree;
use crate::bidi::{Connection, Presence, Vendor, websocket};
use crate::bridge::{Control, FrozenBridge, Windows};
use crate::wire::Result;

pub const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-default-browser-check",
    "--hide-crash-restore-bubble",
    "--disable-search-engine-choice-screen",
    // A warning about a flag would take a strip off the first tab's viewport.
    "--disable-infobars",
    // No traffic of the browser's own.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-client-side-phishing-detection",
    "--disable-component-extensions-with-background-pages",
    "--disable-field-trial-config",
    "--metrics-recording-only",
    // An error page would try its address again after a second, in the middle of some later command.
    "--disable-auto-reload",
    // A tab that nobody looks at behaves like one that somebody does.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--allow-pre-commit-input",
    // Nothing waits for a person.
    "--disable-hang-monitor",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--password-store=basic",
    "--use-mock-keychain",
];

/// These count only for the window that Chrome opens by itself.
const START_UP_FLAGS: [&str; 4] = ["--app=", "--kiosk", "--start-fullscreen", "--incognito"];

/// Chrome heeds only the last of each of these flags, so the user's lists are joined to ours.
const FEATURES: [(&str, &str); 2] =
    [("--enable-features=", ENABLED_FEATURES), ("--disable-features=", DISABLED_FEATURES)];

/// It halves the time of a screenshot, which otherwise waits for the page to be drawn all over again.
const ENABLED_FEATURES: &str = "CDPScreenshotNewSurface";
const DISABLED_FEATURES: &str = concat!(
    "Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,PasswordLeakDetection,NetworkTimeServiceQuerying,",
    // Chrome would abort a navigation to the address that a tab is already on its way to.
    "IgnoreDuplicateNavs,",
    // On a Mac, a copy of the whole application, which stays behind when Chrome is killed.
    "MacAppCodeSignClone,",
    // Parts of Chrome's own window, which it would draw in a further renderer, even when headless.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,InitialWebUI,WebUIReloadButton",
);

/// Returns Chrome's DevTools pipes too: the one that it writes, and the one that it reads.
pub fn spawn(options: &Local, profile: &Path, claim: Claim) -> Result<(Tree, pipe::Receiver, pipe::Sender)> {
    let open = || {
        let ((to_chrome, commands), (answers, from_chrome)) = (pipe::pipe()?, pipe::pipe()?);
        Ok(([commands.into_blocking_fd()?, answers.into_blocking_fd()?], from_chrome, to_chrome))
    };
    let (pipes, from_chrome, to_chrome) = open().map_err(|reason: std::io::Error| failed(reason))?;
    let (env, mut flags) = (options.environment(&claim), flags(options, profile, &claim));
    flags.push(if has_first_tab(options) { "about:blank" } else { "--no-startup-window" }.into());
    Ok((Tree::spawn(claim, &options.program, flags, &env, Some(pipes))?, from_chrome, to_chrome))
}

/// The window that Chrome opens by itself takes the keyboard, so we open the first, unless the user's flags shape that one.
fn has_first_tab(options: &Local) -> bool {
    let shapes_window =
        |arg: &String| !arg.starts_with('-') || START_UP_FLAGS.iter().any(|flag| arg.starts_with(flag));
    !options.keeps_focus || options.args.iter().any(shapes_window)
}

/// `frozen` is the bridge that had these pipes before an upgrade.
pub fn start_bridge(
    options: &Local,
    from_chrome: pipe::Receiver,
    to_chrome: pipe::Sender,
    frozen: Option<FrozenBridge>,
) -> (Connection, Control) {
    let presence = if options.keeps_focus { Presence::Visible } else { Presence::Unseen };
    let display = options.env.get("DISPLAY").filter(|_| options.keeps_focus).cloned();
    let windows = Windows { has_first_tab: frozen.is_none() && has_first_tab(options), display };
    let (link, control) = crate::bridge::start(from_chrome, to_chrome, presence, windows, frozen);
    (Connection::new(link, Vendor::Bridge(presence)), control)
}

/// Waits until Chrome answers through the bridge.
pub async fn connect(bidi: Connection) -> Result<Connection> {
    bidi.begin_session(json!({})).await.map_err(failed)?;
    Ok(bidi)
}

/// Returns the capabilities with which the driver is to start Chrome too.
pub fn spawn_driver(driver: &Path, options: &Local, profile: &Path, claim: Claim) -> Result<(Tree, Value)> {
    let (env, mut flags) = (options.environment(&claim), flags(options, profile, &claim));
    // chromedriver loses the frames of a page that wakes from that cache.
    flags.push("--disable-back-forward-cache".into());
    let mut capabilities = super::capabilities::required();
    capabilities["goog:chromeOptions"] =
        json!({"binary": options.program, "args": flags, "excludeSwitches": ["enable-logging"]});
    let args = vec![driver_port_flag(), "--enable-chrome-logs".into()];
    Ok((Tree::spawn(claim, driver, args, &env, None)?, capabilities))
}

/// Left to itself, chromedriver picks a port that is free for IPv6, and exits if it is taken for IPv4.
pub fn driver_port_flag() -> String {
    let free = std::net::TcpListener::bind("127.0.0.1:0").and_then(|listener| listener.local_addr());
    format!("--port={}", free.map_or(0, |address| address.port()))
}

/// Returns the browser's pid too.
pub async fn connect_driver(tree: &Tree, capabilities: Value) -> Result<(Connection, Option<i32>)> {
    let port = tree
        .line(|line| line.split_once("successfully on port ")?.1.trim_end_matches('.').parse::<u16>().ok());
    let link = websocket::connect(format!("ws://127.0.0.1:{}/session", port.await)).await.map_err(failed)?;
    let bidi = Connection::new(link, Vendor::Chromedriver);
    let granted = bidi.begin_session(json!({"alwaysMatch": capabilities})).await.map_err(failed)?;
    Ok((bidi, granted.process_id))
}

fn flags(options: &Local, profile: &Path, claim: &Claim) -> Vec<String> {
    let mut flags: Vec<String> = FLAGS.iter().map(|&flag| flag.into()).collect();
    flags.extend([format!("--user-data-dir={}", profile.display()), claim.marker()]);
    // Chrome reads it as a 32-bit number.
    flags.push(format!("--disk-cache-size={}", options.cache_bytes.min(i32::MAX as u64)));
    if options.headless {
        flags.push("--headless".into());
    }
    // Chrome refuses to run as root with its sandbox on.
    if nix::unistd::geteuid().is_root() {
        flags.push("--no-sandbox".into());
    }
    for (flag, ours) in FEATURES {
        let theirs = options.args.iter().filter_map(|arg| arg.strip_prefix(flag));
        flags.push(format!("{flag}{}", [ours].into_iter().chain(theirs).collect::<Vec<_>>().join(",")));
    }
    let is_list = |arg: &&String| FEATURES.iter().any(|(flag, _)| arg.starts_with(flag));
    flags.extend(options.args.iter().filter(|arg| !is_list(arg)).cloned());
    flags.extend(options.reach.chrome_flags(&options.args, &super::profile::unique_name()));
    flags
}

/// What a launch with these options exposes to the machine's other users.
pub fn open_port(options: &Local) -> Option<&'static str> {
    if options.driver != Driver::Bridge {
        Some(
            "chromedriver listens on a loopback port, through which any user of this machine can run programs as you",
        )
    } else if options.args.iter().any(|arg| arg.starts_with("--remote-debugging-port")) {
        Some("--remote-debugging-port lets any user of this machine drive this browser")
    } else {
        None
    }
}
