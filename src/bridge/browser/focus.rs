//! In a browser that a person sees: tabs that work without coming to the front, and a keyboard that stays where it is.

use crate::bidi::Presence;
use crate::bridge::cdp::browser::GetProcessInfo;
use crate::bridge::cdp::emulation::SetFocusEmulationEnabled;
use crate::bridge::cdp::page::StartScreencast;
use crate::bridge::ids::{BROWSER, SessionId};
use crate::bridge::state::{Bridge, State};
use crate::os::focus::FocusGuard;

/// Starts the guard for a browser whose windows are on the X display `display`.
pub fn guard(state: &mut State, display: String) {
    let processes = state.cdp.send(&BROWSER, GetProcessInfo {});
    state.spawn(|bridge| async move {
        let processes = processes.await.unwrap_or_default().process_info;
        let mut state = bridge.state();
        let browser = processes.iter().find(|process| process.r#type == "browser");
        state.focus_guard =
            browser.map(|it| FocusGuard::start(display, it.id, state.presence == Presence::Visible));
    });
}

pub fn set_up_tab(state: &State, session: &SessionId, is_popup: bool) {
    state.cdp.post(session, SetFocusEmulationEnabled { enabled: true });
    // A tab that is not shown draws one frame a second, and no screenshot, unless it is being filmed. Nobody takes the film.
    state.cdp.post(session, StartScreencast { max_width: 1, max_height: 1, every_nth_frame: i32::MAX });
    if let Some(guard) = state.focus_guard.as_ref().filter(|_| is_popup) {
        guard.popup_opened();
    }
}

pub async fn before_input(bridge: &Bridge) {
    let guard = bridge.state().focus_guard.clone();
    if let Some(guard) = guard {
        guard.before_input().await;
    }
}
