//! `make soak`: sessions at work under seeded random faults. The web server says whether a login
//! was lost, and a scan that shares no code with the product says what was left behind.

mod faults;
#[allow(dead_code, unused_imports)]
#[path = "../../tests/support/mod.rs"]
mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, RwLock};
use std::time::{Duration, Instant};

use faults::Fault;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use support::{Home, Running, Site, login, processes};

/// Each with the flags that make it. Those that share a browser are in one lane.
const KINDS: [(&str, &[&str]); 10] = [
    ("s0", &[]),
    ("s1", &[]),
    ("s2", &["--join", "s1"]),
    ("s3", &["--fork", "s1"]),
    ("s4", &[]),
    ("s5", &[]),
    ("s6", &[]),
    ("s7", &["--light"]),
    ("s8", &["--light", "--fork", "s6"]),
    ("s9", &["--join", "s7"]),
];

const FAULTS: usize = 200;
const EACH_AT_LEAST: usize = 10;
/// The service is ended only among the first faults, so that one process lives through the rest
/// and its memory means something.
const SERVICE_FAULTS_AMONG: usize = 80;
/// Each strikes its own half of the sessions, so faults also overlap.
const LANES: usize = 2;

pub struct Soak {
    pub home: Home,
    pub site: Site,
    /// The browser that dies whenever the session of this name asks for the poisoned page.
    pub poisoned: Arc<Mutex<BTreeSet<String>>>,
}

fn main() {
    let seed: u64 = std::env::args().skip(1).find_map(|word| word.parse().ok()).unwrap_or(1);
    let (lost, checked) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let home = Home::with_settings("[pool]\nmax_browsers = 12\nspare = false");
    let poisoned = Arc::new(Mutex::new(BTreeSet::new()));
    let site = Site::with({
        let (lost, checked, poisoned, home) =
            (lost.clone(), checked.clone(), poisoned.clone(), home.dir().to_owned());
        move |request| {
            if request.path == "/work" {
                checked.fetch_add(1, Relaxed);
                lost.fetch_add(usize::from(login::user(request) != user_of(&request.query)), Relaxed);
            } else if request.path == "/poison" && poisoned.lock().unwrap().contains(&request.query) {
                faults::kill_browser_of(&home, &request.query);
            }
            login::route(request)
        }
    });
    let soak = Soak { home, site, poisoned };
    soak.home.ok(&["service", "start"]);
    for (session, flags) in KINDS {
        let driver = if faults::has_driver(session) { "chromedriver" } else { "bridge" };
        assert_eq!(
            Running::start(
                soak.home
                    .command(&[&["--session", session, "start"], flags].concat())
                    .env("VIBIUM_DRIVER", driver)
            )
            .wait()
            .code,
            0
        );
        if user_of(session) == session {
            login::log_in(&soak.home, &soak.site, session);
        } else {
            soak.home.ok(&["--session", session, "go", &soak.site.url("/home")]);
        }
        soak.home.ok(&["--session", session, "eval", faults::BALLAST]);
    }

    let started = Instant::now();
    let observed = strike(&soak, plan(seed));
    for session in sessions().into_iter().rev() {
        soak.await_work(session);
        soak.home.ok(&["--session", session, "stop"]);
    }
    soak.home.ok(&["service", "stop"]);
    support::eventually("the service has exited", || {
        !soak.home.processes().iter().any(|it| it.command.contains("vibiumd"))
    });
    let left = soak.home.processes().len()
        + observed.processes.values().filter(|process| process.is_running()).count();
    let files = soak.home.stored_files().len() + observed.scratch.iter().filter(|dir| dir.exists()).count();

    println!("seed {seed}: {FAULTS} faults on {} sessions in {:.0?}\n", KINDS.len(), started.elapsed());
    println!("| Fault | Times | Median until the session works | Longest |\n|---|---|---|---|");
    for (fault, mut times) in observed.recoveries {
        times.sort();
        let seconds = |index: usize| times[index].as_secs_f64();
        println!(
            "| {fault:?} | {} | {:.1} s | {:.1} s |",
            times.len(),
            seconds(times.len() / 2),
            seconds(times.len() - 1)
        );
    }
    let by_quarter = |which: usize| -> Vec<f64> {
        let quarters = observed.memory.chunks(observed.memory.len().div_ceil(4));
        quarters.map(|it| it.iter().map(|both| both[which]).sum::<f64>() / it.len() as f64).collect()
    };
    let (resident, own) = (by_quarter(0), by_quarter(1));
    println!("\nlogins lost: {} (of {} requests checked)", lost.load(Relaxed), checked.load(Relaxed));
    println!("processes left: {left} (of {} seen)\nfiles left: {files}", observed.processes.len());
    println!("service memory over its last {} faults, by quarter:", observed.memory.len());
    println!("{resident:.1?} MiB resident, of which {own:.1?} MiB are not its program's pages");
    assert_eq!((lost.load(Relaxed), left, files), (0, 0, 0));
    assert!(own[3] < own[0] + 2.0, "the service's memory grows");
}

