//! Added headers and HTTP logins, each for one origin.

use serde_json::json;

use super::header::parse_header;
use crate::command::Access;
use crate::handlers::job::Job;
use crate::model::urls::parse_origin;
use crate::network::{AddedHeader, Login, Password};
use crate::wire::{Error, NoticeKind, Outcome, Result};

/// The browser sets these itself, and would drop ours or fail the request.
const RESERVED: [&str; 9] = [
    "host",
    "content-length",
    "connection",
    "transfer-encoding",
    "upgrade",
    "te",
    "trailer",
    "keep-alive",
    "cookie",
];

pub async fn run(job: &Job, command: Access) -> Result<Outcome> {
    let Job { network, workspace, call, .. } = job;
    let parse_optional = |origin: Option<String>| origin.as_deref().map(parse_origin).transpose();
    let text = match command {
        Access::Header { header, origin } => {
            let ((name, value), origin) = (parse_header(&header)?, parse_origin(&origin)?);
            let lower = name.to_ascii_lowercase();
            if RESERVED.contains(&lower.as_str()) || lower.starts_with("proxy-") {
                return Err(Error::invalid(format!(
                    "the browser sets {name} itself; `cookies` sets a cookie, and --proxy a proxy's login"
                )));
            }
            let text = format!("Header {name} is added to requests to {origin}");
            let set = network.change(workspace, |rules| {
                rules.headers.retain(|old| old.origin != origin || !old.name.eq_ignore_ascii_case(&name));
                rules.headers.push(AddedHeader { origin, name, value });
            });
            set.await.map(|()| text)?
        }
        Access::ClearHeaders { name, origin } => {
            let origin = parse_optional(origin)?;
            let is_meant = |old: &mut AddedHeader| {
                name.as_ref().is_none_or(|name| old.name.eq_ignore_ascii_case(name))
                    && origin.as_ref().is_none_or(|origin| old.origin == *origin)
            };
            format!(
                "Removed {} header(s)",
                network.change(workspace, |rules| rules.headers.extract_if(.., is_meant).count()).await?
            )
        }
        Access::Auth { username, password, secret, origin } => {
            let origin = parse_origin(&origin)?;
            let password = match (password, secret) {
                (Some(password), None) => Password::Given(password),
                (None, Some(name)) => {
                    network.vault.reveal_to(&name, &origin).await.map(|_| Password::Secret(name))?
                }
                _ => return Err(Error::invalid("give either a password or --secret")),
            };
            let text = format!("HTTP authentication of {origin} is answered as {username:?}");
            let set = network.change(workspace, |rules| {
                let had_one = rules.logins.extract_if(.., |old| old.origin == origin).count() > 0;
                rules.logins.push(Login { origin, username, password });
                had_one
            });
            if set.await? {
                call.notify(NoticeKind::Authentication, REMEMBERED);
            }
            text
        }
        Access::ClearAuth { origin } => {
            let origin = parse_optional(origin)?;
            let is_meant = |old: &mut Login| origin.as_ref().is_none_or(|origin| old.origin == *origin);
            let count =
                network.change(workspace, |rules| rules.logins.extract_if(.., is_meant).count()).await?;
            if count > 0 {
                call.notify(NoticeKind::Authentication, REMEMBERED);
            }
            format!("Removed {count} login(s)")
        }
        Access::Headers {} => return Ok(list(job)),
    };
    Ok(Outcome::text(text))
}

const REMEMBERED: &str = "the browser goes on using a login that a server has taken, until `reset` or `stop`";

fn list(job: &Job) -> Outcome {
    let rows: Vec<_> = job.network.rules(|rules| {
        let headers = rules.headers.iter().map(|it| (it.origin.clone(), "header", it.name.clone()));
        headers
            .chain(rules.logins.iter().map(|it| (it.origin.clone(), "login", it.username.clone())))
            .collect()
    });
    let lines: Vec<_> = rows.iter().map(|(origin, kind, name)| format!("{origin} {kind} {name}")).collect();
    let data = rows
        .iter()
        .map(|(origin, kind, name)| json!({"origin": origin, "kind": kind, "name": name}))
        .collect();
    Outcome::new(if lines.is_empty() { "No headers or logins".into() } else { lines.join("\n") }, data)
}
