//! `batch`.

use crate::support::{Endpoint, Home, Site, assert_contains, test_on};

#[test_on(bridge)]
fn a_batch_runs_its_steps_up_to_the_first_failure(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page("<input id=a><p id=b>text</p>"));

    home.case("a script may have a BOM, CRLF, comments and continued lines", || {
        let script = format!(
            "\u{feff}# a comment\r\ngo {}\r\n\r\nvibium fill #a \\\r\n  'two words'\r\nvalue #a\r\n",
            site.url("/")
        );
        assert!(home.run_with_input(&["batch"], &script).stdout.ends_with("\ntwo words"));
    });

    home.case("a failure names its step, after the output of the earlier ones", || {
        let failed = home.run(&["batch", "text #b", "click #none --timeout 200", "fill #a never"]);
        assert_eq!((failed.code, failed.stdout.as_str()), (1, "text"));
        assert_contains(&failed.stderr, "step 2 of 3 (click)");
    });

    home.case("a mistake in a file names its line", || {
        std::fs::write(home.path("steps"), "fill #a never\nclik #a").unwrap();
        assert_contains(&home.fails(&["batch", "--file", "steps"]), "line 2: unknown command \"clik\"");
    });

    home.case("stop cannot be a step", || {
        assert_contains(&home.fails(&["batch", "fill #a never", "stop"]), "`stop` cannot be a step");
    });

    home.case("no step of a failed batch ran after the failure or before the mistake", || {
        assert_eq!(home.json(&["batch", "value #a"])["data"][0]["data"], "two words");
    });
}
