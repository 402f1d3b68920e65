//! Who may use the page, and when nobody does any more.
//!
//! The link's token buys one key, which the tab sends in a header. A cookie would also go to every other local port.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use aus_core::os::ids;
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderMap, HeaderName};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use sha2::{Digest, Sha256};
use tokio::sync::{Notify, OwnedRwLockReadGuard, RwLock};

const HEADERS: [(HeaderName, &str); 3] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
];

pub struct Access {
    host: String,
    token: Mutex<Option<String>>,
    key: String,
    used: Notify,
    work: Arc<RwLock<()>>,
}

/// Comes with each admitted request. The server does not exit while one is held.
pub type Busy = Arc<OwnedRwLockReadGuard<()>>;

impl Access {
    /// The access check, and the link that passes it once. The token is in the fragment, which no request carries.
    pub fn new(address: SocketAddr) -> Result<(Self, String)> {
        let (host, token, key) = (address.to_string(), ids::token()?, ids::token()?);
        let link = format!("http://{host}/#token={token}");
        Ok((
            Self {
                host,
                token: Mutex::new(Some(token)),
                key,
                used: Notify::new(),
                work: Arc::default(),
            },
            link,
        ))
    }

    /// Ends when no work has been asked for or under way for `time`.
    pub async fn idle(&self, time: Duration) {
        while tokio::time::timeout(time, self.used.notified())
            .await
            .is_ok()
        {
            while self.work.try_write().is_err() {
                tokio::time::sleep(Duration::from_millis(250)).await;
            }
        }
    }

    fn is_own_page(&self, headers: &HeaderMap) -> bool {
        text(headers, &header::ORIGIN).strip_prefix("http://") == Some(&self.host)
    }
}

pub fn guard(files: Router, api: Router, access: &Arc<Access>) -> Router {
    let api = api
        .route_layer(from_fn_with_state(access.clone(), with_key))
        .route("/enter", post(enter).with_state(access.clone()));
    files
        .nest("/api", api)
        .layer(from_fn_with_state(access.clone(), by_own_name))
}

/// Any other host name is a site that has pointed its DNS at loopback.
async fn by_own_name(State(access): State<Arc<Access>>, request: Request, next: Next) -> Response {
    if text(request.headers(), &header::HOST) != access.host {
        return (
            StatusCode::FORBIDDEN,
            "Use the link that `aus gui` printed.",
        )
            .into_response();
    }
    let mut response = next.run(request).await;
    response
        .headers_mut()
        .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

async fn enter(State(access): State<Arc<Access>>, headers: HeaderMap) -> Response {
    let mut token = access.token.lock().unwrap_or_else(PoisonError::into_inner);
    if token
        .take_if(|token| access.is_own_page(&headers) && bears(&headers, token))
        .is_none()
    {
        return refusal();
    }
    access.used.notify_one();
    Json(&access.key).into_response()
}

async fn with_key(State(access): State<Arc<Access>>, mut request: Request, next: Next) -> Response {
    if !(access.is_own_page(request.headers()) && bears(request.headers(), &access.key)) {
        return refusal();
    }
    let busy: Busy = Arc::new(access.work.clone().read_owned().await);
    access.used.notify_one();
    request.extensions_mut().insert(busy.clone());
    next.run(request).await
}

fn refusal() -> Response {
    (
        StatusCode::FORBIDDEN,
        "A link opens one tab, once. Run `aus gui` again for a new one.",
    )
        .into_response()
}

/// Compares hashes, so that the time it takes says nothing of the secret.
fn bears(headers: &HeaderMap, secret: &str) -> bool {
    let given = text(headers, &header::AUTHORIZATION).strip_prefix("Bearer ");
    given.is_some_and(|given| Sha256::digest(given) == Sha256::digest(secret))
}

fn text<'a>(headers: &'a HeaderMap, name: &HeaderName) -> &'a str {
    headers
        .get(name)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default()
}
