//! The level of a service's log line, in the spellings of the common logging libraries.

use super::bytes::Bytes;
use super::clock;

/// How far into a line its time and level are looked for. In JSON they may be anywhere.
const REACH: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Debug,
    Info,
    /// A notice or anything graver.
    Higher,
}

pub fn named(word: &[u8]) -> Option<Level> {
    let mut lower = [0; "information".len()];
    let lower = lower.get_mut(..word.len())?;
    lower.copy_from_slice(word);
    lower.make_ascii_lowercase();
    match &*lower {
        b"trace" | b"debug" | b"verbose" | b"fine" | b"dbg" | b"dbug" | b"debu" | b"trc" => {
            Some(Level::Debug)
        }
        b"info" | b"information" | b"inf" | b"log" => Some(Level::Info),
        b"notice" | b"warn" | b"warning" | b"wrn" | b"error" | b"err" | b"severe" | b"critical"
        | b"fatal" => Some(Level::Higher),
        _ => None,
    }
}

/// The level of a line that has a time. A request in an access log has the level of its status.
pub fn of_event(output: &[u8]) -> Option<Level> {
    let status = request_status(output).map(|status| {
        if status[0] < b'4' {
            Level::Info
        } else {
            Level::Higher
        }
    });
    status.max(stated(output))
}

fn stated(output: &[u8]) -> Option<Level> {
    if output.starts_with(b"{") {
        let has_time = clock::find(output).is_some()
            || ["\"time\":", "\"ts\":", "\"timestamp\":"]
                .iter()
                .any(|key| output.has(key));
        return keyed(output).filter(|_| has_time);
    }
    let head = output.head(REACH);
    let clock = clock::find(head)?;
    lettered(head, clock)
        .or_else(|| worded(head))
        .or_else(|| keyed(head))
}

/// `level=info`, `"level": "info"` and Pino's `"level":30`.
fn keyed(text: &[u8]) -> Option<Level> {
    ["evel", "levelname", "severity", "lvl"]
        .iter()
        .find_map(|key| {
            let after = &text[memchr::memmem::find(text, key.as_bytes())? + key.len()..];
            let value = &after[after.span(|byte| b"\":= ".contains(&byte))..];
            match &value[..value.span(|byte| byte.is_ascii_alphanumeric())] {
                _ if !after.starts_with_any(&["=", "\":"]) => None,
                b"10" | b"20" => Some(Level::Debug),
                b"30" => Some(Level::Info),
                word => named(word),
            }
        })
}

/// A level is in capitals or set apart, which tells it from the same word in a sentence.
fn worded(head: &[u8]) -> Option<Level> {
    let mut end = 0;
    head.split(|byte| b" \t[]:|<>".contains(byte))
        .find_map(|word| {
            end += word.len() + 1;
            let is_set_apart = matches!(head.get(end - 1), Some(b']' | b':' | b'\t' | b'>'));
            named(word).filter(|_| is_set_apart || word.iter().all(u8::is_ascii_uppercase))
        })
}

/// glog, logcat and Redis write a level as one sign.
fn lettered(head: &[u8], clock: usize) -> Option<Level> {
    let first = head.fields().next()?;
    let logcat = || {
        let mut fields = head[clock..]
            .fields()
            .skip(1)
            .skip_while(|it| it.digits() == it.len());
        fields
            .next()
            .filter(|sign| sign.len() == 1 && first.fits("##-##"))
    };
    let sign = if let Some(sign) = logcat() {
        sign[0]
    } else if first.len() == "I0102".len() && first[1..].digits() == 4 {
        first[0]
    } else if first.fits_any(&["#*:M", "#*:S", "#*:C"]) {
        head[clock..].fields().nth(1)?[0]
    } else {
        return None;
    };
    Some(match sign {
        b'.' | b'-' | b'V' | b'D' => Level::Debug,
        b'I' => Level::Info,
        _ => Level::Higher,
    })
}

/// The status in `"GET /a HTTP/1.1" 200`, or in `GET /a 200 12ms` on a line with a time.
pub fn request_status(output: &[u8]) -> Option<&[u8]> {
    const METHODS: [&[u8]; 7] = [
        b"GET", b"POST", b"PUT", b"PATCH", b"DELETE", b"HEAD", b"OPTIONS",
    ];
    let head = output.head(REACH);
    let slash = memchr::memchr_iter(b'/', head).find(|&at| {
        let before = head[..at].strip_suffix(b" ");
        before.is_some_and(|before| METHODS.iter().any(|method| before.ends_with(method)))
    })?;
    let mut fields = output[slash..].fields().skip(1);
    let status = match fields.next()? {
        version if version.starts_with(b"HTTP/") => fields.next()?,
        status => clock::find(&head[..slash]).map(|_| status)?,
    };
    status.fits("###").then_some(status)
}

#[cfg(test)]
mod tests {
    use super::{Level, of_event};

    #[test]
    fn an_event_has_a_time_and_a_level() {
        for (line, expected) in [
            (
                "2030-01-01 10:00:00,123 - shop - INFO - saved",
                Some(Level::Info),
            ),
            ("2030/01/01 10:00:00 [debug] 7#7: saved", Some(Level::Debug)),
            (
                "time=2030-01-01T10:00:00Z level=warn msg=INFO",
                Some(Level::Higher),
            ),
            (
                r#"{"level":30,"time":1893492000000,"msg":"saved"}"#,
                Some(Level::Info),
            ),
            ("I0102 10:00:00.000 7 a.go:1] saved", Some(Level::Info)),
            (
                "7:M 02 Jan 2030 10:00:00.000 - Accepted",
                Some(Level::Debug),
            ),
            (
                "INFO: 127.0.0.1:1 - \"GET /a HTTP/1.1\" 200 OK",
                Some(Level::Info),
            ),
            ("10:00:00 INFO GET /a 409 3ms", Some(Level::Higher)),
            (
                "01-02 10:00:00.123  1702  2395 D Power: saved",
                Some(Level::Debug),
            ),
            ("DEBUG i=143 balance=-12", None),
            ("1a2b3c4 2030-01-01 10:00:00 +0000 Add debug info", None),
            ("2030-01-01T10:00:00Z,INFO,saved", None),
        ] {
            assert_eq!(of_event(line.as_bytes()), expected, "{line}");
        }
    }
}
