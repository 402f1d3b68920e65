//! What one word says about its line, given what stands around it.

use super::bytes::Bytes;
use super::form::Form;
use super::mark::Mark;

const ERRNO_NAMES: &str = "EACCES EADDRINUSE EADDRNOTAVAIL EBADF EBUSY ECONNABORTED ECONNREFUSED ECONNRESET EDQUOT \
    EEXIST EHOSTUNREACH EINVAL EIO EISDIR ELOOP EMFILE ENAMETOOLONG ENETUNREACH ENFILE ENOENT ENOMEM ENOSPC ENOTDIR \
    ENOTEMPTY ENOTFOUND EPERM EPIPE EROFS ETIMEDOUT EXDEV";

const OTHER_FAILURES: &[&str] = &[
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
    "échou",
];
const OTHER_NEGATIONS: &[&str] = &[
    "无法",
    "不能",
    "未能",
    "ません",
    "できな",
    " не ",
    "Не ",
    "não ",
    "Não ",
];

/// The words that are not spelt in ASCII.
pub fn of_other_scripts(line: &[u8]) -> Mark {
    let has_any = |words: &[&str]| words.iter().any(|word| line.has(word));
    if has_any(OTHER_FAILURES) {
        Mark::Mention
    } else if has_any(OTHER_NEGATIONS) {
        Mark::Doubt
    } else {
        Mark::None
    }
}

/// A run of ASCII letters in a line.
pub struct Word<'a> {
    pub before: &'a [u8],
    pub text: &'a [u8],
    pub after: &'a [u8],
}

