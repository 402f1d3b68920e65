//! An embedded page on a loopback port, for the one browser tab that was given its link.

mod access;
mod api;
mod journal;

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::response::Html;
use axum::routing::get;
use tokio::net::TcpListener;

use self::access::Access;

macro_rules! embed {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

const INDEX: &str = include_str!("page/index.html");
/// Each media type, with the names and texts of its files.
const FILES: [(&str, &[(&str, &str)]); 3] = [
    ("text/css; charset=utf-8", embed!["style.css"]),
    ("image/svg+xml", embed!["icon.svg"]),
    (
        "text/javascript; charset=utf-8",
        embed![
            "common.js",
            "doctor.js",
            "form.js",
            "main.js",
            "setup.js",
            "status.js"
        ],
    ),
];

fn files() -> Router {
    let mut router = Router::new().route("/", get(Html(INDEX)));
    for (kind, files) in FILES {
        for &(name, text) in files {
            router = router.route(&format!("/{name}"), get(([(CONTENT_TYPE, kind)], text)));
        }
    }
    router
}

/// Serves the page until it has been `idle` that long. `on_link` is given the address that opens it.
#[tokio::main(flavor = "current_thread")]
pub async fn serve(idle: Duration, on_link: impl FnOnce(&str) -> Result<()>) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
        .await
        .context("cannot listen on loopback")?;
    let (access, link) = Access::new(listener.local_addr()?)?;
    let access = Arc::new(access);
    on_link(&link)?;
    tokio::select! {
        served = axum::serve(listener, access::guard(files(), api::routes(), &access)) => Ok(served?),
        () = access.idle(idle) => Ok(()),
    }
}
