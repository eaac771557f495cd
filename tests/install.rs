//! `install` and `is-installed`, against a local server in the format of Chrome for Testing's.

use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, mpsc};

use serde_json::json;
use zip::write::SimpleFileOptions;

use crate::support::{Home, Response, Site, assert_contains, each};

const VERSION: &str = "156.0.8078.73";
const INDEX: &str = "/last-known-good-versions-with-downloads.json";
const PLATFORMS: &[&str] = &["linux64", "linux-arm64", "mac-arm64", "mac-x64", "win32", "win64"];

/// An entry `a -> b` is a link; any other is a program.
fn archive(entries: &[&str]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().unix_permissions(0o755);
    for entry in entries {
        if let Some((name, target)) = entry.split_once(" -> ") {
            zip.add_symlink(name, target, options).unwrap();
        } else {
            zip.start_file(*entry, options).unwrap();
            zip.write_all(b"#!/bin/sh\n").unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

/// As a plain copy of the real one, it names archives on another server: here, one that is down.
fn index(version: &str, platforms: &[&str]) -> Response {
    let builds = |product: &str| {
        let build = |platform| {
            let url = format!(
                "https://127.0.0.1:1/chrome-for-testing-public/{VERSION}/{platform}/{product}-{platform}.zip"
            );
            json!({"platform": platform, "url": url})
        };
        platforms.iter().map(build).collect::<Vec<_>>()
    };
    let downloads = json!({"chrome": builds("chrome"), "chromedriver": builds("chromedriver")});
    let stable = json!({"channel": "Stable", "version": version, "revision": "1", "downloads": downloads});
    let index = json!({"timestamp": "2026-01-01T00:00:00.000Z", "channels": {"Stable": stable}});
    Response::new("application/json", index.to_string())
}

/// `chrome` answers the request for the browser's archive.
fn mirror(chrome: impl Fn() -> Response + Send + Sync + 'static) -> Site {
    Site::with(move |request| match request.path.as_str() {
        INDEX => Some(index(VERSION, PLATFORMS)),
        path if !path.starts_with(&format!("/{VERSION}/")) => None,
        path if path.contains("/chromedriver-") => Some(zipped(&["top/chromedriver", "top/LICENSE"])),
        _ => Some(chrome()),
    })
}

fn zipped(entries: &[&str]) -> Response {
    Response::new("application/zip", archive(entries))
}

/// An instance on a machine with no browser.
fn bare(mirror: &str) -> Home {
    let home = Home::with_settings(&format!("[install]\nmirror = '{mirror}'"));
    let (dir, cache) = (home.dir().display().to_string(), home.path("cache").display().to_string());
    home.env("PATH", &dir).env("VIBIUM_CACHE_DIR", &cache).env("VIBIUM_ENGINE_PATH", "")
}

fn cached(home: &Home) -> Vec<String> {
    let entries = std::fs::read_dir(home.path("cache/chrome-for-testing")).into_iter().flatten().flatten();
    entries.map(|it| it.file_name().into_string().unwrap()).filter(|name| name != ".lock").collect()
}

#[test]
fn is_installed_fails_in_silence_without_a_browser() {
    let site = mirror(|| zipped(&["top/chrome"]));
    let home = bare(&site.url("/"));
    let answer = home.run(&["is-installed"]);
    assert_eq!((answer.code, answer.stdout.as_str(), answer.stderr.as_str()), (1, "", ""));
}

#[test]
fn a_variable_skips_the_download() {
    let site = mirror(|| zipped(&["top/chrome"]));
    let home = bare(&site.url("/"));
    let home = home.env("VIBIUM_SKIP_BROWSER_DOWNLOAD", "1");
    assert_contains(&home.ok(&["install"]), "Skipping");
    assert!(site.requests(INDEX).is_empty());
}

#[test]
fn chrome_is_downloaded_once() {
    let downloads = Arc::new(Mutex::new(0));
    let site = mirror({
        let downloads = downloads.clone();
        move || {
            *downloads.lock().unwrap() += 1;
            zipped(&["top/chrome", "top/versions/1/lib", "top/versions/current -> 1"])
        }
    });
    let home = bare(&site.url("/"));
    std::fs::create_dir_all(home.path("cache/chrome-for-testing/.partial-killed")).unwrap();
    let dir = home.path(&format!("cache/chrome-for-testing/{VERSION}"));

    home.case("two installs at once leave one whole copy, and no partial one", || {
        for install in [home.spawn(&["install"]), home.spawn(&["install"])] {
            assert_eq!(install.wait().code, 0);
        }
        assert_eq!(cached(&home), [VERSION]);
        assert!(dir.join("versions/current/lib").exists() && !dir.join("chromedriver").exists());
    });

    home.case("is-installed then succeeds in silence", || {
        assert_eq!(
            home.command(&["is-installed"]).output().map(|it| (it.status.success(), it.stdout)).unwrap(),
            (true, vec![])
        );
    });

    home.case("the driver is added on request", || {
        home.ok(&["install", "--chromedriver"]);
        let paths = home.json(&["paths"])["data"].take();
        assert_eq!(
            [&paths["chrome"], &paths["chromedriver"]],
            [&json!(dir.join("chrome")), &json!(dir.join("chromedriver"))]
        );
    });

    assert_eq!(*downloads.lock().unwrap(), 1);
}

#[test]
fn a_browser_on_the_path_counts_unless_forced() {
    let site = mirror(|| zipped(&["top/chrome"]));
    let home = bare(&site.url("/"));
    let chromium = home.script("chromium", "");
    home.ok(&["is-installed"]);
    assert_contains(&home.ok(&["install"]), &chromium);
    assert!(site.requests(INDEX).is_empty());
    assert_contains(&home.ok(&["install", "--force"]), VERSION);
}

#[test]
fn firefox_is_left_to_the_system() {
    let site = mirror(|| zipped(&["top/chrome"]));
    let home = bare(&site.url("/"));
    home.script("chromium", "");
    assert_eq!(home.run(&["is-installed", "--engine", "firefox"]).code, 1);
    assert_contains(&home.fails(&["install", "--engine", "firefox"]), "apt install firefox-esr");
    assert!(site.requests(INDEX).is_empty());
    home.script("firefox-esr", "");
    home.ok(&["is-installed", "--engine", "firefox"]);
}

/// An install from `site` must fail with `words`, show no password, and write nothing.
fn assert_refused(site: Site, words: &str) {
    let home = bare(&site.url("/").replace("://", "://ann:s3cret@"));
    let said = home.fails(&["install"]);
    assert!(said.contains(words) && !said.contains("s3cret"), "{words:?} is not in: {said}");
    assert_eq!(cached(&home), [""; 0]);
    assert!(!home.path("cache/out").exists());
}

#[test]
fn a_bad_archive_installs_nothing_and_writes_nowhere_else() {
    let archives: [(&[&str], &str); 5] = [
        (&["top/chrome", "top/../../../out"], "leads out of its directory"),
        (&["top/chrome", "top/up -> ../../.."], "leads out of its directory"),
        (&["top/chrome", "top/a/b -> ..", "top/up -> a/b/.."], "leads out of its directory"),
        (&["top/chrome", "top/up -> ../../..", "top/up/out"], "cannot unpack"),
        (&["top/README"], "holds no browser"),
    ];
    each(archives, |(entries, words)| {
        assert_refused(mirror(move || zipped(entries)), words);
    });
}

#[test]
fn a_truncated_archive_installs_nothing() {
    assert_refused(
        mirror(|| Response::new("application/zip", &archive(&["top/chrome"])[..60])),
        "cannot unpack",
    );
}

#[test]
fn a_failed_download_installs_nothing() {
    assert_refused(mirror(|| Response::html("").status(503)), "HTTP 503");
}

#[test]
fn a_web_page_is_not_taken_for_the_index() {
    assert_refused(Site::with(|_| Some(Response::html("<h1>Sign in"))), "is not Chrome for Testing's index");
}

#[test]
fn a_version_that_is_a_path_is_refused() {
    assert_refused(Site::with(|_| Some(index("../out", PLATFORMS))), "is not Chrome for Testing's index");
}

#[test]
fn an_index_without_this_platform_names_the_systems_package() {
    assert_refused(Site::with(|_| Some(index(VERSION, &["win64"]))), "apt install chromium");
}

#[test]
fn a_stalled_download_times_out() {
    let (_release, stalled) = mpsc::channel::<()>();
    let stalled = Mutex::new(stalled);
    let site = mirror(move || {
        let _ = stalled.lock().unwrap().recv();
        zipped(&[])
    });
    let home = bare(&site.url("/"));
    assert_contains(&home.fails(&["install", "--timeout", "500ms"]), "timeout");
    assert_eq!(cached(&home), [""; 0]);
}

#[test]
fn downloads_go_through_the_proxy() {
    let (site, proxy) = (mirror(|| zipped(&["top/chrome"])), TcpListener::bind("127.0.0.1:0").unwrap());
    // Nothing listens at the mirror's address, so only the proxy's tunnel leads to the site.
    let home =
        bare("http://127.0.0.1:1").env("http_proxy", &format!("http://{}", proxy.local_addr().unwrap()));
    let port = site.port;
    std::thread::spawn(move || {
        for mut near in proxy.incoming().flatten() {
            BufReader::new(&near)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .for_each(drop);
            near.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            let mut far = TcpStream::connect(("127.0.0.1", port)).unwrap();
            let (mut from, mut to) = (near.try_clone().unwrap(), far.try_clone().unwrap());
            std::thread::spawn(move || std::io::copy(&mut from, &mut to));
            let _ = std::io::copy(&mut far, &mut near);
        }
    });
    assert_contains(&home.ok(&["install"]), VERSION);
}
