//! Screenshots and PDFs.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::job::Job;
use crate::blocking;
use crate::command::{Capture, Framing, Paper};
use crate::driver::{Metrics, Shot};
use crate::files::{self, Readers};
use crate::model::Area;
use crate::wire::{Args, Code, Error, Image, NoticeKind, Outcome, Result};

/// Models refuse an image with a longer side once a conversation holds many, and one with a longer base64.
const MAX_INLINE_SIDE: f64 = 2000.0;
const MAX_INLINE_BYTES: usize = 5_000_000;

/// More of a page than this could not be read after scaling.
const MAX_SCALED_SIDE: f64 = 8000.0;

pub async fn run(job: &Job, command: Capture, args: &Args) -> Result<Outcome> {
    match command {
        Capture::Screenshot { output: name } | Capture::ScreenshotTool { filename: Some(name) } => {
            let path = job.path(&name)?;
            let is_jpeg = path
                .extension()
                .is_some_and(|end| end.eq_ignore_ascii_case("jpg") || end.eq_ignore_ascii_case("jpeg"));
            let image = screenshot(job, &Framing::parse(args)?, is_jpeg.then_some(0.9)).await?;
            let saved = save(&path, image).await?;
            Ok(Outcome::new(format!("Screenshot saved to {}", path.display()), saved))
        }
        Capture::ScreenshotTool { filename: None } => {
            Ok(Outcome { image: Some(inline(job, &Framing::parse(args)?).await?), ..Outcome::default() })
        }
        Capture::Pdf { output: name } | Capture::PdfTool { filename: Some(name) } => {
            let path = job.path(&name)?;
            let saved = save(&path, pdf(job, args).await?).await?;
            Ok(Outcome::new(format!("PDF saved to {} ({} bytes)", path.display(), saved["bytes"]), saved))
        }
        Capture::PdfTool { filename: None } => pdf(job, args).await.map(Outcome::text),
    }
}

async fn save(path: &Path, base64: String) -> Result<Value> {
    let bytes = blocking::if_large(base64.len(), || BASE64_STANDARD.decode(base64)).await;
    let bytes = bytes.map_err(|error| {
        Error::new(Code::BrowserError, format!("the browser's capture makes no sense: {error}"))
    })?;
    let saved = json!({"path": path.display().to_string(), "bytes": bytes.len()});
    files::save(path, bytes, Readers::Usual).await?;
    Ok(saved)
}

async fn pdf(job: &Job, args: &Args) -> Result<String> {
    let paper = checked(Paper::parse(args)?)?;
    job.frame.tab().pdf(&job.call, paper).await.map_err(|error| error.context("failed to print PDF"))
}

/// Refuses what endpoints would each treat in their own way, and gives each page range an item of its own.
fn checked(mut paper: Paper) -> Result<Paper> {
    if paper.scale.is_some_and(|scale| !(0.1..=2.0).contains(&scale)) {
        return Err(Error::invalid("invalid scale: use 0.1 to 2"));
    }
    let shorter_side = paper.page_width.unwrap_or(21.59).min(paper.page_height.unwrap_or(27.94));
    if !(0.0..shorter_side / 2.0).contains(&paper.margin.unwrap_or(1.0)) {
        return Err(Error::invalid(
            "invalid margin or page size: they are centimetres, and must leave room to print",
        ));
    }
    if let Some(ranges) = &mut paper.page_ranges {
        *ranges = ranges.iter().flat_map(|list| list.split(',')).map(|range| range.trim().into()).collect();
    }
    Ok(paper)
}

/// In base64.
pub async fn screenshot(job: &Job, framing: &Framing, jpeg_quality: Option<f64>) -> Result<String> {
    Ok(take(job, framing, jpeg_quality, f64::INFINITY).await?.base64)
}

/// A screenshot that a model accepts.
async fn inline(job: &Job, framing: &Framing) -> Result<Image> {
    let Taken { base64, area, ratio } = take(job, framing, None, MAX_SCALED_SIDE).await?;
    let scale = ratio.min(MAX_INLINE_SIDE / area.width.max(area.height));
    let [width, height] = [area.width, area.height].map(|side| (side * scale).round().max(1.0));
    if scale != 1.0 {
        let message = format!(
            "the image is {width}x{height} for {:.0}x{:.0} CSS pixels; multiply its coordinates by {:.3}",
            area.width,
            area.height,
            scale.recip()
        );
        job.call.notify(NoticeKind::Other, message);
    }
    if scale == ratio && base64.len() <= MAX_INLINE_BYTES {
        return Ok(Image { mime: "image/png".into(), base64 });
    }
    job.frame.tab().shrink(&job.call, &base64, (width, height), MAX_INLINE_BYTES).await
}

struct Taken {
    base64: String,
    /// The part of the page that it shows.
    area: Area,
    /// Its pixels to a CSS pixel.
    ratio: f64,
}

/// A screenshot, cut off at `max_side` device pixels.
async fn take(job: &Job, framing: &Framing, jpeg_quality: Option<f64>, max_side: f64) -> Result<Taken> {
    let (call, tab) = (&job.call, job.frame.tab());
    let work = async {
        tab.main_frame().usable(call).await?;
        if framing.annotate && jpeg_quality.is_some() {
            return Err(Error::invalid("an annotated screenshot is a PNG; name the file so"));
        }
        let (area, metrics) = choose_area(job, framing, max_side).await?;
        let image =
            tab.screenshot(call, Shot { region: tab.region_showing(area, metrics)?, jpeg_quality }).await?;
        let base64 =
            if framing.annotate { tab.main_frame().annotate(call, &image, area).await? } else { image };
        Ok(Taken { base64, area, ratio: metrics.ratio })
    };
    work.await.map_err(|error: Error| error.context("failed to take screenshot"))
}

/// The part of the page to show, and the page's measures.
async fn choose_area(
    Job { call, frame, .. }: &Job,
    framing: &Framing,
    max_side: f64,
) -> Result<(Area, Metrics)> {
    let bounds = match &framing.selector {
        Some(selector) => Some(frame.select(selector)?.bounds(call).await?),
        None => None,
    };
    let metrics @ Metrics { viewport, page, ratio, .. } = frame.tab().metrics(call).await?;
    let wanted = match bounds {
        Some(bounds) => bounds.in_page(viewport).intersection(page),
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
    Ok((area, metrics))
}
