//! `record`: the trace file, and what Playwright's trace viewer makes of it.

use std::io::Read;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::{
    Endpoint, Home, Response, Site, assert_contains, checkout, each, eventually, processes, test_on,
};

const PASSWORD: &str = "tr0ub4dor & 3";

const LOGIN: &str = r#"<!doctype html><link rel=stylesheet href=/style.css><h1>Sign in</h1><img src=/logo.svg>
    <form action=/welcome><input id=user name=user><input id=pass name=pass type=password oninput="console.log('saw', value)">
    <button>Enter</button></form><input id=old name=old_password>
    <script>old.value = ['f0rmer', 'secret'].join('-')</script>
    <p id=host></p><iframe src=/frame></iframe>
    <script>host.attachShadow({mode: 'open'}).innerHTML = '<b>In the shadow</b>'; console.warn('Careful now')</script>"#;

fn site() -> Site {
    Site::with(|request| {
        Some(match request.path.as_str() {
            "/" => Response::html(LOGIN).header("Set-Cookie", "sid=c00kie-value"),
            "/style.css" => Response::new("text/css", "h1 { color: rgb(1, 2, 3) }"),
            "/logo.svg" => Response::new(
                "image/svg+xml",
                "<svg xmlns='http://www.w3.org/2000/svg' width='33' height='9'/>",
            ),
            "/frame" => Response::html("<i>In the frame</i>"),
            _ => Response::html("<h1>Welcome</h1><script>throw new Error('Late boom')</script>"),
        })
    })
}

