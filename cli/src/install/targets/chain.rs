//! The provider chain: Claude Code's requests pass through Headroom's proxy on their way to the provider.
//!
//! `headroom init claude` overwrites a gateway URL, is not atomic, and has no exact undo. So it runs against a scratch
//! HOME, and only once its proxy answers do the routing and the ensure hook go into the user's settings, in one write.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use aus_core::compress::headroom::{QUIET, vocabularies};
use aus_core::os::budget::Budget;
use aus_core::os::process::Process;
use aus_core::os::{command, env, files};
use aus_core::state::home::{Home, Place};
use aus_core::state::setup::{Runtime, Setup};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::Registration;
use super::claude::Config;
use crate::install::programs::run;
use crate::install::settings;
use crate::install::undo::Undo;

const BASE_URL: &str = "/env/ANTHROPIC_BASE_URL";
/// Claude stops deferring tool schemas behind a custom URL unless this is set.
const TOOL_SEARCH: &str = "/env/ENABLE_TOOL_SEARCH";
/// The second event revives a proxy that died in mid-session.
const EVENTS: [&str; 2] = ["/hooks/SessionStart", "/hooks/UserPromptSubmit"];
const SERVER: &str = "/mcpServers/headroom";
/// A hook has no setting for its environment.
const ENV: &str = "/usr/bin/env";
const PROFILE: &str = "init-user";
/// Clear of Headroom's default port, which a user's own proxy may want.
const FIRST_PORT: u16 = 18787;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chain {
    config: Config,
    port: u16,
    /// The gateway that Claude used before.
    upstream: Option<String>,
}

fn workspace(home: &Home) -> PathBuf {
    home.join(Place::ProviderChain)
}

fn deployment(home: &Home) -> PathBuf {
    workspace(home).join("deploy").join(PROFILE)
}

fn running_proxy(home: &Home) -> Option<Process> {
    let pid = std::fs::read_to_string(deployment(home).join("runner.pid")).ok()?;
    let proxy = Process::of(pid.trim().parse().ok()?)?;
    let mark = format!("--headroom-deployment-profile {PROFILE}");
    proxy.command_line()?.contains(&mark).then_some(proxy)
}

/// Stops the proxy. The ensure hook starts it again.
pub fn stop(home: &Home) {
    if let Some(proxy) = running_proxy(home) {
        proxy.end(Duration::from_secs(10));
    }
}

/// The arguments for `env` that run Headroom quietly, with its state in the suite home.
fn headroom(home: &Home, program: &Path, arguments: &[&str]) -> Vec<String> {
    let mut line = vec![workspace_variable(home)];
    line.extend(QUIET.iter().map(|(name, value)| format!("{name}={value}")));
    line.push(program.display().to_string());
    line.extend(arguments.iter().map(|&argument| argument.to_owned()));
    line
}

fn workspace_variable(home: &Home) -> String {
    format!("HEADROOM_WORKSPACE_DIR={}", workspace(home).display())
}

fn is_ours(command: &Value, home: &Home) -> bool {
    command["args"][0] == workspace_variable(home)
}

fn remove_hooks(root: &mut Value, home: &Home) {
    for event in EVENTS {
        settings::remove_items(root, event, |entry| is_ours(&entry["hooks"][0], home));
    }
}

impl Chain {
    /// The recorded chain while Claude still points at it; else one in front of whatever Claude points at now.
    pub fn offered(config: &Config, recorded: Option<&Self>) -> Self {
        if let Some(chain) = recorded.filter(|chain| chain.is_routed()) {
            return chain.clone();
        }
        let is_free = |&port: &u16| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok();
        let port = recorded
            .map(|chain| chain.port)
            .or_else(|| (FIRST_PORT..FIRST_PORT + 100).find(is_free));
        let mut chain = Self {
            config: config.clone(),
            port: port.unwrap_or(FIRST_PORT),
            upstream: None,
        };
        let set = settings::get(&config.settings(), BASE_URL)
            .and_then(|url| url.as_str().map(str::to_owned));
        chain.upstream = set
            .or_else(|| env::text("ANTHROPIC_BASE_URL"))
            .filter(|url| !url.is_empty() && *url != chain.url());
        chain
    }

    fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    fn is_routed(&self) -> bool {
        settings::get(&self.config.settings(), BASE_URL) == Some(json!(self.url()))
    }

    fn hook(&self, home: &Home, event: &str) -> Option<Value> {
        let entries = settings::get(&self.config.settings(), event)?;
        let mut hooks = entries.as_array()?.iter().map(|entry| &entry["hooks"][0]);
        hooks.find(|hook| is_ours(hook, home)).cloned()
    }

    /// Has Headroom write its deployment, then points that at the gateway and turns off what `init` turns on unasked.
    fn init(&self, home: &Home, program: &Path) -> Result<()> {
        files::private_dir(&workspace(home))?;
        let scratch = tempfile::tempdir_in(workspace(home))?;
        // `init` also has `claude` fetch an unpinned plugin that only repeats its hooks. This `claude` does nothing.
        let nothing = scratch.path().join("claude");
        fs_err::write(&nothing, "#!/bin/sh\n")?;
        fs_err::set_permissions(
            &nothing,
            std::os::unix::fs::PermissionsExt::from_mode(0o700),
        )?;
        let mut init = command::clean(ENV, &[]);
        init.env("HOME", scratch.path())
            .env("PATH", scratch.path())
            .current_dir(scratch.path());
        run(init.args(headroom(
            home,
            program,
            &[
                "init",
                "--global",
                "--port",
                &self.port.to_string(),
                "claude",
            ],
        )))
        .context("`headroom init claude` failed")?;
        settings::edit(&deployment(home).join("manifest.json"), |manifest| {
            let upstream = self
                .upstream
                .iter()
                .map(|url| ("ANTHROPIC_TARGET_API_URL", url.as_str()));
            // Token mode rewrites earlier turns, which defeats the provider's prompt cache.
            // "Offline" still forwards requests; it stops what Headroom would fetch for itself, such as a model.
            for (name, value) in QUIET
                .iter()
                .copied()
                .chain(upstream)
                .chain([("HEADROOM_MODE", "cache"), ("HEADROOM_OFFLINE", "1")])
            {
                settings::set(manifest, &format!("/base_env/{name}"), Some(json!(value)))?;
            }
            settings::set(
                manifest,
                "/base_env/TIKTOKEN_CACHE_DIR",
                vocabularies(program).map(|folder| json!(folder)),
            )?;
            for argument in manifest["proxy_args"]
                .as_array_mut()
                .context("it has no proxy_args")?
            {
                match argument.as_str() {
                    Some("token") => *argument = json!("cache"),
                    Some("--telemetry") => *argument = json!("--no-telemetry"),
                    _ => {}
                }
            }
            Ok(())
        })
    }

    fn answers(&self) -> bool {
        TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).is_ok()
    }

    /// Runs the ensure hook as Claude would, unless the proxy is up: the hook ends one that cannot reach the provider.
    fn start(&self, home: &Home, hook: &[String]) -> Result<()> {
        if running_proxy(home).is_some() && self.answers() {
            return Ok(());
        }
        run(command::clean(ENV, env::NETWORK)
            .current_dir("/")
            .args(hook))?;
        let log = deployment(home).join("runner.log");
        // On a busy machine the hook stops waiting before the proxy has loaded.
        let budget = Budget::seconds(120);
        while !self.answers() {
            ensure!(
                running_proxy(home).is_some() && budget.pause(Duration::from_millis(100)).is_ok(),
                "Headroom's proxy did not start: {}",
                last_line(&log)
            );
        }
        Ok(())
    }
}

/// A user name, a password or a query may be a credential, and so may anything in a text that is no URL.
fn is_safe_to_record(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| {
        matches!(url.scheme(), "http" | "https")
            && url.username().is_empty()
            && url.password().is_none()
            && url.query().is_none()
    })
}

fn last_line(log: &Path) -> String {
    std::fs::read_to_string(log)
        .unwrap_or_default()
        .lines()
        .last()
        .unwrap_or("it left no log")
        .to_owned()
}

