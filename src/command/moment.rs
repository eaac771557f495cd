//! A point in time as an argument.

use jiff::civil::DateTime;
use serde_json::Value;

use super::{Argument, Kind};

/// The range of JavaScript's `Date`.
const MAX_MILLISECONDS: f64 = 8.64e15;

const EPOCH: DateTime = jiff::civil::datetime(1970, 1, 1, 0, 0, 0, 0);

/// Whole milliseconds since the epoch, negative before 1970.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment(pub f64);

impl Argument for Moment {
    const KIND: Kind = Kind::Number;
    const WANTED: &'static str = "milliseconds since 1970, or a time such as 2030-01-31T09:00:00Z";

    fn read(value: &Value) -> Option<Self> {
        let milliseconds = f64::read(value).or_else(|| Some(parse_iso(value.as_str()?.trim())? as f64))?;
        (milliseconds.abs() <= MAX_MILLISECONDS).then_some(Self(milliseconds.floor()))
    }
}

/// Reads an ISO 8601 date, or date and time, as epoch milliseconds. It is in UTC unless it ends in an offset.
///
/// The text is split here because jiff's `Timestamp` demands an offset, with two digits for its hours,
/// and ends a day before the year 9999 does.
fn parse_iso(text: &str) -> Option<i64> {
    let (date, rest) = text.split_at_checked("YYYY-MM-DD".len())?;
    let time = if rest.is_empty() { "00:00" } else { rest.strip_prefix(['T', ' '])? };
    let (time, offset_minutes) = split_offset(time)?;
    let (time, milliseconds) = split_fraction(time.strip_suffix('Z').unwrap_or(time))?;
    // jiff would accept a zone in brackets, and ignore it.
    if !matches!(time.as_bytes(), [_, _, b':', _, _] | [_, _, b':', _, _, b':', _, _]) {
        return None;
    }
    let local: DateTime = format!("{date}T{time}").parse().ok()?;
    let seconds = local.duration_since(EPOCH).as_secs() - offset_minutes * 60;
    Some(seconds * 1000 + milliseconds)
}

/// Splits a final `+HH:MM` or `-HH:MM` off a time, as minutes east of UTC.
fn split_offset(time: &str) -> Option<(&str, i64)> {
    let Some((local, offset)) = time.split_once(['+', '-']) else { return Some((time, 0)) };
    let (hours, minutes) = offset.split_once(':')?;
    let minutes = i64::from(hours.parse::<u8>().ok()?) * 60 + i64::from(minutes.parse::<u8>().ok()?);
    Some((local, if time.contains('-') { -minutes } else { minutes }))
}

/// Splits the fraction of a second off a time, as whole milliseconds. It may have any number of digits.
fn split_fraction(time: &str) -> Option<(&str, i64)> {
    let Some((whole, digits)) = time.split_once('.') else { return Some((time, 0)) };
    if whole.len() != "HH:MM:SS".len() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    Some((whole, format!("{digits:0<3.3}").parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    const START_OF_2030: i64 = 1_893_456_000_000;

    #[test]
    fn each_form_of_a_time_is_read() {
        let cases = [
            ("epoch milliseconds", "1893456000000", START_OF_2030),
            ("negative milliseconds", "-1000", -1000),
            ("a date alone", "2030-01-01", START_OF_2030),
            ("spaces around it", " 2030-01-01 ", START_OF_2030),
            ("a space before the time", "2030-01-01 00:00", START_OF_2030),
            ("minutes and Z", "2030-01-01T00:00Z", START_OF_2030),
            ("no zone", "2030-01-01T00:00:00", START_OF_2030),
            ("JavaScript's form", "2030-01-01T00:00:00.000Z", START_OF_2030),
            ("a short fraction", "2030-01-01T00:00:00.5Z", START_OF_2030 + 500),
            ("an empty fraction", "2030-01-01T00:00:00.Z", START_OF_2030),
            ("a fraction beyond nanoseconds", "2030-01-01T00:00:00.123999999999Z", START_OF_2030 + 123),
            ("an eastern offset", "2030-01-01T09:00:00+09:00", START_OF_2030),
            ("a western offset", "2029-12-31T20:30-03:30", START_OF_2030),
            ("an offset of one digit", "2030-01-01T09:00+9:00", START_OF_2030),
            ("an offset after Z", "2030-01-01T00:00:00Z+00:00", START_OF_2030),
            ("a leap second", "2029-12-31T23:59:60Z", START_OF_2030 - 1000),
            ("a leap day", "2024-02-29", 1_709_164_800_000),
            ("the end of 9999", "9999-12-31T23:59:59.999Z", 253_402_300_799_999),
            ("a time before 1970", "1969-07-20T20:17:40Z", -14_182_940_000),
            ("a date before 1970", "1900-01-01", -2_208_988_800_000),
            ("a fraction before 1970", "1969-12-31T23:59:59.9995Z", -1),
            ("an offset into 1970", "1969-12-31T19:00-05:00", 0),
            ("an offset out of 1970", "1970-01-01T00:00+01:00", -3_600_000),
            ("the year 0", "0000-01-01", -62_167_219_200_000),
        ];
        for (name, text, milliseconds) in cases {
            assert_eq!(Moment::read(&text.into()), Some(Moment(milliseconds as f64)), "{name}: {text}");
        }
    }

    #[test]
    fn what_is_no_time_is_refused() {
        let cases = [
            ("nothing", ""),
            ("a word", "tomorrow"),
            ("a local order of fields", "01/02/2030"),
            ("a thirteenth month", "2030-13-01"),
            ("a leap day in a common year", "1900-02-29"),
            ("an hour alone", "2030-01-01T09"),
            ("the hour 24", "2030-01-01T24:00"),
            ("a fraction of a minute", "2030-01-01T09:00.5"),
            ("letters in a fraction", "2030-01-01T09:00:00.123abc"),
            ("an offset without minutes", "2030-01-01T09:00+09"),
            ("a named zone", "2030-01-01T09:00[Asia/Tokyo]"),
            ("more than a Date holds", "1e99"),
        ];
        for (name, text) in cases {
            assert_eq!(Moment::read(&text.into()), None, "{name}: {text}");
        }
    }
}
