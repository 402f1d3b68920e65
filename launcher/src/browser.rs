//! What the launcher's tasks share. They all run on one thread, and none holds a borrow across an `await`.

use std::cell::{Cell, RefCell};
use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, Result};
use aus_core::browser::launcher::report::TargetId;
use aus_core::browser::lifecycle::{Ending, Paths, Plan, RunningBrowser};
use aus_core::os::awake;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, timeout_at};

use crate::cdp::{Cdp, SessionId};
use crate::domains::Rules;
use crate::process::last_words::LastWords;
use crate::process::wind_down::WindDown;
use crate::relay::Relay;
use crate::state::{State, Tab};
use crate::window::focus::Focus;
use crate::window::tabs::Selector;

/// Longer than any call, for a wait that something else is sure to end.
pub const AGES: Duration = Duration::from_hours(1);

pub struct Browser {
    pub record: RunningBrowser,
    pub paths: Paths,
    pub cdp: Cdp,
    pub state: RefCell<State>,
    /// Wakes those who wait for the state to change.
    pub changed: Notify,
    pub relay: RefCell<Relay>,
    pub tabs: Selector,
    /// Whether the viewport is emulated, because the window cannot have its size.
    pub emulated: Cell<bool>,
    /// `Some` once Chrome and the daemon are both up, or one of them has failed to come up.
    pub ready: watch::Sender<Option<Result<(), String>>>,
    pub ending: watch::Sender<Option<Ending>>,
    pub last_words: LastWords,
    pub held: Cell<bool>,
    pub wind_down: Cell<Option<WindDown>>,
    pub rules: Rules,
    /// On the clock of `awake`.
    pub last_used: Cell<std::time::Instant>,
    pub in_call: Cell<bool>,
    /// The sessions whose file choosers are intercepted.
    pub intercepting: RefCell<Vec<SessionId>>,
    pub focus: Focus,
}

impl Browser {
    pub fn new(record: RunningBrowser, paths: Paths, cdp: Cdp) -> Self {
        let downloads = record.plan.downloads();
        Self {
            focus: Focus::start(&record),
            record,
            paths,
            cdp,
            state: RefCell::new(State::new(downloads)),
            changed: Notify::new(),
            relay: RefCell::default(),
            tabs: Selector::default(),
            emulated: Cell::new(false),
            ready: watch::Sender::new(None),
            ending: watch::Sender::new(None),
            last_words: LastWords::default(),
            held: Cell::new(false),
            wind_down: Cell::new(None),
            rules: Rules::default(),
            last_used: Cell::new(awake::now()),
            in_call: Cell::new(false),
            intercepting: RefCell::default(),
        }
    }

    pub fn plan(&self) -> &Plan {
        &self.record.plan
    }

    /// The first reason given is the one that counts.
    pub fn end(&self, why: Ending) {
        self.ending
            .send_modify(|ending| *ending = ending.or(Some(why)));
    }

    /// Reads or changes a tab, if it is still open.
    pub fn with_tab<T>(&self, target: &TargetId, use_it: impl FnOnce(&mut Tab) -> T) -> Option<T> {
        self.state.borrow_mut().tab_mut(target).map(use_it)
    }

    pub fn with_driven_tab<T>(&self, use_it: impl FnOnce(&mut Tab) -> T) -> Result<T> {
        let driven = self.state.borrow().driven.clone();
        driven
            .and_then(|target| self.with_tab(&target, use_it))
            .context("The tab has closed.")
    }

    /// Waits until `found` gives something, looking again after each event.
    pub async fn until<T>(
        &self,
        deadline: Instant,
        mut found: impl FnMut(&State) -> Option<T>,
    ) -> Option<T> {
        loop {
            let changed = pin!(self.changed.notified());
            if let Some(value) = found(&self.state.borrow()) {
                return Some(value);
            }
            timeout_at(deadline, changed).await.ok()?;
        }
    }

    /// Returns whether `holds` came true within `time`.
    pub async fn comes_true(&self, time: Duration, mut holds: impl FnMut(&State) -> bool) -> bool {
        self.until(Instant::now() + time, |state| holds(state).then_some(()))
            .await
            .is_some()
    }

    /// The answer to a call, unless its page is blocked, crashes or is given up on first.
    pub async fn unless_stuck<T>(
        &self,
        session: &SessionId,
        answer: impl Future<Output = T>,
    ) -> Option<T> {
        let is_stuck = |state: &State| {
            let has_crashed = state.tab_of(session).is_some_and(|tab| tab.crashed);
            has_crashed || state.blocked(session).is_some() || self.relay.borrow().aborted
        };
        tokio::select! {
            biased;
            answer = answer => Some(answer),
            _ = self.comes_true(AGES, is_stuck) => None,
        }
    }
}
