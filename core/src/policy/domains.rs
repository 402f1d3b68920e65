//! The domains that the browser may reach.

use std::fmt;

use serde::{Deserialize, Serialize};
use url::{Host, Url};

/// Each entry is a host as Chrome writes it, and stands for its subdomains too.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Domains {
    /// If there are any, every other host is blocked.
    #[serde(rename = "allowed_domains")]
    pub allowed: Vec<String>,
    /// These are blocked even if they are allowed.
    #[serde(rename = "blocked_domains")]
    pub blocked: Vec<String>,
}

/// Why a host may not be reached.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ban {
    Blocked,
    NotAllowed,
}

impl fmt::Display for Ban {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Blocked => "in browser.blocked_domains",
            Self::NotAllowed => "not in browser.allowed_domains",
        })
    }
}

impl Domains {
    pub fn restrict_anything(&self) -> bool {
        !(self.allowed.is_empty() && self.blocked.is_empty())
    }

    /// The blocked hosts, and the IPv6 spelling of each IPv4 address among them, which reaches the same server.
    pub fn blocked_spellings(&self) -> Vec<String> {
        let mapped = self.blocked.iter().filter_map(|host| {
            let address = host.parse::<std::net::Ipv4Addr>().ok()?;
            Some(Host::<String>::Ipv6(address.to_ipv6_mapped()).to_string())
        });
        self.blocked.iter().cloned().chain(mapped).collect()
    }

    /// `host` is that of a parsed URL.
    pub fn ban(&self, host: &str) -> Option<Ban> {
        let host = host.strip_suffix('.').unwrap_or(host);
        let covers = |domain: &String| {
            host.strip_suffix(domain.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        if self.blocked_spellings().iter().any(covers) {
            Some(Ban::Blocked)
        } else if self.allowed.is_empty() || self.allowed.iter().any(covers) {
            None
        } else {
            Some(Ban::NotAllowed)
        }
    }
}

/// The host that a user's entry names. One with a port, a path or a pattern names less or more than a host.
pub(super) fn entry(text: &str) -> Option<String> {
    let text = text.trim();
    if let Ok(address) = text.parse() {
        return Some(Host::<String>::Ipv6(address).to_string());
    }
    let bare = text.split_once("://").map_or(text, |(_scheme, rest)| rest);
    let bare = bare
        .strip_prefix("*.")
        .or(bare.strip_prefix('.'))
        .unwrap_or(bare);
    let url = Url::parse(&format!("http://{bare}")).ok()?;
    let host = url.host_str()?;
    let is_only_host = url.as_str() == format!("http://{host}/");
    let host = host.strip_suffix('.').unwrap_or(host);
    let is_label = |label: &str| {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
        !label.is_empty() && label.chars().all(is_plain)
    };
    let is_host = host.starts_with('[') || host.split('.').all(is_label);
    // A URL reads `10` or `192.168` as a whole address, where a person would mean a range.
    let is_short_address = matches!(url.host(), Some(Host::Ipv4(_))) && !bare.starts_with(host);
    (is_only_host && is_host && !is_short_address).then(|| host.to_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn an_entry_is_a_host_however_it_is_written() {
        for (written, host) in [
            (" Example.COM. ", "example.com"),
            ("*.example.com", "example.com"),
            ("https://example.com/", "example.com"),
            ("bücher.example", "xn--bcher-kva.example"),
            ("10.0.0.1", "10.0.0.1"),
            ("0:0::1", "[::1]"),
            ("[::1]", "[::1]"),
        ] {
            assert_eq!(entry(written).as_deref(), Some(host));
        }
        for wrong in [
            "",
            "*",
            "a*.test",
            "a.test/docs",
            "localhost:3000",
            "me@a.test",
            "a.test,b.test",
            "a.test b.test",
            "10.0.0.0/8",
            "192.168",
        ] {
            assert_eq!(entry(wrong), None, "{wrong}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_domain_covers_its_subdomains_and_no_look_alike(domain in "[a-c]{1,3}\\.test", label in "[a-z]{1,3}") {
            let allowing = Domains { allowed: vec![domain.clone()], blocked: Vec::new() };
            let blocking = Domains { blocked: vec![domain.clone()], ..allowing.clone() };
            for host in [domain.clone(), format!("{domain}."), format!("{label}.{domain}")] {
                prop_assert_eq!((allowing.ban(&host), blocking.ban(&host)), (None, Some(Ban::Blocked)));
            }
            for host in [format!("{label}{domain}"), format!("{domain}.{label}")] {
                prop_assert_eq!(allowing.ban(&host), Some(Ban::NotAllowed));
            }
        }
    }
}
