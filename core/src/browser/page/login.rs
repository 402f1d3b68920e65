//! Decides whether a page is a login, from the facts that the page model gathers in each visible frame.

use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Signal {
    Password,
    OneTimeCode,
    Captcha,
    QrCode,
    Address,
}

impl Signal {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Password => "asks for a password",
            Self::OneTimeCode => "asks for a one-time code",
            Self::Captcha => "shows a CAPTCHA",
            Self::QrCode => "shows a login QR code",
            Self::Address => "is a sign-in step",
        }
    }
}

/// All of what is visible only.
#[derive(Debug, Default, Clone, Copy, Deserialize)]
#[serde(default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub struct Facts {
    pub password: bool,
    pub code: bool,
    pub captcha: bool,
    /// A QR code with no talk of payment round it.
    pub qr: bool,
    /// That QR code has talk of signing in round it.
    pub qr_login: bool,
    /// A short page whose main part has a field or a button to answer.
    pub asks: bool,
}

const SEGMENTS: &[&str] = &[
    "login",
    "logon",
    "signin",
    "signon",
    "sso",
    "saml",
    "saml2",
    "oauth",
    "oauth2",
    "oidc",
    "authorize",
    "authorise",
    "authenticate",
    "auth",
    "mfa",
    "2fa",
    "otp",
    "totp",
    "twofactor",
    "multifactor",
];

pub fn signal(url: &str, facts: Facts) -> Option<Signal> {
    let at_login = has_login_segment(url);
    [
        (facts.password, Signal::Password),
        (facts.code, Signal::OneTimeCode),
        (facts.captcha, Signal::Captcha),
        (facts.qr_login || (facts.qr && at_login), Signal::QrCode),
        (facts.asks && at_login, Signal::Address),
    ]
    .into_iter()
    .find_map(|(holds, signal)| holds.then_some(signal))
}

/// Looks at the last two segments of the path, or of a route in the fragment: further up, as in
/// `/admin/auth/user/add`, a word names a section and not the page.
fn has_login_segment(url: &str) -> bool {
    let Ok(url) = Url::parse(url) else {
        return false;
    };
    let path = url.path();
    let fragment = url.fragment().unwrap_or_default().trim_start_matches('!');
    let route = fragment
        .strip_prefix('/')
        .and_then(|route| route.split('?').next());
    let segments = route
        .unwrap_or(path)
        .rsplit('/')
        .filter(|segment| !segment.is_empty())
        .take(2);
    segments.enumerate().any(|(from_end, segment)| {
        let word = segment
            .split(['.', ';'])
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase()
            .replace(['-', '_'], "");
        SEGMENTS.contains(&word.as_str()) && (from_end == 0 || word != "auth")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_segment_counts() {
        for url in [
            "/login",
            "/users/sign_in?x=1",
            "/Login.aspx",
            "/o/oauth2/auth",
            "/#/sign-in",
            "/mfa/challenge/",
        ] {
            assert!(has_login_segment(&format!("https://a.test{url}")), "{url}");
        }
        for url in [
            "/blog/login-tips",
            "/authors",
            "/?next=/login",
            "/admin/auth/user/",
            "/page#login",
            "",
        ] {
            assert!(
                !has_login_segment(&format!("https://login.test{url}")),
                "{url}"
            );
        }
    }
}
