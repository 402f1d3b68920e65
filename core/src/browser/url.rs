//! URLs: which may be opened, and the parts of one that may be logged or compared.

use anyhow::{Context, Result, bail, ensure};
use url::{Host, Position, Url};

use super::quote::quote;

/// A URL that the model may ask for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address(Url);

impl Address {
    /// A bare host gets `https`, or `http` if it is this machine or a number.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        // Chrome drops control characters before it reads the scheme, so they could hide one.
        ensure!(
            !text.is_empty() && !text.contains(char::is_control),
            "The URL is empty or holds a control character."
        );
        ensure!(
            !text.starts_with(['/', '.', '~']),
            "That is a path. Give a whole URL, such as http://localhost:3000/page."
        );
        let url = match Url::parse(text) {
            Ok(url) if !is_host_and_port(&url) => url,
            _ => {
                with_scheme(text).with_context(|| format!("{} is not a URL.", quote(text, 100)))?
            }
        };
        match url.scheme() {
            "http" | "https" | "file" | "data" => Ok(Self(url)),
            "about" if url.path() == "blank" => Ok(Self(url)),
            scheme => bail!(
                "{} URLs cannot be opened. Use http or https.",
                quote(scheme, 30)
            ),
        }
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    pub fn web_host(&self) -> Option<&str> {
        self.0.host_str().filter(|_| !self.is_file())
    }

    pub fn is_file(&self) -> bool {
        self.0.scheme() == "file"
    }

    pub fn is_blank(&self) -> bool {
        self.0.scheme() == "about"
    }

    /// Whether it reads the person's files or runs the model's script.
    pub fn is_privileged(&self) -> bool {
        matches!(self.0.scheme(), "file" | "data")
    }
}

/// `localhost:3000` reads as a URL whose scheme is `localhost`.
fn is_host_and_port(url: &Url) -> bool {
    let port = url.path().split('/').next().unwrap_or_default();
    url.cannot_be_a_base() && port.parse::<u16>().is_ok()
}

fn with_scheme(text: &str) -> Option<Url> {
    if text.split('/').next()?.ends_with(':') {
        return None;
    }
    let plain = Url::parse(&format!("http://{text}")).ok()?;
    match plain.host()? {
        Host::Domain(name) if name.rsplit('.').next() != Some("localhost") => {
            Url::parse(&format!("https://{text}")).ok()
        }
        _ => Some(plain),
    }
}

/// Scheme, host and port of a web URL; of any other, the scheme alone.
pub fn origin(url: &str) -> String {
    match Url::parse(url) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => url.origin().ascii_serialization(),
        Ok(url) => format!("{}:", url.scheme()),
        Err(_) => String::new(),
    }
}

/// The URL without its query and fragment.
pub fn bare(url: &str) -> String {
    Url::parse(url).map_or_else(
        |_| url.to_owned(),
        |url| url[..Position::AfterPath].to_owned(),
    )
}

/// The URL as a page at `base` could write it: without its origin, if that is the same.
pub fn relative(url: &str, base: &str) -> String {
    match (Url::parse(url), Url::parse(base)) {
        (Ok(url), Ok(base)) if url.origin() == base.origin() => {
            url[Position::BeforePath..].to_owned()
        }
        _ => url.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::browser::seeded;

    #[test]
    fn a_bare_host_gets_a_scheme() {
        for (given, opened) in [
            ("example.test/a:b", "https://example.test/a:b"),
            ("localhost:3000/x", "http://localhost:3000/x"),
            ("localhost:3000?a=1", "http://localhost:3000/?a=1"),
            ("127.0.0.1:81", "http://127.0.0.1:81/"),
            ("[::1]:81", "http://[::1]:81/"),
            ("example.test:8443", "https://example.test:8443/"),
        ] {
            assert_eq!(Address::parse(given).unwrap().as_str(), opened);
        }
        for refused in [
            "javascript:alert(1)",
            "chrome://settings",
            "view-source:file:///a",
            "fi\tle:///a",
            "/etc/passwd",
            "http://a b/",
        ] {
            assert!(Address::parse(refused).is_err(), "{refused}");
        }
    }

    #[test]
    fn an_origin_holds_no_credentials_path_or_query() {
        assert_eq!(
            origin("https://me:secret@a.test:8443/p?q=1"),
            "https://a.test:8443"
        );
        assert_eq!(origin("file:///home/me/x"), "file:");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn only_web_urls_are_ordinary(text in "[ \t]?(file|FILE|data|blob|javascript|http|about|[a-z]{1,4})[\t:/0-9a-z@?#]{0,12}") {
            if let Ok(address) = Address::parse(&text) && !address.is_privileged() {
                let url = address.as_str();
                prop_assert!(url.starts_with("http:") || url.starts_with("https:") || url.starts_with("about:blank"));
            }
        }
    }
}
