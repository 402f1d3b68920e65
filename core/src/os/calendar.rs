//! The wall clock, and dates and times as text, in UTC.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// The end of the year 9999, after which a year has no four digits.
const LATEST: u64 = 253_402_300_799;

/// Seconds since the Unix epoch.
pub fn now() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_secs())
}

/// `2030-01-31T10:00:00Z`, for seconds since the Unix epoch.
pub fn timestamp(seconds: u64) -> String {
    let time = UNIX_EPOCH + Duration::from_secs(seconds.min(LATEST));
    humantime::format_rfc3339_seconds(time).to_string()
}

/// `2030-01-31`, for seconds since the Unix epoch.
pub fn date(seconds: u64) -> String {
    timestamp(seconds)[.."YYYY-MM-DD".len()].to_owned()
}

#[cfg(test)]
mod tests {
    use super::{date, timestamp};

    #[test]
    fn dates_follow_the_calendar() {
        assert_eq!(date(951_782_400), "2000-02-29");
        assert_eq!(timestamp(1_798_761_599), "2026-12-31T23:59:59Z");
        assert_eq!(date(u64::MAX), "9999-12-31");
    }
}
