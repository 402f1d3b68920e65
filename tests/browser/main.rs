//! The browser through `aus serve`, on real Chromium in a real window.
#![allow(clippy::unwrap_used, clippy::print_stderr)]

mod aim;
mod apps;
mod changes;
mod choice;
mod debugging;
mod detector;
mod domains;
mod downloads;
mod handoff;
mod isolation;
mod keys;
mod libraries;
mod lifecycle;
mod pictures;
mod reading;
mod recovery;
mod secrets;
mod small;
mod things;
mod truth;
mod waiting;
mod wrong_page;

use std::path::PathBuf;
use std::process::Command;

use aus_core::browser::lifecycle::RunningBrowser;
use aus_core::state::owner;
use aus_rig::{Display, Mcp, Reply, Sandbox, Site, eventually, tools};
use serde_json::{Value, json};

/// A server with a screen and a site of its own. Fields drop in this order.
struct Browser {
    mcp: Mcp,
    sandbox: Sandbox,
    site: Site,
    display: Display,
}

impl Browser {
    fn start() -> Self {
        Self::with(Sandbox::new().with_browser())
    }

    fn with(sandbox: Sandbox) -> Self {
        let display = Display::start();
        let sandbox = sandbox.on(&display);
        Self {
            mcp: Mcp::start(&sandbox),
            sandbox,
            site: Site::start(),
            display,
        }
    }

    fn call(&mut self, commands: Value) -> Reply {
        self.mcp.call("agent_browser", arguments(commands))
    }

    #[track_caller]
    fn ok(&mut self, commands: Value) -> String {
        self.call(commands).ok()
    }

    #[track_caller]
    fn error(&mut self, commands: Value) -> String {
        self.call(commands).error()
    }

    fn privileged(&mut self, commands: Value) -> Reply {
        self.mcp
            .call("agent_browser_privileged", arguments(commands))
    }

    fn auth(&mut self, action: &str) -> Reply {
        self.mcp
            .call("agent_browser_auth", json!({"action": action}))
    }

    /// Serves `html` at `path`, opens it, and returns the reply with a snapshot.
    #[track_caller]
    fn show(&mut self, path: &str, html: &str) -> String {
        let url = self.site.page(path, html).url(path);
        self.ok(json!([["open", url], ["snapshot"]]))
    }

    /// Shows a page in which `hit(x)` records `x`.
    #[track_caller]
    fn show_body(&mut self, body: &str) -> String {
        let hit = "const hit = (what) => { document.title += ` ${what}` }";
        self.show(
            "/",
            &format!("<!doctype html><title>hits:</title><script>{hit}</script><body>{body}"),
        )
    }

    /// What the page has recorded, with spaces between.
    #[track_caller]
    fn hits(&mut self) -> String {
        let title = self.text(json!(["get", "title"]));
        title.trim_start_matches("hits:").trim().to_owned()
    }

    /// The page's text in the reply to one command.
    #[track_caller]
    fn text(&mut self, command: Value) -> String {
        page_text(&self.ok(Value::Array(vec![command]))).to_owned()
    }

    /// The site's URL under another name, which makes it another site to Chrome.
    fn other_site(&self, path: &str) -> String {
        self.site.url(path).replace("127.0.0.1", "localhost")
    }

    fn record(&self) -> RunningBrowser {
        record(&self.sandbox).unwrap()
    }

    fn task_folder(&self) -> PathBuf {
        self.record().plan.task.folder(&self.sandbox.suite_home())
    }
}

fn arguments(commands: Value) -> Value {
    Value::from_iter([("commands", commands)])
}

fn record(sandbox: &Sandbox) -> Option<RunningBrowser> {
    let home = sandbox.suite_home();
    owner::records(&home).find_map(|record| RunningBrowser::running(&home, &record.owner))
}

/// Waits until nothing of the browser is left: no Chrome process of any type, no daemon and no launcher.
#[track_caller]
fn wait_browser_gone(sandbox: &Sandbox) {
    let is_browsers = |line: &str| {
        ["chrom", "agent-browser", "aus-launcher"]
            .iter()
            .any(|name| line.contains(name))
    };
    eventually("the browser has gone", || {
        !sandbox
            .processes()
            .iter()
            .any(|(_, line)| is_browsers(line))
    });
}

/// Runs a scenario with the pinned agent-browser and with the oldest that is supported.
fn on_both_versions(scenario: impl Fn(&mut Browser)) {
    for runtime in [tools::agent_browser(), tools::agent_browser_min()] {
        eprintln!("with {}", runtime.display());
        scenario(&mut Browser::with(
            Sandbox::new()
                .with_browser()
                .env("AUS_AGENT_BROWSER_PATH", runtime),
        ));
    }
}

/// The ref on the first line of a snapshot that holds `element`.
#[track_caller]
fn reference(snapshot: &str, element: &str) -> String {
    let line = snapshot
        .lines()
        .find(|line| line.contains(element) && line.contains("[ref="));
    let line = line.unwrap_or_else(|| panic!("no {element} in\n{snapshot}"));
    line.split("[ref=")
        .nth(1)
        .unwrap()
        .split(']')
        .next()
        .unwrap()
        .to_owned()
}

/// What stands between a reply's last marks.
#[track_caller]
fn page_text(reply: &str) -> &str {
    let marked = reply
        .rsplit_once("<page-text>\n")
        .and_then(|(_, rest)| rest.split_once("\n</page-text>"));
    marked
        .unwrap_or_else(|| panic!("no page text in\n{reply}"))
        .0
}

#[track_caller]
fn has(text: &str, expected: &[&str]) {
    for part in expected {
        assert!(text.contains(part), "{part:?} is not in\n{text}");
    }
}

#[track_caller]
fn lacks(text: &str, unexpected: &str) {
    assert!(!text.contains(unexpected), "{unexpected:?} is in\n{text}");
}

/// A process of the test's own that ends with it.
struct Running(std::process::Child);

impl Running {
    fn start(command: &mut Command) -> Self {
        Self(
            command
                .stdout(std::process::Stdio::null())
                .stderr(std::process::Stdio::null())
                .spawn()
                .unwrap(),
        )
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