impl Registration for Chain {
    fn name(&self) -> String {
        let upstream = self
            .upstream
            .as_deref()
            .filter(|url| is_safe_to_record(url))
            .unwrap_or("the provider");
        format!(
            "the provider chain (Claude Code > Headroom on port {} > {upstream})",
            self.port
        )
    }

    fn file(&self) -> PathBuf {
        self.config.settings()
    }

    fn check(&self, _: &Home) -> Result<()> {
        ensure!(
            self.upstream.as_deref().is_none_or(is_safe_to_record),
            "ANTHROPIC_BASE_URL is not a plain http or https URL. It may hold a credential, which the ledger must not record. \
             Move that to ANTHROPIC_AUTH_TOKEN, or leave out --provider-chain."
        );
        Ok(())
    }

    fn is_registered(&self, home: &Home) -> bool {
        self.is_routed() && deployment(home).exists()
    }

    fn is_whole(&self, home: &Home) -> bool {
        EVENTS.iter().all(|event| self.hook(home, event).is_some())
    }

    fn undo(&self) -> Undo {
        let (mut undo, file) = (Undo::default(), self.config.settings());
        for (holder, empty) in [
            ("/env", json!({})),
            ("/hooks", json!({})),
            (EVENTS[0], json!([])),
            (EVENTS[1], json!([])),
        ] {
            undo.note_holder(&file, holder, empty);
        }
        undo.note_holder(&self.config.state(), "/mcpServers", json!({}));
        undo.note_value(&file, BASE_URL, json!(self.url()));
        undo.note_holder(&file, TOOL_SEARCH, json!("true"));
        undo
    }

    fn register(&self, home: &Home, setup: &Setup) -> Result<()> {
        let program = setup.require(Runtime::Headroom)?;
        // `init` would signal a running proxy without waiting for it, and the hook would take the dying one for alive.
        stop(home);
        self.init(home, &program)?;
        let hook = headroom(
            home,
            &program,
            &["init", "hook", "ensure", "--profile", PROFILE],
        );
        self.start(home, &hook)?;
        // The proxy's markers name Headroom's own retrieval tool. A `headroom` server of the user's is left alone.
        let server = settings::get(&self.config.state(), SERVER);
        if server.as_ref().is_none_or(|server| is_ours(server, home)) {
            let arguments = headroom(
                home,
                &program,
                &["mcp", "serve", "--proxy-url", &self.url()],
            );
            let server = json!({ "type": "stdio", "command": ENV, "args": arguments });
            settings::edit(&self.config.state(), |root| {
                settings::set(root, SERVER, Some(server))
            })?;
        }
        settings::edit(&self.config.settings(), |root| {
            remove_hooks(root, home);
            let entry = json!({ "hooks": [{ "type": "command", "command": ENV, "args": hook, "timeout": 60 }] });
            EVENTS
                .iter()
                .try_for_each(|event| settings::push(root, event, entry.clone()))?;
            if root.pointer(TOOL_SEARCH).is_none() {
                settings::set(root, TOOL_SEARCH, Some(json!("true")))?;
            }
            settings::set(root, BASE_URL, Some(json!(self.url())))
        })
    }

    /// The ledger's undo has put the URL back by now, so Claude never points at a proxy that nothing starts.
    fn deregister(&self, home: &Home) -> Result<()> {
        settings::edit(&self.config.settings(), |root| {
            remove_hooks(root, home);
            Ok(())
        })?;
        if settings::get(&self.config.state(), SERVER).is_some_and(|server| is_ours(&server, home))
        {
            settings::edit(&self.config.state(), |root| {
                settings::set(root, SERVER, None)
            })?;
        }
        stop(home);
        files::remove(&workspace(home))
    }

    fn verify(&self, home: &Home) -> Result<()> {
        ensure!(
            self.is_routed(),
            "ANTHROPIC_BASE_URL in {} no longer names it",
            self.config.settings().display()
        );
        let hook = self
            .hook(home, EVENTS[0])
            .context("its SessionStart hook is gone")?;
        self.start(home, &Vec::deserialize(&hook["args"])?)
    }
}
