//! Screenshots and PDFs of a tab, in base64.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::call::Call;
use super::tab::Tab;
use crate::bidi::CAPTURE_RETRY_PAUSES;
use crate::bidi::protocol::Command;
use crate::bidi::protocol::browsing_context::{
    Activate, CaptureScreenshot, Captured, Clip, ClipOrigin, ImageFormat, Margin, PaperSize, Print,
};
use crate::command::Paper;
use crate::injected::NAMES_PAPER;
use crate::model::{Area, Model, Phase, Point};
use crate::wire::{Code, Error, Image, NoticeKind, Result};

/// A browser may paint no frames for a hidden tab; after this long, it is brought to the front.
const HIDDEN_PATIENCE: Duration = Duration::from_secs(1);

/// In CSS pixels from the page's corner.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Metrics {
    pub viewport: Area,
    pub page: Area,
    /// Where the viewport is before any scrolling: not in the corner, if the page begins on the right.
    pub origin: Point,
    /// Device pixels to a CSS pixel.
    pub ratio: f64,
}

#[derive(Clone, Copy, Debug)]
pub enum Region {
    Viewport,
    /// From the viewport's corner.
    OfViewport(Area),
    /// From the page's corner. The browser lays the page out anew to paint it.
    OfPage(Area),
}

#[derive(Clone, Copy, Debug)]
pub struct Shot {
    pub region: Region,
    /// From 0 to 1; PNG if `None`.
    pub jpeg_quality: Option<f64>,
}

impl Tab {
    pub async fn metrics(&self, call: &Call) -> Result<Metrics> {
        self.main_frame().script(call, "metrics", Value::Null).await
    }

    /// The cheapest way to show `area`, which is measured from the page's corner.
    pub fn region_showing(&self, area: Area, Metrics { viewport, origin, .. }: Metrics) -> Result<Region> {
        let from = |x, y| Area { x: area.x - x, y: area.y - y, ..area };
        let from_origin = self.shared.bidi().quirks().clips_from_scroll_origin();
        // Chrome misplaces a part of the viewport of a page that does not begin in its corner.
        let can_clip_viewport = from_origin || origin == Point { x: 0.0, y: 0.0 };
        if area == viewport {
            Ok(Region::Viewport)
        } else if area.intersection(viewport) == area && can_clip_viewport {
            Ok(Region::OfViewport(from(viewport.x, viewport.y)))
        } else if !from_origin {
            Ok(Region::OfPage(area))
        } else if area.x >= origin.x && area.y >= origin.y {
            Ok(Region::OfPage(from(origin.x, origin.y)))
        } else {
            let message = "this browser paints only the viewport of a page that scrolls leftward or upward; \
                           `scroll into-view` brings an element in";
            Err(Error::new(Code::Unsupported, message))
        }
    }

    pub async fn screenshot(&self, call: &Call, shot: Shot) -> Result<String> {
        let (origin, area) = match shot.region {
            Region::Viewport => (None, None),
            Region::OfViewport(area) => (Some(ClipOrigin::Viewport), Some(area)),
            Region::OfPage(area) => (Some(ClipOrigin::Document), Some(area)),
        };
        let command = CaptureScreenshot {
            context: self.id.clone(),
            origin,
            clip: area.map(|Area { x, y, width, height }| Clip { x, y, width, height }),
            format: shot.jpeg_quality.map(|quality| ImageFormat::Jpeg { quality }),
        };
        let reveal = async {
            tokio::time::sleep(HIDDEN_PATIENCE).await;
            if self.needs_front() {
                let _ = self.shared.bidi().send(Activate { context: self.id.clone() }).await;
            }
            std::future::pending().await
        };
        let (frame, resizes) = (self.main_frame(), matches!(shot.region, Region::OfPage(_)));
        if resizes {
            frame.script::<()>(call, "holdResizes", json!(call.remaining().as_millis())).await?;
        }
        let image = tokio::select! {
            image = self.capture(call, command) => image,
            never = reveal => never,
        };
        if resizes {
            let _ = frame.script_once::<()>(call, "releaseResizes", &Value::Null).await;
        }
        image
    }

