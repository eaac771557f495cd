//! Keeps a browser on an X display from taking the keyboard. Chrome activates its window when a mouse button is pressed
//! in its front tab, when that tab shows a dialog, and when a page opens a popup. No flag or DevTools command prevents it.

use std::error::Error;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;
use x11rb::connection::Connection;
use x11rb::errors::ConnectError;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, FOCUS_IN_EVENT, FocusInEvent, KeyButMask,
    NotifyDetail, NotifyMode, Window,
};
use x11rb::rust_connection::RustConnection;

/// How long after our input, or after a popup, an activation of the browser counts as our doing.
const AFTER_INPUT: Duration = Duration::from_millis(400);
const AFTER_POPUP: Duration = Duration::from_millis(1500);
/// A popup may be announced when its window is active already. The window from before an input this recent then counts.
const MEMORY: Duration = Duration::from_secs(3);
const LOOK_EVERY: Duration = Duration::from_millis(4);
/// In `_NET_ACTIVE_WINDOW`, the source that a window manager obeys without question.
const FROM_PAGER: u32 = 2;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

enum Occasion {
    /// The sender is dropped once the input can follow.
    Input(oneshot::Sender<()>),
    Popup,
    /// The browser has been asked to come to the front.
    Raise,
}

/// Its thread ends with the last clone. Where the display cannot be opened, it does nothing.
#[derive(Clone)]
pub struct FocusGuard(mpsc::Sender<Occasion>);

impl FocusGuard {
    /// `is_ours` allows it to mislead the browser about its windows.
    pub fn start(display: String, browser_pid: u32, is_ours: bool) -> Self {
        let (sender, occasions) = mpsc::channel();
        let _ = std::thread::Builder::new().spawn(move || {
            if let Err(reason) =
                Desktop::open(&display, browser_pid).and_then(|desktop| desktop.guard(&occasions, is_ours))
            {
                tracing::debug!("the browser may take the keyboard: {reason}");
            }
        });
        Self(sender)
    }

    pub async fn before_input(&self) {
        let (done, finished) = oneshot::channel();
        let _ = self.0.send(Occasion::Input(done));
        // Another program may have grabbed the X server.
        let _ = tokio::time::timeout(AFTER_INPUT, finished).await;
    }

    pub fn allow_raise(&self) {
        let _ = self.0.send(Occasion::Raise);
    }

    pub fn popup_opened(&self) {
        let _ = self.0.send(Occasion::Popup);
    }
}

/// Whether no X server is at `display`. One that refuses us may still take a client with another `XAUTHORITY`.
pub fn is_display_dead(display: &str) -> bool {
    matches!(
        x11rb::connect(Some(display)),
        Err(ConnectError::IoError(_) | ConnectError::DisplayParsingError(_))
    )
}

struct Desktop {
    connection: RustConnection,
    root: Window,
    browser_pid: u32,
    active_window: Atom,
    client_list: Atom,
    window_pid: Atom,
}

impl Desktop {
    fn open(display: &str, browser_pid: u32) -> Result<Self> {
        let (connection, screen) = x11rb::connect(Some(display))?;
        let atom = |name: &str| -> Result<Atom> {
            Ok(connection.intern_atom(false, name.as_bytes())?.reply()?.atom)
        };
        let (active_window, client_list, window_pid) =
            (atom("_NET_ACTIVE_WINDOW")?, atom("_NET_CLIENT_LIST")?, atom("_NET_WM_PID")?);
        let root = connection.setup().roots[screen].root;
        Ok(Self { connection, root, browser_pid, active_window, client_list, window_pid })
    }

    fn guard(&self, occasions: &mpsc::Receiver<Occasion>, is_ours: bool) -> Result<()> {
        // The window that the person was in, when it was seen, and until when it is given the keyboard back.
        let (mut persons, mut seen, mut until) = (None, Instant::now(), Instant::now());
        loop {
            let is_watching = persons.is_some() && Instant::now() < until;
            let occasion = match occasions.recv_timeout(if is_watching { LOOK_EVERY } else { Duration::MAX })
            {
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                Ok(Occasion::Raise) => {
                    persons = None;
                    continue;
                }
                received => received.ok(),
            };
            let active =
                self.numbers(self.root, self.active_window).first().copied().filter(|&window| window != 0);
            if active.is_some_and(|window| !self.is_browsers(window)) {
                persons = active;
                seen = Instant::now();
            } else if is_watching && self.is_button_down()? {
                // The person has clicked the browser.
                persons = None;
            } else if is_watching || matches!(occasion, Some(Occasion::Popup)) && seen.elapsed() < MEMORY {
                persons.filter(|_| active.is_some()).map(|window| self.activate(window)).transpose()?;
            } else {
                persons = None;
            }
            match occasion {
                Some(Occasion::Input(_done)) => {
                    until = until.max(Instant::now() + AFTER_INPUT);
                    if is_ours && persons.is_some() {
                        self.feign_focus()?;
                    }
                }
                Some(Occasion::Popup) => until = Instant::now() + AFTER_POPUP,
                Some(Occasion::Raise) | None => {}
            }
        }
    }

    /// Empty for a window that has just closed.
    fn numbers(&self, window: Window, property: Atom) -> Vec<u32> {
        let asked = self.connection.get_property(false, window, property, AtomEnum::ANY, 0, 4096).ok();
        asked.and_then(|asked| Some(asked.reply().ok()?.value32()?.collect())).unwrap_or_default()
    }

    fn is_browsers(&self, window: Window) -> bool {
        self.numbers(window, self.window_pid) == [self.browser_pid]
    }

    fn is_button_down(&self) -> Result<bool> {
        Ok(self
            .connection
            .query_pointer(self.root)?
            .reply()?
            .mask
            .intersects(KeyButMask::BUTTON1 | KeyButMask::BUTTON3))
    }

    /// Chrome does not activate a window that it takes for active. That covers presses and dialogs, and not popups.
    fn feign_focus(&self) -> Result<()> {
        for window in
            self.numbers(self.root, self.client_list).into_iter().filter(|&window| self.is_browsers(window))
        {
            let event = FocusInEvent {
                response_type: FOCUS_IN_EVENT,
                detail: NotifyDetail::NONLINEAR,
                sequence: 0,
                event: window,
                mode: NotifyMode::NORMAL,
            };
            // It fails for a window that has just closed.
            let _ = self.connection.send_event(false, window, EventMask::FOCUS_CHANGE, event)?.check();
        }
        Ok(())
    }

    fn activate(&self, window: Window) -> Result<()> {
        let event = ClientMessageEvent::new(
            32,
            window,
            self.active_window,
            [FROM_PAGER, x11rb::CURRENT_TIME, 0, 0, 0],
        );
        let to_manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        Ok(self.connection.send_event(false, self.root, to_manager, event)?.check()?)
    }
}
