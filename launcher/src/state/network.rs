//! A tab's network log. The bodies stay with Chrome until they are asked for.

use aus_core::browser::launcher::logs::{Exchange, Log, ResourceKind};
use aus_core::browser::launcher::protocol::Extent;
use aus_core::browser::quote::cut;

use super::bounded::{self, Bounded};
use crate::cdp::SessionId;
use crate::cdp::events::{RequestFailed, RequestSent, Response};

const LONGEST_TEXT: usize = 2000;
const MOST_HEADERS: usize = 60;

#[derive(Debug, Clone)]
pub struct Entry {
    pub exchange: Exchange,
    /// Chrome's, which all the hops of a redirect share.
    pub id: String,
    pub session: SessionId,
    pub request_headers: Vec<(String, String)>,
    /// `Some(None)` if it has a body that was too long to come with the event.
    #[expect(
        clippy::option_option,
        reason = "a body may be absent, or there and not at hand"
    )]
    pub request_body: Option<Option<String>>,
    pub response_headers: Vec<(String, String)>,
    pub is_redirect: bool,
    /// In seconds.
    pub sent_at: f64,
    pub answered_at: Option<f64>,
    pub ended_at: Option<f64>,
    document: u64,
    /// Its failure is to be reported unasked, and has not been yet.
    is_news: bool,
}

impl bounded::Entry for Entry {
    const MOST: usize = 500;
    const MOST_THAT_MATTER: usize = 300;

    fn document(&self) -> u64 {
        self.document
    }

    fn matters(&self) -> bool {
        self.exchange.has_failed() || !self.exchange.kind.is_asset()
    }
}

#[derive(Debug, Default)]
pub struct NetworkLog(Bounded<Entry>);

/// Chrome asks for an icon by itself, and a site need not have one.
pub fn is_pages_own(url: &str) -> bool {
    url.starts_with("http") && !url.ends_with("/favicon.ico")
}

fn bounded_headers(headers: impl IntoIterator<Item = (String, String)>) -> Vec<(String, String)> {
    // Chrome's description of itself is the same in every request.
    let telling = headers
        .into_iter()
        .filter(|(name, _)| !name.starts_with("sec-ch-ua"));
    telling
        .take(MOST_HEADERS)
        .map(|(name, value)| (name, cut(&value, LONGEST_TEXT)))
        .collect()
}

impl NetworkLog {
    pub(super) fn begin(
        &mut self,
        sent: RequestSent,
        number: u64,
        document: u64,
        session: &SessionId,
        is_news: bool,
    ) {
        let RequestSent {
            request_id,
            timestamp,
            kind,
            request,
            redirect_response,
            ..
        } = sent;
        if let Some(response) = redirect_response {
            self.answer(&request_id, timestamp, response);
            self.update(&request_id, |entry| {
                (entry.is_redirect, entry.ended_at) = (true, Some(timestamp));
            });
        }
        let (method, url) = (request.method, cut(&request.url, LONGEST_TEXT));
        self.0.push(Entry {
            exchange: Exchange {
                number,
                method,
                url,
                kind,
                status: None,
                failure: None,
                cancelled: false,
                body: None,
            },
            id: request_id,
            session: session.clone(),
            request_headers: bounded_headers(request.headers),
            request_body: request.has_post_data.then_some(request.post_data),
            response_headers: Vec::new(),
            is_redirect: false,
            sent_at: timestamp,
            answered_at: None,
            ended_at: None,
            document,
            // The request that a preflight was for fails too, and says why.
            is_news: is_news && kind != ResourceKind::Preflight,
        });
    }

    pub(super) fn answer(&mut self, id: &str, timestamp: f64, response: Response) {
        self.update(id, |entry| {
            entry.exchange.status = Some(response.status);
            entry.answered_at = Some(timestamp);
            entry.response_headers = bounded_headers(response.headers);
        });
    }

    pub(super) fn finish(&mut self, id: &str, timestamp: f64) {
        self.update(id, |entry| entry.ended_at = Some(timestamp));
    }

    /// Chrome also says "aborted" of an answer without a body, and of a script with an error's status.
    pub(super) fn fail(&mut self, failure: &RequestFailed) {
        let reason = match (&failure.cors_error_status, &failure.blocked_reason) {
            (Some(cors), _) => Some(format!("blocked by CORS ({})", cors.cors_error)),
            (None, Some(reason)) => Some(format!("blocked ({reason})")),
            _ if failure.canceled || failure.error_text == "net::ERR_ABORTED" => None,
            _ => Some(failure.error_text.clone()),
        };
        self.update(&failure.request_id, |entry| {
            entry.exchange.cancelled = reason.is_none();
            entry.exchange.failure = reason;
            entry.ended_at = Some(failure.timestamp);
        });
    }

    /// The requests that brought a document are that document's, though they were made before it was there.
    pub(super) fn adopt(&mut self, loader: &str, document: u64) {
        for entry in self.0.entries.iter_mut().filter(|entry| entry.id == loader) {
            entry.document = document;
        }
    }

    pub(super) fn status_of(&self, id: &str) -> Option<u16> {
        self.0
            .entries
            .iter()
            .rfind(|entry| entry.id == id)?
            .exchange
            .status
    }

    fn update(&mut self, id: &str, change: impl FnOnce(&mut Entry)) {
        if let Some(entry) = self.0.entries.iter_mut().rfind(|entry| entry.id == id) {
            change(entry);
        }
    }

    pub fn read(&mut self, extent: Extent, document: u64) -> Log<Exchange> {
        self.0
            .read(extent, document, |_| true, |entry| entry.exchange.clone())
    }

    pub fn numbered(&self, number: u64) -> Option<&Entry> {
        self.0
            .entries
            .iter()
            .find(|entry| entry.exchange.number == number)
    }

    /// The failures that have not been reported, the page's own calls before its assets.
    pub fn take_news(&mut self) -> Vec<Entry> {
        let mut news = Vec::new();
        for entry in self
            .0
            .entries
            .iter_mut()
            .filter(|entry| entry.is_news && entry.exchange.has_failed())
        {
            entry.is_news = false;
            news.push(entry.clone());
        }
        news.sort_by_key(|entry| match entry.exchange.kind {
            ResourceKind::Script | ResourceKind::Stylesheet => 1,
            kind if kind.is_asset() => 2,
            _ => 0,
        });
        news
    }
}
