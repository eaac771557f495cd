//! Reads the calls of a recording.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use zip::ZipArchive;

use crate::files;
use crate::record::Replay;
use crate::secrets::MASK;
use crate::wire::Args;

/// More than a recording can hold in a snapshot's line, and in all.
const MAX_LINE_BYTES: u64 = 64 << 20;
const MAX_BYTES: u64 = 2 << 30;

/// A step, or the start of a group.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Call {
    r#type: String,
    call_id: String,
    library_name: String,
    /// Such as `vibium:element.click`.
    pub method: String,
    pub page_id: String,
    pub params: Args,
    pub replay: Replay,
    /// This and `error` come from the line that ends the call.
    pub result: Value,
    pub error: Value,
}

/// The calls in the order in which they ended, so that a wait comes after the action that it waited for.
pub fn read(path: &Path) -> io::Result<Vec<Call>> {
    files::refuse_special(path)?;
    let mut zip = ZipArchive::new(BufReader::new(File::open(path)?))
        .map_err(|_| io::Error::other("it is not a ZIP file, or is cut short"))?;
    let is_trace = |index: &usize| {
        zip.by_index_raw(*index).is_ok_and(|file| file.name().is_ok_and(|name| name.ends_with(".trace")))
    };
    let index = (0..usize::from(u16::MAX)).find(is_trace).ok_or_else(foreign)?;
    let mut trace = BufReader::new(zip.by_index(index).map_err(damaged)?.take(MAX_BYTES));
    let first = next_line(&mut trace)?.and_then(|line| serde_json::from_slice::<Call>(&line).ok());
    // The name is masked if it was somebody's password.
    if !first.is_some_and(|it| it.library_name == "vibium" || it.library_name.contains(MASK)) {
        return Err(foreign());
    }
    let (mut calls, mut open) = (Vec::new(), HashMap::new());
    while let Some(line) = next_line(&mut trace)? {
        let call: Call = serde_json::from_slice(&line).map_err(damaged)?;
        if call.r#type == "before" {
            open.insert(call.call_id.clone(), calls.len());
            calls.push(Call { error: serde_json::json!({"name": "unfinished"}), ..call });
        } else if call.r#type == "after"
            && let Some(index) = open.remove(&call.call_id)
        {
            calls[index].result = call.result;
            calls[index].error = call.error;
        }
    }
    if trace.get_ref().limit() == 0 {
        return Err(damaged("its trace is too long"));
    }
    Ok(calls)
}

fn next_line(trace: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    trace.take(MAX_LINE_BYTES).read_until(b'\n', &mut line).map_err(damaged)?;
    Ok((!line.is_empty()).then_some(line))
}

fn foreign() -> io::Error {
    io::Error::other("it is not a recording of Vibium's; `vibium record start` makes one")
}

fn damaged(reason: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("the recording is damaged ({reason})"))
}
