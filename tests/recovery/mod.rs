//! What is left after a crash of the browser, a tab, the service or the client.

mod browser;
mod checkpoints;
mod service;
mod tab;

use serde_json::Value;

use crate::support::Home;
use crate::support::processes::Process;

#[track_caller]
fn recovery_notice(reply: &Value) -> String {
    let notice = reply["notices"].as_array().unwrap().iter().find(|notice| notice["kind"] == "recovery");
    notice.unwrap_or_else(|| panic!("no recovery notice in {reply}"))["message"].as_str().unwrap().into()
}

fn browser_processes(home: &Home) -> Vec<Process> {
    let service = home.service_pid();
    home.processes().into_iter().filter(|process| process.pid != service).collect()
}
