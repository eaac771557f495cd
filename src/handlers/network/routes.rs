//! `route`, `routes` and `unroute`.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use serde_json::json;

use super::header::parse_header;
use crate::command::{RouteOptions, Routes};
use crate::files;
use crate::handlers::job::Job;
use crate::network::{Action, Glob, MAX_BODY, Recorded, Responses, Route, har};
use crate::wire::{Args, Error, NoticeKind, Outcome, Result};

const MAX_ROUTES: usize = 1000;

pub async fn run(job: &Job, command: Routes, args: &Args) -> Result<Outcome> {
    match command {
        Routes::Add { pattern } => {
            add(job, Glob::parse(pattern.as_deref().unwrap_or("**"))?, RouteOptions::parse(args)?).await
        }
        Routes::List {} => Ok(job.network.rules(|rules| list(&rules.routes))),
        Routes::Remove { pattern } => {
            let is_meant =
                |route: &mut Route| pattern.as_ref().is_none_or(|pattern| route.glob.text == *pattern);
            let count = job
                .network
                .change(&job.workspace, |rules| rules.routes.extract_if(.., is_meant).count())
                .await?;
            match pattern {
                Some(pattern) if count == 0 => {
                    Err(Error::invalid(format!("no route has the glob {pattern:?}; `routes` lists them")))
                }
                _ => Ok(Outcome::new(format!("Removed {count} route(s)"), json!({"removed": count}))),
            }
        }
    }
}

fn action_of(options: &RouteOptions) -> Result<Action> {
    let RouteOptions {
        status, body, file, content_type, header, abort, delay, har, not_found, times, ..
    } = options;
    let responds =
        status.is_some() || body.is_some() || file.is_some() || content_type.is_some() || header.is_some();
    let problem = if usize::from(responds) + usize::from(*abort) + usize::from(har.is_some()) > 1 {
        "give only one of --abort, --har, and the options of a response"
    } else if body.is_some() && file.is_some() {
        "give --body or --file, not both"
    } else if not_found.is_some() && har.is_none() {
        "--not-found needs --har"
    } else if status.is_some_and(|status| !(200..=599).contains(&status)) {
        "invalid status value: use 200 to 599"
    } else if *times == Some(0) {
        "invalid times value: use 1 or more"
    } else {
        return Ok(match har {
            Some(file) => {
                Action::Replay { file: file.clone(), falls_back: not_found.as_deref() == Some("fallback") }
            }
            None if *abort => Action::Abort,
            None if delay.is_some() && !responds => Action::Continue,
            None => Action::Respond,
        });
    };
    Err(Error::invalid(problem))
}

async fn add(job: &Job, glob: Glob, options: RouteOptions) -> Result<Outcome> {
    let action = action_of(&options)?;
    if job.network.rules(|rules| rules.routes.len()) >= MAX_ROUTES {
        return Err(Error::invalid(format!(
            "a session has at most {MAX_ROUTES} routes; `unroute` removes some"
        )));
    }
    let method = options.method.as_deref().map(str::to_ascii_uppercase);
    if method.as_ref().is_some_and(|method| hyper::Method::from_bytes(method.as_bytes()).is_err()) {
        return Err(Error::invalid("invalid method value: use one, such as GET or POST"));
    }
    let (times, delay_ms) = (options.times, options.delay.unwrap_or_default().as_millis() as u64);
    let file = options.har.as_ref().or(options.file.as_ref()).map(|file| job.path(file)).transpose()?;
    let (kind, (tell, told)) = (action.clone(), mpsc::sync_channel(1));
    let fill = move |responses: &mut Responses| match (kind, file) {
        (Action::Replay { .. }, Some(file)) => {
            match har::import(&file, responses).map_err(|reason| Error::io("read", &file, reason))? {
                (0, _) => Err(Error::io("replay", &file, "it has no entries")),
                (_, without_body) => Ok(_ = tell.send(without_body)),
            }
        }
        (Action::Respond, file) => respond(responses, options, file),
        _ => Ok(()),
    };
    let mut added = String::new();
    let make = |id, responses| {
        let route =
            Route { id, glob, method, times, hits: 0, delay_ms, action, responses, played: HashSet::new() };
        added = describe(&route);
        route
    };
    job.network.add_route(&job.workspace, fill, make).await?;
    if let Ok(count @ 1..) = told.try_recv() {
        job.call.notify(
            NoticeKind::Truncated,
            format!("the file lacks the bodies of {count} responses, which are replayed empty"),
        );
    }
    Ok(Outcome::text(format!("Route added: {added}")))
}

/// It blocks.
fn respond(responses: &mut Responses, options: RouteOptions, file: Option<PathBuf>) -> Result<()> {
    let mut headers =
        options.header.iter().flatten().map(|line| parse_header(line)).collect::<Result<Vec<_>>>()?;
    let text = options.body.unwrap_or_default();
    let is_typed = |(name, _): &(String, String)| name.eq_ignore_ascii_case("content-type");
    if options.content_type.is_some() || !headers.iter().any(is_typed) {
        headers.retain(|header| !is_typed(header));
        let kind = options.content_type.unwrap_or_else(|| type_of(&text, file.as_deref()));
        headers.push(parse_header(&format!("Content-Type: {kind}"))?);
    }
    let mut body = text.into_bytes();
    if let Some(file) = &file {
        let mut read = || {
            files::refuse_special(file)
                .and_then(|()| std::fs::File::open(file)?.take(MAX_BODY as u64 + 1).read_to_end(&mut body))
        };
        read().map_err(|reason| Error::io("read", file, reason))?;
    }
    let response = Recorded { status: options.status.unwrap_or(200), headers, ..Recorded::default() };
    responses
        .add(response, &body)
        .map_err(|reason| Error::invalid(format!("cannot keep the response: {reason}")))
}

fn type_of(text: &str, file: Option<&Path>) -> String {
    match file {
        Some(file) => mime_guess::from_path(file).first_or_octet_stream().to_string(),
        None if text.trim_start().starts_with(['{', '[']) => "application/json".into(),
        None if text.trim_start().starts_with('<') => "text/html; charset=utf-8".into(),
        None => "text/plain; charset=utf-8".into(),
    }
}

fn action_text(route: &Route) -> String {
    match &route.action {
        Action::Abort => "abort".into(),
        Action::Continue => "continue".into(),
        Action::Respond => route.responses.first().map_or(0, |response| response.status).to_string(),
        Action::Replay { file, .. } => format!("{file} ({} responses)", route.responses.len()),
    }
}

fn describe(route: &Route) -> String {
    let method = route.method.as_ref().map(|method| format!("{method} ")).unwrap_or_default();
    let delay = if route.delay_ms > 0 { format!(" after {}ms", route.delay_ms) } else { String::new() };
    format!("{method}{} -> {}{delay}", route.glob.text, action_text(route))
}

fn list(routes: &[Route]) -> Outcome {
    let (mut lines, mut data) = (Vec::new(), Vec::new());
    for route in routes.iter().rev() {
        let Route { glob, method, times, hits, delay_ms, .. } = route;
        lines.push(format!(
            "{}, hits: {hits}{}",
            describe(route),
            times.map(|times| format!(" of {times}")).unwrap_or_default()
        ));
        data.push(json!({"pattern": glob.text, "method": method, "action": action_text(route), "delay_ms": delay_ms, "hits": hits, "times": times}));
    }
    Outcome::new(if lines.is_empty() { "No routes".into() } else { lines.join("\n") }, data.into())
}
