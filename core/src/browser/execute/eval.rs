//! Runs a script of the model's in the page.

use anyhow::{Result, bail};
use serde_json::Value;

use super::Run;
use super::observe::Cause;
use crate::browser::command::Window;
use crate::browser::launcher::protocol::Request;
use crate::browser::reply::Refusal;

impl Run<'_> {
    pub(super) fn eval(&mut self, script: &str) -> Result<()> {
        let steps = |run: &mut Self| {
            run.has_acted = true;
            run.ask::<Result<Value, String>>(Request::Evaluate(script.to_owned()))
        };
        let text = match self.give(None, Cause::Press, steps)?.result {
            Some(Ok(Value::String(text))) => self.session.secrets.field(&text),
            Some(Ok(value)) => self.session.secrets.text(&value.to_string()),
            Some(Err(thrown)) => bail!(Refusal::Threw(self.session.secrets.text(&thrown))),
            None => return Ok(()),
        };
        self.show(text, &Window::FIRST)
    }
}
