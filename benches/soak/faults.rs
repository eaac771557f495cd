//! The faults, and how each is inflicted.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::support::processes::{self, Process, SIGKILL, SIGSTOP, signal};
use crate::support::{await_some, eventually};
use crate::{KINDS, Soak, flags_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    BrowserKilled,
    DriverKilled,
    KeeperKilled,
    RenderersKilled,
    BrowserFrozen,
    EndlessLoop,
    CrashingPage,
    ClientKilled,
    KilledDuringRecovery,
    KilledDuringCheckpoint,
    ServiceKilled,
    ServiceRestarted,
    ServiceUpgraded,
}

use Fault::*;

/// Makes a checkpoint take a while. Every session has it from the start, so that what the service
/// holds stays the same size.
pub const BALLAST: &str = "localStorage.ballast = Math.random().toFixed(8).repeat(25000), 0";

/// One session of each lane goes through chromedriver; the rest are on the bridge.
pub fn has_driver(session: &str) -> bool {
    matches!(session, "s0" | "s5")
}

/// The session whose browser it works in. The light sessions' browser is nobody's.
fn browser_owner(session: &str) -> Option<&str> {
    match flags_of(session) {
        ["--join", host] => browser_owner(host),
        ["--light", ..] => None,
        _ => Some(session),
    }
}

/// By its profile, since the service does not tell the pid of a browser that is being restored.
pub fn kill_browser_of(home: &Path, session: &str) -> bool {
    let state = home.join(format!("state/host-{}", nix::unistd::gethostname().unwrap().to_string_lossy()));
    let profile_of = |session: &str| state.join(format!("sessions/{session}/profile")).read_link().ok();
    let profile = match browser_owner(session) {
        Some(owner) => profile_of(owner),
        // The shared browser's profile is the one that is no session's. There is no spare.
        None => {
            let profiles =
                std::fs::read_dir(state.join("profiles")).unwrap().flatten().map(|entry| entry.path());
            profiles
                .into_iter()
                .find(|profile| KINDS.iter().all(|(name, _)| profile_of(name).as_ref() != Some(profile)))
        }
    };
    let Some(profile) = profile else { return false };
    let browser = processes::mentioning(&profile.display().to_string()).into_iter().find(Process::is_browser);
    browser.inspect(|browser| signal(browser.pid, SIGKILL)).is_some()
}

impl Fault {
    /// These fill up the plan, once every kind has its share.
    pub const QUICK: [Self; 5] =
        [BrowserKilled, RenderersKilled, KeeperKilled, ClientKilled, KilledDuringCheckpoint];
    pub const SLOW: [Self; 5] =
        [DriverKilled, BrowserFrozen, EndlessLoop, CrashingPage, KilledDuringRecovery];
    pub const OF_THE_SERVICE: [Self; 3] = [ServiceKilled, ServiceRestarted, ServiceUpgraded];

    pub fn ends_service(self) -> bool {
        Self::OF_THE_SERVICE.contains(&self)
    }

    pub fn choose<'a>(self, sessions: &[&'a str], dice: u32) -> &'a str {
        let fit: Vec<_> =
            sessions.iter().filter(|session| self != DriverKilled || has_driver(session)).collect();
        fit[dice as usize % fit.len()]
    }

    /// Returns when it struck.
    pub fn inflict(self, soak: &Soak, session: &str, dice: u32) -> Instant {
        let home = &soak.home;
        let run = |args: &[&str]| home.run(&[&["--session", session], args].concat());
        let go_home =
            || eventually("the session is on its page", || run(&["go", &soak.site.url("/home")]).code == 0);
        let browser =
            await_some("the session has a browser", || home.session(session)["pid"].as_i64()) as i32;
        let await_replaced =
            || eventually("the browser is replaced", || home.session(session)["pid"] != browser);
        let pause_up_to = |ms: u32| std::thread::sleep(Duration::from_millis(u64::from(dice / 8 % ms)));
        let struck = Instant::now();
        match self {
            BrowserKilled => signal(browser, SIGKILL),
            DriverKilled => signal(processes::parent(browser), SIGKILL),
            KeeperKilled => {
                let leader = if has_driver(session) { processes::parent(browser) } else { browser };
                signal(processes::parent(leader), SIGKILL);
            }
            RenderersKilled => processes::tree(browser)
                .iter()
                .filter(|it| it.is_renderer())
                .for_each(|it| signal(it.pid, SIGKILL)),
            BrowserFrozen => signal(browser, SIGSTOP),
            EndlessLoop => {
                run(&["eval", "setTimeout(() => { for (;;); })"]);
                run(&["title", "--timeout", "200"]);
                go_home();
            }
            CrashingPage => {
                run(&["go", &soak.site.url(&format!("/poison?{session}"))]);
                home.await_checkpoint(session, "/poison");
                soak.poisoned.lock().unwrap().insert(session.into());
                signal(browser, SIGKILL);
                eventually("the tab is blank", || run(&["url"]).stdout == "about:blank");
                soak.poisoned.lock().unwrap().remove(session);
                go_home();
            }
            ClientKilled => {
                let _killed_on_drop =
                    home.spawn(&["--session", session, "click", "#never", "--timeout", "5m"]);
                pause_up_to(300);
            }
            KilledDuringRecovery => {
                signal(browser, SIGKILL);
                await_replaced();
                pause_up_to(900);
                eventually("the next browser has started", || kill_browser_of(home.dir(), session));
            }
            KilledDuringCheckpoint => {
                // The checkpoint begins 200 ms after the command.
                run(&["eval", BALLAST]);
                std::thread::sleep(Duration::from_millis(180));
                pause_up_to(60);
                signal(browser, SIGKILL);
            }
            ServiceKilled => signal(home.service_pid(), SIGKILL),
            ServiceRestarted => _ = home.ok(&["service", "restart"]),
            ServiceUpgraded => {
                let upgrade = home.json(&["service", "upgrade", "--timeout", "2m"]);
                let on_bridge = KINDS.iter().filter(|(name, _)| !has_driver(name)).count();
                assert_eq!(upgrade["data"]["kept"].as_array().map(Vec::len), Some(on_bridge), "{upgrade}");
            }
        }
        if matches!(self, BrowserKilled | DriverKilled | KeeperKilled | BrowserFrozen) {
            await_replaced();
        }
        // Crashes in quick succession may have cost the browser's sessions their pages, though not their logins.
        for (session, _) in KINDS.iter().filter(|(other, _)| browser_owner(other) == browser_owner(session)) {
            let run = |args: &[&str]| home.run(&[&["--session", session], args].concat());
            if await_some("the session answers", || Some(run(&["url"])).filter(|it| it.code == 0)).stdout
                == "about:blank"
            {
                eventually("the session is on its page", || run(&["go", &soak.site.url("/home")]).code == 0);
            }
        }
        struck
    }
}
