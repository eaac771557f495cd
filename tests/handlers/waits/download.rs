//! `wait download` and `download dir`: where a download lands, and under what name.

use std::path::Path;

use crate::support::{Endpoint, Home, Response, Site, assert_contains, eventually, test_on};

/// Each file holds the query of its link.
fn site() -> Site {
    Site::with(|request| {
        let file = |name: &str| {
            let disposition = format!("attachment; filename=\"{name}\"");
            Response::new("application/octet-stream", request.query.as_str())
                .header("Content-Disposition", &disposition)
        };
        Some(match request.path.as_str() {
            "/report" => file("report.txt"),
            "/hostile" => file("../../escaped.txt"),
            _ => Response::html(
                "<a id=a href=/report?first>A</a> <a id=b href=/report?second>B</a> <a id=c href=/hostile?third>C</a>",
            ),
        })
    })
}

#[test_on(bridge, chromedriver, firefox)]
fn downloads_get_safe_names_of_their_own(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), site());
    let read = |path: &str| std::fs::read_to_string(path).unwrap();
    home.ok(&["go", &site.url("/")]);

    home.case("a wait with no download says so", || {
        assert_contains(&home.fails(&["wait", "download", "--timeout", "100"]), "none has begun");
    });

    home.case("a download lands in the session's directory", || {
        let waiting = home.spawn(&["wait", "download"]);
        home.ok(&["click", "#a"]);
        let path = waiting.wait().stdout;
        assert_eq!(
            (Path::new(&path), read(&path)),
            (&*home.state("sessions/default/downloads/report.txt"), "first".into())
        );
    });

    let directory = home.path("in/box");

    home.case("download dir makes the directory", || {
        assert_eq!(
            home.ok(&["download", "dir", "in/box"]),
            format!("Download directory set to {}", directory.display())
        );
    });

    home.case("a finished download gives a notice", || {
        std::fs::write(directory.join("report.txt"), "mine").unwrap();
        let mut told = home.run(&["click", "#b"]).stderr;
        eventually("a notice tells of the finished download", || {
            told += &home.run(&["title"]).stderr;
            told.contains("downloaded")
        });
    });

    home.case("later waits give each file in turn, under a name that is free and safe", || {
        home.ok(&["click", "#c"]);
        let (second, third) = (home.ok(&["wait", "download"]), home.ok(&["wait", "download"]));
        let numbered = if endpoint == Endpoint::Firefox { "report(1).txt" } else { "report (1).txt" };
        assert_eq!((Path::new(&second), read(&second)), (&*directory.join(numbered), "second".into()));
        assert_eq!((Path::new(&third).parent(), read(&third)), (Some(&*directory), "third".into()));
        assert_eq!(std::fs::read_to_string(directory.join("report.txt")).unwrap(), "mine");
        assert_eq!(directory.read_dir().unwrap().count(), 3);
    });

    home.case("download dir refuses a file", || {
        assert_contains(&home.fails(&["download", "dir", "in/box/report.txt"]), "cannot save downloads in");
    });
}
