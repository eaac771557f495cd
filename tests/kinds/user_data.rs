//! `--user-data-dir`: a profile in a directory of the user's.

use crate::support::{Endpoint, Home, assert_contains, each, login, test_on};

#[test_on(bridge, extended(chromedriver))]
fn the_directory_is_made_and_never_deleted(endpoint: Endpoint) {
    let (site, home) = (login::site(), Home::on(endpoint));
    let read = "document.cookie + ' ' + localStorage.kept";
    home.ok(&["--user-data-dir", "my/profile", "go", &site.url("/a")]);
    home.ok(&["eval", "document.cookie = 'kept=1; max-age=999', localStorage.kept = 2"]);

    home.case("it outlives a crash", || {
        home.await_checkpoint("default", "kept");
        home.crash(&["default"]);
        assert_eq!(home.ok(&["eval", read]), "kept=1 2");
    });

    home.case("nothing wipes or shares it", || {
        assert_contains(&home.fails(&["reset"]), "never deleted");
        assert_contains(
            &home.refusal("second", &["start", "--user-data-dir", "my/profile"]),
            "has that user data directory",
        );
        assert_contains(&home.fails(&["start", "--user-data-dir", "elsewhere"]), "on another profile");
    });

    home.case("a later session finds what this one stored", || {
        home.ok(&["sessions", "remove", "default"]);
        home.of("later", &["--user-data-dir", "my/profile/", "go", &site.url("/a")]);
        assert_eq!(home.of("later", &["eval", read]), "kept=1 2");
        home.of("later", &["eval", "localStorage.kept = 3"]);
        home.of("later", &["stop"]);
        assert_contains(
            &home.ok(&["--oneshot", "--user-data-dir", "my/profile", "eval", &site.url("/a"), read]),
            "kept=1 3",
        );
    });
}

#[test]
fn what_cannot_have_such_a_profile_is_refused() {
    let home = Home::new();
    let rows: [(&[&str], &str); 4] = [
        (&["profile", "--light"], "cannot be persistent, light"),
        (&["profile", "--persist"], "cannot be persistent, light"),
        (&["profile", "--engine", "firefox"], "is for Chrome"),
        (&["config.toml"], "it is a file"),
    ];
    each(rows, |(rest, words)| {
        assert_contains(&home.fails(&[&["start", "--user-data-dir"], rest].concat()), words)
    });
    assert!(!home.path("profile").exists());
}
