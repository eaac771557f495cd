//! One session in a directory of its own, whose browsers are fakes.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use serde_json::Value;
use tempfile::TempDir;

use super::fake::FakeBrowser;
use crate::browser::Starter;
use crate::command;
use crate::paths::Paths;
use crate::session::{Host, Operation, Session, Terms};
use crate::settings::Settings;
use crate::sync::Locked;
use crate::wire::{Code, Error, LaunchRequest, NoticeKind, Reply, Request};

pub struct Fixture {
    pub session: Arc<Session>,
    launcher: Arc<Launcher>,
    _dir: TempDir,
}

#[derive(Default)]
struct Launcher {
    browsers: Mutex<Vec<FakeBrowser>>,
    is_broken: AtomicBool,
    tries: AtomicUsize,
}

impl Fixture {
    pub fn asleep(terms: Terms) -> Self {
        let dir = TempDir::new().unwrap();
        let mut paths = Paths::from_env().unwrap().with_state_in(dir.path());
        paths.settings = dir.path().join("config.toml");
        let launcher = Arc::new(Launcher::default());
        let shared = launcher.clone();
        let starter: Starter = Arc::new(move |_, _, _, _| {
            shared.tries.fetch_add(1, Ordering::Relaxed);
            if shared.is_broken.load(Ordering::Relaxed) {
                return Err(Error::new(Code::LaunchFailed, "it is broken"));
            }
            let browser = FakeBrowser::default();
            shared.browsers.locked().push(browser.clone());
            Ok(Box::new(browser))
        });
        let host = Host::with_starter(paths.clone(), Settings::load(&paths).unwrap(), starter);
        Self { session: Session::spawn(&host, "default", terms, SystemTime::now()), launcher, _dir: dir }
    }

    /// An ordinary session that shows a page, and has had its checkpoint.
    pub async fn on_a_page() -> Self {
        let fixture = Self::asleep(Terms::default());
        fixture.ok("go", serde_json::json!({"url": "https://shop.test/cart"})).await;
        pass(1000).await;
        fixture
    }

    /// The latest one.
    pub fn browser(&self) -> FakeBrowser {
        self.launcher.browsers.locked().last().unwrap().clone()
    }

    pub fn launch_tries(&self) -> usize {
        self.launcher.tries.load(Ordering::Relaxed)
    }

    pub fn break_launches(&self, is_broken: bool) {
        self.launcher.is_broken.store(is_broken, Ordering::Relaxed);
    }

    pub async fn run(&self, name: &str, args: Value) -> Reply {
        self.run_within(30_000, name, args).await
    }

    pub async fn run_within(&self, timeout_ms: u64, name: &str, args: Value) -> Reply {
        // Any program will do, since the fake starts none.
        let launch =
            LaunchRequest { engine_path: Some("/bin/sh".into()), headless: Some(true), ..Default::default() };
        let args = args.as_object().cloned().unwrap_or_default();
        let request = Request { args, launch, timeout_ms: Some(timeout_ms), ..Request::default() };
        let (spec, command) = command::check(name, &request.args).unwrap();
        self.session.execute(&request, Operation::Command(spec, command)).await
    }

    pub async fn ok(&self, name: &str, args: Value) -> Reply {
        let reply = self.run(name, args).await;
        assert_eq!(reply.error, None, "{name}");
        reply
    }

    /// Runs a script that takes `ms` milliseconds.
    pub async fn script(&self, ms: u64) -> Reply {
        self.run("eval", serde_json::json!({"expression": format!("wait {ms}")})).await
    }

    /// The names of the cookies in the checkpoint on disk.
    pub fn saved_cookies(&self) -> Vec<String> {
        let cookies = self.session.store.load().unwrap().unwrap().snapshot.cookies;
        cookies.into_iter().map(|cookie| cookie.name).collect()
    }
}

/// Lets that many milliseconds of paused time go by.
pub async fn pass(ms: u64) {
    tokio::time::sleep(Duration::from_millis(ms)).await;
}

pub fn code(reply: &Reply) -> Option<Code> {
    reply.error.as_ref().map(|error| error.code)
}

pub fn notice_kinds(reply: &Reply) -> Vec<NoticeKind> {
    reply.notices.iter().map(|notice| notice.kind).collect()
}
