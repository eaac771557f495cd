//! The window that shows a tab.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::tab::Tab;
use crate::bidi::protocol::browser::{
    ClientWindow, GetClientWindows, SetClientWindowState, WindowRect, WindowState,
};
use crate::bidi::protocol::browsing_context::GetTree;
use crate::sync::Locked;
use crate::wire::{Code, Error, Result};

/// A window manager moves a window in its own time.
const MOVE_PATIENCE: Duration = Duration::from_secs(1);

impl Tab {
    pub async fn window(&self) -> Result<ClientWindow> {
        let bidi = self.shared.bidi();
        let tree = bidi.send(GetTree { root: Some(self.id.clone()), max_depth: Some(0) });
        let windows = bidi.send(GetClientWindows {}).await?.client_windows;
        let own = tree.await?.contexts.into_iter().next().and_then(|info| info.client_window);
        let found = windows.iter().find(|window| Some(&window.id) == own.as_ref()).or(windows.first());
        found.cloned().ok_or_else(|| Error::new(Code::Unsupported, "this browser reports no window"))
    }

    /// Fails if the window does not take the size or state. Its place is up to the window manager.
    pub async fn set_window(&self, state: WindowState, rect: WindowRect) -> Result<ClientWindow> {
        let before = self.window().await?;
        self.shared.settings.locked().first_window.get_or_insert_with(|| before.clone());
        self.move_window(&before, &state, rect).await?;
        let give_up = Instant::now() + MOVE_PATIENCE;
        loop {
            let now = self.window().await?;
            let size = (rect.width.unwrap_or(now.width), rect.height.unwrap_or(now.height));
            if now.state == state && size == (now.width, now.height) {
                return Ok(now);
            }
            if Instant::now() > give_up {
                let ClientWindow { state, width, height, .. } = now;
                let message = format!(
                    "the system made the window {state} and {width}x{height}; `viewport` can give the page any size"
                );
                return Err(Error::new(Code::NoEffect, message));
            }
            sleep(MOVE_PATIENCE / 20).await;
        }
    }

    /// Puts the window back as it was before the first change, if there was one.
    pub(super) async fn restore_window(&self) -> Result<()> {
        let Some(first) = self.shared.settings.locked().first_window.take() else { return Ok(()) };
        let ClientWindow { state, x, y, width, height, .. } = first;
        let rect = WindowRect { width: Some(width), height: Some(height), x: Some(x), y: Some(y) };
        self.move_window(&self.window().await?, &state, rect).await
    }

    async fn move_window(&self, window: &ClientWindow, state: &WindowState, rect: WindowRect) -> Result<()> {
        let set = |state: WindowState, rect| {
            self.shared.bidi().send(SetClientWindowState { client_window: window.id.clone(), state, rect })
        };
        // A window goes from one special state to another, or to a size, only by way of normal.
        if window.state != WindowState::Normal && window.state != *state {
            set(WindowState::Normal, WindowRect::default()).await?;
        }
        set(state.clone(), if *state == WindowState::Normal { rect } else { WindowRect::default() }).await?;
        Ok(())
    }
}
