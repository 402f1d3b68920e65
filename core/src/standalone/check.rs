//! The live check: a local page through the whole chain, in a task and an owner of its own.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::browser::lifecycle::RunningBrowser;
use crate::browser::link::Launcher;
use crate::browser::wire::{Page, Request};
use crate::os::budget::Budget;
use crate::os::ids;
use crate::os::platform::tab_sync::{self, Consent};
use crate::policy;
use crate::standalone::Standalone;
use crate::state::home::Home;
use crate::state::setup::Setup;

#[derive(Debug)]
pub struct Checked {
    /// The patched copy of agent-browser, or the stock one in diagnostic mode.
    pub runtime: PathBuf,
    pub viewport: (u32, u32),
    /// Whether Chrome stayed out of the foreground; `None` where that cannot be known.
    pub focus_kept: Option<bool>,
    /// Whether macOS lets the suite script Chrome; `None` elsewhere.
    pub consent: Option<Consent>,
}

/// Opens a local page, clicks in it, verifies the result, and closes the browser. An error names its cure.
pub fn check(home: &Home, setup: &Setup) -> Result<Checked> {
    run(home, setup, false)
}

/// As [`check`], for a person at a terminal: macOS may ask them for its Automation consent.
pub fn check_with_consent(home: &Home, setup: &Setup) -> Result<Checked> {
    run(home, setup, true)
}

fn run(home: &Home, setup: &Setup, may_prompt: bool) -> Result<Checked> {
    let word = ids::token()?;
    let url = serve(&format!(
        "<title>aus</title><button onclick=\"this.textContent='{word}'\">Checking</button>"
    ))?;
    let mut policy = policy::overrides::load(home);
    policy.browser.project_profile = false;
    let mut browser = Standalone::begin(home, setup.clone(), policy, None)?;
    let reply = browser.browse(&json!([
        ["open", url],
        ["click", "button"],
        ["get", "text"]
    ]))?;
    ensure!(
        reply.contains(&word),
        "The browser did not show the test page. It answered: {reply}"
    );

    let record = RunningBrowser::running(home, browser.owner())
        .context("The browser ended during the check.")?;
    let (mut launcher, budget) = (Launcher::connect(&record)?, Budget::seconds(10));
    let page: Option<Page> = launcher.ask(Request::Peek(None), &budget)?;
    let frontmost: Option<bool> = launcher.ask(Request::Frontmost, &budget)?;
    let runtime = record.plan.runtime()?;
    let consent = cfg!(target_os = "macos")
        .then(|| tab_sync::consent(record.chrome.pid, may_prompt, &Budget::seconds(60)).ok());
    browser.end()?;
    Ok(Checked {
        runtime,
        viewport: page.unwrap_or_default().viewport,
        focus_kept: frontmost.map(|front| !front),
        consent: consent.flatten(),
    })
}

/// Answers every request on a loopback port with `page`, for as long as this process lives.
fn serve(page: &str) -> Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let url = format!("http://{}/", listener.local_addr()?);
    let response = format!(
        "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{page}",
        page.len()
    );
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            // Chrome opens spare connections and sends nothing on them.
            let response = response.clone();
            std::thread::spawn(move || {
                stream
                    .read(&mut [0; 8192])
                    .and_then(|_| stream.write_all(response.as_bytes()))
            });
        }
    });
    Ok(url)
}