fn sessions() -> [&'static str; KINDS.len()] {
    KINDS.map(|(name, _)| name)
}

pub fn flags_of(session: &str) -> &'static [&'static str] {
    KINDS.iter().find(|(name, _)| *name == session).unwrap().1
}

/// The session that logged in for it.
fn user_of(session: &str) -> &str {
    match flags_of(session) {
        [.., "--join" | "--fork", parent] => parent,
        _ => session,
    }
}

/// Each fault with a number that picks its session and its moment.
fn plan(seed: u64) -> Vec<(Fault, u32)> {
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    let mut early = Fault::OF_THE_SERVICE.repeat(EACH_AT_LEAST);
    let mut faults = [Fault::QUICK, Fault::SLOW].concat().repeat(EACH_AT_LEAST);
    while early.len() + faults.len() < FAULTS {
        faults.push(Fault::QUICK[rng.next_u32() as usize % Fault::QUICK.len()]);
    }
    faults.sort_by_cached_key(|_| rng.next_u32());
    early.extend(faults.drain(..SERVICE_FAULTS_AMONG - early.len()));
    early.sort_by_cached_key(|_| rng.next_u32());
    early.into_iter().chain(faults).map(|fault| (fault, rng.next_u32())).collect()
}

#[derive(Default)]
struct Observed {
    recoveries: BTreeMap<Fault, Vec<Duration>>,
    processes: BTreeMap<i32, processes::Process>,
    scratch: BTreeSet<PathBuf>,
    /// Resident, and anonymous.
    memory: Vec<[f64; 2]>,
}

fn strike(soak: &Soak, plan: Vec<(Fault, u32)>) -> Observed {
    let (plan, observed) = (Mutex::new(plan.into_iter().enumerate()), Mutex::new(Observed::default()));
    let (done, service) = (AtomicBool::new(false), RwLock::new(()));
    let lane = |sessions: &[&str]| {
        while let Some((index, (fault, dice))) = { plan.lock().unwrap().next() } {
            // A fault that ends the service waits for the other lane, whose recovery it would distort.
            let _turn = if fault.ends_service() {
                (Some(service.write()), None)
            } else {
                (None, Some(service.read()))
            };
            let session = fault.choose(sessions, dice);
            soak.await_work(session);
            let (seen, scratch) = (soak.home.processes(), soak.home.scratch_dirs());
            let struck = fault.inflict(soak, session, dice);
            soak.await_work(session);
            eprintln!("{:3} {fault:?} on {session}: {:.1?}", index + 1, struck.elapsed());
            let mut observed = observed.lock().unwrap();
            observed.recoveries.entry(fault).or_default().push(struck.elapsed());
            observed.processes.extend(seen.into_iter().map(|process| (process.pid, process)));
            observed.scratch.extend(scratch);
            if index >= SERVICE_FAULTS_AMONG {
                let service = &processes::tree(soak.home.service_pid())[0];
                observed.memory.push(["Rss", "Anonymous"].map(|kind| service.memory_mib(kind)));
            }
        }
    };
    let names = sessions();
    std::thread::scope(|scope| {
        for session in names {
            let done = &done;
            scope.spawn(move || {
                while !done.load(Relaxed) {
                    soak.work(session);
                    std::thread::sleep(Duration::from_millis(400));
                }
            });
        }
        let lanes: Vec<_> =
            names.chunks(names.len() / LANES).map(|sessions| scope.spawn(|| lane(sessions))).collect();
        let results: Vec<_> = lanes.into_iter().map(|lane| lane.join()).collect();
        done.store(true, Relaxed);
        assert!(results.iter().all(Result::is_ok), "a session did not come back");
    });
    observed.into_inner().unwrap()
}

impl Soak {
    /// Types, stores, and shows the server its login. A fault may fail it.
    fn work(&self, session: &str) -> bool {
        let report = format!(
            "eval 'localStorage.at = Date.now(), fetch(`/work?{session}`).then((answer) => answer.status)'"
        );
        self.home.run(&["--session", session, "--timeout", "3s", "batch", "fill input typed", &report]).code
            == 0
    }

    fn await_work(&self, session: &str) {
        support::eventually(&format!("{session} works"), || self.work(session));
    }
}
