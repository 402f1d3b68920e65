//! Starting a harness in a sandbox: its program, its provider, its permissions and the suite.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use aus_core::os::{files, ids};
use aus_core::state::home::Place;
use aus_shims::bundle;
use aus_shims::claude::TOOL_PREFIX;
use serde_json::{Value, json};

use super::{Agent, Chat, Harness, Host, Model};
use crate::{Sandbox, tools};

/// What a user of Claude Code has answered "always allow" to: everything but the privileged tools.
const EVERYDAY: [&str; 5] = [
    "agent_browser",
    "agent_browser_auth",
    "agent_upgrade_auth_open",
    "agent_upgrade_retrieve",
    "agent_desktop_look",
];

/// Puts the tests' copy of a harness on the sandbox's `PATH`, with Node if it needs that.
pub fn put_on_path(harness: Harness, sandbox: &Sandbox) -> PathBuf {
    let program = match harness {
        Harness::Claude => {
            let architecture = if cfg!(target_arch = "aarch64") {
                "arm64"
            } else {
                "x64"
            };
            format!("main/node_modules/@anthropic-ai/claude-code-linux-{architecture}/claude")
        }
        Harness::Pi => "main/node_modules/.bin/pi".into(),
        Harness::Dsh => "dsh/node_modules/.bin/dsh".into(),
        Harness::Mcp => panic!("a plain MCP client is `Mcp`"),
    };
    if harness != Harness::Claude {
        link_once(sandbox, "node", tools::node());
    }
    link_once(sandbox, harness.name(), tools::path(&program))
}

/// Another harness in the sandbox may be using a link that is there.
fn link_once(sandbox: &Sandbox, name: &str, target: PathBuf) -> PathBuf {
    let link = sandbox.bin().join(name);
    if link.exists() {
        link
    } else {
        sandbox.link(name, target)
    }
}

/// Lays the adapters out in the suite home, beside a link to the build's binaries, unless they are there.
pub fn attach(sandbox: &Sandbox) {
    let home = sandbox.suite_home();
    if !home.join(Place::Hooks).exists() {
        for (path, text) in bundle::files(&home) {
            files::write_atomic(&path, text.as_bytes()).unwrap();
        }
        std::os::unix::fs::symlink(
            crate::binary("aus").parent().unwrap(),
            home.join(Place::Bin),
        )
        .unwrap();
    }
}

/// A fresh UUID.
pub(super) fn session_id() -> String {
    let hex = ids::token().unwrap();
    format!(
        "{}-{}-4{}-8{}-{}",
        &hex[..8],
        &hex[8..12],
        &hex[13..16],
        &hex[17..20],
        &hex[20..]
    )
}

#[must_use]
pub struct Launch<'a> {
    harness: Harness,
    sandbox: &'a Sandbox,
    attached: bool,
    attended: bool,
    vision: bool,
    resumed: Option<String>,
    arguments: Vec<String>,
    env: Vec<(String, String)>,
}

impl<'a> Launch<'a> {
    pub(super) fn new(harness: Harness, sandbox: &'a Sandbox) -> Self {
        let (arguments, env) = Default::default();
        Self {
            harness,
            sandbox,
            attached: true,
            attended: true,
            vision: true,
            resumed: None,
            arguments,
            env,
        }
    }

    /// Attaches nothing: the harness loads what `aus install` has registered in the sandbox, if anything.
    pub fn as_installed(mut self) -> Self {
        self.attached = false;
        self
    }

    /// With nobody to ask. Pi (`-p`) and DSH (profile `headless`, not `web`) then take one prompt and exit.
    pub fn unattended(mut self) -> Self {
        self.attended = false;
        self
    }

    /// With a model that takes no images, in Pi and DSH.
    pub fn text_only(mut self) -> Self {
        self.vision = false;
        self
    }

    /// Goes on with the session of an [`Agent`] that has exited.
    pub fn resume(mut self, session: &str) -> Self {
        self.resumed = Some(session.to_owned());
        self
    }

    pub fn args(mut self, arguments: &[&str]) -> Self {
        self.arguments
            .extend(arguments.iter().map(|&argument| argument.to_owned()));
        self
    }

