//! The person's own desktop. Each function returns whether the system has the program for it.

use std::process::{Command, Stdio};

/// Opens `url` in the person's usual browser.
pub fn open(url: &str) -> bool {
    spawn(Command::new(if cfg!(target_os = "macos") { "open" } else { "xdg-open" }).arg(url))
}

pub fn notify(title: &str, body: &str) -> bool {
    if cfg!(target_os = "macos") {
        let script =
            "on run words\ndisplay notification (item 2 of words) with title (item 1 of words)\nend run";
        return spawn(Command::new("osascript").args(["-e", script, title, body]));
    }
    // notify-send reads backslash escapes in a body, and the desktop reads markup.
    let body = body.replace('\\', "\\\\").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    spawn(Command::new("notify-send").args(["--app-name=Vibium", "--urgency=critical", "--", title, &body]))
}

fn spawn(command: &mut Command) -> bool {
    use std::os::unix::process::CommandExt;
    // In a group of its own, a browser that it starts outlives the Ctrl-C that ends the view.
    let child =
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn();
    child.map(|mut child| std::thread::spawn(move || child.wait())).is_ok()
}
