//! People beside agents: `watch`, taking over, `handoff`, `show` and `hide`.

mod access;
mod handoff;
mod taking_over;
mod video;
mod watching;
mod window;

use crate::support::{Endpoint, Home, Site, test_on};

#[test]
fn the_page_shows_the_sessions() {
    Home::new().assert_script_passes("watch/overview.js", &Site::new());
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_person_takes_over_in_the_page(endpoint: Endpoint) {
    Home::on(endpoint).assert_script_passes("watch/takeover.js", &Site::new());
}

#[test]
fn a_person_takes_over_from_a_library() {
    Home::new().assert_script_passes("watch/library.js", &Site::new());
}
