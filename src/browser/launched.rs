//! A browser that we launched, and so may kill.

use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use tokio::net::unix::pipe;
use tokio::time::timeout;

use super::instance::{Instance, Pids};
use super::portable::{FrozenBrowser, Portable, Process};
use super::tree::Tree;
use super::{Driver, Local, Profile, chrome, claim, diagnose, firefox, user_data, versions};
use crate::bidi::Connection;
use crate::bidi::protocol::browser::Close;
use crate::os::{Inherited, Reaping};
use crate::paths::Paths;
use crate::wire::{Notice, NoticeKind, Result};

pub struct Launched {
    options: Local,
    tree: Tree,
    handshake: Option<Handshake>,
    bidi: Option<Connection>,
    pid: Option<i32>,
    /// See [`Connection::staging`].
    staging: Option<PathBuf>,
    portable: Option<Portable>,
}

/// What remains to be done once the processes run.
enum Handshake {
    Bridge(Connection),
    Chromedriver { capabilities: serde_json::Value },
    Firefox,
}

impl Handshake {
    /// Returns the connection, and the browser's pid where that is not the tree's leader.
    async fn complete(self, options: &Local, tree: &Tree) -> Result<(Connection, Option<i32>)> {
        match self {
            Self::Bridge(bidi) => Ok((chrome::connect(bidi).await?, None)),
            Self::Chromedriver { capabilities } => chrome::connect_driver(tree, capabilities).await,
            Self::Firefox => Ok((firefox::connect(options, tree).await?, None)),
        }
    }
}

impl Launched {
    pub fn spawn(options: Local, profile: &Profile, paths: &Paths, reaping: Reaping) -> Result<Self> {
        let dir = match &options.user_data_dir {
            Some(dir) => user_data::prepare(dir, paths)?,
            None => profile.prepare(&options.program, paths)?,
        };
        let staging = profile.prepare_staging(&options.program, &dir, paths)?;
        let claim = claim::Claim::stake(paths, reaping)?;
        let mut portable = None;
        let (tree, handshake) = match &options.driver {
            Driver::Bridge => {
                let (tree, from_chrome, to_chrome) = chrome::spawn(&options, &dir, claim)?;
                let pipes = [from_chrome.as_raw_fd(), to_chrome.as_raw_fd()];
                let (bidi, bridge) = chrome::start_bridge(&options, from_chrome, to_chrome, None);
                let (options, profile, keeper) = (options.clone(), profile.clone(), tree.keeper().clone());
                let process = Process { options, profile, staging: staging.clone(), keeper, pipes };
                portable = Some(Portable { bridge, process: process.into() });
                (tree, Handshake::Bridge(bidi))
            }
            Driver::Chromedriver(driver) => {
                let (tree, capabilities) = chrome::spawn_driver(driver, &options, &dir, claim)?;
                (tree, Handshake::Chromedriver { capabilities })
            }
            Driver::Firefox { preferences } => {
                (firefox::spawn(&options, preferences, &dir, claim)?, Handshake::Firefox)
            }
        };
        Ok(Self { options, tree, handshake: Some(handshake), bidi: None, pid: None, staging, portable })
    }

    pub fn inherit(frozen: FrozenBrowser, inherited: &mut Inherited) -> std::io::Result<(Self, Connection)> {
        let FrozenBrowser { process, bridge } = frozen;
        let from_chrome = pipe::Receiver::from_owned_fd(inherited.take(process.pipes[0])?)?;
        let to_chrome = pipe::Sender::from_owned_fd(inherited.take(process.pipes[1])?)?;
        let (tree, options) = (Tree::inherit(&process.keeper, inherited)?, process.options.clone());
        let (bidi, bridge) = chrome::start_bridge(&options, from_chrome, to_chrome, Some(bridge));
        let staging = process.staging.clone();
        staging.iter().for_each(|dir| bidi.stage_files_in(dir.clone()));
        let portable = Some(Portable { bridge, process: process.into() });
        Ok((
            Self { options, tree, handshake: None, bidi: Some(bidi.clone()), pid: None, staging, portable },
            bidi,
        ))
    }
}

#[async_trait]
impl Instance for Launched {
    /// Ends a browser that does not answer.
    async fn connect(&mut self, patience: Duration) -> Result<Connection> {
        let Some(handshake) = self.handshake.take() else {
            return self.bidi.clone().ok_or_else(|| crate::bidi::Error::Closed.into());
        };
        let what = tokio::select! {
            result = timeout(patience, handshake.complete(&self.options, &self.tree)) => match result {
                Ok(Ok((bidi, pid))) => {
                    self.staging.iter().for_each(|dir| bidi.stage_files_in(dir.clone()));
                    self.bidi = Some(bidi.clone());
                    self.pid = pid;
                    return Ok(bidi);
                }
                // The pipe closes a moment before the keeper can say how the browser ended.
                Ok(Err(error)) => match timeout(Duration::from_millis(300), self.tree.ended()).await {
                    Ok(how) => format!("it {how}"),
                    Err(_) => error.message,
                },
                Err(_) => format!("it was not ready after {}", humantime::format_duration(patience)),
            },
            how = self.tree.ended() => format!("it {how}"),
        };
        self.tree.end().await;
        Err(diagnose::launch_failure(&self.options.program, &what, &self.tree.last_words().await))
    }

    fn pids(&self) -> Option<Pids> {
        let leader = self.tree.leader()?;
        Some(Pids { keeper: self.tree.keeper().pid, leader, browser: self.pid.unwrap_or(leader) })
    }

    fn portable(&self) -> Option<Portable> {
        self.portable.clone()
    }

    fn warning(&self) -> Option<Notice> {
        let exposed = if self.options.is_firefox() {
            Some(firefox::OPEN_PORT)
        } else {
            chrome::open_port(&self.options)
        };
        let outdated =
            self.bidi.as_ref().and_then(|bidi| versions::outdated(bidi, self.options.is_firefox()));
        let kind = if exposed.is_some() { NoticeKind::OpenPort } else { NoticeKind::Other };
        let messages: Vec<_> = exposed.into_iter().chain(outdated.as_deref()).collect();
        (!messages.is_empty()).then(|| Notice::new(kind, messages.join(". ")))
    }

    async fn ended(&self) -> String {
        let who =
            if matches!(self.options.driver, Driver::Chromedriver(_)) { "the driver" } else { "the browser" };
        format!("{who} {}", self.tree.ended().await)
    }

    /// Asks the browser to quit, kills what remains of its tree, and sweeps what escaped.
    async fn close(mut self: Box<Self>, grace: Duration) -> usize {
        if let Some(bidi) = self.bidi.take() {
            let asked = bidi.send(Close {});
            if !grace.is_zero() {
                let quit = async {
                    let _ = asked.await;
                    while self.pids().is_some_and(|pids| !crate::os::is_exiting(pids.browser)) {
                        tokio::time::sleep(Duration::from_millis(10)).await;
                    }
                };
                let _ = timeout(grace, quit).await;
            }
            bidi.close();
        }
        self.tree.end().await
    }
}
