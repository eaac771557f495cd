//! Client windows.

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::Value;

use crate::bridge::cdp::browser::{
    Bounds, GetWindowBounds, GetWindowForTarget, NewBounds, SetWindowBounds, Window,
};
use crate::bridge::cdp::connection::{Cdp, Reply};
use crate::bridge::error::{Code, Result, not_found, refused_as};
use crate::bridge::ids::{BROWSER, FrameId, WindowId};
use crate::bridge::json::{present, to_json};
use crate::bridge::macros::outgoing;
use crate::bridge::params::require;
use crate::bridge::state::{Bridge, State};

/// The state of a window that is neither minimized, maximized nor full screen.
const NORMAL: &str = "normal";

/// Chrome has the same names for the states, and crashes on any other.
const STATES: [&str; 4] = [NORMAL, "minimized", "maximized", "fullscreen"];

outgoing! {
    struct ClientWindowInfo {
        client_window: String,
        active: bool,
        state: String,
        x: i64,
        y: i64,
        width: i64,
        height: i64,
    }
}

fn describe(id: WindowId, bounds: Bounds) -> ClientWindowInfo {
    ClientWindowInfo {
        client_window: id.to_string(),
        // Chrome does not tell which window has the focus.
        active: false,
        state: bounds.window_state,
        x: bounds.left,
        y: bounds.top,
        width: bounds.width,
        height: bounds.height,
    }
}

fn window_of(cdp: &Cdp, tab: &FrameId) -> Reply<Window> {
    cdp.send(&BROWSER, GetWindowForTarget { target_id: tab.target() })
}

/// Learns which window holds a new tab. Call it before the tab is announced.
pub fn look_up_for_tab(state: &mut State, tab: FrameId) {
    let reply = window_of(&state.cdp, &tab);
    state.outbox.await_window();
    state.spawn(|bridge| async move {
        let window = reply.await.ok().map(|window| window.window_id);
        let mut state = bridge.state();
        state.outbox.window_found(&tab, window);
        if let Some(tab) = state.contexts.find_mut(&tab) {
            tab.window = window;
        }
    });
}

outgoing! {
    struct GetClientWindowsResult { client_windows: Vec<ClientWindowInfo> }
}

pub async fn get_all(bridge: &Bridge) -> Result<Value> {
    let replies: Vec<_> = bridge.state().contexts.tabs().map(|tab| window_of(&bridge.cdp, &tab.id)).collect();
    let mut windows: Vec<_> = join_all(replies).await.into_iter().flatten().collect();
    windows.sort_by_key(|window| window.window_id);
    windows.dedup_by_key(|window| window.window_id);
    let client_windows =
        windows.into_iter().map(|window| describe(window.window_id, window.bounds)).collect();
    Ok(to_json(GetClientWindowsResult { client_windows }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetWindowState {
    client_window: String,
    state: String,
    #[serde(default, deserialize_with = "present")]
    x: Option<i32>,
    #[serde(default, deserialize_with = "present")]
    y: Option<i32>,
    #[serde(default, deserialize_with = "present")]
    width: Option<u32>,
    #[serde(default, deserialize_with = "present")]
    height: Option<u32>,
}

pub async fn set_state(bridge: &Bridge, params: SetWindowState) -> Result<Value> {
    let SetWindowState { client_window, state, x, y, width, height } = params;
    require(STATES.contains(&state.as_str()), "state must be normal, minimized, maximized or fullscreen")?;
    let number: i32 =
        client_window.parse().map_err(|_| not_found(Code::NoSuchClientWindow, &client_window))?;
    let window_id = WindowId::from(number);
    let get_bounds = || bridge.cdp.send(&BROWSER, GetWindowBounds { window_id });
    let set_bounds = |bounds| bridge.cdp.send(&BROWSER, SetWindowBounds { window_id, bounds });
    let in_state = |state: &str| NewBounds { window_state: Some(state.into()), ..NewBounds::default() };

    let before = get_bounds().await.map_err(refused_as(Code::NoSuchClientWindow))?.bounds;
    // Chrome goes from one special state to another, or to a size, only by way of the normal state.
    if before.window_state != NORMAL && before.window_state != state {
        set_bounds(in_state(NORMAL)).await?;
    }
    let bounds = match state.as_str() {
        NORMAL => NewBounds { window_state: None, left: x, top: y, width, height },
        special => in_state(special),
    };
    set_bounds(bounds).await.map_err(refused_as(Code::InvalidArgument))?;
    Ok(to_json(describe(window_id, get_bounds().await?.bounds)))
}