    /// A PNG of `bounds`, which is measured from the viewport's corner and may reach beyond it.
    pub async fn screenshot_of(&self, call: &Call, bounds: Area) -> Result<String> {
        let metrics = self.metrics(call).await?;
        let region = self.region_showing(bounds.in_page(metrics.viewport), metrics)?;
        self.screenshot(call, Shot { region, jpeg_quality: None }).await
    }

    /// Redraws `png`, in base64, at a size in pixels and in at most `most` bytes of base64.
    pub async fn shrink(
        &self,
        call: &Call,
        png: &str,
        (width, height): (f64, f64),
        most: usize,
    ) -> Result<Image> {
        let args = json!({"png": png, "width": width, "height": height, "most": most});
        self.main_frame().script(call, "shrink", args).await
    }

    pub async fn pdf(&self, call: &Call, paper: Paper) -> Result<String> {
        let has_paper = paper.landscape || paper.page_width.or(paper.page_height).is_some();
        if has_paper && self.names_paper(call).await {
            let message = "the page's @page rule names a paper: that decides the orientation, and on Firefox the size too";
            call.notify(NoticeKind::Other, message);
        }
        if paper.page_ranges.is_some() && !self.shared.bidi().quirks().checks_page_ranges() {
            let message = "this browser does not check page ranges: one past the last page gives a blank PDF";
            call.notify(NoticeKind::Other, message);
        }
        let command = Print {
            context: self.id.clone(),
            background: paper.background,
            margin: paper.margin.map(|side| Margin { top: side, right: side, bottom: side, left: side }),
            orientation: paper.landscape.then_some("landscape"),
            page: PaperSize { width: paper.page_width, height: paper.page_height },
            page_ranges: paper.page_ranges,
            scale: paper.scale,
            shrink_to_fit: self.shared.bidi().quirks().shrink_to_fit(has_paper, paper.scale.is_some()),
        };
        self.capture(call, command).await
    }

    async fn names_paper(&self, call: &Call) -> bool {
        let frame = self.main_frame();
        let answer = frame.unless_dialog(call, frame.call_function(NAMES_PAPER, Vec::new())).await;
        matches!(answer, Ok(Ok(answer)) if answer.value == true)
    }

    /// A capture that a navigation overtakes fails or is never answered, so it is asked for again.
    async fn capture(&self, call: &Call, command: impl Command<Reply = Captured> + Clone) -> Result<String> {
        let document =
            |model: &Model| model.navigation(&self.id).map(|it| (it.id.clone(), it.phase == Phase::Started));
        let (frame, mut pauses) = (self.main_frame(), CAPTURE_RETRY_PAUSES.into_iter());
        loop {
            self.shared.wait_until(|model| document(model).is_none_or(|(_, is_pending)| !is_pending)).await;
            let before = document(&self.shared.model());
            let overtaken = self.shared.wait_until(|model| document(model) != before);
            let answer = tokio::select! {
                biased;
                answer = frame.send(call, command.clone()) => answer,
                () = overtaken => continue,
            };
            match answer {
                Ok(Captured { data }) if data.is_empty() => {
                    let message = "the browser gave no data; the page may be too large";
                    return Err(Error::new(Code::BrowserError, message));
                }
                Ok(Captured { data }) => return Ok(data),
                Err(error)
                    if error.code == Code::BrowserError && document(&self.shared.model()) != before => {}
                Err(error) if self.has_no_picture_yet(&error) => {
                    tokio::time::sleep(pauses.next().ok_or(error)?).await;
                }
                Err(error) => return Err(error),
            }
        }
    }

    fn has_no_picture_yet(&self, error: &Error) -> bool {
        error.endpoint_message().is_some_and(|it| self.shared.bidi().quirks().has_no_picture_yet(it))
    }
}
