//! Runs a list of commands on the owner's browser, and stops at the first that fails.

mod act;
mod attach;
mod auth;
mod files;
mod read;
mod tell;
mod wait;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
pub use auth::auth;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::grammar::{self, Command};
use super::lifecycle::RunningBrowser;
use super::link::{Daemon, Launcher};
use super::mask::Secrets;
use super::refs::Refs;
use super::reply::{Draft, cut};
use super::url;
use super::vet::Step;
use super::wire::{Dialog, Health, Page, Request, Verdict};
use crate::browser::handoff;
use crate::os::budget::Budget;
use crate::os::channel;
use crate::policy::Class;
use crate::policy::audit::Outcome;
use crate::state::owner::Task;
use crate::tools::{Call, Reply};

/// What the server knows of an owner's browser between calls. Dropping it closes the browser.
#[derive(Default)]
pub struct Session {
    live: Option<Live>,
    /// The page that the model last heard of; it outlasts the browser, so that a reply can name it.
    page: Page,
    task: Option<Task>,
    refs: Refs,
    secrets: Secrets,
}

struct Live {
    record: RunningBrowser,
    launcher: Launcher,
    daemon: Daemon,
    /// Each tab's target and agent-browser's id for it.
    tabs: Vec<(String, String)>,
    dialog: Option<Dialog>,
    /// Whether the first navigation has been checked.
    tidied: bool,
    /// The `file:` URLs that were opened with approval.
    approved: Vec<String>,
    /// The files that have been downloaded since the last action began.
    downloaded: Vec<PathBuf>,
    /// The last long text that was shown, with the request that gave it, so that its pages fit together.
    paged: Option<(Value, String)>,
}

/// One call in progress.
struct Run<'a> {
    session: &'a mut Session,
    call: &'a Call<'a>,
    draft: Draft,
    /// The budget of the current step.
    budget: Budget,
    /// Whether the step before this one has just seen the page.
    seen: bool,
}

pub fn steps(session: &mut Session, call: &Call, steps: Vec<Step>) -> Reply {
    let mut run = Run::new(session, call);
    let whole = run.budget.clone();
    let total = steps.len();
    let mut failed = false;
    for (
        at,
        Step {
            command,
            class,
            bytes,
        },
    ) in steps.into_iter().enumerate()
    {
        let (before, name) = (run.draft.bytes(), command.name);
        let action = call.audit(name, class);
        run.budget = whole.clone();
        let result = run.step(command, class).map_err(|error| run.recover(error));
        if result.is_ok() && run.draft.bytes() == before {
            run.draft.line(format!("{name}: ok"));
        }
        let origin =
            Some(url::origin(&run.session.page.url)).filter(|_| run.session.live.is_some());
        action
            .origin(origin)
            .sizes(bytes, run.draft.bytes() - before)
            .finish(Outcome::of(&result));
        if let Err(error) = result {
            let why = cut(&run.session.secrets.text(&format!("{error:#}")), 900);
            run.draft
                .line(format!("{name} failed: {why}{}", which_ran(at, total)));
            failed = true;
            break;
        }
    }
    run.finish(failed)
}

fn which_ran(failed_at: usize, total: usize) -> String {
    let span = |from, to| {
        if from == to {
            format!("step {from}")
        } else {
            format!("steps {from}-{to}")
        }
    };
    let ran = (failed_at > 0).then(|| format!("; {} ran", span(1, failed_at)));
    let skipped =
        (failed_at + 1 < total).then(|| format!("; {} did not run", span(failed_at + 2, total)));
    if total == 1 {
        return String::new();
    }
    format!(
        "\nStopped at step {} of {total}{}{}.",
        failed_at + 1,
        ran.unwrap_or_default(),
        skipped.unwrap_or_default()
    )
}

impl<'a> Run<'a> {
    fn new(session: &'a mut Session, call: &'a Call<'a>) -> Self {
        let budget = call
            .cancel
            .budget(Duration::from_secs(call.policy.browser.call_seconds));
        Self {
            session,
            call,
            draft: Draft::new(call.policy.reply_bytes),
            budget,
            seen: false,
        }
    }

    fn finish(mut self, failed: bool) -> Reply {
        self.note_login();
        self.budget = Budget::seconds(1);
        let _ = self.ask::<()>(Request::Rest);
        self.draft.finish(&self.session.secrets, failed)
    }

