//! The model's side of one conversation, played by the test.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};

use super::host::Host;
use super::model::{Held, Model, Received, Step, ToolResult};

pub struct Chat {
    host: Arc<Host>,
    model: Arc<Model>,
    turn: u64,
    held: Option<Held>,
}

impl Chat {
    pub(super) fn new(host: Arc<Host>, model: Arc<Model>) -> Self {
        Self {
            host,
            model,
            turn: 0,
            held: None,
        }
    }

    pub(super) fn model(&self) -> &Model {
        &self.model
    }

    /// Another conversation with the same provider, such as a subagent's.
    #[must_use]
    pub fn another(&self) -> Self {
        Self::new(self.host.clone(), self.model.clone())
    }

    /// Tags a prompt, so that the requests that follow from it come to this conversation.
    pub fn begin(&mut self, prompt: &str) -> String {
        static TURNS: AtomicU64 = AtomicU64::new(1);
        (self.turn, self.held) = (TURNS.fetch_add(1, Ordering::Relaxed), None);
        format!("{prompt} [turn {}]", self.turn)
    }

    /// Waits until the harness asks the model, which is then held, and returns what it received.
    #[track_caller]
    pub fn hear(&mut self) -> &Received {
        if self.held.is_none() {
            self.held = Some(crate::eventually_some("the harness asks the model", || {
                assert!(!self.host.has_exited(), "the harness has exited");
                self.model.take(self.turn)
            }));
        }
        &self.held.as_ref().unwrap().received
    }

    /// Calls a tool, the suite's by its plain name, and returns the result that the model receives.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> ToolResult {
        self.start_call(tool, arguments);
        self.result()
    }

    /// Calls a tool without waiting for [`Self::result`].
    #[track_caller]
    pub fn start_call(&mut self, tool: &str, arguments: Value) {
        let tool = if tool.starts_with("agent_") {
            self.host.driver.tool(tool)
        } else {
            tool.to_owned()
        };
        self.answer(Step::Call { tool, arguments });
    }

    #[track_caller]
    pub fn result(&mut self) -> ToolResult {
        self.hear().result()
    }

    /// Calls `agent_browser` with these commands.
    #[track_caller]
    pub fn browse(&mut self, commands: Value) -> String {
        let mut arguments = json!({});
        arguments["commands"] = commands;
        self.call("agent_browser", arguments).text
    }

    /// Calls the harness's own shell tool. Its `PATH` is the sandbox's.
    #[track_caller]
    pub fn shell(&mut self, command: &str) -> String {
        let (tool, arguments) = self.host.driver.shell(command);
        self.call(tool, arguments).text
    }

    /// Answers with text, which ends a turn.
    #[track_caller]
    pub fn say(&mut self, text: &str) {
        self.answer(Step::Say(text.to_owned()));
    }

    /// Refuses the request that is waiting, if one is.
    pub(super) fn refuse(&mut self) {
        if let Some(held) = self.held.take().or_else(|| self.model.take(self.turn)) {
            held.answer.send(Step::Refuse).unwrap();
        }
    }

    /// Every request that the provider has had, from any conversation.
    pub fn received(&self) -> Vec<Received> {
        self.model.all()
    }

    #[track_caller]
    fn answer(&mut self, step: Step) {
        self.hear();
        self.held.take().unwrap().answer.send(step).unwrap();
    }
}
