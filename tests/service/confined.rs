//! Browsers that are snaps or Flatpaks. A script stands in for their launchers.

use std::path::Path;

use crate::support::{Endpoint, Home, Response, Site, assert_contains, eventually, test_on};

const SNAP: (&str, &str) = ("/snap/bin/browser", "snap/browser/common");
const FLATPAK: (&str, &str) =
    ("flatpak run --branch=stable org.example.Browser", ".var/app/org.example.Browser");

const PAGE: &str =
    "<input id=file type=file><input id=folder type=file webkitdirectory><a href=/file>get</a>";

/// An instance whose browser starts only with the session bus, and sees nothing of the home directory but `own_dir`.
fn confined(endpoint: Endpoint, (launcher, own_dir): (&str, &str)) -> Home {
    let home = Home::on(endpoint);
    let browser = if endpoint == Endpoint::Firefox { "firefox-esr" } else { "chromium --no-sandbox" };
    let script = format!(
        r#"# stands in for: exec {launcher} "$@"
[ "$DBUS_SESSION_BUS_ADDRESS" = "unix:path=$HOME/bus" ] || {{ echo "/user.slice is not a snap cgroup"; exit 1; }}
export DBUS_SESSION_BUS_ADDRESS=disabled: OWN="$HOME/{own_dir}"
cd "$OWN" && exec unshare --map-root-user --mount sh -ec '
    mount -t tmpfs tmpfs /tmp; mkdir -p "$OWN"; mount --no-canonicalize --bind . "$OWN"; cd /
    exec {browser} "$@"' - "$@""#
    );
    let (launcher, runtime) = (home.script("browser", &script), home.dir().display().to_string());
    std::fs::write(home.path("bus"), "").unwrap();
    home.env("VIBIUM_ENGINE_PATH", &launcher).env("XDG_RUNTIME_DIR", &runtime)
}

fn site() -> Site {
    Site::with(|request| match request.path.as_str() {
        "/file" => Some(
            Response::new("text/plain", "fetched")
                .header("Content-Disposition", "attachment; filename=a.txt"),
        ),
        _ => Some(Response::html(PAGE)),
    })
}

/// Returns the path of the file.
fn download(home: &Home) -> String {
    home.ok(&["click", "a"]);
    let path = home.ok(&["wait", "download"]);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "fetched");
    path
}

fn is_empty(dir: &Path) -> bool {
    dir.read_dir().unwrap().next().is_none()
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_snap_starts_and_exchanges_files(endpoint: Endpoint) {
    let (home, site) = (confined(endpoint, SNAP), site());
    home.ok(&["go", &site.url("/")]);

    home.case("a page reads an uploaded file", || {
        std::fs::write(home.path("given.txt"), "given").unwrap();
        home.ok(&["upload", "#file", "given.txt"]);
        assert_eq!(home.ok(&["eval", "file.files[0].name"]), "given.txt");
        assert_eq!(home.ok(&["eval", "file.files[0].text()"]), "given");
    });

    home.case("a download reaches the session's directory", || {
        assert_eq!(Path::new(&download(&home)), home.state("sessions/default/downloads/a.txt"));
    });

    home.case("a download reaches a directory on another file system", || {
        let chosen = tempfile::tempdir_in("/dev/shm").unwrap();
        home.ok(&["download", "dir", chosen.path().to_str().unwrap()]);
        assert_eq!(Path::new(&download(&home)), chosen.path().join("a.txt"));
    });

    home.case("nothing is left in the snap's directory", || {
        home.ok(&["stop"]);
        assert!(is_empty(&home.path(SNAP.1)));
    });
}

#[test]
fn a_flatpak_reads_a_folder_whose_copy_does_not_stay_in_a_persistent_profile() {
    let (home, site) = (confined(Endpoint::Bridge, FLATPAK), site());
    home.ok(&["start", "--persist"]);
    home.ok(&["go", &site.url("/")]);
    std::fs::create_dir_all(home.path("top/below")).unwrap();
    std::fs::write(home.path("top/below/deep.txt"), "deep").unwrap();
    home.ok(&["upload", "#folder", "top"]);
    assert_eq!(home.ok(&["eval", "folder.files[0].webkitRelativePath"]), "top/below/deep.txt");
    assert_eq!(home.ok(&["eval", "folder.files[0].text()"]), "deep");
    let staging = home.path("state/persistent/default/profile/vibium-staging");
    assert!(!is_empty(&staging));
    home.ok(&["stop"]);
    eventually("the copy is gone", || is_empty(&staging));
}

#[test]
fn what_a_snap_cannot_do_is_refused_with_the_cause() {
    let home = confined(Endpoint::Bridge, SNAP);

    home.case("a profile in a hidden directory", || {
        assert_contains(
            &home.fails(&["--user-data-dir", ".hidden", "title"]),
            "is a snap, which cannot reach",
        );
    });

    home.case("no session bus", || {
        std::fs::remove_file(home.path("bus")).unwrap();
        assert_contains(&home.fails(&["title"]), "a snap needs your systemd and its session bus");
    });
}
