//! Tests that are written in the language of the client library that they drive.

use std::process::Command;

use super::{Home, Running, Site, checkout};

impl Home {
    /// The command that runs a script of `tests/`. Its environment names our client and the site.
    pub fn client_script(&self, script: &str, site: &Site) -> Command {
        let interpreter =
            if script.ends_with(".py") { checkout(".cache/venv/bin/python") } else { "node".into() };
        let mut command = self.program(interpreter);
        command.arg(checkout("tests").join(script));
        command.env("VIBIUM_BIN_PATH", env!("CARGO_BIN_EXE_vibium")).env("SITE", site.url(""));
        command.env("PYTHONDONTWRITEBYTECODE", "1");
        command
    }

    #[track_caller]
    pub fn assert_script_passes(&self, script: &str, site: &Site) {
        let output = Running::start(&mut self.client_script(script, site)).wait();
        assert!(output.code == 0, "{script} failed:\n{}\n{}", output.stdout, output.stderr);
    }
}