fn entries(home: &Home, zip: &str) -> Vec<(String, String)> {
    let mut archive = zip::ZipArchive::new(std::fs::File::open(home.path(zip)).unwrap()).unwrap();
    let entry = |index| {
        let (mut file, mut bytes) = (archive.by_index(index).ok()?, Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        Some((file.name().unwrap().to_string(), String::from_utf8_lossy(&bytes).into()))
    };
    (0..).map_while(entry).collect()
}

/// The title of each step or group, with `!` if it failed.
fn steps(home: &Home, zip: &str, trace: &str) -> Vec<String> {
    let (_, text) = entries(home, zip).into_iter().find(|(name, _)| name == trace).unwrap();
    let lines: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let step = |before: &Value| {
        let after =
            lines.iter().find(|line| line["type"] == "after" && line["callId"] == before["callId"]).unwrap();
        format!("{}{}", before["title"].as_str().unwrap(), if after["error"].is_null() { "" } else { "!" })
    };
    lines.iter().filter(|line| line["type"] == "before").map(step).collect()
}

/// Records a login in which one step fails, into `out/login.zip`.
fn record_login(home: &Home, site: &Site) {
    let zip = home.path("out/login.zip");
    assert_eq!(
        home.ok(&["record", "start", "--snapshots", "-o", "out/login.zip"]),
        format!(
            "Recording \"record\" started (video: unavailable, screenshots: true, snapshots: true), saving to {}",
            zip.display()
        )
    );
    home.ok(&["go", &site.url("/")]);
    assert_eq!(home.ok(&["record", "group", "start", "Log in"]), "Started group \"Log in\"");
    home.ok(&["fill", "#user", "ann@example.test"]);
    home.ok(&["fill", "#pass", PASSWORD]);
    home.fails(&["fill", "#mistyped", "an0ther-secret", "--timeout", "100"]);
    home.ok(&["click", "button"]);
    assert_eq!(home.ok(&["record", "group", "stop"]), "Stopped group");
    home.ok(&["cookies"]);
    assert_contains(&home.ok(&["record", "stop"]), &format!("Saved {} (6 steps)", zip.display()));
}

/// What the trace viewer shows of `zip`, by its panes.
fn view_trace(home: &Home, zip: std::path::PathBuf) -> Value {
    let viewer = Site::with(move |request| {
        (request.path == "/trace.zip").then(|| Response::new("application/zip", std::fs::read(&zip).unwrap()))
    });
    let mut view = home.program("node");
    view.arg(checkout("tests/support/view-trace.js")).arg(viewer.url("")).arg("Element.click");
    let output = view.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_recording_shows_everything_but_secrets(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), site());
    record_login(&home, &site);
    let zip = home.path("out/login.zip");

    home.case("the file is private", || {
        assert_eq!(zip.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    });

    home.case("no entry holds a password or a cookie", || {
        assert_contains(&site.requests("/welcome")[0].query, "tr0ub4dor");
        for (name, text) in entries(&home, "out/login.zip") {
            assert!(
                !["tr0ub4dor", "an0ther-secret", "f0rmer-secret", "c00kie-value"]
                    .iter()
                    .any(|secret| text.contains(secret)),
                "{name}: {text}"
            );
        }
    });

    home.case("an action has its element's box", || {
        assert!(entries(&home, "out/login.zip").iter().any(|(_, text)| text.contains(r#""box":{"#)));
    });

    // The viewer has only the file to go by.
    drop(site);

    home.case("the trace viewer shows steps, errors, console, network and snapshots", || {
        let seen = view_trace(&home, zip);
        let rows = [
            ("actions", &["Page.navigate", "Log in", "Element.fill", "Element.click"][..]),
            ("errors", &["element not found"]),
            ("console", &["Careful now", "saw ********", "Late boom"]),
            ("network", &["style.css", "welcome?user=ann"]),
            (
                "snapshot",
                &["Sign in", "rgb(1, 2, 3)", "ann@example.test", "In the shadow", "In the frame", "image 33"],
            ),
        ];
        each(rows, |(part, texts)| {
            texts.iter().for_each(|text| assert_contains(seen[part].as_str().unwrap(), text));
        });
        assert!(seen["pictures"].as_u64() > Some(0), "{seen}");
    });

    home.case("a password that is reached by Tab is masked", || {
        let site =
            Site::page("<form><input id=user><input name=pin type=password><button>Go</button></form>");
        home.ok(&["batch", &format!("go {}", site.url("/")), "record start"]);
        home.ok(&["type", "#user", "ada\ttabb3d\n"]);
        home.ok(&["record", "stop", "-o", "tabs.zip"]);
        let text: String = entries(&home, "tabs.zip").into_iter().map(|(_, text)| text).collect();
        assert!(text.contains("pin=") && !text.contains("tabb3d"));
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_recording_goes_on_until_its_session_ends(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), site());

    home.case("stop needs a recording", || {
        assert_contains(&home.fails(&["record", "stop"]), "no recording in progress");
    });

    home.case("a path that cannot be written is refused at the start", || {
        assert_contains(&home.fails(&["record", "start", "-o", "config.toml/x.zip"]), "cannot write");
    });

    let declared =
        home.json(&["record", "start", "--screenshots=false"])["data"]["path"].as_str().unwrap().to_owned();

    home.case("a second start is refused", || {
        assert_contains(&home.fails(&["record", "start"]), "already recording — stop it first");
    });

    home.case("group stop needs a group", || {
        assert_contains(&home.fails(&["record", "group", "stop"]), "no group is open");
    });

    home.case("a chunk holds the steps so far", || {
        home.ok(&["batch", "record group start Open", &format!("go {}", site.url("/")), "title"]);
        assert_eq!(home.ok(&["record", "chunk", "stop"]), "Chunk saved to chunk.zip");
        assert_eq!(steps(&home, "chunk.zip", "trace.trace"), ["Open", "Page.navigate", "Page.title"]);
        assert_eq!(entries(&home, "chunk.zip").len(), 2);
    });

    home.case("the next chunk outlives a crash and a failed save, and is saved by stop", || {
        assert_eq!(home.ok(&["record", "chunk", "start"]), "Started new recording chunk");
        home.ok(&["url"]);
        let doomed = home.spawn(&["eval", "fetch('/began'); new Promise(() => {})"]);
        eventually("the script runs", || !site.requests("/began").is_empty());
        processes::signal(home.browser_pid("default"), processes::SIGKILL);
        assert_eq!(doomed.wait().code, 1);
        home.ok(&["go", &site.url("/after-the-crash")]);
        assert_contains(&home.fails(&["record", "stop", "-o", "."]), "it is a directory");
        home.ok(&["stop"]);
        assert_eq!(steps(&home, &declared, "1.trace"), ["Page.url", "Page.eval!", "Page.navigate"]);
        assert_contains(&entries(&home, &declared)[1].1, "/after-the-crash");
    });
}
