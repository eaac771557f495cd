//! Control of the network, and guard rails: the fence, secrets and passkeys.

mod fence;
mod reach;
mod requests;
mod routes;
mod secrets;

use crate::support::processes::{SIGKILL, signal};
use crate::support::{Browser, Endpoint, Home, Site, test_on};

impl Browser {
    /// The status and text of what the page fetches, or "failed".
    #[track_caller]
    fn fetch(&self, url: &str, options: &str) -> String {
        self.eval(&format!("fetch({url:?}, {{{options}}}).then(async (it) => `${{it.status}} ${{await it.text()}}`, () => 'failed')"))
    }

    /// Runs `check` after a crash of the browser, and again after a restart of the service, through which the session sleeps.
    fn after_each_loss(&self, check: impl Fn()) {
        let old = self.browser_pid("default");
        self.await_checkpoint("default", &self.ok(&["url"]));
        signal(old, SIGKILL);
        self.await_new_browser(old);
        self.case("after a crash", &check);
        self.ok(&["service", "restart"]);
        self.case("after a restart of the service", &check);
    }
}

#[test_on(bridge, chromedriver)]
fn websocket_messages_are_listed(endpoint: Endpoint) {
    Home::on(endpoint).assert_script_passes("network/websockets.js", &Site::new());
}

#[test]
fn har_files_go_both_ways_with_playwright() {
    Home::new().assert_script_passes("network/har.js", &Site::new());
}

#[test]
fn passkeys_work_with_a_real_server_library() {
    Home::new().assert_script_passes("network/passkeys.js", &Site::new());
}

#[test_on(bridge, extended(firefox))]
fn certificates_are_checked_unless_told_otherwise(endpoint: Endpoint) {
    Home::on(endpoint).assert_script_passes("network/certificates.js", &Site::new());
}

#[test]
fn an_agent_stays_within_the_servers_guard_rails() {
    Home::new().assert_script_passes("mcp/guard-rails.js", &Site::new());
}
