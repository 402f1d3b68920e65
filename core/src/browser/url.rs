//! URLs: which may be opened, and the part of one that may be logged.

use anyhow::{Result, bail, ensure};

use super::reply::quote;
use crate::policy::Class;

/// The URL as Chrome will get it, and the class of opening it.
pub fn admit(text: &str) -> Result<(String, Class)> {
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
    let (head, tail) = text.split_once(':').unwrap_or((text, ""));
    let is_port = tail
        .split(['/', '?', '#'])
        .next()
        .is_some_and(|port| port.parse::<u16>().is_ok());
    let has_scheme = text.contains(':') && !is_port && !head.contains(['/', '?', '#', '[']);
    if !has_scheme {
        let host = head
            .split(['/', '?', '#'])
            .next()
            .unwrap_or_default()
            .to_lowercase();
        let is_local = host.rsplit('.').next() == Some("localhost")
            || host.starts_with('[')
            || host.parse::<std::net::Ipv4Addr>().is_ok();
        return Ok((
            format!("{}://{text}", if is_local { "http" } else { "https" }),
            Class::Interact,
        ));
    }
    match head.to_lowercase().as_str() {
        "http" | "https" => Ok((text.to_owned(), Class::Interact)),
        "about" if tail == "blank" => Ok((text.to_owned(), Class::Interact)),
        "file" | "data" => Ok((text.to_owned(), Class::Privileged)),
        scheme => bail!(
            "{} URLs cannot be opened. Use http or https.",
            quote(scheme, 30)
        ),
    }
}

/// Scheme, host and port of a web URL; of any other, the scheme alone.
pub fn origin(url: &str) -> String {
    let (scheme, rest) = url.split_once(':').unwrap_or_default();
    match rest
        .strip_prefix("//")
        .filter(|_| matches!(scheme, "http" | "https"))
    {
        Some(rest) => {
            let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
            format!(
                "{scheme}://{}",
                authority.rsplit('@').next().unwrap_or_default()
            )
        }
        None => format!("{scheme}:"),
    }
}

/// The URL without its query and fragment.
pub fn bare(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::browser::grammar::tests::seeded;

    #[test]
    fn a_bare_host_gets_a_scheme() {
        for (given, opened) in [
            ("example.test/a:b", "https://example.test/a:b"),
            ("localhost:3000/x", "http://localhost:3000/x"),
            ("127.0.0.1:80", "http://127.0.0.1:80"),
            ("[::1]:80", "http://[::1]:80"),
            ("example.test:8443", "https://example.test:8443"),
        ] {
            assert_eq!(admit(given).unwrap().0, opened);
        }
        for refused in [
            "javascript:alert(1)",
            "chrome://settings",
            "view-source:file:///a",
            "fi\tle:///a",
            "/etc/passwd",
        ] {
            assert!(admit(refused).is_err(), "{refused}");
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
            if let Ok((url, Class::Interact)) = admit(&text) {
                let url = url.to_lowercase();
                prop_assert!(url.starts_with("http:") || url.starts_with("https:") || url == "about:blank");
            }
        }
    }
}
