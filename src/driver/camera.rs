//! Pictures and videos of a tab, for people. Taking them changes nothing in the page.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::MutexGuard;
use tokio::time::sleep;

use super::tab::Tab;
use crate::bidi::protocol::browsing_context::{CaptureScreenshot, ImageFormat};
use crate::bidi::{ScreenRecording, Screencast, VideoLimits, json};
use crate::injected::GLANCE;
use crate::model::Model;
use crate::wire::Result;

/// The pause between screenshots that show the same, where the browser sends no pictures by itself.
const POLL_PAUSE: Duration = Duration::from_millis(300);

/// How long a stream of pictures is silent before the tab is asked for its size.
const SILENCE: Duration = Duration::from_secs(1);

/// A screenshot that a navigation overtakes is never answered.
const SCREENSHOT_PATIENCE: Duration = Duration::from_secs(3);

/// How long a busy page holds up a video.
const GLANCE_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone, PartialEq, Serialize)]
pub struct Picture {
    /// In base64.
    pub jpeg: String,
    /// Of the viewport that it shows, in CSS pixels.
    pub width: f64,
    pub height: f64,
}

#[derive(Default, Deserialize)]
pub struct Glance {
    pub title: String,
    width: f64,
    height: f64,
}

pub struct Camera {
    tab: Tab,
    max_side: u32,
    cast: Option<Screencast>,
    /// The viewport's width and height when `cast` was started, if they are known and no frame has had others.
    size: Option<[f64; 2]>,
    /// The picture that was given last.
    last: Option<Picture>,
}

impl Tab {
    /// Unlike [`super::Frame::title`], it waits for nothing and installs nothing.
    pub async fn glance(&self) -> Result<Glance> {
        let text =
            self.main_frame().call_function(GLANCE, Vec::new()).await?.into_string().unwrap_or_default();
        Ok(json::parse(text.as_bytes()).and_then(serde_json::from_value).unwrap_or_default())
    }

    /// `max_side` bounds the pictures' pixels, where the browser can scale them.
    pub async fn camera(&self, max_side: u32) -> Result<Camera> {
        let cast = self.shared.bidi().quirks().screencast(&self.id, max_side).await?;
        Ok(Camera { tab: self.clone(), max_side, cast, size: None, last: None })
    }

    /// Waits until the viewport's width and height are other than `known`, and returns them.
    async fn resized(&self, known: Option<[f64; 2]>) -> [f64; 2] {
        loop {
            sleep(SILENCE).await;
            if self.main_frame().is_scriptable()
                && let Ok(Glance { width, height, .. }) = self.glance().await
                && known != Some([width, height])
            {
                return [width, height];
            }
        }
    }

    /// The viewport's size is kept within `limits`, or else within full HD. Chrome declares whatever size it is
    /// given, however small the pictures are, so it is given theirs.
    pub async fn record_screen(&self, limits: VideoLimits) -> Result<ScreenRecording> {
        let mut size = [limits.width.unwrap_or(1920), limits.height.unwrap_or(1080)];
        if self.main_frame().is_scriptable()
            && let Ok(Ok(Glance { width, height, .. })) =
                tokio::time::timeout(GLANCE_PATIENCE, self.glance()).await
            && width.min(height) > 0.0
        {
            let scale = (f64::from(size[0]) / width).min(f64::from(size[1]) / height).min(1.0);
            // The encoder takes even sides.
            size = [width, height].map(|side| ((side * scale).round() as u32 / 2 * 2).max(16));
        }
        let limits = VideoLimits { width: Some(size[0]), height: Some(size[1]), ..limits };
        Ok(self.shared.bidi().quirks().record_screen(&self.id, limits).await?)
    }

    /// Keeps viewers from taking screenshots, if one would close the open list of a `<select>`.
    pub async fn hold_screenshots(&self) -> Option<MutexGuard<'_, ()>> {
        let is_needed = self.shared.bidi().quirks().screenshots_close_lists();
        if is_needed { Some(self.shared.viewport.lock().await) } else { None }
    }

    /// Returns once another tab is current, or this one has crashed anew or lost its browser.
    pub fn superseded(&self) -> impl Future<Output = ()> + use<> {
        let tab = self.clone();
        let crashes =
            move |model: &Model, tab: &Tab| model.tab(&tab.id).map(|it| (it.crashes, it.is_crashed));
        let before = crashes(&self.shared.model(), self);
        async move {
            let is_over = |model: &Model| *model.current_tab() != tab.id || crashes(model, &tab) != before;
            tokio::select! {
                () = tab.shared.wait_until(is_over) => {}
                () = tab.shared.browser.disconnected() => {}
            }
        }
    }
}

impl Camera {
    /// Waits until the tab looks different from the last picture.
    pub async fn next(&mut self) -> Result<Picture> {
        loop {
            let picture = match &mut self.cast {
                Some(cast) => tokio::select! {
                    frame = cast.next() => {
                        let frame = frame?;
                        let (width, height) = (frame.metadata.device_width, frame.metadata.device_height);
                        if self.last.as_ref().is_some_and(|last| (last.width, last.height) != (width, height)) {
                            self.size = None;
                        }
                        Some(Picture { jpeg: frame.data, width, height })
                    }
                    // Chrome drops the frame by which it learns of a new size, and a still page may draw no other.
                    // A stream that began while a crashed tab had no renderer has none. A new one begins with a frame.
                    size = self.tab.resized(self.size) => {
                        self.cast = self.tab.camera(self.max_side).await?.cast;
                        self.size = Some(size);
                        None
                    }
                },
                None => tokio::time::timeout(SCREENSHOT_PATIENCE, self.screenshot()).await.ok().flatten(),
            };
            if let Some(picture) = picture.filter(|picture| Some(picture) != self.last.as_ref()) {
                self.last = Some(picture.clone());
                return Ok(picture);
            }
            if self.cast.is_none() {
                sleep(POLL_PAUSE).await;
            }
        }
    }

    async fn screenshot(&self) -> Option<Picture> {
        if !self.tab.main_frame().is_scriptable() {
            return None;
        }
        let Glance { width, height, .. } = self.tab.glance().await.ok()?;
        let _viewport = self.tab.shared.viewport.lock().await;
        let format = Some(ImageFormat::Jpeg { quality: 0.7 });
        let command = CaptureScreenshot { context: self.tab.id.clone(), origin: None, clip: None, format };
        Some(Picture { jpeg: self.tab.shared.bidi().send(command).await.ok()?.data, width, height })
    }
}
