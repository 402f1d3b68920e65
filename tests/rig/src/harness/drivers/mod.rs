//! What differs between the harnesses: how each is started, and the protocol of its user interface.

mod claude;
pub mod codex;
mod dsh;
mod opencode;
mod pi;

use std::process::Command;
use std::sync::Arc;

use serde_json::Value;

use super::host::Host;
use super::{Harness, Launch};

pub(super) trait Driver: Sync {
    /// Under the test tools' folder.
    fn program(&self) -> String;

    fn needs_node(&self) -> bool {
        false
    }

    /// Points the harness at the model at `url`, and attaches the suite.
    fn configure(&self, launch: &Launch, command: &mut Command, url: &str, session: &str);

    /// Whether it takes more than one prompt with nobody there.
    fn stays_when_unattended(&self) -> bool {
        false
    }

    /// Waits until the started harness can be spoken to.
    fn connect(&self, _host: &Arc<Host>) {}

    /// Begins or resumes a session, and returns its id: `session`, unless the harness chooses its own.
    fn open(&self, _host: &Host, session: String, _is_resumed: bool) -> String {
        session
    }

    /// Sends the person's words: as a prompt, or to `steer` the turn that is running.
    fn prompt(&self, host: &Host, session: &str, text: &str, steer: bool);

    fn interrupt(&self, host: &Host, session: &str);

    /// Takes in one message to the user interface.
    fn observe(&self, host: &Host, message: &Value);

    /// The name by which the model calls one of the suite's tools.
    fn tool(&self, name: &str) -> String {
        name.to_owned()
    }

    /// The harness's own shell tool, and its arguments.
    fn shell(&self, command: &str) -> (&'static str, Value);
}

pub(super) fn of(harness: Harness) -> &'static dyn Driver {
    match harness {
        Harness::Claude => &claude::Claude,
        Harness::Pi => &pi::Pi,
        Harness::Dsh => &dsh::Dsh,
        Harness::OpenCode => &opencode::OpenCode,
        Harness::Codex => &codex::Codex,
        Harness::Mcp => panic!("a plain MCP client is `Mcp`"),
    }
}

/// What a person has answered "always allow" to: everything but the privileged tools.
const EVERYDAY: [&str; 5] = [
    "agent_browser",
    "agent_browser_auth",
    "agent_browser_auth_open",
    "agent_upgrade_retrieve",
    "agent_desktop_look",
];

fn word(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
