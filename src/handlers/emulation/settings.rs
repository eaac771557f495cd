//! Media queries, the position, the locale, permissions, the network, init scripts and the directory for downloads.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use super::device;
use crate::bidi::protocol::emulation::{Coordinates, Throttle};
use crate::command::Emulate;
use crate::driver::as_function;
use crate::files;
use crate::handlers::job::Job;
use crate::model::urls;
use crate::wire::{Code, Error, NoticeKind, Outcome, Result};

/// Vibium's name for each, and that of CSS.
pub const MEDIA_FEATURES: [(&str, &str); 4] = [
    ("colorScheme", "prefers-color-scheme"),
    ("reducedMotion", "prefers-reduced-motion"),
    ("forcedColors", "forced-colors"),
    ("contrast", "prefers-contrast"),
];

pub async fn run(job: &Job, command: Emulate) -> Result<Outcome> {
    let emulator = &job.emulator;
    let text = match command {
        Emulate::Devices {} => return Ok(device::list()),
        Emulate::Device { name, landscape, reset } => {
            if name.is_some() == reset {
                return Err(Error::invalid("give either a device's name or --reset"));
            }
            device::set(job, name.as_deref(), landscape).await?
        }
        Emulate::Media { media, color_scheme, reduced_motion, forced_colors, contrast } => {
            let features: Vec<_> =
                MEDIA_FEATURES.iter().zip([color_scheme, reduced_motion, forced_colors, contrast]).collect();
            let given = features.iter().filter(|(_, value)| value.is_some()).map(|((name, _), _)| *name);
            let names: Vec<_> = media.iter().map(|_| "media").chain(given).collect();
            if names.is_empty() {
                return Err(Error::invalid("at least one media feature override is required"));
            }
            let features = features.into_iter().filter_map(|(&(_, css), value)| Some((css.into(), value?)));
            set_media(job, media, features.collect()).await?;
            format!("Media emulation applied: [{}]", names.join(" "))
        }
        Emulate::Geolocation { latitude, longitude, accuracy } => {
            if latitude.abs() > 90.0 || longitude.abs() > 180.0 || accuracy < 0.0 {
                let rule = "latitude is from -90 to 90, longitude from -180 to 180, and accuracy 0 or more";
                return Err(Error::invalid(format!("invalid position: {rule}")));
            }
            emulator
                .change(|emulation| {
                    emulation.geolocation = Some(Coordinates { latitude, longitude, accuracy })
                })
                .await?;
            for (origin, states) in emulator.settings().permissions {
                if let Some(state) = states.get("geolocation").filter(|state| *state != "granted") {
                    let message = format!("the permission geolocation is still set to {state} for {origin}");
                    job.call.notify(NoticeKind::Other, message);
                }
            }
            format!("Geolocation set to ({latitude:.6}, {longitude:.6})")
        }
        Emulate::Locale { locale, reset } => {
            if locale.is_some() == reset {
                return Err(Error::invalid("give either a language tag or --reset"));
            }
            if let Some(tag) = locale.as_deref().filter(|tag| !is_language_tag(tag)) {
                return Err(Error::invalid(format!("invalid locale {tag:?}: use a tag such as de or pt-BR")));
            }
            emulator.change(|emulation| emulation.locale.clone_from(&locale)).await?;
            locale.map_or("Locale override removed".into(), |tag| format!("Locale set to {tag}"))
        }
        Emulate::Permission { name, state, origin } => {
            let origin = match origin {
                Some(given) => urls::parse_origin(&given)?,
                None => urls::parse_origin(&job.frame.tab().url())
                    .map_err(|_| Error::invalid("the page is on no web site; give --origin"))?,
            };
            let text = format!("Permission {name} set to {state} for {origin}");
            // Browsers keep one state for both, and Chrome sets it only by this name.
            let name = if name == "push" { "notifications".into() } else { name };
            emulator
                .change(|emulation| {
                    drop(emulation.permissions.entry(origin).or_default().insert(name, state))
                })
                .await
                .map_err(|error| error.context("failed to set permission"))?;
            text
        }
        Emulate::Offline { state } => {
            emulator.change(|emulation| emulation.offline = state).await?;
            format!("Offline mode {}", if state { "on" } else { "off" })
        }
        Emulate::Throttle { preset, latency, download, upload } => {
            let throttle = throttle_of(preset.as_deref(), latency, [download, upload])?;
            job.workspace.browser().require_bridge("throttling")?;
            emulator.change(|emulation| emulation.throttle = throttle).await?;
            let speed = |kbps: Option<u32>| kbps.map_or("unlimited".into(), |kbps| format!("{kbps} kbit/s"));
            throttle.map_or("Throttling off".into(), |it| {
                format!(
                    "Network throttled: {}ms latency, {} down, {} up",
                    it.latency_ms,
                    speed(it.download_kbps),
                    speed(it.upload_kbps)
                )
            })
        }
        Emulate::InitScript { script, file } => {
            let source = match (script, file) {
                (Some(source), None) => source,
                (None, Some(file)) => files::read_text(&job.path(&file)?).await?,
                _ => return Err(Error::invalid("give either a script or --file")),
            };
            add_init_script(job, source).await.map_err(|error| error.context("failed to add init script"))?;
            "Init script added; it runs from the next navigation on".into()
        }
        Emulate::ClearInitScripts {} => {
            emulator.change(|emulation| emulation.init_scripts.clear()).await?;
            "Init scripts removed".into()
        }
        Emulate::DownloadDir { path } => {
            let path = job.path(&path)?;
            let check =
                |path: &Path| std::fs::create_dir_all(path).and_then(|()| tempfile::tempfile_in(path));
            files::on_file("save downloads in", &path, check).await?;
            emulator.change(|emulation| emulation.download_dir = Some(path.clone())).await?;
            format!("Download directory set to {}", path.display())
        }
    };
    Ok(Outcome::text(text))
}

