//! Runs a list of commands on the owner's browser, and stops at the first that fails.
//!
//! An action goes one way: the launcher resolves and aims, the daemon presses, and the launcher says what came of it.

mod action;
mod attach;
mod auth;
mod capture;
mod choices;
mod dialog;
mod domains;
mod eval;
mod inspect;
mod navigate;
mod observe;
mod pointer;
mod read;
mod session;
mod settings;
mod tabs;
mod target;
mod typing;
mod wait;
mod watch;

use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

pub use self::auth::auth;
use self::observe::{Cause, Surprise};
pub use self::session::Session;
use self::session::{Live, View};
use self::watch::Watch;
use super::command::{Act, Command, DialogCommand, Input, Navigation, Step, TabCommand};
use super::daemon::{self, Failure};
use super::launcher::protocol::{Next, PageAnswer, Request};
use super::launcher::report::Health;
use super::page::Query;
use super::page::facts::Obstacle;
use super::reply::{self, Draft, Event, Refusal};
use super::{handoff, url};
use crate::os::budget::Budget;
use crate::os::channel;
use crate::policy::Class;
use crate::policy::audit::Outcome;
use crate::tools::{Call, Reply};

/// One call in progress.
struct Run<'a> {
    session: &'a mut Session,
    /// The calling agent's, taken from the session until the call ends.
    view: View,
    call: &'a Call<'a>,
    /// The budget of the current step.
    budget: Budget,
    verb: &'static str,
    /// What the current step has to report.
    events: Vec<Event>,
    draft: Draft,
    /// Whether the step before this one has just seen the page.
    has_seen: bool,
    /// Why this is not the page that the model wrote its commands for.
    surprise: Option<Surprise>,
    /// There while the current step is among the actions that end the call.
    watch: Option<Watch>,
    /// Whether the current step has given the input that does its work.
    has_acted: bool,
    /// What follows the current step.
    next: Next,
    /// Whether the last report left out the search for a login.
    has_skipped_login: bool,
}

pub fn steps(session: &mut Session, call: &Call, steps: &[Step]) -> Reply {
    let mut run = Run::new(session, call);
    let whole = run.budget.clone();
    let total = steps.len();
    let last_actions = steps
        .iter()
        .rev()
        .take_while(|step| is_action(&step.command))
        .count();
    let mut failed = false;
    for (step, number) in steps.iter().zip(1..) {
        if number + last_actions > total {
            run.begin_watch();
        }
        run.budget = whole.clone();
        run.next = steps
            .get(number)
            .map_or(Next::Anything, |it| as_next(&it.command));
        failed = !run.run_and_report(step, number, total);
        if failed {
            break;
        }
    }
    run.budget = whole;
    run.look_for_login();
    run.report_changes(failed);
    run.finish(failed)
}

/// Whether a command may change the document that it finds.
fn is_action(command: &Command) -> bool {
    match command {
        Command::Dialog(command) => *command != DialogCommand::Status,
        Command::Navigate(navigation) => {
            matches!(navigation, Navigation::Back | Navigation::Forward)
        }
        _ => command.is_input(),
    }
}

fn as_next(command: &Command) -> Next {
    if command.is_input() || matches!(command, Command::Navigate(Navigation::Open(_))) {
        Next::Action
    } else {
        Next::Anything
    }
}

/// Whether a command needs the current document to answer.
fn needs_page(command: &Command) -> bool {
    !matches!(
        command,
        Command::Navigate(Navigation::Open(_)) | Command::Tab(_)
    )
}

impl<'a> Run<'a> {
    fn new(session: &'a mut Session, call: &'a Call<'a>) -> Self {
        Self {
            view: session.take_view(call),
            session,
            call,
            budget: call
                .cancel
                .budget(Duration::from_secs(call.policy.browser.call_seconds)),
            verb: "",
            events: Vec::new(),
            draft: Draft::new(call.policy.reply_bytes),
            has_seen: false,
            surprise: None,
            watch: None,
            has_acted: false,
            next: Next::Anything,
            has_skipped_login: false,
        }
    }

    /// Returns whether the step worked.
    fn run_and_report(&mut self, step: &Step, number: usize, total: usize) -> bool {
        let audit = self.call.audit(step.verb, step.class);
        let bytes_before = self.draft.bytes();
        self.verb = step.verb;
        let result = self.step(step).map_err(|error| self.recover(error));
        let outcome = Outcome::of(&result);
        let worked = result.is_ok();
        let is_aside = |event: &Event| matches!(event, Event::Faults(..) | Event::Unfinished(_));
        match result {
            Ok(()) if self.events.iter().all(is_aside) => {
                self.events.insert(0, Event::Done(step.verb));
            }
            Ok(()) => {}
            Err(error) => self.report(Event::Failed {
                verb: step.verb,
                error,
                step: number,
                steps: total,
            }),
        }
        self.word_events();
        let origin = self
            .session
            .live
            .as_ref()
            .map(|_| url::origin(&self.view.page.url));
        audit
            .origin(origin)
            .sizes(step.bytes, self.draft.bytes() - bytes_before)
            .finish(outcome);
        worked
    }

