//! Keeps what password and one-time-code fields have held out of replies, however it is spelt.

use std::collections::VecDeque;
use std::fmt::Write;

use regex::{Regex, RegexBuilder};

use crate::browser::quote::MASK;

/// How many of the latest secrets are remembered.
const REMEMBERED: usize = 128;

/// A shorter secret is not remembered: it is masked only while it stands in its field.
const SHORTEST: usize = 3;

/// Of a longer secret only so many characters are looked for in every spelling.
const LONGEST_SPELT: usize = 200;

/// The values that secret fields have held. They live in memory only.
#[derive(Debug, Default)]
pub struct Secrets {
    values: VecDeque<String>,
    /// Matches each spelling of those that could be nothing else, longest first.
    spellings: Option<Regex>,
    /// The same for a page's scripts.
    page_pattern: Option<String>,
}

impl Secrets {
    pub fn learn(&mut self, values: impl IntoIterator<Item = String>) {
        let mut has_learnt = false;
        for value in values {
            if value.chars().count() >= SHORTEST && !self.values.contains(&value) {
                self.values.truncate(REMEMBERED - 1);
                self.values.push_front(value);
                has_learnt = true;
            }
        }
        if has_learnt {
            self.compile();
        }
    }

    fn compile(&mut self) {
        let mut secrets: Vec<_> = self.values.iter().filter(|it| is_distinctive(it)).collect();
        if secrets.is_empty() {
            return;
        }
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        let patterns: Vec<_> = secrets.iter().map(|secret| any_spelling(secret)).collect();
        let for_pages = secrets.iter().zip(&patterns).map(|(secret, pattern)| {
            if is_number(secret) {
                format!(r"(?<!\d){pattern}(?!\d)")
            } else {
                pattern.clone()
            }
        });
        self.page_pattern = Some(for_pages.collect::<Vec<_>>().join("|"));
        let built = RegexBuilder::new(&patterns.join("|"))
            .size_limit(usize::MAX)
            .build();
        self.spellings = Some(built.expect("every character is escaped"));
    }

    /// A JavaScript pattern of what no selector, search or wait may find.
    pub fn page_pattern(&self) -> Option<String> {
        self.page_pattern.clone()
    }

    /// Whether this is the whole of a secret, however plain.
    pub fn holds(&self, value: &str) -> bool {
        self.values
            .iter()
            .any(|secret| secret.trim() == value.trim())
    }

    /// Masks the value of a field.
    pub fn field(&self, value: &str) -> String {
        if self.holds(value) {
            MASK.to_owned()
        } else {
            self.text(value)
        }
    }

    /// Masks running text. A secret that could be a word of the page, such as `admin`, is masked only as a field's
    /// value: blanking that word everywhere would garble the page and give the secret away.
    pub fn text(&self, text: &str) -> String {
        let Some(spellings) = &self.spellings else {
            return text.to_owned();
        };
        let mut masked = String::with_capacity(text.len());
        let mut copied = 0;
        for found in spellings.find_iter(text) {
            let (before, after) = (&text[..found.start()], &text[found.end()..]);
            if !(is_number(found.as_str()) && is_in_longer_number(before, after)) {
                masked.extend([&text[copied..found.start()], MASK]);
                copied = found.end();
            }
        }
        masked + &text[copied..]
    }
}