impl Word<'_> {
    pub fn mark(&self, form: Form) -> Mark {
        if self.text.len() > 4 && self.is_error_class() {
            return Mark::Error;
        }
        let mut lower = [0; 16];
        let Some(lower) = lower.get_mut(..self.text.len()) else {
            return Mark::None;
        };
        lower.copy_from_slice(self.text);
        lower.make_ascii_lowercase();
        let mark = self
            .failure(lower, form)
            .or_else(|| self.fact(lower))
            .or_else(|| self.doubt(lower));
        mark.filter(|_| !self.is_part_of_a_name())
            .unwrap_or(Mark::None)
    }

    /// In a test that passed, words such as "error" are its name. What the test printed comes after the dots.
    pub fn may_name_a_test(&self) -> bool {
        let is_total = self.follows_count() && self.before.fields().count() <= 3;
        let is_verdict =
            matches!(self.text, b"FAILED" | b"FAIL" | b"ERROR") && self.before.ends_with(b" ");
        !is_total && !is_verdict && !self.before.has("... ")
    }

    fn failure(&self, lower: &[u8], form: Form) -> Option<Mark> {
        let mark = match lower {
            b"fail" | b"failed" | b"failure" | b"failures" | b"failing" | b"panic"
            | b"panicked" | b"traceback" => self.or_mention(Mark::Failure),
            b"error" | b"errors" | b"err" | b"fatal" | b"exception" | b"assertion"
            | b"critical" | b"crit" | b"severe" | b"emerg" | b"fehler" | b"erreur" | b"errore"
            | b"erro" => self.or_mention(Mark::Error),
            b"segfault" | b"segmentation" => Mark::Error,
            b"fails" | b"abort" | b"aborted" | b"crashed" | b"killed" | b"denied" | b"refused"
            | b"cannot" | b"unable" | b"fehlgeschlagen" | b"fallo" | b"falha" => Mark::Mention,
            _ => return self.symptom(lower, form),
        };
        (!self.counts_none()).then_some(mark)
    }

    /// A word is a heading or a verdict if it is shouted, opens its line or has a colon.
    fn or_mention(&self, mark: Mark) -> Mark {
        let opens = !self.before.iter().any(u8::is_ascii_alphabetic);
        let heads = self.after.starts_with_any(&[":", "[", "]"]);
        if opens || heads || self.is_shouted() {
            mark
        } else {
            Mark::Mention
        }
    }

    /// A phrase, a name or a status that reports a failure without calling it one.
    fn symptom(&self, lower: &[u8], form: Form) -> Option<Mark> {
        let goes_on = |endings: &[&str]| self.after.starts_with_any(endings);
        let is_server_error = match lower {
            b"http" | b"get" | b"post" | b"put" | b"patch" | b"delete" => {
                self.is_shouted() && self.after.fields().nth(1).is_some_and(is_server_error)
            }
            b"status" | b"code" | b"statuscode" => self.value().is_some_and(is_server_error),
            b"level" => goes_on(&["\":50", "\":60"]),
            _ => false,
        };
        if is_server_error {
            return Some(Mark::Error);
        }
        let is_symptom = match lower {
            b"undefined" | b"unresolved" => goes_on(&[" reference", " symbol", " external"]),
            b"multiple" | b"duplicate" => goes_on(&[" definition of", " symbol"]),
            b"timed" => goes_on(&[" out", " OUT"]),
            b"no" => goes_on(&[" such "]),
            b"not" => {
                goes_on(&[" found", " Found", " FOUND"])
                    && !form.is_noise()
                    && !self.before.has(" 404")
            }
            [b'e', ..] if self.is_shouted() => ERRNO_NAMES
                .split(' ')
                .any(|name| name.as_bytes() == self.text),
            _ => self.text.ends_with(b"Denied") || self.text.ends_with(b"Refused"),
        };
        is_symptom.then_some(Mark::Mention)
    }

    fn fact(&self, lower: &[u8]) -> Option<Mark> {
        let opens = || self.before.trim_ascii().is_empty();
        match lower {
            b"expected" | b"actual" => Some(Mark::Value),
            b"want" if opens() || self.before.ends_with(b", ") || self.before.has("got") => {
                Some(Mark::Value)
            }
            b"got" | b"received" | b"left" | b"right" if self.after.starts_with(b":") => {
                Some(Mark::Value)
            }
            b"exit" | b"exited" => self.exit_code(),
            b"returned" if self.after.starts_with(b" a non-zero") => Some(Mark::Exit),
            b"passed" | b"passing" | b"skipped" | b"warnings" | b"examples" | b"assertions"
                if !self.is_shouted() && self.follows_count() =>
            {
                Some(Mark::Fact)
            }
            b"total" if opens() => Some(Mark::Fact),
            b"ref" if self.after.starts_with(b"=e") => Some(Mark::Fact),
            _ => None,
        }
    }

    /// `exit 1`, `exit code: 1` and `exited with status 1`.
    fn exit_code(&self) -> Option<Mark> {
        let is_link = |field: &&[u8]| field.starts_with_any(&["with", "code", "status", ":", "="]);
        let code = self.after.fields().find(|field| !is_link(field))?;
        match code {
            [b'0', ..] => Some(Mark::Fact),
            [b'1'..=b'9', ..] => Some(Mark::Exit),
            _ => None,
        }
    }

    fn doubt(&self, lower: &[u8]) -> Option<Mark> {
        match lower {
            b"warn" | b"warning" | b"deprecated" => Some(Mark::Warning),
            b"couldn" | b"can" | b"didn" | b"doesn" | b"won" | b"isn" | b"wasn" => self
                .after
                .starts_with_any(&["'t", "’t"])
                .then_some(Mark::Doubt),
            b"not" if self.after.starts_with_any(&[" found", " Found"]) => None,
            b"no" => (matches!(self.after, [b' ', b'a'..=b'z', ..])
                && !self.before.ends_with(b"="))
            .then_some(Mark::Doubt),
            b"not" | b"never" | b"nicht" | b"kein" | b"keine" | b"pas" | b"non" | b"niet"
            | b"nie" | b"impossible" | b"invalid" | b"missing" | b"unexpected" | b"unknown"
            | b"undefined" | b"mismatch" | b"corrupt" | b"rejected" | b"dropped" | b"lost"
            | b"timeout" | b"exceeded" | b"unavailable" | b"unreachable" | b"gave" | b"giving"
            | b"retrying" | b"conflict" | b"broken" => {
                self.value().is_none().then_some(Mark::Doubt)
            }
            _ => None,
        }
    }

    /// Ruby's `PG::Error` is raised, whereas Rust's `io::Error` is mostly a type that is mentioned.
    fn is_error_class(&self) -> bool {
        if !self.text.ends_with(b"Error") && !self.text.ends_with(b"Exception") {
            return false;
        }
        let Some(path) = self.before.strip_suffix(b"::") else {
            return !matches!(self.text, b"Error" | b"Exception")
                && !self.is_part_of_a_name()
                && !self.after.starts_with(b"(");
        };
        let module = path
            .rsplit(|byte| !byte.is_ascii_alphanumeric())
            .next()
            .unwrap_or_default();
        self.after.starts_with(b": ") || module.first().is_some_and(u8::is_ascii_uppercase)
    }

    /// As in `-Werror`, `http-errors` and `error.c`.
    fn is_part_of_a_name(&self) -> bool {
        let continues = matches!(self.after, [b'_' | b'/' | b'0'..=b'9', ..] | [b'-' | b'.', b'a'..=b'z' | b'A'..=b'Z', ..]);
        let is_joined = matches!(
            self.before,
            [.., b'_' | b'/' | b'-' | b'0'..=b'9'] | [.., b':', b':']
        );
        let is_variable = self.before.ends_with(b"_") || self.after.starts_with(b"_");
        (continues || is_joined) && (is_variable || !self.is_shouted())
    }

    /// `0 errors`, `no failures` and `"error": null`, but neither `worker 0 failed` nor `error: null value`.
    fn counts_none(&self) -> bool {
        if let Some(subject) = self
            .before
            .strip_suffix(b"0 ")
            .filter(|it| it.last().is_none_or(|byte| b" (".contains(byte)))
        {
            let subject = subject.trim_ascii_end();
            let is_named = subject.last().is_some_and(u8::is_ascii_alphabetic)
                && !subject.ends_with(b"passed");
            return !is_named || self.text.ends_with(b"s");
        }
        let is_empty = |value: &[u8]| {
            let (word, rest) = value.split_at(value.span(|byte| !b" ,;})".contains(&byte)));
            let goes_on = rest.starts_with(b" ")
                && rest
                    .fields()
                    .next()
                    .is_some_and(|next| next.iter().all(u8::is_ascii_alphabetic));
            matches!(
                word,
                b"0" | b"null" | b"nil" | b"<nil>" | b"None" | b"false" | b"\"\""
            ) && !goes_on
        };
        self.before.ends_with(b" no ")
            || self.before.ends_with(b"No ")
            || self.value().is_some_and(is_empty)
    }

    /// What follows if the word is a key, as in `key: 1`, `key=1` and `"key": 1`.
    fn value(&self) -> Option<&[u8]> {
        let rest = self.after.strip_prefix(b"\"").unwrap_or(self.after);
        matches!(rest, [b':' | b'=', ..]).then(|| rest[1..].trim_ascii_start())
    }

    fn is_shouted(&self) -> bool {
        self.text.iter().all(u8::is_ascii_uppercase)
    }

    fn follows_count(&self) -> bool {
        let before = self.before.trim_ascii_end();
        let digits = before
            .iter()
            .rev()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        let is_in_name = |byte: &u8| byte.is_ascii_alphabetic() || b"_-".contains(byte);
        digits > 0
            && !before[..before.len() - digits]
                .last()
                .is_some_and(is_in_name)
    }
}

fn is_server_error(text: &[u8]) -> bool {
    let text = text.strip_prefix(b"\"").unwrap_or(text);
    text.digits() == 3
        && text.starts_with(b"50")
        && !text
            .get(3)
            .is_some_and(|b| b.is_ascii_alphabetic() || *b == b'.')
}
