//! Keeps passwords, one-time codes and the credentials in URLs out of replies.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::fmt::Write;

pub const MASK: &str = "•••";

/// How many of the latest secrets are remembered.
const REMEMBERED: usize = 128;

/// A shorter secret is not remembered.
pub const SHORTEST: usize = 3;

/// Parameters whose value is a credential, by how their name ends, each with the shortest value that is taken for one.
const PARAMETERS: &[(&str, usize)] = &[
    ("password", 1),
    ("passwd", 1),
    ("pwd", 1),
    ("pass", 1),
    ("pw", 1),
    ("secret", 1),
    ("token", 1),
    ("otp", 1),
    ("apikey", 1),
    ("signature", 1),
    ("credential", 1),
    ("samlresponse", 1),
    ("assertion", 1),
    ("jwt", 1),
    ("sessionid", 1),
    ("code", 6),
    ("key", 16),
    ("sig", 16),
    ("auth", 16),
    ("session", 16),
    ("sid", 16),
    ("ticket", 16),
];

/// The values that password and one-time-code fields have held. They live in memory only.
#[derive(Debug, Default)]
pub struct Secrets(VecDeque<String>);

impl Secrets {
    pub fn learn(&mut self, values: impl IntoIterator<Item = String>) {
        // One digit of a split code is a secret only while it stands in its box.
        self.0.retain(|secret| secret.len() >= SHORTEST);
        for value in values {
            if !value.is_empty() && !self.0.contains(&value) {
                self.0.truncate(REMEMBERED - 1);
                self.0.push_front(value);
            }
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &String> {
        self.0.iter()
    }

    /// Masks the whole value of a field, however short or plain.
    pub fn field<'a>(&self, value: &'a str) -> &'a str {
        if self.0.iter().any(|secret| secret.trim() == value.trim()) {
            MASK
        } else {
            value
        }
    }

    /// Masks running text. A secret that could be a word of the page, such as `admin`, is masked only as a field's
    /// value: blanking that word everywhere would garble the page and give the secret away.
    pub fn text(&self, text: &str) -> String {
        let mut longest_first: Vec<_> = self.0.iter().collect();
        longest_first.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        let mut text = urls(text);
        for secret in longest_first {
            let forms = if is_distinctive(secret) {
                spellings(secret)
                    .map(|form| (form, MASK.to_owned()))
                    .to_vec()
            } else {
                vec![(format!("value=\"{secret}\""), format!("value=\"{MASK}\""))]
            };
            for (form, mask) in forms {
                if text.contains(&form) {
                    text = text.replace(&form, &mask);
                }
            }
        }
        text
    }
}

fn is_distinctive(secret: &str) -> bool {
    let length = secret.chars().count();
    length >= 12 || (length >= 6 && !secret.chars().skip(1).all(|c| c.is_ascii_lowercase()))
}

/// A secret as it stands in text, in JSON, in HTML, in a form's URL and in a script's URL.
fn spellings(secret: &str) -> [String; 5] {
    let json = serde_json::Value::from(secret).to_string();
    let html = secret
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;");
    let percent = |kept: &[u8]| {
        secret.bytes().fold(String::new(), |mut out, byte| {
            if byte.is_ascii_alphanumeric() || kept.contains(&byte) {
                out.push(byte.into());
            } else {
                let _ = write!(out, "%{byte:02X}");
            }
            out
        })
    };
    [
        secret.to_owned(),
        json[1..json.len() - 1].to_owned(),
        html,
        percent(b"*-._ ").replace(' ', "+"),
        percent(b"*-._!~'()"),
    ]
}

/// Masks the user and password before a host, and the values of parameters that carry credentials.
pub fn urls(text: &str) -> String {
    let ends_url = |c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '<' | '>' | '\\' | ']');
    text.split_inclusive(ends_url)
        .map(|word| {
            if word.contains(['=', '@']) {
                one_url(word, ends_url).into()
            } else {
                Cow::from(word)
            }
        })
        .collect()
}

fn one_url(word: &str, ends_url: impl Fn(char) -> bool) -> String {
    let (url, end) = word.split_at(word.trim_end_matches(ends_url).len());
    let (address, parameters) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
    let mut masked = address.to_owned();
    if let Some(start) = address.find("://").map(|at| at + 3)
        && let Some(at) = address[start..]
            .split('/')
            .next()
            .and_then(|authority| authority.rfind('@'))
    {
        masked.replace_range(start..start + at, MASK);
    }
    for piece in parameters.split_inclusive(['?', '#', '&']) {
        let pair = piece.trim_end_matches(['?', '#', '&']);
        match pair.split_once('=') {
            Some((name, value)) if is_credential(name, value) => {
                masked.extend([name, "=", MASK, &piece[pair.len()..]]);
            }
            _ => masked.push_str(piece),
        }
    }
    masked + end
}

fn is_credential(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase().replace(['_', '-'], "");
    let name = name.trim_start_matches("amp;");
    // Short names such as `code` also end ordinary ones, such as `zipcode`.
    let named = |known: &str| {
        if known.len() <= 4 && known != "key" {
            name == known
        } else {
            name.ends_with(known)
        }
    };
    PARAMETERS
        .iter()
        .any(|(known, shortest)| named(known) && value.len() >= *shortest)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::browser::grammar::tests::seeded;

    #[test]
    fn credentials_in_urls_are_masked() {
        for (text, masked) in [
            (
                "at https://me:pw@a.test/x@y ok",
                "at https://•••@a.test/x@y ok",
            ),
            (
                "\"/cb?code=abcdef12&state=1#access_token=t\"",
                "\"/cb?code=•••&state=1#access_token=•••\"",
            ),
            ("/a?x=1&amp;Api_Key=k", "/a?x=1&amp;Api_Key=•••"),
        ] {
            assert_eq!(urls(text), masked);
        }
        let plain =
            "me@a.test /a?code=US&zipcode=1234567&compass=n&key=name password=visible-prose";
        assert_eq!(urls(plain), plain);
    }

    #[test]
    fn a_plain_word_is_masked_only_as_a_value() {
        let mut secrets = Secrets::default();
        secrets.learn(["admin".to_owned()]);
        assert_eq!(secrets.field("admin"), MASK);
        assert_eq!(
            secrets.text("/admin/ <input value=\"admin\">"),
            "/admin/ <input value=\"•••\">"
        );
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_spelling_of_a_secret_survives(secret in "[a-z]{2}[0-9][ -~é密]{3,12}", around in "[ -~]{0,20}") {
            let mut secrets = Secrets::default();
            secrets.learn([secret.clone()]);
            for form in spellings(&secret) {
                let masked = secrets.text(&format!("{around} {form} {around}"));
                prop_assert!(!masked.contains(&form));
            }
        }

        #[test]
        fn text_without_urls_is_unchanged(text in "[^?#/]{0,60}") {
            prop_assert_eq!(urls(&text), text);
        }
    }
}
