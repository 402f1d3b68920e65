//! Masks credentials that are known by their place: in URLs, headers and the bodies of requests.
//!
//! This is a guess from a name, so it is never applied to a page's text or a field's value, which a model may write back.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::mask::Secrets;
use crate::browser::quote::MASK;

/// A name that ends so is a credential's.
const ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "passwordconfirmation",
    "passwordconfirm",
    "secret",
    "token",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "signature",
    "credential",
    "credentials",
    "samlresponse",
    "assertion",
    "sessionid",
    "sessid",
    "sessionkey",
    "authcode",
    "authorizationcode",
    "verificationcode",
    "codeverifier",
    "passcode",
    "authorization",
    "cookie",
];

/// So is one of these. Each also ends ordinary names, such as `compass`.
const NAMES: &[&str] = &[
    "pwd", "pass", "pw", "otp", "totp", "jwt", "pin", "cvv", "cvc",
];

/// These name a credential only if the value is at least so long.
const VAGUE: &[(&str, usize)] = &[
    ("code", 6),
    ("key", 16),
    ("sig", 16),
    ("auth", 16),
    ("session", 16),
    ("sid", 16),
    ("ticket", 16),
];

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static USER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(://)[^/?#\s]*@"));
static PARAMETER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"((?:&amp;|[?&;#])([^?&;#=\s"'<>]+)=)([^?&;#\s"'<>]*)"#));
static LINK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#" (?:href|src|action|formaction)="[^"]*""#));
/// The value may be cut off by the end of the text.
static MEMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"("([^"\\]{1,60})"\s*:\s*)("(?:[^"\\]|\\.)*(?:"|\\?$)|[0-9]+)"#));
static PART: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(; name="([^"]*)"\r?\n\r?\n)([^\r\n]*)"#));

/// Lower-case letters alone: `user%5Bpassword%5D` and `password1` both end in `password`.
fn plain(name: &str) -> String {
    let decoded = url::form_urlencoded::parse(name.as_bytes()).map(|(name, _)| name.to_lowercase());
    decoded
        .collect::<String>()
        .replace(|c: char| !c.is_ascii_lowercase(), "")
}

