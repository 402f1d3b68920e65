//! `aus gui`: an embedded page on a loopback port, for the one browser tab that was given its link.

mod access;
mod api;

use std::net::Ipv4Addr;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use aus_core::os::command;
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

#[derive(clap::Args)]
pub struct Args {
    /// Print the link and open no browser
    #[arg(long)]
    no_open: bool,
    /// Exit when the page has asked for nothing this long
    #[arg(long, value_name = "SECONDS", default_value_t = 900, value_parser = clap::value_parser!(u32).range(1..))]
    idle: u32,
}

impl Args {
    pub fn run(self) -> Result<()> {
        tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?
            .block_on(self.serve())
    }

    async fn serve(self) -> Result<()> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .await
            .context("cannot listen on loopback")?;
        let (access, link) = Access::new(listener.local_addr()?)?;
        let access = Arc::new(access);
        println!("{link}\nThe link works once. Press Ctrl+C to stop.");
        if !self.no_open && open(&link).is_err() {
            println!("No browser could be started, so open the link yourself.");
        }
        let files = FILES
            .into_iter()
            .fold(Router::new(), |router, (path, kind, text)| {
                router.route(path, get(([(CONTENT_TYPE, kind)], text)))
            });
        tokio::select! {
            served = axum::serve(listener, access::guard(files, api::routes(), &access)) => served?,
            () = access.idle(Duration::from_secs(self.idle.into())) => println!("Stopped: the page was idle."),
        }
        Ok(())
    }
}

/// Opens the person's own browser, which gets their whole environment and outlives a Ctrl+C here.
fn open(link: &str) -> Result<()> {
    let mut opener = Command::new(if cfg!(target_os = "macos") {
        "/usr/bin/open"
    } else {
        "xdg-open"
    });
    command::detach(
        opener
            .arg(link)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null()),
    )
    .map(drop)
}