    fn step(&mut self, mut command: Command, class: Class) -> Result<()> {
        self.budget.check().map_err(channel::Error::from)?;
        match command.action() {
            "help" => {
                self.draft.line(help());
                return Ok(());
            }
            "close" => return self.close(),
            _ => {}
        }
        handoff::refuse_while_waiting(self.call.home, self.call.owner)?;
        self.attach(&mut command)?;
        let is_held_up =
            self.session.page.health == Health::Leaving && self.live()?.dialog.is_none();
        if is_held_up && act::needs_page(&command) && !wait::is_wait(&command) {
            self.observe(self.settle(), false)?;
            ensure!(self.session.page.health != Health::Leaving, tell::LEAVING);
        }
        self.admit(&command, class)?;
        let by_ref = self.resolve_refs(&mut command)?;
        if wait::is_wait(&command) {
            return self.wait(&command);
        }
        self.budget = self
            .budget
            .at_most(Duration::from_secs(self.call.policy.browser.step_seconds));
        match command.action() {
            "tab_list" | "tab_switch" if command.fields.is_empty() => self.list_tabs(),
            "dialog_status" => {
                let line = self
                    .live()?
                    .dialog
                    .as_ref()
                    .map_or_else(|| "No dialog is open.".to_owned(), tell::dialog);
                self.draft.line(line);
                Ok(())
            }
            "screenshot" | "pdf" | "state_save" => self.guarded(by_ref, |run| run.save(&command)),
            "download" => self.download(&command, by_ref),
            "cookies_get" | "storage_get" => self.read(&command),
            _ if command.verb.class == Class::Observe || command.deed() == "text" => {
                self.guarded(by_ref, |run| run.read(&command))
            }
            _ => self.act(&command, by_ref),
        }
    }

    /// Refuses at once what the page's state makes impossible, or takes out of the command's class.
    fn admit(&mut self, command: &Command, class: Class) -> Result<()> {
        let page = self.session.page.clone();
        let live = self.live()?;
        match (&live.dialog, command.action()) {
            (_, "dialog_status") | (Some(_), "dialog") => return Ok(()),
            (Some(dialog), _) => bail!("{}", tell::dialog(dialog)),
            (None, "dialog") => bail!("No dialog is open."),
            _ => {}
        }
        if class == Class::Privileged && matches!(command.action(), "navigate" | "tab_new") {
            live.approved.clear();
        }

        ensure!(
            !act::needs_page(command) || page.health != Health::Crashed,
            "This tab has crashed. Open its URL again."
        );
        if !act::needs_page(command) || act::navigates(command) {
            return Ok(());
        }
        ensure!(
            !page.url.starts_with("file:")
                || class == Class::Privileged
                || live.approved.iter().any(|it| it == url::bare(&page.url)),
            "This page is a local file that was not approved. Open it through agent_browser_privileged, or go back."
        );
        Ok(())
    }

    /// Reads with the same care for a ref as an action takes.
    fn guarded(&mut self, by_ref: bool, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if !by_ref {
            return read(self);
        }
        self.ask::<Option<Verdict>>(Request::GuardRef(true))?;
        let result = read(self);
        match self.ask(Request::GuardRef(false))? {
            Some(Verdict::Refused(why)) => bail!(why),
            _ => result,
        }
    }

    /// Puts the daemon's refs in place of the model's; returns whether there were any.
    fn resolve_refs(&self, command: &mut Command) -> Result<bool> {
        let mut any = false;
        for field in ["selector", "source", "target"] {
            let Some(selector) = command.text(field) else {
                continue;
            };
            if let Some(reference) = self.session.refs.resolve(selector, &self.session.page)? {
                command.set(field, reference);
                any = true;
            }
        }
        Ok(any)
    }

    fn live(&mut self) -> Result<&mut Live> {
        self.session
            .live
            .as_mut()
            .ok_or_else(|| channel::Error::Closed.into())
    }

    fn ask<T: DeserializeOwned>(&mut self, request: Request) -> Result<T> {
        let budget = self.budget.clone();
        self.live()?.launcher.ask(request, &budget)
    }

    /// The inner error is the daemon's own answer.
    fn try_drive(
        &mut self,
        action: &str,
        fields: Map<String, Value>,
    ) -> Result<Result<Value, String>> {
        let budget = self.budget.clone();
        Ok(self.live()?.daemon.drive(action, fields, &budget)?)
    }

    fn drive(&mut self, action: &str, fields: Map<String, Value>) -> Result<Value> {
        self.try_drive(action, fields)?
            .map_err(|why| anyhow!(tell::daemon_error(&why)))
    }
}

fn help() -> String {
    format!(
        "Each command is a list of words. SELECTOR is a ref (e3), CSS, or xpath=...; CSS does not enter shadow DOM or \
         frames, refs do. `wait MS` pauses. A relative PATH is in the task's folder.\n{}\n\
         Only in agent_browser_privileged, as are file: and data: URLs, other PATHs and clipboard keys:\n{}",
        grammar::usages(&[Class::Observe, Class::Interact]),
        grammar::usages(&[Class::Privileged])
    )
}
