//! Protected tokens: what must survive to the letter.

use regex::bytes::Regex;

use super::lines::Bytes;

/// Why a line matters, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    None,
    Warning,
    /// A total, an exit code, an expected or actual value, a ref, or a match of the user's.
    Fact,
    Failure,
}

/// How far around a word its meaning is looked for, which keeps a huge line linear.
const REACH: usize = 512;

const FAILURE_SIGNS: &[&str] = &["not ok", "✗", "✘", "✖", "×", "✕", "●", "❌"];
/// A rare line is kept in any language. These words keep failures that are too many to be rare.
const FAILURE_WORDS: &[&str] = &[
    "错误",
    "錯誤",
    "失败",
    "失敗",
    "异常",
    "エラー",
    "오류",
    "실패",
    "ошибк",
    "Ошибк",
    "ОШИБК",
    "échec",
    "Échec",
    "ÉCHEC",
];

const ERRNO_NAMES: &str = "EACCES EADDRINUSE EADDRNOTAVAIL EBADF EBUSY ECONNABORTED ECONNREFUSED ECONNRESET EDQUOT \
    EEXIST EHOSTUNREACH EINVAL EIO EISDIR ELOOP EMFILE ENAMETOOLONG ENETUNREACH ENFILE ENOENT ENOMEM ENOSPC ENOTDIR \
    ENOTEMPTY ENOTFOUND EPERM EPIPE EROFS ETIMEDOUT EXDEV";
/// How a build system begins a line that reports a probe, for which "not found" is an ordinary answer.
const PROBES: &[&str] = &["checking ", "Checking ", "-- "];
/// A status or a level before "not found" that makes it an ordinary answer too.
const ROUTINE_SIGNS: &[&str] = &[
    " 404",
    "=404",
    ":404",
    "INFO",
    "DEBUG",
    "TRACE",
    "=info",
    "=debug",
    "\"info\"",
    "\"debug\"",
];

/// The user's patterns. One that is not a regular expression is taken literally.
pub fn patterns(written: &[String]) -> anyhow::Result<Vec<Regex>> {
    written
        .iter()
        .map(|it| Ok(Regex::new(it).or_else(|_| Regex::new(&regex::escape(it)))?))
        .collect()
}

/// In a line that `passed`, words such as "error" are the name of a test, unless they are shouted or head a message.
pub fn mark(line: &[u8], passed: bool, patterns: &[Regex]) -> Mark {
    let mut mark = Mark::None;
    let mut at = 0;
    while at < line.len() {
        let length = line[at..]
            .iter()
            .take_while(|byte| byte.is_ascii_alphabetic())
            .count();
        if length >= 3 {
            let (word, after) = line[at..].split_at(length);
            let (before, after) = (
                &line[at.saturating_sub(REACH)..at],
                &after[..after.len().min(REACH)],
            );

            let names_test = || {
                !ends_in_count(before)
                    && !after.starts_with(b":")
                    && word.iter().any(u8::is_ascii_lowercase)
            };
            let found = if !passed && is_symptom(line, before, word, after) {
                Mark::Failure
            } else {
                of_word(before, word, after)
            };
            if found > mark && !(passed && names_test()) {
                mark = found;
            }
        }
        at += length + 1;
    }
    let start = line.trim_ascii_start();
    let glog = matches!(start, [b'E' | b'F', rest @ ..] if rest.digits() == 4 && rest.get(4) == Some(&b' '));
    let translated = !passed && !line.is_ascii() && FAILURE_WORDS.iter().any(|word| line.has(word));
    if glog || translated || start.starts_with_any(FAILURE_SIGNS) {
        Mark::Failure
    } else if patterns.iter().any(|pattern| pattern.is_match(line)) {
        mark.max(Mark::Fact)
    } else {
        mark
    }
}

