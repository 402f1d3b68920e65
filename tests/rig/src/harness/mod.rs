//! The real harnesses behind one API. The test plays both the person and the model:
//!
//! ```text
//! let mut agent = Agent::start(harness, &sandbox);
//! agent.prompt("Buy a kettle");                      // the person; the model is then held until it is told what to do
//! let page = agent.browse(json!([["open", url]]));   // the model calls a tool, and gets what the harness passes on
//! agent.finish();                                    // the model answers, and the turn ends
//! ```

mod chat;
mod drivers;
mod host;
mod launch;
mod model;

use std::ops::{Deref, DerefMut};
use std::process::{Command, ExitStatus};
use std::sync::Arc;

use aus_core::os::process::Process;
pub use aus_core::state::owner::Harness;
use serde_json::json;

pub use self::chat::Chat;
pub use self::drivers::codex::trust_hooks;
use self::host::Host;
pub use self::launch::{Launch, attach, put_on_path};
use self::model::Model;
pub use self::model::{Received, ToolResult};
use crate::Sandbox;

/// The harnesses that the install, fault and benchmark runs use. [`Harness::SUPPORTED`] has OpenCode and Codex too.
pub const ALL: [Harness; 3] = [Harness::Claude, Harness::Pi, Harness::Dsh];

/// One session in a harness. The model's side of it is the [`Chat`] that it dereferences to.
pub struct Agent {
    chat: Chat,
    session: String,
    host: Arc<Host>,
    /// The command of an unattended harness that takes its one prompt as an argument.
    one_shot: Option<Command>,
    /// How many turns had ended when the current one began.
    turns: usize,
}

impl Agent {
    /// The harness with the built suite attached, and a person at hand who declines every approval.
    pub fn start(harness: Harness, sandbox: &Sandbox) -> Self {
        Self::launch(harness, sandbox).start()
    }

    pub fn launch(harness: Harness, sandbox: &Sandbox) -> Launch<'_> {
        Launch::new(harness, sandbox)
    }

    /// Another session in the same process: DSH, OpenCode or Codex.
    #[must_use]
    pub fn another_session(&self) -> Self {
        let session = self
            .host
            .driver
            .open(&self.host, launch::session_id(), false);
        Self {
            chat: self.chat.another(),
            session,
            host: self.host.clone(),
            one_shot: None,
            turns: 0,
        }
    }

    /// The person sends a prompt. Returns what the model received.
    #[track_caller]
    pub fn prompt(&mut self, text: &str) -> &Received {
        let text = self.chat.begin(text);
        self.send(&text);
        self.chat.hear()
    }

    /// The person writes while the turn is running. The harness passes it on at a later step.
    pub fn steer(&self, text: &str) {
        self.host
            .driver
            .prompt(&self.host, &self.session, text, true);
    }

    /// The model gives its answer, and the turn ends. DSH and OpenCode do not wait for their plugins to hear of that.
    #[track_caller]
    pub fn finish(&mut self) {
        self.chat.say("Done.");
        self.wait_turn_end();
    }

    /// The model's provider answers with an error, and the turn ends.
    #[track_caller]
    pub fn fail(&mut self) {
        // A harness may try again in another form.
        crate::eventually("the turn fails", || {
            self.chat.refuse();
            self.has_turn_ended()
        });
        self.turns += 1;
    }

    /// The person interrupts the turn.
    #[track_caller]
    pub fn interrupt(&mut self) {
        self.host.driver.interrupt(&self.host, &self.session);
        self.wait_turn_end();
    }

    /// The person pastes a later prompt into the terminal, and presses Enter until it has gone.
    pub fn type_prompt(&mut self, text: &str) {
        let text = self.chat.begin(text);
        self.host
            .type_keys(&format!("\u{1b}[200~{text}\u{1b}[201~"));
        crate::eventually("the prompt is sent", || {
            self.host.type_keys("\r");
            self.received().iter().any(|it| it.text().contains(&text))
        });
    }

    /// The person presses Esc in the terminal, while the model is being asked.
    pub fn press_escape(&mut self) {
        self.chat.hear();
        self.host.type_keys("\u{1b}");
    }

    /// The person starts a new conversation in the same process: `/clear` in Claude Code, `/new` in Pi.
    #[track_caller]
    pub fn clear(&mut self) {
        match self.host.harness {
            Harness::Claude => self.command("/clear"),
            Harness::Pi => {
                self.host.write(&json!({"type": "new_session"}));
                self.wait_turn_end();
            }
            _ => *self = self.another_session(),
        }
    }

    /// One of Claude Code's own commands, such as `/compact`.
    #[track_caller]
    pub fn command(&mut self, text: &str) {
        self.chat.model().unscripted(true);
        self.send(text);
        self.wait_turn_end();
        self.chat.model().unscripted(false);
    }

    /// How the person answers approvals from now on.
    pub fn approve(&self, yes: bool) {
        self.host.seen().approve = yes;
    }

    /// Each approval that the harness has put to the person.
    pub fn asked(&self) -> Vec<String> {
        self.host.seen().asked.clone()
    }

    /// The notices that the harness has shown the person, and its stderr. No message or tool result is among them.
    pub fn shown(&self) -> String {
        self.host.seen().shown.clone()
    }

    #[track_caller]
    pub fn wait_shown(&self, text: &str) {
        crate::eventually(&format!("the harness shows {text:?}"), || {
            self.shown().contains(text)
        });
    }

    /// Everything that the harness has printed or sent to its UI.
    pub fn output(&self) -> String {
        self.host.seen().output.clone()
    }

    /// The id that [`Launch::resume`] takes.
    pub fn session(&self) -> &str {
        &self.session
    }

    /// The harness's process, to signal or to wait for.
    pub fn process(&self) -> Process {
        self.host.process()
    }

    /// The person leaves in the ordinary way.
    #[track_caller]
    pub fn quit(&self) -> ExitStatus {
        self.host.quit();
        self.wait_exit()
    }

    #[track_caller]
    pub fn wait_exit(&self) -> ExitStatus {
        self.host.wait_exit()
    }

    #[track_caller]
    pub fn wait_turn_end(&mut self) {
        crate::eventually("the turn ends", || self.has_turn_ended());
        self.turns += 1;
    }

    fn has_turn_ended(&self) -> bool {
        self.host.turns(&self.session) > self.turns || self.host.has_exited()
    }

    fn send(&mut self, text: &str) {
        self.turns = self.host.turns(&self.session);
        match self.one_shot.take() {
            Some(mut command) => self.host.spawn(command.arg(text)),
            None => self
                .host
                .driver
                .prompt(&self.host, &self.session, text, false),
        }
    }
}

impl Deref for Agent {
    type Target = Chat;

    fn deref(&self) -> &Chat {
        &self.chat
    }
}

impl DerefMut for Agent {
    fn deref_mut(&mut self) -> &mut Chat {
        &mut self.chat
    }
}

impl Drop for Agent {
    #[expect(
        clippy::print_stderr,
        reason = "a failed test shows what the harness said"
    )]
    fn drop(&mut self) {
        if std::thread::panicking() {
            let output = self.output();
            let tail = aus_core::os::text::tail(&output, 3000);
            eprintln!(
                "--- {} showed:\n{}\n--- and last printed:\n{tail}",
                self.host.harness.name(),
                self.shown()
            );
        }
    }
}
