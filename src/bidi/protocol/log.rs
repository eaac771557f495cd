//! The `log` module: console messages and uncaught errors.

use super::macros::{received, string_enum};
use super::script::{RemoteValue, Source};

received! {
    LogEntry {
        #[serde(rename = "type")]
        pub kind: EntryType,
        pub level: Level,
        pub text: String,
        pub args: Vec<RemoteValue>,
        pub source: Source,
        pub stack_trace: StackTrace,
        pub timestamp: f64,
    }

    StackTrace { pub call_frames: Vec<StackFrame> }

    /// Lines and columns count from 0, and are negative where the browser does not know them.
    StackFrame { pub url: String, pub line_number: i64, pub column_number: i64 }
}

string_enum! {
    enum EntryType {
        Exception = "javascript",
    }
}

string_enum! {
    enum Level {
        Debug = "debug",
        Info = "info",
        Warn = "warn",
        Error = "error",
    }
}
