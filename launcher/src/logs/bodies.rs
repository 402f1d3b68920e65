//! The bodies of requests and of their answers, from Chrome's own bounded buffer.

use std::time::Duration;

use aus_core::browser::launcher::logs::Body;
use aus_core::browser::quote::cut;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;

use crate::browser::Browser;
use crate::state::network::Entry;

/// How many characters of a failed request's answer core gets to choose from. An error page starts with its styles.
const START: usize = 16_000;
const LONGEST: usize = 2 << 20;

/// Content as several DevTools methods give it, each under a name of its own.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Content {
    #[serde(alias = "content", alias = "body", alias = "postData", alias = "data")]
    text: String,
    #[serde(default)]
    base64_encoded: bool,
    /// Only a stream has it.
    #[serde(default)]
    pub eof: bool,
}

impl Content {
    pub fn into_bytes(self) -> Vec<u8> {
        if self.base64_encoded {
            BASE64_STANDARD.decode(self.text).unwrap_or_default()
        } else {
            self.text.into()
        }
    }
}

pub async fn of_request(browser: &Browser, entry: &Entry, most: Duration) -> Body {
    match &entry.request_body {
        None => Body::Empty,
        Some(Some(text)) => Body::Text(text.clone()),
        Some(None) => fetch(browser, entry, "Network.getRequestPostData", most).await,
    }
}

pub async fn of_response(browser: &Browser, entry: &Entry, most: Duration) -> Body {
    let has_none = entry.is_redirect
        || entry
            .exchange
            .status
            .is_none_or(|status| matches!(status, 204 | 205));
    if has_none {
        Body::Empty
    } else {
        fetch(browser, entry, "Network.getResponseBody", most).await
    }
}

pub async fn start_of_response(browser: &Browser, entry: &Entry, most: Duration) -> Option<String> {
    // The body of an asset's 404 says only that.
    if entry.exchange.kind.is_asset() && entry.exchange.status == Some(404) {
        return None;
    }
    match of_response(browser, entry, most).await {
        Body::Text(text) => Some(cut(&text, START)),
        _ => None,
    }
}

async fn fetch(browser: &Browser, entry: &Entry, method: &str, most: Duration) -> Body {
    let content = browser.cdp.call_for::<Content>(
        Some(&entry.session),
        method,
        &json!({"requestId": entry.id}),
    );
    let Ok(Some(Ok(content))) = timeout(most, browser.unless_stuck(&entry.session, content)).await
    else {
        return Body::NotKept;
    };
    match String::from_utf8(content.into_bytes()) {
        Ok(text) if text.len() > LONGEST => Body::NotKept,
        Ok(text) if text.is_empty() => Body::Empty,
        Ok(text) => Body::Text(text),
        Err(binary) => Body::Binary {
            bytes: binary.as_bytes().len(),
        },
    }
}
