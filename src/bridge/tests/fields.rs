//! Short ways for tests to read JSON.

use serde_json::Value;

/// Fields of a JSON object, where one that is missing reads as empty.
pub trait Fields {
    fn text(&self, key: &str) -> &str;
    fn list(&self, key: &str) -> &[Value];
    fn take_field(&mut self, key: &str) -> Value;
    fn take_text(&mut self, key: &str) -> String;
}

impl Fields for Value {
    fn text(&self, key: &str) -> &str {
        self[key].as_str().unwrap_or_default()
    }

    fn list(&self, key: &str) -> &[Value] {
        self[key].as_array().map_or(&[], Vec::as_slice)
    }

    fn take_field(&mut self, key: &str) -> Value {
        self.get_mut(key).map(Value::take).unwrap_or_default()
    }

    fn take_text(&mut self, key: &str) -> String {
        self.take_field(key).as_str().unwrap_or_default().into()
    }
}
