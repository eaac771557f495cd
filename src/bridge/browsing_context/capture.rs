//! Screenshots and PDFs.

use serde::Deserialize;
use serde_json::{Number, Value};

use super::geometry::Rect;
use super::measure;
use crate::bidi::CAPTURE_RETRY_PAUSES;
use crate::bridge::cdp::error::{ChromeError, Refusal};
use crate::bridge::cdp::page;
use crate::bridge::error::{Code, Error, Result, invalid, refused_as, unsupported};
use crate::bridge::ids::{FrameId, SessionId};
use crate::bridge::json::single_field;
use crate::bridge::params::require;
use crate::bridge::script::shared_reference::SharedReference;
use crate::bridge::state::Bridge;

const CM_PER_INCH: f64 = 2.54;

/// The specification's smallest side of a page, in centimetres: one point.
const MIN_PAPER_SIDE: f64 = 0.0352;

/// The session of a tab. `unsupported_for_frames` names the operation if the context is a frame.
fn tab_session(bridge: &Bridge, context: &FrameId, unsupported_for_frames: &str) -> Result<SessionId> {
    let state = bridge.state();
    if state.contexts.get(context)?.parent.is_some() {
        return Err(unsupported(unsupported_for_frames));
    }
    state.session_of(context)
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Origin {
    #[default]
    Viewport,
    Document,
}

#[derive(Deserialize)]
struct ImageFormat {
    r#type: String,
    quality: Option<f64>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Clip {
    Box(Rect),
    Element { element: SharedReference },
}

#[derive(Deserialize)]
pub struct Screenshot {
    context: FrameId,
    #[serde(default)]
    origin: Origin,
    format: Option<ImageFormat>,
    clip: Option<Clip>,
}

pub async fn screenshot(
    bridge: &Bridge,
    Screenshot { context, origin, format, clip }: Screenshot,
) -> Result<Value> {
    let session = tab_session(bridge, &context, "a screenshot of a frame")?;
    let mut command = page::CaptureScreenshot { optimize_for_speed: true, ..Default::default() };
    if let Some(ImageFormat { r#type, quality }) = format {
        let name = r#type.strip_prefix("image/").filter(|name| ["png", "jpeg", "webp"].contains(name));
        let name = name.ok_or_else(|| invalid(format!("{type} is not a supported image format")))?;
        require(quality.is_none_or(|it| (0.0..=1.0).contains(&it)), "quality must be between 0 and 1")?;
        command.format = Some(name.into());
        command.quality = quality.map(|quality| (quality * 100.0).round() as i64);
    }
    if origin == Origin::Document || clip.is_some() {
        let metrics = bridge.cdp.send(&session, page::GetLayoutMetrics {}).await?;
        let area = area_to_capture(bridge, &context, &metrics, origin, clip).await?;
        let Rect { x, y, width, height } = area;
        command.clip = Some(page::Clip { x, y, width, height, scale: 1.0 });
        // Capturing beyond the viewport lays the page out anew, which is slow and which the page can see.
        command.capture_beyond_viewport = Some(!measure::viewport(&metrics).contains(area));
    }
    // Beyond the viewport, the likely cause is the picture's size, and each attempt is slow.
    let delays: &[_] =
        if command.capture_beyond_viewport == Some(true) { &[] } else { &CAPTURE_RETRY_PAUSES };
    let mut reply = bridge.cdp.send(&session, command.clone()).await;
    for &delay in delays {
        if !matches!(reply, Err(ChromeError::Refused { reason: Refusal::NoPicture, .. })) {
            break;
        }
        tokio::time::sleep(delay).await;
        reply = bridge.cdp.send(&session, command.clone()).await;
    }
    Ok(single_field("data", reply.map_err(refused_as(Code::UnableToCaptureScreen))?.data))
}

/// The area is in the document's coordinates.
async fn area_to_capture(
    bridge: &Bridge,
    context: &FrameId,
    metrics: &page::LayoutMetrics,
    origin: Origin,
    clip: Option<Clip>,
) -> Result<Rect> {
    let viewport = measure::viewport(metrics);
    let page::ContentSize { width, height } = metrics.css_content_size;
    let bounds = match origin {
        Origin::Viewport => viewport,
        Origin::Document => Rect { x: 0.0, y: 0.0, width, height },
    };
    let area = match clip {
        None => bounds,
        Some(Clip::Box(rect)) => rect.normalized().translated(bounds.x, bounds.y).intersection(bounds),
        Some(Clip::Element { element }) => {
            let corners = measure::element_boxes(bridge, context, &element).await?.into_iter().flatten();
            Rect::around(corners).translated(viewport.x, viewport.y).intersection(bounds)
        }
    };
    if area.is_empty() {
        return Err(Error::new(Code::UnableToCaptureScreen, "the area to capture is empty"));
    }
    Ok(area)
}

/// In centimetres.
#[derive(Default, Deserialize)]
struct Margin {
    top: Option<f64>,
    right: Option<f64>,
    bottom: Option<f64>,
    left: Option<f64>,
}

/// In centimetres.
#[derive(Default, Deserialize)]
struct Paper {
    width: Option<f64>,
    height: Option<f64>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Orientation {
    Portrait,
    Landscape,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a page range is a number or a string")]
enum PageRange {
    Page(Number),
    Range(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Print {
    context: FrameId,
    background: Option<bool>,
    margin: Option<Margin>,
    orientation: Option<Orientation>,
    page: Option<Paper>,
    #[serde(default)]
    page_ranges: Vec<PageRange>,
    scale: Option<f64>,
    shrink_to_fit: Option<bool>,
}

pub async fn print(bridge: &Bridge, params: Print) -> Result<Value> {
    let session = tab_session(bridge, &params.context, "printing a frame")?;
    let margin = params.margin.unwrap_or_default();
    let paper = params.page.unwrap_or_default();
    let is_too_small = [paper.width, paper.height].into_iter().flatten().any(|side| side < MIN_PAPER_SIDE);
    require(!is_too_small, "a page's width and height must be at least one point")?;
    let inches = |centimetres: Option<f64>| centimetres.map(|length| length / CM_PER_INCH);
    let ranges = params.page_ranges.into_iter().map(|range| match range {
        PageRange::Page(number) => number.to_string(),
        PageRange::Range(range) => range,
    });
    let command = page::PrintToPdf {
        print_background: params.background,
        landscape: params.orientation == Some(Orientation::Landscape),
        margin_top: inches(margin.top),
        margin_right: inches(margin.right),
        margin_bottom: inches(margin.bottom),
        margin_left: inches(margin.left),
        paper_width: inches(paper.width),
        paper_height: inches(paper.height),
        page_ranges: ranges.collect::<Vec<_>>().join(","),
        scale: params.scale,
        prefer_css_page_size: params.shrink_to_fit.map(|shrink| !shrink),
    };
    match bridge.cdp.send(&session, command).await {
        Ok(pdf) => Ok(single_field("data", pdf.data)),
        Err(ChromeError::Refused { reason: Refusal::EmptyPrintArea, message }) => {
            Err(Error::new(Code::UnsupportedOperation, message))
        }
        Err(error @ ChromeError::Refused { reason: Refusal::PrintFailed, .. }) => Err(error.into()),
        Err(error) => Err(refused_as(Code::InvalidArgument)(error)),
    }
}