    fn step(&mut self, Step { command, class, .. }: &Step) -> Result<()> {
        self.budget.check().map_err(channel::Error::from)?;
        if !matches!(command, Command::Help | Command::Close) {
            handoff::refuse_while_waiting(self.call.home, self.call.owner)?;
            self.attach(command)?;
            self.admit(command, *class)?;
        }
        if !matches!(command, Command::Wait(..)) {
            self.budget = self
                .budget
                .at_most(Duration::from_secs(self.call.policy.browser.step_seconds));
        }
        match command {
            Command::Help => {
                self.report(Event::Help);
                Ok(())
            }
            Command::Close => self.close(),
            Command::Navigate(navigation) => self.navigate(navigation),
            Command::Tab(command) => self.tab(command),
            Command::Frame(target) => self.enter_frame(target.as_ref()),
            Command::Dialog(command) => self.dialog(command),
            Command::Act(target, act) => self.act(target, act),
            Command::Input(input) => self.input(input),
            Command::Read(read, window) => self.read(read, window),
            Command::Inspect(inspection, window) => self.inspect(inspection, window),
            Command::Capture(capture) => self.capture(capture),
            Command::Wait(condition, timeout) => self.wait(condition, *timeout),
            Command::Set(setting) => self.set(setting),
            Command::Eval(script) => self.eval(script),
        }
    }

    /// Refuses at once what the page's state makes impossible, or takes out of the command's class.
    fn admit(&mut self, command: &Command, class: Class) -> Result<()> {
        match (&self.view.dialog, command) {
            (_, Command::Dialog(_)) => return Ok(()),
            (Some(dialog), _) => bail!(Refusal::dialog_is_open(dialog, &self.session.secrets)),
            (None, _) => {}
        }
        let is_held_up = self.view.page.health == Health::Leaving;
        if is_held_up && needs_page(command) && !matches!(command, Command::Wait(..)) {
            self.observe(self.settle(), Cause::Expected)?;
            ensure!(self.view.page.health != Health::Leaving, Refusal::Leaving);
        }
        let is_misdirected = match self.surprise {
            Some(Surprise::OtherPage) => {
                is_action(command)
                    || matches!(
                        command,
                        Command::Eval(_) | Command::Tab(TabCommand::Close(None))
                    )
            }
            Some(Surprise::ForeignPopup) => matches!(
                command,
                Command::Act(_, Act::Fill(_) | Act::Type(_) | Act::Upload(_))
                    | Command::Input(Input::Type(_) | Input::InsertText(_))
            ),
            None => false,
        };
        ensure!(!is_misdirected, Refusal::UnseenPage);
        if !needs_page(command) {
            return Ok(());
        }
        let page = &self.view.page;
        ensure!(page.health != Health::Crashed, Refusal::Crashed);
        let is_allowed = !page.url.starts_with("file:")
            || class == Class::Privileged
            || matches!(command, Command::Navigate(_))
            || self.view.approved_file == Some(url::bare(&page.url));
        ensure!(is_allowed, Refusal::FileNotApproved);
        Ok(())
    }

    fn finish(mut self, failed: bool) -> Reply {
        self.note_login();
        self.word_events();
        self.budget = Budget::seconds(1);
        let _ = self.ask::<()>(Request::Rest);
        self.session.put_view(self.call, self.view);
        self.draft.finish(&self.session.secrets, failed)
    }

    fn report(&mut self, event: Event) {
        self.events.push(event);
    }

    fn word_events(&mut self) {
        for event in self.events.drain(..) {
            self.draft.add(reply::word(event, &self.session.secrets));
        }
    }

    fn live(&mut self) -> Result<&mut Live> {
        self.session
            .live
            .as_mut()
            .ok_or_else(|| channel::Error::Closed.into())
    }

    /// Asks the launcher.
    fn ask<T: DeserializeOwned>(&mut self, request: Request) -> Result<T> {
        let budget = self.budget.clone();
        self.live()?.launcher.ask(request, &budget)
    }

    /// Asks the page model. The inner error is what stood in its way.
    fn try_query<T: DeserializeOwned>(&mut self, query: Query) -> Result<Result<T, Obstacle>> {
        Ok(match self.page_answer(query)? {
            Ok(json) => Ok(serde_json::from_str(json.get())?),
            Err(obstacle) => Err(obstacle),
        })
    }

    fn page_answer(&mut self, query: Query) -> Result<Result<Box<RawValue>, Obstacle>> {
        let secrets = self.session.secrets.page_pattern();
        let PageAnswer { answer, next_ref } = self.ask(Request::Ask { query, secrets })?;
        self.session.next_ref = Some(next_ref);
        Ok(answer)
    }

    fn query<T: DeserializeOwned>(&mut self, query: Query) -> Result<T> {
        let answer = self.try_query(query)?;
        answer.map_err(|obstacle| self.refusal(obstacle))
    }

    fn refusal(&self, obstacle: Obstacle) -> anyhow::Error {
        Refusal::of(obstacle, &self.session.secrets).into()
    }

    /// Tells the daemon, whichever tab it is on.
    fn send(&mut self, action: &daemon::Action) -> Result<Value> {
        let budget = self.budget.clone();
        self.live()?
            .daemon
            .perform(action, &budget)?
            .map_err(|failure| match failure {
                Failure::Navigation(reason) => Refusal::Navigation(reason).into(),
                Failure::Other(words) => anyhow!(words),
            })
    }

    /// Tells the daemon, on the current tab.
    fn perform(&mut self, action: &daemon::Action) -> Result<Value> {
        self.turn_daemon()?;
        self.send(action)
    }
}
