//! Help, mistakes, and the shape of what is printed.

use std::process::Stdio;

use crate::support::{Home, Running, assert_contains, each};

#[test]
fn help_is_grouped_by_task_and_has_no_colour_in_a_pipe() {
    let home = Home::new();
    each([&[][..], &["--help"], &["help"]], |asked| {
        let help = home.ok(asked);
        assert_contains(&help, "Navigate:\n  go ");
        assert!(!help.contains('\x1b'), "no colour in a pipe");
    });
}

#[test]
fn a_commands_help_gives_an_example() {
    let home = Home::new();
    each([&["fill", "--help"][..], &["help", "fill"]], |asked| {
        assert_contains(&home.ok(asked), "Example:\n  vibium fill ");
    });
}

#[test]
fn a_group_by_itself_prints_its_usage() {
    let home = Home::new();
    each(["page", "is", "diff", "service"], |group| {
        assert_contains(&home.ok(&[group]), &format!("Usage: vibium {group}"));
    });
}

#[test]
fn a_commands_help_lists_its_arguments_and_options() {
    let home = Home::new();
    insta::assert_snapshot!(home.ok(&["help", "go"]).split("\n\nGlobal options").next().unwrap(), @r"
    Open a URL and wait until it has loaded

    Usage: vibium go [OPTIONS] <URL>

    Arguments:
      <URL>  The address; a missing scheme is filled in

    Options:
          --map   Add the new map
          --diff  Add what has changed, once the page has settled
      -h, --help  Print help
    ");
}

#[test]
fn completions_name_subcommands() {
    let home = Home::new();
    each(["bash", "zsh", "fish"], |shell| {
        assert_contains(&home.ok(&["completion", shell]), "into-view");
    });
}

#[test]
fn the_version_is_given_by_flag_by_command_and_under_the_older_name() {
    let home = Home::new();
    assert_eq!(home.ok(&["--version"]), home.ok(&["version"]));
    let older_name = Running::start(home.program(env!("CARGO_BIN_EXE_vibe-check")).arg("version")).wait();
    assert_eq!(older_name.stdout, format!("vibe-check v{}", env!("CARGO_PKG_VERSION")));
}

#[test]
fn paths_names_the_browser() {
    let home = Home::new();
    assert_contains(&home.ok(&["paths"]), "\nChrome: /");
}

#[test]
fn a_mistake_is_explained_before_anything_starts() {
    let home = Home::new();
    let rows = [
        (&["clik", "a"][..], "Error: unknown command \"clik\" for \"vibium\"\n\nDid you mean this?\n\tclick"),
        (&["page", "swich"], "switch"),
        (&["title", "--jsn"], "unknown flag: --jsn\n\nDid you mean --json?"),
        (&["title", "extra"], "accepts at most 0 arg(s)"),
        (&["fill", "a"], "Usage: vibium fill"),
        (&["click", "div", "span"], "received 2"),
        (&["title", "--timeout", "soon"], "invalid timeout value: soon"),
        (&["wait", "a", "--state", "gone"], "invalid state value: gone"),
        (&["sleep", "abc"], "invalid milliseconds value: abc"),
    ];
    each(rows, |(words, said)| {
        assert_contains(&home.fails(words), said);
    });
    assert!(!home.path("state").exists());
}

#[test]
fn json_has_vibiums_envelope() {
    let home = Home::new();
    home.ok(&["start"]);

    home.case("a success has the text, the data and the notices", || {
        assert_eq!(
            home.ok(&["eval", "({a: '<b>'})", "--json"]),
            r#"{"ok":true,"result":"{\"a\":\"\u003cb\u003e\"}","data":{"a":"\u003cb\u003e"},"notices":[]}"#
        );
    });

    home.case("a failure has its code, and nothing on standard error", || {
        let failed = home.run(&["--json", "eval", "throw new Error('boom')"]);
        assert_eq!(
            (failed.code, failed.stderr.as_str(), &failed.json()["code"]),
            (1, "", &"script_error".into())
        );
    });

    home.case("null is kept as data", || {
        assert_eq!(home.json(&["eval", "null"]).get("data"), Some(&serde_json::Value::Null));
    });
}

#[test]
fn closed_streams_are_no_error() {
    let home = Home::new();
    home.ok(&["start"]);

    home.case("a reader that has gone", || {
        let mut writer = home
            .command(&["eval", "'x'.repeat(1e6)"])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        drop(writer.stdout.take());
        let output = writer.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
    });

    home.case("no standard streams at all", || {
        let without_streams =
            ["-c", "\"$0\" eval 'document.title = 7' <&- >&- 2>&-", env!("CARGO_BIN_EXE_vibium")];
        assert_eq!(Running::start(home.program("sh").args(without_streams)).wait().code, 0);
        assert_eq!(home.ok(&["title"]), "7");
    });
}

#[test]
fn a_terminal_gets_colour_but_no_escape_sequence_of_a_page() {
    let home = Home::new();
    home.ok(&["start"]);
    // `script` runs the command on a terminal.
    let on_terminal = |words: &str, no_color| {
        let line = format!("'{}' {words}", env!("CARGO_BIN_EXE_vibium"));
        Running::start(
            home.program("script")
                .args(["-qec", &line, "/dev/null"])
                .envs([("TERM", "xterm"), ("NO_COLOR", no_color)]),
        )
        .wait()
        .stdout
    };

    home.case("a page's escape sequence is spelt out", || {
        assert_contains(&on_terminal("eval '`a\\x1b[2Jb`'", ""), "a\\u{1b}[2Jb");
    });

    home.case("help and errors have colour", || {
        assert!(on_terminal("--help", "").contains('\x1b') && on_terminal("clik", "").contains('\x1b'));
    });

    home.case("NO_COLOR turns it off", || {
        assert!(!on_terminal("--help", "1").contains('\x1b') && !on_terminal("clik", "1").contains('\x1b'));
    });
}
