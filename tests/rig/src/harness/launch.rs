//! Starting a harness in a sandbox: its program, its provider, its permissions and the suite.

use std::path::PathBuf;
use std::process::Stdio;

use aus_core::os::{files, ids};
use aus_core::state::home::Place;
use aus_shims::bundle;

use super::{Agent, Chat, Harness, Host, Model, drivers};
use crate::{Sandbox, tools};

/// Runs its arguments in a terminal that it connects to its own input and output.
const IN_TERMINAL: &str = "import pty, sys; pty.spawn(sys.argv[1:])";

/// Puts the tests' copy of a harness on the sandbox's `PATH`, with Node if it needs that.
pub fn put_on_path(harness: Harness, sandbox: &Sandbox) -> PathBuf {
    let driver = drivers::of(harness);
    if driver.needs_node() {
        link_once(sandbox, "node", tools::node());
    }
    link_once(sandbox, harness.name(), tools::path(&driver.program()))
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
#[expect(
    clippy::struct_excessive_bools,
    reason = "each is an option of its own"
)]
pub struct Launch<'a> {
    harness: Harness,
    pub(super) sandbox: &'a Sandbox,
    pub(super) attached: bool,
    pub(super) attended: bool,
    pub(super) trusted: bool,
    pub(super) in_terminal: bool,
    vision: bool,
    pub(super) resumed: Option<String>,
    pub(super) arguments: Vec<String>,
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
            trusted: true,
            in_terminal: false,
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

    /// With nobody to ask. All but Claude Code then take one prompt and exit.
    pub fn unattended(mut self) -> Self {
        self.attended = false;
        self
    }

    /// Claude Code's own interface, in a terminal. The ends of its turns cannot be seen.
    pub fn in_terminal(mut self) -> Self {
        self.in_terminal = true;
        self
    }

    /// As one who has not trusted the suite's hooks, in Codex.
    pub fn untrusted(mut self) -> Self {
        self.trusted = false;
        self
    }

    /// With a model that takes no images, in Pi, DSH and OpenCode.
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
        let program = put_on_path(self.harness, self.sandbox);
        let mut command = self.sandbox.command(&program);
        if self.in_terminal {
            command = self.sandbox.command(tools::system("python3"));
            command.args(["-c", IN_TERMINAL]).arg(program);
            command.env("TERM", "xterm").stdin(Stdio::piped());
        }
        command.env(
            "SHELL",
            link_once(self.sandbox, "bash", tools::system("bash")),
        );
        if self.attached {
            attach(self.sandbox);
        }
        let driver = host.driver;
        driver.configure(&self, &mut command, &model.url, &session);
        command.envs(self.env.iter().cloned());
        let mut agent = Agent {
            chat: Chat::new(host.clone(), model),
            session,
            host,
            one_shot: None,
            turns: 0,
        };
        if self.in_terminal || !self.attended && !driver.stays_when_unattended() {
            agent.one_shot = Some(command);
            return agent;
        }
        agent.host.spawn(command.stdin(Stdio::piped()));
        driver.connect(&agent.host);
        agent.session = driver.open(&agent.host, agent.session.clone(), self.resumed.is_some());
        agent
    }

    pub(super) fn adapter(&self) -> PathBuf {
        bundle::folder(&self.sandbox.suite_home(), self.harness)
    }

    pub(super) fn modalities(&self) -> &'static [&'static str] {
        if self.vision {
            &["text", "image"]
        } else {
            &["text"]
        }
    }
}
