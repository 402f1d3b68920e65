//! What `--grep` means, in every tool.

use regex::bytes::{Regex, RegexBuilder};

/// The most memory that a compiled expression may take.
const EXPRESSION_BYTES: usize = 1 << 20;

/// The indices of the lines that hold `needle`, in any case. If none does, of those that match it as an expression.
pub fn matching<'a>(lines: impl Iterator<Item = &'a [u8]> + Clone, needle: &str) -> Vec<usize> {
    let text = fold_case(needle);
    let literal = find(lines.clone(), |line| {
        fold_case(&String::from_utf8_lossy(line)).contains(&text)
    });
    if !literal.is_empty() {
        return literal;
    }
    expression(needle)
        .map(|expression| find(lines, |line| expression.is_match(line.trim_ascii_end())))
        .unwrap_or_default()
}

fn find<'a>(lines: impl Iterator<Item = &'a [u8]>, matches: impl Fn(&[u8]) -> bool) -> Vec<usize> {
    let found = lines.enumerate().filter(|(_, line)| matches(line));
    found.map(|(index, _)| index).collect()
}

/// As expressions, `[WARN]`, `C++` and `*` would match nearly every line, which nobody means.
fn expression(needle: &str) -> Option<Regex> {
    let is_tag = needle.starts_with('[') && needle.ends_with(']');
    if is_tag || needle.contains("++") {
        return None;
    }
    let expression = RegexBuilder::new(needle)
        .case_insensitive(true)
        .size_limit(EXPRESSION_BYTES)
        .build()
        .ok()?;
    (!expression.is_match(b"\0")).then_some(expression)
}

/// Going through upper case makes `ß` equal `ss`, and a final sigma equal any other.
fn fold_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let letters = text
        .chars()
        .flat_map(char::to_lowercase)
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase);
    // `İ` leaves its dot behind as a mark of its own.
    letters.filter(|&c| c != '\u{307}').collect()
}

#[cfg(test)]
mod tests {
    use super::matching;

    #[test]
    fn text_comes_first_and_an_expression_second() {
        let lines = ["a.c", "abc", "Order 77", "order 88"];
        for (needle, expected) in [
            ("A.C", &[0][..]),
            ("ORDER (77|88)$", &[2, 3]),
            ("[order]", &[]),
            ("c++", &[]),
            ("x?", &[]),
            ("(", &[]),
        ] {
            let found = matching(lines.iter().map(|line| line.as_bytes()), needle);
            assert_eq!(found, expected, "{needle}");
        }
    }
}
