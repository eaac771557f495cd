//! What it costs an agent to read a page, in bytes and in time, on manuals and applications from packages.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use crate::commands::opened;
use crate::report::{Report, interleaved};
use crate::support::{Site, assert_contains, checkout, eventually};
use crate::tools::{Kind, Tool, named};

const ROUNDS: usize = 7;

const READERS: [Kind; 3] = [Kind::Ours, Kind::AgentBrowser, Kind::Playwright];

/// A Python program that serves on a port of loopback until it is dropped.
struct Server {
    process: Child,
    port: u16,
    _directory: tempfile::TempDir,
}

impl Server {
    /// `PORT` in an argument stands for the port.
    fn start(arguments: &[&str]) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let directory = tempfile::tempdir().unwrap();
        let mut command = Command::new(checkout(".cache/gallery/venv/bin/python"));
        command.args(arguments.iter().map(|word| word.replace("PORT", &port.to_string())));
        command.current_dir(&directory).env("HOME", directory.path());
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        eventually("the server listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        Self { process, port, _directory: directory }
    }

    fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub fn run(site: &Site, report: &mut Report) {
    let app = |name: &str| checkout(&format!("tests/gallery/apps/{name}")).display().to_string();
    let manuals =
        Server::start(&["-m", "http.server", "--bind", "127.0.0.1", "-d", "/usr/share/doc", "PORT"]);
    let django = Server::start(&[&app("django_site.py"), "PORT"]);
    let flags = ["--server.port=PORT", "--server.address=127.0.0.1", "--server.headless=true"];
    let quiet = ["--browser.gatherUsageStats=false", "--browser.serverAddress=127.0.0.1"];
    let streamlit = Server::start(
        &[&["-m", "streamlit", "run", &app("streamlit_app.py")], &flags[..], &quiet[..]].concat(),
    );
    // Each page, and a text that it shows once it is whole.
    let pages = [
        ("Python's json module", manuals.url("/python3.11/html/library/json.html"), "JSONDecoder"),
        ("Python's index of modules", manuals.url("/python3.11/html/py-modindex.html"), "zipfile"),
        ("PostgreSQL's SELECT", manuals.url("/postgresql-doc-15/html/sql-select.html"), "LATERAL"),
        ("git log", manuals.url("/git-doc/git-log.html"), "--follow"),
        ("Django's form of a group", django.url("/start"), "Choose all"),
        ("Django's list of users", django.url("/admin/auth/user/"), "ann"),
        ("Streamlit", streamlit.url("/?visit=1"), "Terms"),
    ];
    let tools = opened(&READERS, &site.url("/"));
    let (mut bytes, mut times) = ([[0; 3]; 2], [[0.0; 3]; 2]);
    for (name, url, text) in &pages {
        for tool in &tools {
            tool.run(&["go", url]);
            eventually(&format!("{} shows {name}", tool.name), || tool.run(&["snapshot"]).1.contains(text));
            tool.settle();
        }
        // Playwright has no `read`.
        for (index, (work, tools)) in
            [("snapshot", &tools[..]), ("read", &tools[..2])].into_iter().enumerate()
        {
            let mut line = format!("{name}, {work}:");
            for (which, (size, time)) in measure(tools, work).into_iter().enumerate() {
                line += &format!(" {} {size} bytes {time:.0} ms;", tools[which].name);
                bytes[index][which] += size;
                times[index][which] += time;
            }
            println!("{line}");
        }
    }
    println!(
        "In all, snapshot: {:?} bytes; read: {:?} bytes, {:.0?} ms",
        bytes[0],
        &bytes[1][..2],
        &times[1][..2]
    );
    report.at_most("snapshot's bytes over agent-browser's:", bytes[0][0] as f64 / bytes[0][1] as f64, 0.6);
    report.ratio("snapshot, 7 pages", named(&tools, times[0].into()), 0.5);

    tools[0].run(&["go", &site.url("/table?5000")]);
    tools[0].settle();
    let (size, time) = measure(&tools[..1], "snapshot")[0];
    report.at_most(&format!("snapshot of 5,000 rows, {size} bytes, ms:"), time, 1000.0);

    let totals: Vec<_> =
        tools.iter().map(|tool| format!("{} {}", tool.name, journey_bytes(tool, site))).collect();
    println!("Bytes read in the eight-step journey: {}", totals.join(", "));
}

/// For each tool, the bytes that `work` prints and its median time.
fn measure(tools: &[Tool], work: &str) -> Vec<(usize, f64)> {
    let mut sizes = vec![0; tools.len()];
    let times = interleaved(tools.len(), ROUNDS, |which, round| {
        tools[which].plays(round).then_some(())?;
        let (took, output) = tools[which].run(&[work]);
        sizes[which] = output.len();
        Some(took)
    });
    sizes.into_iter().zip(times).collect()
}

/// What an agent reads that sees the effect of each step, in the cheapest way that its tool has.
fn journey_bytes(tool: &Tool, site: &Site) -> usize {
    let steps: [&[&str]; 8] = [
        &["go", &site.url("/contact.html?late=0")],
        &["click", "#dismiss"],
        &["scroll", "into-view", "#submit"],
        &["fill", "#first", "Ann"],
        &["fill", "#last", "Lee"],
        &["click", "#submit"],
        &["fill", "#email", "ann@example.test"],
        &["click", "#submit"],
    ];
    let mut read = String::new();
    for step in steps {
        read += &match (tool.kind, step[0]) {
            (Kind::Ours, _) => tool.run(&[step, &["--diff"]].concat()).1,
            (Kind::AgentBrowser, "go") | (Kind::Playwright, _) => {
                tool.run(step).1 + &tool.run(&["snapshot"]).1
            }
            _ => tool.run(step).1 + &tool.run(&["diff", "snapshot"]).1,
        };
    }
    assert_contains(&read, "Email is required");
    assert_contains(&read, "Thanks for your message");
    read.len()
}
