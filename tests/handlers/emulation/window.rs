//! `window`.

use crate::support::{Endpoint, Home, assert_contains, test_on};

#[test_on(bridge, chromedriver, extended(firefox))]
fn the_window_is_moved_and_put_back(endpoint: Endpoint) {
    let home = Home::on(endpoint);
    let first_viewport = home.ok(&["viewport"]);
    let first = home.ok(&["window"]);

    home.case("it can be maximized", || {
        assert_eq!(home.ok(&["window", "--state", "maximized"]), "Window state set to maximized");
    });

    home.case("it takes a size and a position", || {
        assert_eq!(home.ok(&["window", "900", "700", "5", "6"]), "Window set to 900x700 at (5, 6)");
        assert_eq!(home.ok(&["window"]), r#"{"state":"normal","x":5,"y":6,"width":900,"height":700}"#);
    });

    home.case("a width needs a height", || {
        assert_contains(&home.fails(&["window", "900"]), "both width and height");
    });

    home.case("reset puts it back", || {
        home.ok(&["reset"]);
        assert_eq!(home.ok(&["window"]), first);
        assert_eq!(home.ok(&["viewport"]), first_viewport);
    });
}
