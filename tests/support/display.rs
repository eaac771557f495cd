//! An X display without a screen, for browsers with a window.

use std::io::{BufRead, BufReader};
use std::process::Command;

use super::{Running, eventually, processes};

pub struct Display {
    pub name: String,
    server: Running,
    /// The window manager and other programs, which end before the server.
    clients: Vec<Running>,
}

impl Display {
    pub fn start() -> Self {
        // Without `-noreset`, the end of its only client would cut off one that is just connecting.
        let flags = ["-displayfd", "1", "-nolisten", "tcp", "-noreset"];
        let mut server = Running::start(Command::new("Xvfb").args(flags));
        let mut number = String::new();
        BufReader::new(server.child().stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        Self { name: format!(":{}", number.trim()), server, clients: Vec::new() }
    }

    /// A desktop on which a person types into a terminal. Returns the terminal's window too.
    pub fn with_terminal() -> (Self, String) {
        let mut display = Self::start();
        display.run("openbox", &["--sm-disable"]);
        eventually("the window manager runs", || display.xdotool(&["get_num_desktops"]).is_some());
        display.run("xterm", &["-T", "terminal", "-geometry", "40x5-0-0", "-e", "cat"]);
        let has_focus =
            || display.xdotool(&["getactivewindow", "getwindowname"]).as_deref() == Some("terminal");
        eventually("the terminal has the keyboard", has_focus);
        let terminal = display.xdotool(&["getactivewindow"]).unwrap();
        (display, terminal)
    }

    fn run(&mut self, program: &str, args: &[&str]) {
        let mut command = Command::new(program);
        self.clients.push(Running::start(
            command.args(args).env("DISPLAY", &self.name).env("XDG_CACHE_HOME", "/proc"),
        ));
    }

    /// What it prints, if it succeeds.
    pub fn xdotool(&self, args: &[&str]) -> Option<String> {
        let output = Command::new("xdotool").args(args).env("DISPLAY", &self.name).output().unwrap();
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
    }

    /// Presses keys as a person would. With no window manager, they go to the window under the pointer.
    pub fn press(&self, keys: &str) {
        self.xdotool(&["mousemove", "300", "300", "click", "1", "key", keys]).unwrap();
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.clients.clear();
        // SIGTERM lets the server remove its socket, which SIGKILL would leave.
        processes::signal(self.server.pid(), processes::SIGTERM);
        let _ = self.server.child().wait();
    }
}
