//! `request ID`, and `wait response`.

use serde_json::{Value, json};

use crate::bidi::protocol::network::{Bytes, DataType};
use crate::blocking;
use crate::driver::BODY_BUDGET;
use crate::events::{MAX_ENTRIES, POSTED_BUDGET, Request};
use crate::files::{self, Readers};
use crate::handlers::job::Job;
use crate::network::{Glob, har};
use crate::secrets::MASK;
use crate::wire::{Code, Error, NoticeKind, Outcome, Result};

fn find(job: &Job, id: usize) -> Result<Request> {
    job.workspace.log().views(|views| {
        views.requests.latest.entries.iter().find(|request| request.id == id).cloned().ok_or_else(|| {
            let why = if (1..=views.requests.last_id).contains(&id) {
                format!(
                    "request {id} is no longer kept: only the latest {MAX_ENTRIES} of the running browser are"
                )
            } else {
                format!("there is no request {id}")
            };
            Error::invalid(format!("{why}; `requests --ids` lists them"))
        })
    })
}

pub async fn show(job: &Job, id: usize, reveals: bool) -> Result<Outcome> {
    let (request, browser) = (find(job, id)?, job.workspace.browser());
    let details = &request.details;
    let (mut text, mut data) =
        (format!("{}\ntype: {}", request.line_with_id(), request.kind), json!(request));
    let phases: Vec<_> =
        details.timings.phases().into_iter().filter_map(|(name, time)| Some((name, time?))).collect();
    let times = phases.iter().map(|(name, time)| format!("{name} {time}ms"));
    let times: Vec<_> = times.chain(details.is_from_cache.then(|| "from the cache".into())).collect();
    text += &format!("\ntiming: {}", if times.is_empty() { "none".into() } else { times.join(", ") });
    data["timing"] = phases.into_iter().collect();
    for (side, lines) in [("request", &details.request_headers), ("response", &details.response_headers)] {
        let headers = lines.lines().filter_map(|line| line.split_once(": "));
        let headers: Vec<_> = headers
            .map(|(name, value)| (name, if !reveals && har::holds_login(name) { MASK } else { value }))
            .collect();
        text += &format!("\n{side} headers:");
        text.extend(headers.iter().map(|(name, value)| format!("\n  {name}: {value}")));
        data[format!("{side}_headers")] =
            headers.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
    }
    data["posted"] = Value::Null;
    if details.has_body {
        browser.keep_bodies().await?;
        let posted = match details.posted.clone() {
            None => browser.body(request.hop.0.clone(), DataType::Request).await?,
            posted => posted,
        };
        text += &match masked(job, posted).await.map(Bytes::of) {
            Some(Bytes::String(posted)) => {
                data["posted"] = posted.as_str().into();
                format!("\nposted:\n{posted}")
            }
            Some(Bytes::Base64(posted)) => {
                data["posted_base64"] = posted.as_str().into();
                format!("\nposted, in base64:\n{posted}")
            }
            None => format!(
                "\nposted: not kept; it holds a file or is over 1 MiB, or later ones fill the {} MiB for them",
                POSTED_BUDGET >> 20
            ),
        };
    }
    Ok(Outcome::new(text, data))
}

/// The bytes of `body`, without any stored secret.
async fn masked(job: &Job, body: Option<Bytes>) -> Option<Vec<u8>> {
    let (body, mask) = (body?, job.network.vault.mask());
    let decode = move |body: Bytes| {
        let bytes = body.into_bytes()?;
        let masked = mask.bytes(&bytes).into_owned();
        Some((masked != bytes, masked))
    };
    let (has_changed, bytes) = blocking::if_large(body.size(), move || decode(body)).await?;
    if has_changed {
        job.call.notify(NoticeKind::Reformatted, "a stored secret in the body is masked");
    }
    Some(bytes)
}

pub async fn body(job: &Job, id: usize, output: Option<&str>) -> Result<Outcome> {
    let (request, browser) = (find(job, id)?, job.workspace.browser());
    let none =
        |why: String| Error::new(Code::InvalidState, format!("request {id} has no body to give: {why}"));
    browser.keep_bodies().await?;
    job.call.on_timeout(job.call.timed_out(" waiting for the response to end"));
    let body = match (&request.error, request.status) {
        (Some(error), None) => return Err(none(format!("it failed with {error}"))),
        // The browser would give that of the redirect's end.
        (_, Some(301..=303 | 307 | 308)) => return Err(none("it was redirected".into())),
        (_, Some(204 | 205)) => Some(Bytes::default()),
        _ => browser.body(request.hop.0, DataType::Response).await?,
    };
    let bytes = masked(job, body).await.ok_or_else(|| {
        none(match browser.keeps_bodies_cheaply() {
            true => format!("it was dropped; an open tab keeps its latest {} MiB, and none that was cut short or came from memory", BODY_BUDGET >> 20),
            false => "it was dropped, or came before the first `requests --ids`, `request` or `har start`, from which on this browser keeps them".into(),
        })
    })?;
    let size = bytes.len();
    if let Some(output) = output {
        let path = job.path(output)?;
        files::save(&path, bytes, Readers::Owner).await?;
        return Ok(Outcome::new(
            format!("Body saved to {output} ({size} bytes)"),
            json!({"path": path.display().to_string(), "bytes": size}),
        ));
    }
    let not_text = |_| {
        Error::invalid(format!(
            "the body of {size} bytes is not UTF-8 text; `request {id} --body -o FILE` saves it"
        ))
    };
    String::from_utf8(bytes).map(Outcome::text).map_err(not_text)
}

/// The first response that matches, of those that have come since the last action began or come now.
pub async fn wait_for_response(job: &Job, pattern: &str) -> Result<Outcome> {
    let (glob, log) = (Glob::or_part(pattern)?, job.workspace.log());
    let since = log.views(|views| views.requests.actions);
    let is_wanted = |request: &&Request| request.answered_after >= Some(since) && glob.matches(&request.url);
    let mut found = None;
    let arrival = job.workspace.wait_until(|_| {
        found = log.views(|views| views.requests.latest.entries.iter().find(is_wanted).cloned());
        found.is_some()
    });
    let _ = tokio::time::timeout_at(job.call.deadline, arrival).await;
    found.map(|request| Outcome::new(request.line_with_id(), json!(request))).ok_or_else(|| {
        let last = log.views(|views| {
            views.requests.latest.entries.iter().rfind(|it| glob.matches(&it.url)).map(Request::line_with_id)
        });
        let hint = last.map(|line| format!("; the last request that matches is {line}")).unwrap_or_default();
        job.call.timed_out(format!(
            " waiting for a response matching {pattern:?} since the last action began{hint}"
        ))
    })
}