/// Whether it has the shape of one. The browser judges the rest.
fn is_language_tag(tag: &str) -> bool {
    let is_subtag =
        |part: &str| (1..=8).contains(&part.len()) && part.chars().all(|c| c.is_ascii_alphanumeric());
    tag.split('-').all(is_subtag)
        && (2..=3).contains(&tag.chars().take_while(char::is_ascii_alphabetic).count())
}

/// The options overrule the preset. `None` ends throttling.
fn throttle_of(
    preset: Option<&str>,
    latency: Option<Duration>,
    speeds: [Option<usize>; 2],
) -> Result<Option<Throttle>> {
    let has_options = latency.is_some() || speeds != [None; 2];
    let of = |latency_ms, down, up| Throttle { latency_ms, download_kbps: Some(down), upload_kbps: Some(up) };
    let base = match preset {
        Some("3g") => of(2000, 400, 400),
        Some("slow-4g") => of(563, 1440, 675),
        Some("fast-4g") => of(165, 8100, 1350),
        Some(_) if !has_options => return Ok(None),
        None if has_options => Throttle::default(),
        _ => {
            return Err(Error::invalid(
                "give a preset, some of --latency, --download and --upload, or off alone",
            ));
        }
    };
    if speeds.contains(&Some(0)) {
        return Err(Error::invalid("a speed is 1 kbit/s or more; `offline` cuts the network off"));
    }
    let [download, upload] = speeds.map(|kbps| kbps.map(|kbps| kbps.try_into().unwrap_or(u32::MAX)));
    Ok(Some(Throttle {
        latency_ms: latency.map_or(base.latency_ms, |time| time.as_millis().try_into().unwrap_or(u32::MAX)),
        download_kbps: download.or(base.download_kbps),
        upload_kbps: upload.or(base.upload_kbps),
    }))
}

/// Adds to the overrides that are already in force. An empty value ends one.
pub async fn set_media(job: &Job, kind: Option<String>, features: BTreeMap<String, String>) -> Result<()> {
    job.emulator
        .change(|emulation| {
            emulation.media_type = kind.or(emulation.media_type.take()).filter(|kind| !kind.is_empty());
            emulation.media_features.extend(features);
            // CSS no longer has this value for the colour scheme, so it ends the override.
            emulation.media_features.retain(|name, value| {
                !value.is_empty() && (name != "prefers-color-scheme" || value != "no-preference")
            });
        })
        .await
}

pub async fn add_init_script(job: &Job, source: String) -> Result<()> {
    if let Some(reason) = job.frame.syntax_error(&job.call, &as_function(&source)).await? {
        return Err(Error::new(Code::ScriptError, reason));
    }
    job.emulator.change(|emulation| emulation.init_scripts.push(source)).await
}