fn names_credential(name: &str) -> bool {
    let name = plain(name);
    NAMES.contains(&name.as_str()) || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn may_name_credential(name: &str, value: &str) -> bool {
    let name = plain(name);
    VAGUE
        .iter()
        .any(|(vague, shortest)| name == *vague && value.len() >= *shortest)
}

/// `INVALID_EMAIL` is a code too, and the very one that is wanted.
fn looks_random(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    value.len() >= 16
        && has(u8::is_ascii_digit)
        && has(u8::is_ascii_lowercase)
        && !value.contains(' ')
}

/// Replaces the third group of each match where `is_secret` holds for the second, a name, and for it.
fn mask_values(
    pattern: &Regex,
    text: &str,
    mask: &str,
    is_secret: impl Fn(&str, &str) -> bool,
) -> String {
    let masked = pattern.replace_all(text, |found: &Captures| {
        let value = found[3].trim_matches('"');
        if !value.is_empty() && is_secret(&found[2], value) {
            format!("{}{mask}", &found[1])
        } else {
            found[0].to_owned()
        }
    });
    masked.into_owned()
}

/// Masks a URL, or a message that quotes some.
pub fn in_urls(text: &str, secrets: &Secrets) -> String {
    let mut text = secrets.text(text);
    if text.contains('@') {
        text = USER
            .replace_all(&text, format!("${{1}}{MASK}@"))
            .into_owned();
    }
    if !text.contains('=') {
        return text;
    }
    mask_values(&PARAMETER, &text, MASK, |name, value| {
        let is_known =
            url::form_urlencoded::parse(value.as_bytes()).any(|(it, _)| secrets.holds(&it));
        is_known || names_credential(name) || may_name_credential(name, value)
    })
}

/// Masks the URLs that elements link to, and leaves the text between them alone.
pub fn in_html(html: &str, secrets: &Secrets) -> String {
    let html = secrets.text(html);
    LINK.replace_all(&html, |link: &Captures| in_urls(&link[0], secrets))
        .into_owned()
}

pub fn in_attribute(name: &str, value: &str, secrets: &Secrets) -> String {
    let is_link = matches!(
        name.to_lowercase().as_str(),
        "href" | "src" | "action" | "formaction"
    );
    if is_link {
        in_urls(value, secrets)
    } else {
        secrets.text(value)
    }
}

pub fn in_header(name: &str, value: &str, secrets: &Secrets) -> String {
    let is_key = name
        .to_lowercase()
        .split('-')
        .any(|word| matches!(word, "key" | "auth" | "session" | "csrf"));
    if is_key || names_credential(name) {
        MASK.to_owned()
    } else {
        in_urls(value, secrets)
    }
}

/// Masks JSON and forms.
pub fn in_request_body(body: &str, secrets: &Secrets) -> String {
    in_body(body, secrets, |_| true)
}

/// A sentence under `password` is what is wrong with it, and no credential.
pub fn in_response_body(body: &str, secrets: &Secrets) -> String {
    in_body(body, secrets, |value| {
        !value.trim_start_matches("Bearer ").contains(' ')
    })
}

fn in_body(body: &str, secrets: &Secrets, may_be_secret: impl Fn(&str) -> bool) -> String {
    let is_secret = |name: &str, value: &str| {
        let is_named =
            names_credential(name) || (may_name_credential(name, value) && looks_random(value));
        secrets.holds(value) || (is_named && may_be_secret(value))
    };
    let is_form = body.contains('=') && !body.contains([' ', '\n', '"']);
    if is_form {
        return in_urls(&format!("?{body}"), secrets).split_off(1);
    }
    let body = mask_values(
        &MEMBER,
        &in_urls(body, secrets),
        &format!("\"{MASK}\""),
        is_secret,
    );
    mask_values(&PART, &body, MASK, is_secret)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_in_urls_are_masked() {
        let mut secrets = Secrets::default();
        secrets.learn(["hunter".to_owned()]);
        for (text, masked) in [
            (
                "at https://me:pw@a.test/x@y ok",
                "at https://•••@a.test/x@y ok",
            ),
            (
                "'/cb?code=abcdef12&state=1#access_token=t'",
                "'/cb?code=•••&state=1#access_token=•••'",
            ),
            ("/a?x=1&amp;Api_Key=k", "/a?x=1&amp;Api_Key=•••"),
            (
                "/a;jsessionid=A1?PHPSESSID=b&auth_code=c",
                "/a;jsessionid=•••?PHPSESSID=•••&auth_code=•••",
            ),
            (
                "/a?user%5Bpassword%5D=a&user[password]=b",
                "/a?user%5Bpassword%5D=•••&user[password]=•••",
            ),
            ("/hunter?word=hunter", "/hunter?word=•••"),
        ] {
            assert_eq!(in_urls(text, &secrets), masked);
        }
        let plain =
            "me@a.test /a?code=US&zipcode=1234567&compass=n&key=name password=visible-prose";
        assert_eq!(in_urls(plain, &secrets), plain);
    }

    #[test]
    fn html_keeps_its_text() {
        let html = r#"<a href="/?token=abc">ssh://git@a.test?code=SKU-1234</a>"#;
        assert_eq!(
            in_html(html, &Secrets::default()),
            html.replace("abc", MASK)
        );
    }

    #[test]
    fn a_body_keeps_all_but_its_credentials() {
        let none = Secrets::default();
        for (body, masked) in [
            (
                r#"{"user":"ada", "password": "a b\"c"}"#,
                r#"{"user":"ada", "password": "•••"}"#,
            ),
            ("user=ada&password1=x", "user=ada&password1=•••"),
            (
                "a; name=\"pin\"\r\n\r\n12\r\n--",
                "a; name=\"pin\"\r\n\r\n•••\r\n--",
            ),
            (r#"{"access_token":"cut off he"#, r#"{"access_token":"•••""#),
        ] {
            assert_eq!(in_request_body(body, &none), masked);
        }
        let complaint =
            r#"{"code":"INVALID_FIELD_VALUE","password":"is too short","max_tokens":5}"#;
        assert_eq!(in_response_body(complaint, &none), complaint);
    }

    #[test]
    fn headers_that_sign_in_are_masked() {
        for name in [
            "Cookie",
            "set-cookie",
            "Authorization",
            "X-Api-Key",
            "X-CSRFToken",
            "x-auth",
        ] {
            assert_eq!(in_header(name, "a", &Secrets::default()), MASK, "{name}");
        }
        assert_eq!(
            in_header("WWW-Authenticate", "Basic", &Secrets::default()),
            "Basic"
        );
    }
}
