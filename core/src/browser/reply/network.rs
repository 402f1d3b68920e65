//! Requests as lines.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::credentials;
use super::mask::Secrets;
use crate::browser::command::RequestFilter;
use crate::browser::launcher::logs::{Body, Exchange, ExchangeDetail};
use crate::browser::quote::{cut, quote};
use crate::browser::url;

const LONGEST_URL: usize = 300;
/// How much of a failed request's answer is given unasked.
const BODY_START: usize = 240;

/// The status, or else why there is none.
fn outcome(exchange: &Exchange) -> String {
    match (exchange.status, &exchange.failure) {
        (Some(status), Some(failure)) if status < 400 => format!("{status} but {failure}"),
        (Some(status), _) => status.to_string(),
        (None, Some(failure)) => failure.clone(),
        (None, None) if exchange.cancelled => "cancelled".to_owned(),
        (None, None) => "pending".to_owned(),
    }
}

fn line(exchange: &Exchange, secrets: &Secrets) -> String {
    let url = cut(&credentials::in_urls(&exchange.url, secrets), LONGEST_URL);
    let Exchange {
        number,
        method,
        kind,
        ..
    } = exchange;
    format!("{number} {} {method} {url} {kind:?}", outcome(exchange))
}

/// The line for a failure that nobody asked about. Its URL is given as the page at `base` would write it.
pub fn failure(exchange: &Exchange, base: &str, secrets: &Secrets) -> String {
    let url = cut(
        &credentials::in_urls(&url::relative(&exchange.url, base), secrets),
        160,
    );
    let mut line = format!(
        "Request {} failed: {} {url} {}",
        exchange.number,
        exchange.method,
        outcome(exchange)
    );
    let body = credentials::in_response_body(exchange.body.as_deref().unwrap_or_default(), secrets);
    let words = without_markup(&body)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    if !words.is_empty() {
        // Single quotes keep JSON readable inside our own.
        let _ = write!(line, " {}", quote(&words.replace('"', "'"), BODY_START));
    }
    line
}

/// The words of an error page. Any other body stays as it is.
fn without_markup(body: &str) -> Cow<'_, str> {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?is)<style.*?(?:</style>|$)|<script.*?(?:</script>|$)|<[^>]*>|&nbsp;")
            .expect("the pattern is valid")
    });
    if body.trim_start().starts_with('<') {
        MARKUP.replace_all(body, " ")
    } else {
        body.into()
    }
}

/// The failures, and then the rest. Unless `is_search`, the assets that loaded are only counted.
pub fn list(
    exchanges: &[Exchange],
    filter: &RequestFilter,
    is_search: bool,
    secrets: &Secrets,
) -> String {
    let lists_assets = is_search || *filter != RequestFilter::default();
    let (mut listed, assets): (Vec<_>, Vec<_>) = exchanges
        .iter()
        .filter(|exchange| passes(filter, exchange))
        .partition(|exchange| lists_assets || exchange.has_failed() || !exchange.kind.is_asset());
    listed.sort_by_key(|exchange| !exchange.has_failed());
    let mut lines = String::new();
    for exchange in listed {
        let _ = writeln!(lines, "{}", line(exchange, secrets));
    }
    if !assets.is_empty() {
        let _ = writeln!(
            lines,
            "({} scripts, styles and pictures loaded; --type or --grep lists them)",
            assets.len()
        );
    }
    lines
}

fn passes(filter: &RequestFilter, exchange: &Exchange) -> bool {
    let kind = format!("{:?}", exchange.kind);
    let is_kind = |kinds: &String| {
        kinds
            .split(',')
            .any(|it| it.trim().eq_ignore_ascii_case(&kind))
    };
    let is_method = |method: &String| method.eq_ignore_ascii_case(&exchange.method);
    let is_status = |wanted: &String| {
        let wanted = wanted.to_lowercase();
        let (low, high) = wanted.split_once('-').unwrap_or((&wanted, &wanted));
        let range = low.replace('x', "0")..=high.replace('x', "9");
        exchange
            .status
            .is_some_and(|status| range.contains(&status.to_string()))
    };
    filter.kinds.as_ref().is_none_or(is_kind)
        && filter.method.as_ref().is_none_or(is_method)
        && filter.status.as_ref().is_none_or(is_status)
}

pub fn detail(detail: &ExchangeDetail, secrets: &Secrets) -> String {
    let mut text = line(&detail.exchange, secrets) + "\n";
    let times = [
        ("answered", detail.answered_after),
        ("ended", detail.ended_after),
    ];
    let times = times
        .iter()
        .filter_map(|(what, millis)| Some(format!("{what} after {:.0} ms", (*millis)?)));
    let timing = times.collect::<Vec<_>>().join(", ");
    let headers = |headers: &[(String, String)]| {
        let line = |(name, value): &(String, String)| {
            format!("{name}: {}", credentials::in_header(name, value, secrets))
        };
        headers.iter().map(line).collect::<Vec<_>>().join("\n")
    };
    let sections = [
        ("timing", timing),
        ("request headers", headers(&detail.request_headers)),
        (
            "request body",
            body(&detail.request_body, |it| {
                credentials::in_request_body(it, secrets)
            }),
        ),
        ("response headers", headers(&detail.response_headers)),
        (
            "response body",
            body(&detail.response_body, |it| {
                credentials::in_response_body(it, secrets)
            }),
        ),
    ];
    for (title, content) in sections.iter().filter(|(_, content)| !content.is_empty()) {
        let _ = writeln!(text, "{title}:");
        for line in content.lines() {
            let _ = writeln!(text, " {line}");
        }
    }
    text
}

fn body(body: &Body, mask: impl Fn(&str) -> String) -> String {
    /// JSON that is longer than this gets a line for each member, so that it can be searched.
    const ONE_LINE: usize = 2000;
    match body {
        Body::Empty => String::new(),
        Body::Text(text) => match serde_json::from_str::<Value>(text) {
            Ok(json) if text.len() > ONE_LINE => mask(&format!("{json:#}")),
            _ => mask(text),
        },
        Body::Binary { bytes } => format!("({bytes} bytes that are not text)"),
        Body::NotKept => {
            "(not kept: it has not arrived, is over 2 MB, or went with its page)".to_owned()
        }
    }
}
