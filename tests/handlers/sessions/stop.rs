//! `stop`, `daemon stop` and oneshot sessions leave nothing behind.

use crate::support::{Endpoint, Home, Running, each, eventually, login, processes, test_on};

#[test_on(bridge, chromedriver, firefox)]
fn stopping_leaves_no_process_zombie_or_file(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    let rows = [
        (&["stop"][..], "Browser session closed", "No browser session to close"),
        (&["daemon", "stop"], "Daemon stopped.", "Daemon is not running."),
    ];
    each(rows, |(stop, said, again)| {
        login::log_in(&home, &site, "default");
        let (service, scratch) = (home.service_pid(), home.scratch_dirs());
        let browser: Vec<_> = home.processes().into_iter().filter(|process| process.pid != service).collect();
        assert!(browser.len() > 3 && scratch.len() == 1, "{browser:?} {scratch:?}");
        assert_eq!(home.ok(stop), said);
        assert!(!browser.iter().any(processes::Process::exists), "left: {:?}", home.processes());
        assert!(!scratch[0].exists());
        assert_eq!(home.stored_files(), Vec::<std::path::PathBuf>::new());
        assert_eq!(home.run(&["service", "status"]).code, 1);
        assert_eq!(home.ok(stop), again);
    });
}

#[test_on(bridge)]
fn oneshots_run_side_by_side_and_leave_nothing(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint).env("VIBIUM_ONESHOT", "1"), login::site());
    let count = "(localStorage.runs = +(localStorage.runs ?? 0) + 1)";
    let running: Vec<_> = (0..3).map(|_| home.spawn(&["eval", &site.url("/"), count])).collect();
    for output in running.into_iter().map(Running::wait) {
        assert_eq!((output.code, output.stdout.as_str()), (0, "1"), "{output:?}");
    }
    eventually("the service has left", || home.processes().is_empty());
    assert_eq!(home.stored_files(), Vec::<std::path::PathBuf>::new());
}

#[test_on(bridge)]
fn an_interrupted_oneshot_leaves_nothing(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint).env("VIBIUM_ONESHOT", "1"), login::site());
    let mut interrupted = home.spawn_interruptible(&[
        "eval",
        &site.url("/waiting"),
        "new Promise(() => {})",
        "--timeout",
        "5m",
    ]);
    eventually("its page has loaded", || !site.requests("/waiting").is_empty());
    processes::signal(interrupted.pid(), processes::SIGINT);
    interrupted.wait();
    eventually("its browser and service are gone", || home.processes().is_empty());
    assert_eq!(home.stored_files(), Vec::<std::path::PathBuf>::new());
}