/// Whether the word belongs to a phrase or a name that reports a failure without calling it one.
fn is_symptom(line: &[u8], before: &[u8], word: &[u8], after: &[u8]) -> bool {
    match word {
        b"undefined" | b"Undefined" | b"unresolved" => {
            after.starts_with_any(&[" reference", " symbol", " external"])
        }
        b"multiple" | b"duplicate" => after.starts_with_any(&[" definition of", " symbol"]),
        b"timed" | b"Timed" | b"TIMED" => after.starts_with_any(&[" out", " OUT"]),
        b"such" => before.ends_with(b"No ") || before.ends_with(b"no "),
        b"not" | b"Not" | b"NOT" if after.starts_with_any(&[" found", " Found", " FOUND"]) => {
            let is_routine = ROUTINE_SIGNS.iter().any(|sign| before.has(sign));
            !is_routine && !line.starts_with_any(PROBES)
        }
        [b'E', b'A'..=b'Z', ..] => ERRNO_NAMES.split(' ').any(|name| name.as_bytes() == word),
        // Ruby's `PG::Error` is raised, whereas Rust's `io::Error` is mostly a type that is mentioned.
        _ if word.ends_with(b"Error") || word.ends_with(b"Exception") => {
            before.strip_suffix(b"::").is_some_and(|path| {
                let module = path
                    .rsplit(|byte| !byte.is_ascii_alphanumeric())
                    .next()
                    .unwrap_or_default();
                after.starts_with(b": ") || module.first().is_some_and(u8::is_ascii_uppercase)
            })
        }
        _ => {
            word.len() > b"Refused".len()
                && (word.ends_with(b"Denied") || word.ends_with(b"Refused"))
        }
    }
}

fn of_word(before: &[u8], word: &[u8], after: &[u8]) -> Mark {
    // Part of a name, path or flag, as in `-Werror`, `http-errors` and `error.c`.
    let continues = matches!(after, [b'_' | b'/' | b'0'..=b'9', ..] | [b'-' | b'.', b'a'..=b'z' | b'A'..=b'Z', ..]);
    let shouted = word.iter().all(u8::is_ascii_uppercase);
    let joined = matches!(
        before,
        [.., b'_' | b'/' | b'-' | b'0'..=b'9'] | [.., b':', b':']
    );
    if word == b"HTTP" {
        return if after.fields().nth(1).is_some_and(is_server_error) {
            Mark::Failure
        } else {
            Mark::None
        };
    }
    if (continues || joined) && !shouted {
        return Mark::None;
    }
    if word.ends_with(b"Error") || word.ends_with(b"Exception") {
        return Mark::Failure;
    }
    let mut lower = [0; 16];
    let Some(lower) = lower.get_mut(..word.len()) else {
        return Mark::None;
    };
    lower.copy_from_slice(word);
    lower.make_ascii_lowercase();
    let value = || {
        &after[after
            .iter()
            .take_while(|byte| b"\":= ".contains(byte))
            .count()..]
    };
    let labels = || after.starts_with_any(&[":", "=", "\":"]);

    match &*lower {
        b"error" | b"errors" | b"err" | b"fail" | b"fails" | b"failed" | b"failing"
        | b"failure" | b"failures" | b"fatal" | b"panic" | b"panicked" | b"exception"
        | b"traceback" | b"assertion" | b"abort" | b"aborted" | b"crashed" | b"killed"
        | b"segfault" | b"segmentation" | b"critical" | b"crit" | b"severe" | b"emerg"
        | b"denied" | b"refused" | b"cannot" | b"unable" | b"fehler" | b"fehlgeschlagen"
        | b"erreur" | b"errore" | b"erro" | b"fallo" | b"falha" => {
            let zero = value().digits() == 1 && value()[0] == b'0';
            let nothing = zero
                || value().starts_with_any(&["null", "nil", "<nil>", "None", "false", ",", "}"]);
            let none = [&b" 0 "[..], b" no ", b"No "]
                .iter()
                .any(|none| before.ends_with(none));
            if none || (labels() && nothing) {
                Mark::None
            } else {
                Mark::Failure
            }
        }
        b"status" | b"code" | b"statuscode" if labels() && is_server_error(value()) => {
            Mark::Failure
        }
        b"get" | b"post" | b"put" | b"patch" | b"delete" if shouted => {
            if after.fields().nth(1).is_some_and(is_server_error) {
                Mark::Failure
            } else {
                Mark::None
            }
        }
        b"level" if after.starts_with_any(&["\":50", "\":60"]) => Mark::Failure,
        b"expected" | b"actual" => Mark::Fact,
        b"want"
            if before.trim_ascii().is_empty() || before.ends_with(b", ") || before.has("got") =>
        {
            Mark::Fact
        }
        b"got" | b"received" | b"left" | b"right" if after.starts_with(b":") => Mark::Fact,
        b"exit" | b"exited"
            if value().digits() > 0 || value().starts_with_any(&["code", "status", "with"]) =>
        {
            Mark::Fact
        }
        b"passed" | b"passing" | b"skipped" | b"warnings" | b"examples" | b"assertions"
            if !shouted && ends_in_count(before) =>
        {
            Mark::Fact
        }
        b"total" if before.trim_ascii().is_empty() => Mark::Fact,
        b"ref" if after.starts_with(b"=e") => Mark::Fact,
        b"warn" | b"warning" | b"deprecated" => Mark::Warning,
        _ => Mark::None,
    }
}

