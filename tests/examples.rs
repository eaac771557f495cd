//! The demo and the README's example.

use crate::support::{Endpoint, Home, Response, Running, Site, assert_contains, checkout, test_on};

#[test_on(bridge)]
fn the_demo_runs(endpoint: Endpoint) {
    let home = Home::on(endpoint);
    let binaries = std::path::Path::new(env!("CARGO_BIN_EXE_vibium")).parent().unwrap();
    let output =
        Running::start(home.program(checkout("demo/run.sh")).arg(binaries).env("SHOT", "shot.png")).wait();
    assert_eq!(output.code, 0, "{output:?}");
    assert_contains(&output.stdout, "Text \"Welcome\" found on page");
    assert_contains(&output.stdout, "text h1\nSign in");
}

#[test_on(bridge)]
fn the_readmes_example_runs(endpoint: Endpoint) {
    let page = std::fs::read(checkout("demo/login.html")).unwrap();
    let (home, site) = (Home::on(endpoint), Site::with(move |_| Some(Response::html(page.clone()))));
    let readme = std::fs::read_to_string(checkout("README.md")).unwrap();
    let example = readme.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    // Each half of an `&&` has to succeed, which `set -e` alone does not see to.
    let example = example.replace("http://127.0.0.1:8000", &site.url("")).replace(" && ", "\n");
    let script = format!("vibium() {{ \"$0\" \"$@\"; }}\n{example}");
    let output =
        Running::start(home.program("sh").args(["-ec", &script, env!("CARGO_BIN_EXE_vibium")])).wait();
    assert_eq!(output.code, 0, "{output:?}");
    assert!(home.path("shot.png").exists());
    assert_eq!(home.ok(&["--session", "other", "text", "h1"]), "Sign in");
}