    /// A variable for this harness alone.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn start(self) -> Agent {
        let (model, host) = (
            Model::start(),
            Host::new(self.harness, self.sandbox.project()),
        );
        let session = self.resumed.clone().unwrap_or_else(session_id);
        let mut command = self
            .sandbox
            .command(put_on_path(self.harness, self.sandbox));
        command.env(
            "SHELL",
            link_once(self.sandbox, "bash", tools::system("bash")),
        );
        if self.attached {
            attach(self.sandbox);
        }
        match self.harness {
            Harness::Claude => self.claude(&mut command, &model.url, &session),
            Harness::Pi => self.pi(&mut command, &model.url, &session),
            _ => self.dsh(&mut command, &model.url, &session),
        }
        command.envs(self.env.iter().cloned());
        let mut agent = Agent {
            chat: Chat::new(host.clone(), model),
            session,
            host,
            one_shot: None,
            turns: 0,
        };
        if !self.attended && self.harness != Harness::Claude {
            agent.one_shot = Some(command);
            return agent;
        }
        agent.host.spawn(command.stdin(Stdio::piped()));
        if self.harness == Harness::Dsh {
            agent.host.connect();
            if self.resumed.is_none() {
                agent.host.create_session(&agent.session);
            }
        }
        agent
    }

    fn claude(&self, command: &mut Command, url: &str, session: &str) {
        command
            .env("ANTHROPIC_BASE_URL", url)
            .env("ANTHROPIC_API_KEY", "dummy")
            .env("CLAUDE_CODE_MAX_RETRIES", "0");
        command.args([
            "-p",
            "--input-format",
            "stream-json",
            "--output-format",
            "stream-json",
            "--verbose",
        ]);
        command.args([
            "--permission-mode",
            "default",
            "--allowedTools",
            "Bash",
            "Agent",
        ]);
        command.args(EVERYDAY.map(|tool| format!("{TOOL_PREFIX}{tool}")));
        command.args([
            if self.resumed.is_some() {
                "--resume"
            } else {
                "--session-id"
            },
            session,
        ]);
        if self.attended {
            command.args(["--permission-prompt-tool", "stdio"]);
        }
        if self.attached {
            command.arg("--plugin-dir").arg(self.adapter().join("aus"));
        }
        command.args(&self.arguments);
    }

    fn pi(&self, command: &mut Command, url: &str, session: &str) {
        let path = self.sandbox.home().join(".pi/agent/models.json");
        let mut models: Value = files::read_json(&path).unwrap_or_default();
        let provider = format!("mock-{}", ids::digest(&[url.as_bytes()]));
        let model = json!({"id": "m", "input": self.modalities()});
        models["providers"][&provider] = json!({"baseUrl": url, "api": "openai-completions", "apiKey": "dummy", "models": [model]});
        files::write_json(&path, &models).unwrap();
        command
            .env("PI_OFFLINE", "1")
            .args(["--provider", &provider, "--model", "m"]);
        command
            .arg("--session")
            .arg(self.sandbox.home().join(format!(".pi/{session}.jsonl")));
        if self.attached {
            command.arg("-e").arg(self.adapter());
        }
        command.args(&self.arguments).args(if self.attended {
            &["--mode", "rpc"][..]
        } else {
            &["-p"]
        });
    }

    fn dsh(&self, command: &mut Command, url: &str, session: &str) {
        let models = json!([{"id": "deepseek-v4-flash", "inputModalities": self.modalities()}]);
        let mut rows = vec![json!({"id": "llm-deepseek", "config": {"models": models}})];
        if self.attached {
            rows.push(json!({"insert": [{"id": "aus", "name": self.adapter().join("index.js")}]}));
        }
        let patch = self.sandbox.root().join(format!("{session}.yml"));
        fs::write(&patch, Value::from(rows).to_string()).unwrap();
        command
            .env("DEEPSEEK_BASE_URL", url)
            .env("DEEPSEEK_API_KEY", "dummy")
            .env("DSH_TELEMETRY_DISABLED", "1");
        command
            .args([
                "--profile",
                if self.attended { "web" } else { "headless" },
                "--patch",
            ])
            .arg(patch);
        command.args(&self.arguments);
        if self.attended {
            command.args(["--no-open", "--host", "127.0.0.1", "--port", "0"]);
        }
    }

    fn adapter(&self) -> PathBuf {
        bundle::folder(&self.sandbox.suite_home(), self.harness)
    }

    fn modalities(&self) -> &'static [&'static str] {
        if self.vision {
            &["text", "image"]
        } else {
            &["text"]
        }
    }
}
