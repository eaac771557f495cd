//! Reads the responses of a HAR file: ours, Chrome's or Playwright's. Everything here blocks.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;

use crate::files;
use crate::network::responses::{MAX_BODY, Recorded, Responses};
use crate::secrets::MASK;

const MAX_FILE: u64 = 1 << 30;
/// These describe the bytes as they crossed the wire, and a HAR file holds them unpacked.
const WIRE_HEADERS: [&str; 3] = ["content-encoding", "content-length", "transfer-encoding"];

#[derive(Deserialize)]
struct Har {
    log: Log,
}

#[derive(Deserialize)]
struct Log {
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    request: Request,
    response: Response,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    method: String,
    url: String,
    post_data: Option<Content>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    status: i64,
    headers: Vec<Pair>,
    content: Content,
}

#[derive(Deserialize)]
struct Pair {
    name: String,
    value: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Content {
    size: f64,
    mime_type: Option<String>,
    text: Option<String>,
    #[serde(alias = "_encoding")]
    encoding: Option<String>,
    /// Playwright keeps a body in a file of this name, beside the HAR file or in the same ZIP.
    #[serde(rename = "_file")]
    file: Option<String>,
}

/// Where the HAR file and its attachments are.
enum Source<'a> {
    Beside(&'a Path),
    Zip(zip::ZipArchive<File>),
}

impl Source<'_> {
    fn read(&mut self, name: &str, limit: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let length = match self {
            Self::Zip(archive) => archive.by_name(name)?.take(limit + 1).read_to_end(&mut bytes)?,
            // A HAR file may come from anyone, and must not have us serve whatever it names.
            Self::Beside(_) if name.contains('/') => {
                return Err(io::Error::other(format!("it names {name:?}, which is not beside it")));
            }
            Self::Beside(har) => {
                let path = har.with_file_name(name);
                files::refuse_special(&path)?;
                File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?
            }
        };
        if length as u64 > limit {
            Err(io::Error::other(format!("{name} is larger than {} MiB", limit >> 20)))
        } else {
            Ok(bytes)
        }
    }

    /// `None` if the file has left the body out.
    fn body(&mut self, content: &Content) -> io::Result<Option<Vec<u8>>> {
        Ok(match (&content.file, &content.text, content.encoding.as_deref()) {
            (Some(name), ..) => Some(
                self.read(name, MAX_BODY as u64)
                    .map_err(|reason| io::Error::other(format!("its attachment {name}: {reason}")))?,
            ),
            (None, Some(text), Some("base64")) => Some(
                BASE64_STANDARD
                    .decode(text)
                    .map_err(|_| io::Error::other("a body is not the base64 that it claims to be"))?,
            ),
            (None, text, _) => text.clone().map(String::into_bytes),
        })
    }
}

/// Returns how many responses it has added, and how many of those lack their body.
pub fn import(path: &Path, responses: &mut Responses) -> io::Result<(usize, usize)> {
    let mut name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut source = Source::Beside(path);
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
        files::refuse_special(path)?;
        let archive = zip::ZipArchive::new(File::open(path)?)?;
        let names = archive.file_names().flatten().map(String::from).collect::<Vec<_>>();
        name = names
            .into_iter()
            .find(|name| name.ends_with(".har"))
            .ok_or_else(|| io::Error::other("it holds no .har file"))?;
        source = Source::Zip(archive);
    }
    let text = crate::text::decode(&source.read(&name, MAX_FILE)?).map_err(io::Error::other)?;
    let not_har = |reason: serde_json::Error| io::Error::other(format!("it is no HAR file: {reason}"));
    let entries = serde_json::from_str::<Har>(&text).map_err(not_har)?.log.entries;
    drop(text);
    let (count, mut without_body) = (entries.len(), 0);
    for Entry { request, response } in entries {
        let body = source.body(&response.content)?;
        let status = match response.status {
            // The browser that replays has no cached copy to fall back on.
            304 if body.is_some() => 200,
            status @ 200..=599 => status as u16,
            _ => 0,
        };
        without_body += usize::from(body.is_none() && response.content.size > 0.0);
        let posted = request.post_data.map(|content| source.body(&content)).transpose()?.flatten();
        let recorded = Recorded {
            method: request.method.to_uppercase(),
            url: request.url.split('#').next().unwrap_or_default().into(),
            posted: posted.map(|bytes| String::from_utf8_lossy(&bytes).into()),
            status,
            headers: headers(response),
            ..Recorded::default()
        };
        responses.add(recorded, &body.unwrap_or_default())?;
    }
    Ok((count, without_body))
}

fn headers(Response { headers, content, .. }: Response) -> Vec<(String, String)> {
    let is_replayed = |Pair { name, value }: &Pair| {
        !name.starts_with(':') && value != MASK && !WIRE_HEADERS.contains(&name.to_ascii_lowercase().as_str())
    };
    // Chrome puts the values of a repeated header on the lines of one.
    let lines =
        |Pair { name, value }| value.lines().map(|line| (name.clone(), line.to_owned())).collect::<Vec<_>>();
    let mut headers: Vec<_> = headers.into_iter().filter(is_replayed).flat_map(lines).collect();
    // A body that is given as text is Unicode by now, whatever the server had sent.
    let is_decoded = content.file.is_none()
        && content.encoding.is_none()
        && content.text.is_some_and(|text| !text.is_ascii());
    match headers.iter_mut().find(|(name, _)| name.eq_ignore_ascii_case("content-type")) {
        Some((_, value)) if is_decoded => {
            *value = format!("{}; charset=utf-8", value.split(';').next().unwrap_or_default())
        }
        Some(_) => {}
        None => headers.extend(
            content.mime_type.filter(|kind| !kind.is_empty()).map(|kind| ("Content-Type".into(), kind)),
        ),
    }
    headers
}
