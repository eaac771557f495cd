//! Screenshots and PDFs.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::job::Job;
use crate::blocking;
use crate::command::{Capture, Framing};
use crate::driver::{Metrics, Shot};
use crate::files::{self, Readers};
use crate::model::Area;
use crate::wire::{Args, Code, Error, Image, NoticeKind, Outcome, Result};

/// Models refuse an image with a longer side.
const MAX_INLINE_SIDE: f64 = 8000.0;

pub async fn run(job: &Job, command: Capture, args: &Args) -> Result<Outcome> {
    match command {
        Capture::Screenshot { output: name } | Capture::ScreenshotTool { filename: Some(name) } => {
            let path = job.path(&name)?;
            let is_jpeg = path
                .extension()
                .is_some_and(|end| end.eq_ignore_ascii_case("jpg") || end.eq_ignore_ascii_case("jpeg"));
            let image =
                screenshot(job, &Framing::parse(args)?, is_jpeg.then_some(0.9), f64::INFINITY).await?;
            let saved = save(&path, image).await?;
            Ok(Outcome::new(format!("Screenshot saved to {}", path.display()), saved))
        }
        Capture::ScreenshotTool { filename: None } => {
            let base64 = screenshot(job, &Framing::parse(args)?, None, MAX_INLINE_SIDE).await?;
            Ok(Outcome { image: Some(Image { mime: "image/png".into(), base64 }), ..Outcome::default() })
        }
        Capture::Pdf { output: name } | Capture::PdfTool { filename: Some(name) } => {
            let path = job.path(&name)?;
            let saved = save(&path, pdf(job).await?).await?;
            Ok(Outcome::new(format!("PDF saved to {} ({} bytes)", path.display(), saved["bytes"]), saved))
        }
        Capture::PdfTool { filename: None } => pdf(job).await.map(Outcome::text),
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

async fn pdf(job: &Job) -> Result<String> {
    job.frame.tab().pdf(&job.call).await.map_err(|error| error.context("failed to print PDF"))
}

/// A screenshot in base64, cut off at `max_side` device pixels.
pub async fn screenshot(
    job: &Job,
    framing: &Framing,
    jpeg_quality: Option<f64>,
    max_side: f64,
) -> Result<String> {
    let (call, tab) = (&job.call, job.frame.tab());
    let work = async {
        tab.main_frame().usable(call).await?;
        if framing.annotate && jpeg_quality.is_some() {
            return Err(Error::invalid("an annotated screenshot is a PNG; name the file so"));
        }
        let (area, metrics) = choose_area(job, framing, max_side).await?;
        let image =
            tab.screenshot(call, Shot { region: tab.region_showing(area, metrics)?, jpeg_quality }).await?;
        if framing.annotate { tab.main_frame().annotate(call, &image, area).await } else { Ok(image) }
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
