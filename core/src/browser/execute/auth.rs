//! The agent's side of a login handoff.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::{Run, Session};
use crate::browser::handoff::{self, lease};
use crate::browser::launcher::report::Page;
use crate::browser::lifecycle;
use crate::browser::reply::Event;
use crate::policy::Class;
use crate::policy::audit::Outcome;
use crate::tools::{Call, Reply};

pub fn auth(session: &mut Session, call: &Call, arguments: &Value) -> Result<Reply> {
    let goal = match &arguments["goal"] {
        Value::Null => None,
        goal => Some(goal.as_str().context("`goal` is a short text.")?),
    };
    let action = arguments["action"]
        .as_str()
        .unwrap_or_default()
        .trim()
        .to_lowercase();
    ensure!(
        matches!(&*action, "start" | "success" | "wait" | "cancel"),
        "`action` is start, success, wait or cancel."
    );
    let audit = call.audit(&format!("auth {action}"), Class::Interact);
    let mut run = Run::new(session, call);
    let done = match &*action {
        "start" => run.hand_over(goal),
        "success" => run.take_back(),
        "wait" => handoff::extend(call.home, call.owner, &call.policy.handoff)
            .map(|line| run.notice(line)),
        _ => run.cancel(),
    };
    let done = done.map_err(|error| run.recover(error));
    let reply = run.finish(false);
    audit.finish(Outcome::of(&done));
    done.map(|()| reply)
}

impl Run<'_> {
    fn hand_over(&mut self, goal: Option<&str>) -> Result<()> {
        let (home, owner) = (self.call.home, self.call.owner);
        if self.session.live.is_some() && lease::waiting(home, owner).is_none() {
            self.catch_up(None)?;
        }
        ensure!(
            self.session.live.is_some() && self.view.current.is_some(),
            "No page is open. Open the page for the person first."
        );
        let goal = goal.map(|goal| self.session.secrets.text(goal));
        let line = handoff::start(
            home,
            owner,
            &self.view.page,
            goal.as_deref(),
            &self.call.policy.handoff,
        )?;
        self.notice(line);
        self.notice(
            "Tell the person that, and what to do there, then end your turn. The page is theirs until they reply.",
        );
        Ok(())
    }

    fn take_back(&mut self) -> Result<()> {
        let (home, owner) = (self.call.home, self.call.owner);
        let (lease, page) = handoff::inspect(home, owner)?;
        let unanswered = lease.is_waiting() && !lease.prompted && owner.tells_of_prompts(home);
        if unanswered && page.login.is_some() {
            bail!(
                "The person has not replied, and the page is still a login. End your turn and wait for them."
            );
        }
        handoff::release(home, owner)?;
        self.notice("The page is yours again, and a login lasts for this task. Refs from before may be stale.");
        // The page may be one that a subagent left, and the person may have turned to another tab.
        self.view.current = Some(page.target.clone());
        self.view.page = Page {
            target: self.view.page.target.clone(),
            ..Page::default()
        };
        self.live()?.driven = None;
        self.catch_up(None)
    }

    fn cancel(&mut self) -> Result<()> {
        let (home, owner) = (self.call.home, self.call.owner);
        ensure!(
            lease::read(home, owner).is_some(),
            "There is no handoff to cancel."
        );
        lifecycle::close(home, owner)?;
        self.session.live = None;
        self.notice("The handoff is cancelled and the browser is closed.");
        Ok(())
    }

    fn notice(&mut self, sentence: impl Into<String>) {
        self.report(Event::Notice(sentence.into()));
    }

    /// Keeps the provisional lease in step with the page on which a call ends, and says when one begins.
    pub(super) fn note_login(&mut self) {
        let Some(browser) = self
            .session
            .live
            .as_ref()
            .filter(|_| self.has_seen && self.view.dialog.is_none())
        else {
            return;
        };
        match handoff::track(&browser.record, &self.view.page, &self.call.policy.handoff) {
            Ok(Some(line)) => self.notice(line),
            Ok(None) => {}
            Err(error) => tracing::warn!("the provisional lease was not kept: {error:#}"),
        }
    }
}
