//! Screenshots and PDFs.

use std::path::Path;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::files::{self, Readers};
use super::sandbox::SANDBOX;
use super::state::Phase;
use super::{Call, Pages, element};
use crate::command::{Capture, Framing};
use crate::wire::{Args, Code, Error, Image, NoticeKind, Outcome, Result};

/// Models refuse an image with a longer side.
const MAX_INLINE_SIDE: f64 = 8000.0;

/// A browser may paint no frames for a hidden tab; after this long, it is brought to the front.
const HIDDEN_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// In CSS pixels from the page's corner.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Metrics {
    pub viewport: Area,
    pub page: Area,
    /// Device pixels to a CSS pixel.
    pub ratio: f64,
}

impl Area {
    /// What it has in common with `other`. A side is 0 or less if that is nothing.
    fn within(self, other: Self) -> Self {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let right = (self.x + self.width).min(other.x + other.width);
        let bottom = (self.y + self.height).min(other.y + other.height);
        Self { x, y, width: right - x, height: bottom - y }
    }

    /// Moved by the corner of `origin`, and grown to whole pixels.
    fn placed(self, origin: Self) -> Self {
        let (x, y) = (self.x + origin.x, self.y + origin.y);
        let (right, bottom) = ((x + self.width).ceil(), (y + self.height).ceil());
        Self { x: x.floor(), y: y.floor(), width: right - x.floor(), height: bottom - y.floor() }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Region {
    #[default]
    Viewport,
    /// From the viewport's corner.
    OfViewport(Area),
    /// From the page's corner. The browser lays the page out anew to paint it.
    OfPage(Area),
}

impl Region {
    /// The cheapest way to show `area`. Both are measured from the page's corner.
    fn showing(area: Area, viewport: Area) -> Self {
        if area == viewport {
            Self::Viewport
        } else if area.within(viewport) == area {
            Self::OfViewport(Area { x: area.x - viewport.x, y: area.y - viewport.y, ..area })
        } else {
            Self::OfPage(area)
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Shot {
    pub region: Region,
    /// From 0 to 1; PNG if `None`.
    pub jpeg_quality: Option<f64>,
}

pub async fn run(call: &Call, command: Capture, args: &Args) -> Result<Outcome> {
    match command {
        Capture::Screenshot { output: name } | Capture::ScreenshotTool { filename: Some(name) } => {
            let path = call.path(&name)?;
            let is_jpeg = path
                .extension()
                .is_some_and(|end| end.eq_ignore_ascii_case("jpg") || end.eq_ignore_ascii_case("jpeg"));
            let image = framed(call, &Framing::parse(args)?, is_jpeg.then_some(0.9), f64::INFINITY).await?;
            let saved = save(&path, &image).await?;
            Ok(Outcome::new(format!("Screenshot saved to {}", path.display()), saved))
        }
        Capture::ScreenshotTool { filename: None } => {
            let base64 = framed(call, &Framing::parse(args)?, None, MAX_INLINE_SIDE).await?;
            Ok(Outcome { image: Some(Image { mime: "image/png".into(), base64 }), ..Outcome::default() })
        }
        Capture::Pdf { output: name } | Capture::PdfTool { filename: Some(name) } => {
            let path = call.path(&name)?;
            let saved = save(&path, &pdf(call).await?).await?;
            Ok(Outcome::new(format!("PDF saved to {} ({} bytes)", path.display(), saved["bytes"]), saved))
        }
        Capture::PdfTool { filename: None } => pdf(call).await.map(Outcome::text),
    }
}

async fn save(path: &Path, base64: &str) -> Result<Value> {
    let bytes = BASE64_STANDARD.decode(base64).map_err(|error| {
        Error::new(Code::BrowserError, format!("the browser's capture makes no sense: {error}"))
    })?;
    let saved = json!({"path": path.display().to_string(), "bytes": bytes.len()});
    files::save(path, bytes, Readers::Usual).await?;
    Ok(saved)
}

/// A screenshot in base64, cut off at `max_side` device pixels.
pub async fn framed(
    call: &Call,
    framing: &Framing,
    jpeg_quality: Option<f64>,
    max_side: f64,
) -> Result<String> {
    let work = async {
        call.usable(&call.tab()).await?;
        if framing.annotate && jpeg_quality.is_some() {
            return Err(Error::invalid("an annotated screenshot is a PNG; name the file so"));
        }
        let (area, viewport) = choose_area(call, framing, max_side).await?;
        let image = screenshot(call, Shot { region: Region::showing(area, viewport), jpeg_quality }).await?;
        if framing.annotate { element::annotate(call, &image, area).await } else { Ok(image) }
    };
    work.await.map_err(|error: Error| error.context("failed to take screenshot"))
}

/// The part of the page to show, and the part that the viewport shows.
async fn choose_area(call: &Call, framing: &Framing, max_side: f64) -> Result<(Area, Area)> {
    let bounds = match &framing.selector {
        Some(selector) => Some(element::bounds(call, selector).await?),
        None => None,
    };
    let Metrics { viewport, page, ratio } = metrics(call).await?;
    let wanted = match bounds {
        Some(bounds) => bounds.placed(viewport).within(page),
        None if framing.full_page => page,
        None => viewport,
    };
    if wanted.width <= 0.0 || wanted.height <= 0.0 {
        return Err(Error::new(
            Code::NotActionable,
            "it lies outside the page; `scroll into-view` may bring it in",
        ));
    }
    let most = (max_side / ratio).floor();
    let area = Area { width: wanted.width.min(most), height: wanted.height.min(most), ..wanted };
    if area != wanted {
        let message = format!(
            "the image shows the first {}x{} of {}x{} CSS pixels; give a filename to save it all",
            area.width, area.height, wanted.width, wanted.height
        );
        call.notify(NoticeKind::Truncated, message);
    }
    Ok((area, viewport))
}

/// A PNG of `bounds`, which is measured from the viewport's corner and may reach beyond it.
pub async fn clipped(call: &Call, bounds: Area) -> Result<String> {
    let viewport = metrics(call).await?.viewport;
    screenshot(call, Shot { region: Region::showing(bounds.placed(viewport), viewport), jpeg_quality: None })
        .await
}

pub async fn metrics(call: &Call) -> Result<Metrics> {
    call.script(&call.tab(), "metrics", Value::Null).await
}

/// A picture of the call's tab, in base64.
pub async fn screenshot(call: &Call, shot: Shot) -> Result<String> {
    let mut params = json!({"context": call.tab()});
    if let Region::OfViewport(area) | Region::OfPage(area) = shot.region {
        params["origin"] =
            if matches!(shot.region, Region::OfPage(_)) { "document" } else { "viewport" }.into();
        params["clip"] = json!(area);
        params["clip"]["type"] = "box".into();
    }
    if let Some(quality) = shot.jpeg_quality {
        params["format"] = json!({"type": "image/jpeg", "quality": quality});
    }
    let reveal = async {
        tokio::time::sleep(HIDDEN_PATIENCE).await;
        let _ = call.pages.bidi().send("browsingContext.activate", json!({"context": call.tab()})).await;
        std::future::pending().await
    };
    let (tab, resizes) = (call.tab(), matches!(shot.region, Region::OfPage(_)));
    if resizes {
        call.script::<()>(&tab, "holdResizes", json!(call.remaining().as_millis())).await?;
    }
    let image = tokio::select! {
        image = capture(call, "browsingContext.captureScreenshot", params) => image,
        never = reveal => never,
    };
    if resizes {
        let _ = call.script_once::<()>(&tab, "releaseResizes", &Value::Null).await;
    }
    image
}

impl Pages {
    pub(super) async fn guard_resizes(&self) -> Result<()> {
        let script = json!({"functionDeclaration": crate::injected::GUARD_RESIZES, "sandbox": SANDBOX});
        self.bidi().send("script.addPreloadScript", script).await?;
        Ok(())
    }
}

/// The call's tab as a PDF, in base64.
pub async fn pdf(call: &Call) -> Result<String> {
    let params = json!({"context": call.tab(), "background": true});
    capture(call, "browsingContext.print", params).await.map_err(|error| error.context("failed to print PDF"))
}

/// A capture that a navigation overtakes fails or is never answered, so it is asked for again.
async fn capture(call: &Call, method: &str, params: Value) -> Result<String> {
    let tab = call.tab();
    let document = |state: &super::State| {
        state.navigation(&tab).map(|navigation| (navigation.id.clone(), navigation.phase == Phase::Started))
    };
    loop {
        call.pages.wait_for(|state| document(state).is_none_or(|(_, pending)| !pending).then_some(())).await;
        let before = document(&call.pages.state());
        let overtaken = call.pages.wait_for(|state| (document(state) != before).then_some(()));
        let answer = tokio::select! {
            biased;
            answer = call.send(method, params.clone()) => answer,
            () = overtaken => continue,
        };
        match answer.map(|mut answer| answer["data"].take()) {
            Ok(Value::String(data)) if !data.is_empty() => return Ok(data),
            Ok(_) => {
                return Err(Error::new(
                    Code::BrowserError,
                    "the browser gave no data; the page may be too large",
                ));
            }
            Err(error) if error.code == Code::BrowserError && document(&call.pages.state()) != before => {}
            Err(error) => return Err(error),
        }
    }
}
