//! An embedded page on a loopback port, for the one browser tab that was given its link.

mod access;
mod api;

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use tokio::net::TcpListener;

use self::access::Access;

const SCRIPT: &str = "text/javascript; charset=utf-8";
const FILES: [(&str, &str, &str); 8] = [
    (
        "/",
        "text/html; charset=utf-8",
        include_str!("page/index.html"),
    ),
    (
        "/style.css",
        "text/css; charset=utf-8",
        include_str!("page/style.css"),
    ),
    ("/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("/main.js", SCRIPT, include_str!("page/main.js")),
    ("/common.js", SCRIPT, include_str!("page/common.js")),
    ("/setup.js", SCRIPT, include_str!("page/setup.js")),
    ("/doctor.js", SCRIPT, include_str!("page/doctor.js")),
    ("/status.js", SCRIPT, include_str!("page/status.js")),
];

/// Serves the page until it has been `idle` that long. `on_link` is given the address that opens it.
#[tokio::main(flavor = "current_thread")]
pub async fn serve(idle: Duration, on_link: impl FnOnce(&str) -> Result<()>) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
        .await
        .context("cannot listen on loopback")?;
    let (access, link) = Access::new(listener.local_addr()?)?;
    let access = Arc::new(access);
    on_link(&link)?;
    let files = FILES
        .into_iter()
        .fold(Router::new(), |router, (path, kind, text)| {
            router.route(path, get(([(CONTENT_TYPE, kind)], text)))
        });
    tokio::select! {
        served = axum::serve(listener, access::guard(files, api::routes(), &access)) => Ok(served?),
        () = access.idle(idle) => Ok(()),
    }
}
