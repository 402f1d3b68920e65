//! Why a line matters: the words and signs of failures, and the facts that go with them.

use foldhash::HashSet;
use regex::bytes::Regex;

use super::bytes::Bytes;
use super::form::Form;
use super::lines::Line;
use super::mark::Mark;
use super::{location, words};

/// How far around a word its meaning is looked for, which keeps a huge line linear.
const REACH: usize = 512;

const FAILURE_SIGNS: &[&str] = &["not ok", "✗", "✘", "✖", "×", "✕", "●", "❌", "[-] ", "E   "];

/// The user's patterns. One that is not a regular expression is taken literally.
pub fn patterns(written: &[String]) -> anyhow::Result<Vec<Regex>> {
    written
        .iter()
        .map(|it| Ok(Regex::new(it).or_else(|_| Regex::new(&regex::escape(it)))?))
        .collect()
}

pub fn marks(lines: &[Line], forms: &[Form], patterns: &[Regex]) -> Vec<Mark> {
    let mut places = HashSet::default();
    let mut marks = Vec::with_capacity(lines.len());
    for (line, &form) in lines.iter().zip(forms) {
        let mut mark = mark(line.output(), line.message(), form);
        // A logger names the place that logs, which is no place of failure.
        if !form.is_noise() {
            let known = places.len();
            places.extend(location::find(line.message()));
            if places.len() > known {
                mark = mark.max(Mark::Place);
            }
        }
        if patterns.iter().any(|pattern| pattern.is_match(&line.text)) {
            mark = Mark::Pinned;
        }
        marks.push(mark);
    }
    marks
}

fn mark(output: &[u8], message: &[u8], form: Form) -> Mark {
    let start = message.trim_ascii_start();
    let is_numbered_report = start.head(6).fits_any(&["#) *", "##) *"]) && start.len() > 8;
    // pytest opens the report of each failure with its name between rules.
    let is_ruled_report = start.starts_with(b"___") && start.trim_ascii_end().fits("___* * *___");
    let is_glog = output.head(6).fits_any(&["E#### ", "F#### "]);
    let by_sign = if start.starts_with_any(FAILURE_SIGNS) || is_numbered_report || is_ruled_report {
        Mark::Failure
    } else if is_glog {
        Mark::Error
    } else if form.is_test() || output.is_ascii() {
        Mark::None
    } else {
        words::of_other_scripts(output)
    };
    by_sign.max(by_words(output, form))
}

fn by_words(line: &[u8], form: Form) -> Mark {
    let (mut mark, mut at) = (Mark::None, 0);
    while at < line.len() {
        let length = line[at..].span(|byte| byte.is_ascii_alphabetic());
        if length >= 2 {
            let word = words::Word {
                before: &line[at.saturating_sub(REACH)..at],
                text: &line[at..at + length],
                after: line[at + length..].head(REACH),
            };
            let found = word.mark(form);
            if found > mark && !(form.is_test() && word.may_name_a_test()) {
                mark = found;
            }
        }
        at += length + 1;
    }
    mark
}

#[cfg(test)]
mod tests {
    use super::{Form, Mark, mark};

    #[test]
    fn lines_are_marked_by_whole_words() {
        for (line, expected) in [
            ("--- FAIL: TestTotal (0.00s)", Mark::Failure),
            ("java.lang.NullPointerException", Mark::Error),
            ("npm ERR! code ERESOLVE", Mark::Error),
            ("\"GET /a HTTP/1.1\" 503 12", Mark::Error),
            ("{\"status\":500}", Mark::Error),
            ("PG::Error: the server has gone", Mark::Error),
            ("ERROR:  null value in column \"id\"", Mark::Error),
            ("error: nil pointer dereference", Mark::Error),
            ("数据库连接失败", Mark::Mention),
            ("connect ECONNREFUSED 10.0.0.1:80", Mark::Mention),
            ("upload 7: AccessDenied", Mark::Mention),
            ("worker 0 failed on shard 8", Mark::Mention),
            ("process exited with code 3", Mark::Exit),
            ("  right: 4", Mark::Value),
            ("== 12 passed, 0 failed in 1s ==", Mark::Fact),
            ("Datensatz 7 konnte nicht gespeichert werden", Mark::Doubt),
            ("impl From<io::Error> for EVENT", Mark::None),
            ("gcc -Werror -c src/error.c", Mark::None),
            ("Compiling thiserror v2, http-errors", Mark::None),
            (
                "{\"error\":null,\"status\":200,\"bytes\":500} errors=0 err=nil a=1",
                Mark::None,
            ),
        ] {
            assert_eq!(
                mark(line.as_bytes(), line.as_bytes(), Form::Other),
                expected,
                "{line}"
            );
        }
    }

    #[test]
    fn the_name_of_a_passing_test_is_no_failure() {
        let of = |line: &str| mark(line.as_bytes(), line.as_bytes(), Form::Passed);
        assert_eq!(of("✔ throws an error when expected"), Mark::None);
        assert_eq!(of("test a ... ERROR no disk ... ok"), Mark::Error);
    }
}
