//! The live check: a local page through the whole chain, in a task and an owner of its own.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::focus;
pub use super::focus::Keyboard;
use crate::browser::launcher::protocol::Request;
use crate::browser::launcher::report::Page;
use crate::browser::lifecycle::RunningBrowser;
use crate::os::budget::Budget;
use crate::os::platform::tab_sync::{self, Permission};
use crate::policy;
use crate::standalone::Standalone;
use crate::state::home::Home;
use crate::state::setup::Setup;
use crate::tools::picture;

#[derive(Debug)]
pub struct BrowserCheck {
    /// The patched copy of agent-browser, or the stock one in diagnostic mode.
    pub runtime: PathBuf,
    pub viewport: (u32, u32),
    /// The size of a screenshot of that viewport.
    pub screenshot: (u32, u32),
    /// What became of the keyboard at each step.
    pub keyboard: Vec<(&'static str, Keyboard)>,
    /// Whether macOS lets the suite script Chrome; `None` elsewhere.
    pub consent: Option<Permission>,
}

/// Opens a local page, walks through it while watching the keyboard, and closes the browser. An error names its cure.
pub fn check(home: &Home, setup: &Setup) -> Result<BrowserCheck> {
    run(home, setup, false)
}

/// As [`check`], for a person at a terminal: macOS may ask them for its Automation consent.
pub fn check_with_consent(home: &Home, setup: &Setup) -> Result<BrowserCheck> {
    run(home, setup, true)
}

fn run(home: &Home, setup: &Setup, may_prompt: bool) -> Result<BrowserCheck> {
    let url = serve(include_str!("check.html"))?;
    let mut policy = policy::overrides::load(home);
    policy.browser.project_profile = false;
    let mut browser = Standalone::begin(home, setup.clone(), policy, None)?;
    let opened = browser.reply_to(&json!([["open", url], ["screenshot"]]))?;
    let screenshot = opened.images.first();
    let screenshot = screenshot.context("The browser gave no screenshot.")?;
    let screenshot = picture::size(&screenshot.bytes)?;

    let record = RunningBrowser::running(home, browser.owner())
        .context("The browser ended during the check.")?;
    let (mut launcher, budget) = (record.connect()?, || Budget::seconds(10));
    let page: Option<Page> = launcher.ask(Request::Peek(None), &budget())?;
    let keyboard = walk(&mut browser, || launcher.ask(Request::Frontmost, &budget()))?;
    let runtime = record.plan.runtime()?;
    let consent = cfg!(target_os = "macos")
        .then(|| tab_sync::consent(record.chrome.pid, may_prompt, &Budget::seconds(60)).ok());
    browser.end()?;
    Ok(BrowserCheck {
        runtime,
        viewport: page.unwrap_or_default().viewport,
        screenshot,
        keyboard,
        consent: consent.flatten(),
    })
}

/// Does each thing that can bring Chrome to the front, and expects the page to show that it happened.
fn walk(
    browser: &mut Standalone,
    mut is_in_front: impl FnMut() -> Result<Option<bool>> + Send,
) -> Result<Vec<(&'static str, Keyboard)>> {
    let in_new_tab = |selector| json!([["click", selector], ["get", "url"], ["tab", "close"]]);
    let steps = [
        (
            "click",
            json!([["click", "#click"], ["get", "text"]]),
            "It works",
        ),
        ("link", in_new_tab("#link"), "/?link"),
        ("popup", in_new_tab("#popup"), "/?popup"),
        (
            "dialog",
            json!([["click", "#dialog"], ["dialog", "accept"], ["get", "text"]]),
            "Answered true",
        ),
    ];
    let at_launch = match is_in_front()? {
        Some(true) => Keyboard::Taken,
        Some(false) => Keyboard::Kept,
        None => Keyboard::Unknown,
    };
    let mut results = vec![("launch", at_launch)];
    for (name, commands, expected) in steps {
        let step = || {
            let reply = browser.browse(&commands)?;
            ensure!(
                reply.contains(expected),
                "The test page's {name} did not work. The browser answered: {reply}"
            );
            Ok(())
        };
        results.push((name, focus::watch(&mut is_in_front, step)?));
    }
    Ok(results)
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
