//! The phones and tablets that `device` knows.

use serde_json::json;

use crate::handlers::job::Job;
use crate::model::Viewport;
use crate::wire::{Error, Outcome, Result};

const IPHONE: &str = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 \
    (KHTML, like Gecko) Version/18.6 Mobile/15E148 Safari/604.1";
const IPAD: &str = "Mozilla/5.0 (iPad; CPU OS 18_6 like Mac OS X) AppleWebKit/605.1.15 \
    (KHTML, like Gecko) Version/18.6 Mobile/15E148 Safari/604.1";
// Chrome on Android gives this version and model on every device.
const ANDROID_PHONE: &str = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 \
    (KHTML, like Gecko) Chrome/156.0.0.0 Mobile Safari/537.36";
const ANDROID_TABLET: &str = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 \
    (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36";

const TOUCH_POINTS: u32 = 5;

/// Its screen is upright, in CSS pixels.
struct Device {
    name: &'static str,
    width: usize,
    height: usize,
    ratio: f64,
    user_agent: &'static str,
}

const DEVICES: [Device; 8] = [
    Device { name: "iphone-se", width: 375, height: 667, ratio: 2.0, user_agent: IPHONE },
    Device { name: "iphone-15", width: 393, height: 852, ratio: 3.0, user_agent: IPHONE },
    Device { name: "iphone-15-pro-max", width: 430, height: 932, ratio: 3.0, user_agent: IPHONE },
    Device { name: "ipad", width: 820, height: 1180, ratio: 2.0, user_agent: IPAD },
    Device { name: "ipad-pro", width: 1024, height: 1366, ratio: 2.0, user_agent: IPAD },
    Device { name: "pixel-8", width: 412, height: 915, ratio: 2.625, user_agent: ANDROID_PHONE },
    Device { name: "galaxy-s24", width: 360, height: 780, ratio: 3.0, user_agent: ANDROID_PHONE },
    Device { name: "pixel-tablet", width: 800, height: 1280, ratio: 2.0, user_agent: ANDROID_TABLET },
];

pub fn list() -> Outcome {
    let line = |it: &Device| format!("{} {}x{} (DPR: {:?})", it.name, it.width, it.height, it.ratio);
    let data = |it: &Device| json!({"name": it.name, "width": it.width, "height": it.height, "devicePixelRatio": it.ratio, "userAgent": it.user_agent});
    Outcome::new(DEVICES.each_ref().map(line).join("\n"), DEVICES.iter().map(data).collect())
}

/// Without a name, it goes back to the browser's own screen and user agent.
pub async fn set(job: &Job, name: Option<&str>, is_landscape: bool) -> Result<String> {
    let device = name.map(named).transpose()?;
    let viewport = device.map(|it| {
        let (width, height) = if is_landscape { (it.height, it.width) } else { (it.width, it.height) };
        Viewport { width, height, ratio: Some(it.ratio) }
    });
    job.emulator
        .change(|emulation| {
            emulation.viewport = viewport;
            emulation.user_agent = device.map(|it| it.user_agent.into());
            emulation.touch_points = device.map(|_| TOUCH_POINTS);
        })
        .await?;
    Ok(match device.zip(viewport) {
        Some((Device { name, ratio, .. }, Viewport { width, height, .. })) => {
            format!("Device set to {name}: {width}x{height} (DPR: {ratio:?})")
        }
        None => "Device emulation removed".into(),
    })
}

/// Takes a name as people write it too, such as `iPhone 15`.
fn named(given: &str) -> Result<&'static Device> {
    let name = given.trim().to_lowercase().replace(' ', "-");
    DEVICES.iter().find(|device| device.name == name).ok_or_else(|| {
        let names = DEVICES.each_ref().map(|device| device.name).join(", ");
        Error::invalid(format!("unknown device {given:?}: use {names}"))
    })
}
