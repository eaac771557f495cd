//! A browser with a window leaves the keyboard to the person at the desktop.

use super::owner::OwnersChrome;
use crate::support::{Display, Home, Response, Site, eventually, login};

fn site() -> Site {
    Site::with(|request| match request.path.as_str() {
        "/form" => Some(Response::html(
            "<input onfocus='self.focused = 1'><select><option>a<option>b</select><button id=plain>Go</button>\
             <button id=ask onclick='confirm(1)'>Ask</button><a href=/other target=_blank>Open</a>",
        )),
        _ => login::route(request),
    })
}

struct Desktop {
    display: Display,
    terminal: String,
}

impl Desktop {
    fn new() -> Self {
        let (display, terminal) = Display::with_terminal();
        Self { display, terminal }
    }

    fn is_left_alone(&self) -> bool {
        self.display.xdotool(&["getactivewindow"]).as_ref() == Some(&self.terminal)
    }

    fn return_to_terminal(&self) {
        self.display.xdotool(&["windowactivate", "--sync", &self.terminal]).unwrap();
    }

    /// Runs `work`, and fails if the terminal has lost the keyboard.
    fn case(&self, home: &Home, name: &str, work: impl FnOnce()) {
        home.case(name, || {
            self.return_to_terminal();
            work();
            // The browser has then drawn a frame, and so has asked the window manager for whatever it wanted.
            home.ok(&["screenshot", "-o", "shot.png"]);
            assert!(
                self.is_left_alone(),
                "{:?} has the keyboard",
                self.display.xdotool(&["getactivewindow", "getwindowname"])
            );
        });
    }

    fn everyday_commands(&self, home: &Home, site: &Site) {
        let form = site.url("/form");
        self.case(home, "input", || {
            home.ok(&["batch", &format!("go {form}"), "type input hello", "select select b", "click #plain"]);
            assert_eq!(home.ok(&["eval", "focused + document.querySelector('input').value"]), "1hello");
        });
        self.case(home, "a new tab", || {
            drop(home.ok(&["batch", &format!("page new {form}"), "click #plain"]))
        });
        self.case(home, "a tab behind another", || {
            drop(home.ok(&["batch", "page switch 0", "type input more", "click #plain"]))
        });
        self.case(home, "closing a tab", || drop(home.ok(&["page", "close", "1"])));
        self.case(home, "an isolated page", || {
            home.ok(&["batch", &format!("page new --isolated {form}"), "click #plain", "page close"]);
        });
        self.case(home, "a dialog", || drop(home.ok(&["batch", "click #ask", "dialog accept"])));
        self.case(home, "a link that opens a tab, after which the keyboard is given back", || {
            home.ok(&["click", "a"]);
            eventually("the tab has loaded", || home.ok(&["pages"]).contains("/other"));
            eventually("the terminal has the keyboard", || self.is_left_alone());
        });
    }
}

#[test]
fn a_launched_browser_takes_the_keyboard_only_when_asked() {
    let (site, desktop) = (site(), Desktop::new());
    let home = Home::new().env("DISPLAY", &desktop.display.name);
    desktop.case(&home, "the launch", || {
        assert_eq!(home.ok(&["start"]), "Browser launched (chrome, headless: false)")
    });
    desktop.everyday_commands(&home, &site);
    desktop.case(&home, "a joined session", || {
        drop(home.of("guest", &["--join", "default", "go", &site.url("/guest")]))
    });
    desktop
        .case(&home, "a light session", || drop(home.of("light", &["--light", "go", &site.url("/light")])));
    desktop.case(&home, "a recovery", || {
        home.await_checkpoint("default", "/other");
        home.crash(&["default", "guest"]);
    });
    home.ok(&["page", "switch", "0", "--front"]);
    eventually("the browser has the keyboard", || !desktop.is_left_alone());
}

#[test]
fn an_attached_browser_leaves_the_keyboard_and_the_owners_tab_in_front() {
    let (site, desktop) = (site(), Desktop::new());
    let home = Home::new().env("DISPLAY", &desktop.display.name);
    let chrome = OwnersChrome::start(&home, "owner", &["--remote-debugging-port=0", &site.url("/mine")]);
    let shows_owners_tab = || desktop.display.xdotool(&["search", "--name", "^/mine"]).is_some();
    eventually("the owner's window is there", || shows_owners_tab() && !desktop.is_left_alone());
    desktop.case(&home, "attaching", || drop(home.ok(&["--cdp", &chrome.port(), "go", &site.url("/form")])));
    assert!(shows_owners_tab());
    desktop.everyday_commands(&home, &site);
}
