//! What a light session costs, and a hundred of them at work.

use std::time::{Duration, Instant};

use crate::report::{Report, median};
use crate::support::{Site, login, processes};
use crate::tools::{Kind, Tool};

const SESSIONS: usize = 100;
const ROUNDS: usize = 21;
const WORK_TIME: Duration = Duration::from_secs(20);

pub fn run(site: &Site, report: &mut Report) {
    let (tool, url, login_site) = (Tool::new(Kind::Ours), site.url("/"), login::site());
    let of = |name: &str, work: &[&str]| tool.run(&[&["--session", name], work].concat());
    of("base", &["start", "--light"]);
    login::log_in(&tool.home, &login_site, "base");
    of("base", &["eval", "localStorage.token = 'secret'"]);
    let time_start = |flags: &[&str]| {
        let once = |_| {
            tool.settle();
            let took = of("new", &[&["start", "--light"], flags].concat()).0;
            of("new", &["stop"]);
            took
        };
        median((0..ROUNDS).map(once).collect())
    };
    report.at_most("a new light session, with no spare, ms:", time_start(&[]), 150.0);
    report.at_most("a light fork, ms:", time_start(&["--fork", "base"]), 300.0);

    let memory = || -> f64 {
        tool.settle();
        processes::tree(tool.home.service_pid()).iter().map(|process| process.memory_mib("Pss")).sum()
    };
    let before = memory();
    let names: Vec<_> = (0..SESSIONS).map(|index| format!("s{index}")).collect();
    names.iter().for_each(|name| _ = of(name, &["--light", "go", &url]));
    let each = (memory() - before) / SESSIONS as f64;
    report.at_most("each of 100, with its share of further browsers, MiB PSS:", each, 40.0);

    let results: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> = names.iter().map(|name| scope.spawn(|| work(&tool, name))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    let failed = results.iter().filter(|succeeded| !**succeeded).count();
    report.at_most(
        &format!("100 at work for 20 s: of {} commands, failed:", results.len()),
        failed as f64,
        0.0,
    );
}

/// Whether each command succeeded. Every session does all the steps at least once.
fn work(tool: &Tool, session: &str) -> Vec<bool> {
    let picture = format!("{session}.png");
    let steps: [&[&str]; 4] =
        [&["snapshot"], &["fill", "#name", "Ann"], &["click", "#send"], &["screenshot", "-o", &picture]];
    let (started, mut results) = (Instant::now(), Vec::new());
    while started.elapsed() < WORK_TIME {
        for step in steps {
            let output = tool.home.run(&[&["--session", session], step].concat());
            if output.code != 0 {
                eprintln!("{session} {step:?}: {}", output.stderr);
            }
            results.push(output.code == 0);
        }
    }
    results
}