fn ends_in_count(text: &[u8]) -> bool {
    let text = text.trim_ascii_end();
    let digits = text
        .iter()
        .rev()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    digits > 0
        && !text[..text.len() - digits]
            .last()
            .is_some_and(|byte| byte.is_ascii_alphabetic() || b"_-".contains(byte))
}

fn is_server_error(text: &[u8]) -> bool {
    text.digits() == 3
        && text.starts_with(b"50")
        && !text
            .get(3)
            .is_some_and(|b| b.is_ascii_alphabetic() || *b == b'.')
}

/// Each `file:line` of a line, in the spellings `a.c:1:2`, `A.java:[1,2]`, `a.ts(1,2)`, `"a.py", line 1`, `a.t line 1`.
pub fn locations(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let in_path =
        |byte: &&u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_-./\\@".contains(byte);
    let numbers =
        (2..line.len()).filter(|&at| line[at].is_ascii_digit() && !line[at - 1].is_ascii_digit());
    numbers.filter_map(move |number| {
        let before = match &line[..number] {
            [before @ .., b':', b'['] | [before @ .., b':' | b'('] => before,
            [before @ .., b'e', b' '] => before
                .strip_suffix(b"\", lin")
                .or(before.strip_suffix(b" lin"))?,
            _ => return None,
        };
        let start = before.len() - before.iter().rev().take_while(in_path).count();
        let path = &before[start..];
        let extension = path
            .iter()
            .rposition(|&byte| byte == b'.')
            .and_then(|dot| path.get(dot + 1));
        let is_file = extension.is_some_and(u8::is_ascii_alphabetic) || path.ends_with(b"file");
        let is_host = path.starts_with(b"//") && !path.starts_with(b"///");
        let length = || {
            line[number..]
                .iter()
                .take_while(|byte| matches!(byte, b'0'..=b'9' | b':' | b','))
                .count()
        };
        (is_file && !is_host).then(|| &line[start..number + length()])
    })
}

#[cfg(test)]
mod tests {
    use super::{Mark, locations, mark};

    #[test]
    fn lines_are_marked_by_whole_words() {
        for (line, expected) in [
            ("make: *** [Makefile:3: all] Error 1", Mark::Failure),
            ("java.lang.NullPointerException", Mark::Failure),
            ("npm ERR! code ERESOLVE", Mark::Failure),
            ("\"GET /a HTTP/1.1\" 503 12", Mark::Failure),
            ("{\"status\":500}", Mark::Failure),
            ("数据库连接失败", Mark::Failure),
            ("PG::Error: the server has gone", Mark::Failure),
            ("connect ECONNREFUSED 10.0.0.1:80", Mark::Failure),
            ("upload 7: AccessDenied", Mark::Failure),
            ("impl From<io::Error> for EVENT", Mark::None),
            ("  right: 4", Mark::Fact),
            ("process exited with code 3", Mark::Fact),
            ("== 12 passed in 1s ==", Mark::Fact),
            ("gcc -Werror -c src/error.c", Mark::None),
            ("Compiling thiserror v2, http-errors", Mark::None),
            (
                "{\"error\":null,\"status\":200,\"bytes\":500} errors=0",
                Mark::None,
            ),
        ] {
            assert_eq!(mark(line.as_bytes(), false, &[]), expected, "{line}");
        }
        assert_eq!(
            mark("✔ throws an error when expected".as_bytes(), true, &[]),
            Mark::None
        );
        assert_eq!(
            mark(b"test a ... ERROR no disk ... ok", true, &[]),
            Mark::Failure
        );
    }

    #[test]
    fn locations_are_found_in_every_spelling() {
        let line = b"a.c:1:2 A.java:[3,4] b.ts(5,6) File \"c.py\", line 7 at t/d.t line 8. 10.0.0.1:80 http://a.io:80";
        let found: Vec<_> = locations(line)
            .map(|it| str::from_utf8(it).unwrap())
            .collect();
        assert_eq!(
            found,
            [
                "a.c:1:2",
                "A.java:[3,4",
                "b.ts(5,6",
                "c.py\", line 7",
                "t/d.t line 8"
            ]
        );
    }
}
