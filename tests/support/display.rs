//! An X display without a screen, for browsers with a window.

use std::io::{BufRead, BufReader};
use std::process::Command;

use super::{Running, processes};

pub struct Display {
    pub name: String,
    server: Running,
}

impl Display {
    pub fn start() -> Self {
        let mut server = Running::start(Command::new("Xvfb").args(["-displayfd", "1", "-nolisten", "tcp"]));
        let mut number = String::new();
        BufReader::new(server.child().stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        Self { name: format!(":{}", number.trim()), server }
    }

    /// Presses keys as a person would. With no window manager, they go to the window under the pointer.
    pub fn press(&self, keys: &str) {
        let mut xdotool = Command::new("xdotool");
        assert!(
            xdotool
                .args(["mousemove", "300", "300", "click", "1", "key", keys])
                .env("DISPLAY", &self.name)
                .status()
                .unwrap()
                .success()
        );
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        // SIGTERM lets the server remove its socket, which SIGKILL would leave.
        processes::signal(self.server.pid(), processes::SIGTERM);
        let _ = self.server.child().wait();
    }
}
