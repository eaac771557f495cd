//! A request that has ended, as a trace lists it.

use std::time::Instant;

use serde_json::Value;

use super::trace::{page_id, page_text};
use crate::bidi::protocol::network::NetworkEvent;
use crate::network::har;
use crate::time::epoch_ms;

/// `time` is `began` on the trace's own clock.
pub fn entry(event: &NetworkEvent, began: Instant, ended: Instant, time: f64) -> Value {
    let started = epoch_ms() - began.elapsed().as_millis() as f64;
    let mut entry = har::entry(event, started, (ended - began).as_millis() as f64);
    har::mask_logins(&mut entry);
    shorten(&mut entry);
    entry["_frameref"] = page_id(event.context.as_ref()).into();
    entry["_monotonicTime"] = time.into();
    entry
}

fn shorten(value: &mut Value) {
    match value {
        Value::String(text) => *text = page_text(text),
        Value::Array(items) => items.iter_mut().for_each(shorten),
        Value::Object(fields) => fields.values_mut().for_each(shorten),
        _ => {}
    }
}
