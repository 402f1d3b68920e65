//! How test runners say that a test has begun or passed.

use super::bytes::Bytes;

const PASSED: &[&str] = &[
    "✓*",
    "✔*",
    "√*",
    "ok #*",
    "ok  \t*",
    "ok\t*",
    "PASS *",
    "PASS:*",
    "PASSED *::*",
    "Passed * [*]",
    "--- PASS*",
    "[       OK ] *",
    "[----------] #*",
    "[PASS] *",
    "[+] * #*ms*",
    "Test Case '*' passed (*",
    "Test case '*' passed on *",
    "Tests run: *, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: *",
    "1..#",
    "1..##",
    "1..###",
];

const BEGUN: &[&str] = &[
    "=== RUN *",
    "=== PAUSE *",
    "=== CONT *",
    "[ RUN      ] *",
    "# Subtest: *",
    "Test Case '*' started*",
    "Start *#: *",
    "Running *.*Test",
    "Running *.*Tests",
];

/// With one of these, or with its coverage, a pass is not a plain one.
const DIRECTIVES: &[&str] = &["# SKIP", "# skip", "# TODO"];

pub fn has_begun(text: &[u8]) -> bool {
    text.fits_any(BEGUN)
}

pub fn has_passed(text: &[u8]) -> bool {
    let passed = text.fits_any(PASSED) || ends_in_pass(text) || is_dots(text);
    let has_directive = || text.has("# ") && DIRECTIVES.iter().any(|it| text.has(it));
    passed && !has_directive() && !text.has("coverage:")
}

/// The verdict is last but for a time or a share, and no word qualifies it as in `NOT PASSED`.
fn ends_in_pass(text: &[u8]) -> bool {
    let is_measure = |field: &&[u8]| {
        let value = &field[field.span(|byte| b"([<".contains(&byte))..];
        let unit = &value[value.span(|byte| byte.is_ascii_digit() || byte == b'.')..];
        let unit = &unit[..unit.span(|byte| !b")]".contains(&byte))];
        *field != b"." && matches!(unit, b"" | b"%" | b"s" | b"ms" | b"sec")
    };
    let mut last = text.fields().rev().take(6).skip_while(is_measure);
    let Some((verdict, before)) = last.next().zip(last.next()) else {
        return false;
    };
    let is_led_to = before.ends_with(b"..") || before.ends_with(b" .");
    match verdict {
        // `0/3 PASSED` is a count.
        _ if before
            .iter()
            .all(|byte| byte.is_ascii_digit() || b"/%".contains(byte))
            && before.has("/") =>
        {
            false
        }
        b"PASSED" => {
            is_led_to
                || !before.iter().all(u8::is_ascii_alphabetic)
                || text.has(" > ") && !is_qualifier(before)
        }
        b"ok" | b"OK" | b"PASS" => is_led_to || before.ends_with(b":") && text.ends_with(verdict),
        b"Passed" | b"passed" => is_led_to || before.starts_with(b"test"),
        b"." => before == b"=",
        _ => false,
    }
}

fn is_qualifier(word: &[u8]) -> bool {
    word.eq_ignore_ascii_case(b"not") || word.iter().all(u8::is_ascii_uppercase)
}

/// A row of dots, which pytest opens with a file and ends with a share.
fn is_dots(text: &[u8]) -> bool {
    let dots = |field: &[u8]| field.iter().all(|&byte| byte == b'.');
    (text.len() > 8 && dots(text)) || (text.ends_with(b"%]") && text.fields().take(2).any(dots))
}

/// The test that pytest's workers report as passed. They name it on a line of its own when it begins.
pub fn passed_on_worker(text: &[u8]) -> Option<&[u8]> {
    text.strip_prefix(b"PASSED ")
}

#[cfg(test)]
mod tests {
    use super::has_passed;

    #[test]
    fn only_a_plain_pass_is_one() {
        for (line, expected) in [
            ("tests/a.py::test_a[x y] PASSED    [ 12%]", true),
            ("quality gate lint: PASSED", true),
            ("ShopTest > saves an order PASSED", true),
            ("12/200 Test  #12: saves ....   Passed    0.01 sec", true),
            ("test a::b ... ok", true),
            ("quality gate lint: NOT PASSED", false),
            ("quality gate lint: barely PASSED", false),
            ("quality gate lint: PASSED with 3 leaks", false),
            ("test a::b ... not ok", false),
            ("ok 7 - saves # SKIP no disk", false),
            ("tests/a.py ..F.. [ 12%]", false),
        ] {
            assert_eq!(has_passed(line.as_bytes()), expected, "{line}");
        }
    }
}
