//! `config`: every setting, with its value and where that came from.

use serde_json::{Value, json};

use crate::paths::Paths;
use crate::settings::{KEYS, Layers, SECRET, Settings};
use crate::wire::{Outcome, Result};

pub fn show(paths: &Paths) -> Result<Outcome> {
    let settings = Settings::load(paths)?;
    let Layers(layers) = Layers::load(paths)?;
    let derived = |key| match key {
        "pool.max_browsers" => json!(settings.max_browsers),
        "health.listen" => json!(settings.health.map_or("off".into(), |address| address.to_string())),
        _ => Value::Null,
    };
    let rows: Vec<_> = (KEYS.iter())
        .map(|&(key, _)| match layers.get(key) {
            Some((_, source)) if SECRET.contains(&key) => (key, json!("(hidden)"), source.as_str()),
            Some((value, source)) => (key, value.clone(), source.as_str()),
            None => (key, derived(key), "default"),
        })
        .collect();
    let line = |(key, value, source): &(&str, Value, &str)| {
        let value = match value {
            Value::Null => "(not set)".into(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        format!("\n{key:20} {value:24} {source}")
    };
    let text =
        format!("Settings file: {}\n{}", paths.settings.display(), rows.iter().map(line).collect::<String>());
    let data = rows.iter().map(|(key, value, source)| json!({"key": key, "value": value, "source": source}));
    Ok(Outcome::new(text, data.collect()))
}