fn is_distinctive(secret: &str) -> bool {
    let length = secret.chars().count();
    length >= 12 || (length >= 6 && !secret.chars().skip(1).all(|c| c.is_ascii_lowercase()))
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_in_longer_number(before: &str, after: &str) -> bool {
    let follows_escape = matches!(before.as_bytes(), [.., b'%', _, _]);
    let is_digit = |c: char| c.is_ascii_digit();
    (before.ends_with(is_digit) && !follows_escape) || after.starts_with(is_digit)
}

/// Each encoder escapes a set of its own, so each character may come in any of its forms.
/// The pattern reads the same to Rust and to JavaScript.
fn any_spelling(secret: &str) -> String {
    let mut pattern = String::new();
    for (at, character) in secret.chars().enumerate() {
        if character.is_ascii_alphanumeric() {
            pattern.push(character);
        } else if at < LONGEST_SPELT {
            let _ = write!(pattern, "(?:{})", forms(character).join("|"));
        } else {
            pattern.push_str(&literal(character));
        }
    }
    pattern
}

/// A character in HTML, in a URL, in JSON, and as itself. An escape comes before the character that it starts with.
fn forms(character: char) -> Vec<String> {
    let either_case = |hex: String| -> String {
        let digit = |c: char| format!("[{c}{}]", c.to_ascii_uppercase());
        hex.chars().map(digit).collect()
    };
    let code = u32::from(character);
    let in_url = character.to_string().into_bytes().into_iter();
    let in_url = in_url.map(|byte| format!("%(?:25)?{}", either_case(format!("{byte:02x}"))));
    let mut units = [0; 2];
    let in_json = character.encode_utf16(&mut units).iter();
    let in_json = in_json.map(|unit| format!(r"\\+u{}", either_case(format!("{unit:04x}"))));
    let mut forms = vec![
        format!("&#0*{code};|&#[xX]0*{};", either_case(format!("{code:x}"))),
        in_url.collect(),
        in_json.collect(),
    ];
    let named = match character {
        '&' => "&(?:amp;)+",
        '<' => "&lt;",
        '>' => "&gt;",
        '"' => r#"&quot;|\\+""#,
        '\'' => r"&apos;|\\+'",
        '/' => r"\\+/",
        '\\' => r"\\{2,4}",
        ' ' => r"\+|\s+",
        '\u{a0}' => "&nbsp;",
        _ => "",
    };
    forms.extend((!named.is_empty()).then(|| named.to_owned()));
    forms.push(literal(character));
    forms
}

fn literal(character: char) -> String {
    format!(r"\u{{{:x}}}", u32::from(character))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use url::Url;

    use super::*;
    use crate::browser::seeded;

    fn knowing(secret: &str) -> Secrets {
        let mut secrets = Secrets::default();
        secrets.learn([secret.to_owned()]);
        secrets
    }

    #[test]
    fn a_plain_word_is_masked_only_as_a_value() {
        let secrets = knowing("admin");
        assert_eq!(secrets.field("admin"), MASK);
        assert_eq!(secrets.text("/admin/"), "/admin/");
    }

    #[test]
    fn a_code_is_not_found_in_a_longer_number() {
        let masked = knowing("123456").text("1234567 0123456 is%20123456 123456.");
        assert_eq!(masked, "1234567 0123456 is%20••• •••.");
    }

    #[test]
    fn forms_may_be_mixed() {
        let secrets = knowing("Tr0ub4dor&\"3x");
        for spelt in [
            "Tr0ub4dor&amp;\"3x",
            "Tr0ub4dor&%223x",
            "Tr0ub4dor\\u0026\\\"3x",
        ] {
            assert_eq!(secrets.text(spelt), MASK, "{spelt}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 100, ..seeded() })]

        /// The encoders are other people's, so the masker is not its own judge.
        #[test]
        fn a_secret_is_masked_whole_after_any_encoder(secret in "[a-z]{2}[0-9][ -~é密🦀]{2,12}[a-z]") {
            let json = serde_json::Value::from(secret.as_str()).to_string();
            let form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            let mut url = Url::parse("http://a.test/").unwrap();
            url.set_query(Some(&secret));
            let html = secret.replace('&', "&amp;").replace('<', "&lt;").replace('\'', "&#39;");
            for spelt in [&secret, &json[1..json.len() - 1], &form, url.query().unwrap(), &html] {
                prop_assert_eq!(knowing(&secret).text(&format!("({spelt})")), "(•••)");
            }
        }

        #[test]
        fn text_without_the_secret_is_unchanged(text in "[ -~]{0,60}|(ssh://git@a.test|\\?code=SKU-1234| ){1,4}") {
            prop_assert_eq!(knowing("Tr0ub4dor&3").text(&text), text);
        }
    }
}
