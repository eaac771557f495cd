//! The wall clock, as browsers count it.

use std::time::{SystemTime, UNIX_EPOCH};

use jiff::Timestamp;

/// Whole milliseconds since the epoch.
pub fn epoch_ms() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as f64
}

/// Formats a time as `2030-01-31T09:00:00.000Z`.
pub fn iso(epoch_ms: f64) -> String {
    format!("{:.3}", timestamp(epoch_ms))
}

/// The time now, for a file's name: `20300131-090000`, in UTC.
pub fn stamp() -> String {
    timestamp(epoch_ms()).strftime("%Y%m%d-%H%M%S").to_string()
}

/// A time beyond the year 9999 is clamped.
fn timestamp(epoch_ms: f64) -> Timestamp {
    let limit = if epoch_ms < 0.0 { Timestamp::MIN } else { Timestamp::MAX };
    Timestamp::from_millisecond(epoch_ms as i64).unwrap_or(limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_formatted_with_milliseconds() {
        let cases = [
            ("a whole second", 1_893_456_000_000.0, "2030-01-01T00:00:00.000Z"),
            ("a fraction", 1_893_456_000_120.0, "2030-01-01T00:00:00.120Z"),
            ("before 1970", -1.0, "1969-12-31T23:59:59.999Z"),
        ];
        for (name, epoch_ms, text) in cases {
            assert_eq!(iso(epoch_ms), text, "{name}");
        }
    }

    #[test]
    fn a_time_out_of_range_is_clamped() {
        assert!(iso(f64::MAX).starts_with("9999-12-"));
    }
}
