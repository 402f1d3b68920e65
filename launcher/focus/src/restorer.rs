//! Gives the keyboard back where Chrome cannot be kept from taking it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::os::{Front, Seat};
use crate::rule::{self, Holder, Rule};

/// The time between two looks while the agent acts, and after a popup or a dialog.
const SLOW: Duration = Duration::from_millis(50);
const FAST: Duration = Duration::from_millis(4);
/// How long the system gets to carry out an activation before it is asked again.
const RETRY: Duration = Duration::from_millis(100);

/// What can make Chrome take the keyboard.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    /// Only what [`Restorer::expect_activation`] is told of.
    Event,
    /// Anything that the agent does, as with the stock agent-browser.
    AnyAction,
}

/// Watches who has the keyboard while the agent acts, and for a moment after. Otherwise its thread sleeps.
#[derive(Debug)]
pub struct Restorer {
    watch: Arc<Mutex<Watch>>,
    thread: Thread,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Agent {
    Acting,
    /// A timer of the page may still open something.
    RestingSince(Instant),
    Idle,
}

#[derive(Debug)]
struct Watch {
    seat: Seat,
    chrome_pid: u32,
    trigger: Trigger,
    agent: Agent,
    rule: Rule<Front>,
    last_asked: Option<Instant>,
}

impl Restorer {
    pub fn start(chrome_pid: u32, trigger: Trigger) -> Result<Self> {
        let watch = Arc::new(Mutex::new(Watch {
            seat: Seat::open()?,
            chrome_pid,
            trigger,
            agent: Agent::Idle,
            rule: Rule::new(),
            last_asked: None,
        }));
        let shared = Arc::downgrade(&watch);
        let looking = thread::Builder::new().spawn(move || keep_looking(&shared))?;
        Ok(Self {
            watch,
            thread: looking.thread().clone(),
        })
    }

    /// Returns once it knows who has the keyboard.
    pub fn agent_acts(&self) {
        let mut watch = lock(&self.watch);
        watch.agent = Agent::Acting;
        watch.look();
        self.thread.unpark();
    }

    pub fn agent_rests(&self) {
        let mut watch = lock(&self.watch);
        if watch.agent == Agent::Acting {
            watch.agent = Agent::RestingSince(Instant::now());
        }
    }

    /// A page has opened a tab, a window or a dialog. While the agent is idle, that is not its doing.
    pub fn expect_activation(&self) {
        let mut watch = lock(&self.watch);
        if watch.agent != Agent::Idle {
            watch.rule.note_event(Instant::now());
            self.thread.unpark();
        }
    }

    /// Chrome is about to be given the keyboard on purpose.
    pub fn stop_watching(&self) {
        lock(&self.watch).stop();
    }
}

impl Watch {
    fn stop(&mut self) {
        (self.agent, self.rule) = (Agent::Idle, Rule::new());
    }

    /// Returns the time until the next look, if there is to be one.
    fn look(&mut self) -> Option<Duration> {
        let now = Instant::now();
        match self.agent {
            Agent::Idle => return None,
            Agent::Acting if self.trigger == Trigger::AnyAction => self.rule.note_event(now),
            Agent::RestingSince(then) if now > then + rule::AFTER && !self.rule.is_alert(now) => {
                self.stop();
                return None;
            }
            _ => {}
        }
        // In this order, so that a click which brought Chrome to the front is known.
        let (front, last_click) = (self.seat.front(), self.seat.last_click());
        let holder = front.map(|front| match front.pid() {
            Some(pid) if pid == self.chrome_pid => Holder::Chrome,
            _ => Holder::Other(front),
        });
        match holder.and_then(|holder| self.rule.see(holder, last_click, now)) {
            Some(other) => self.give_back(other, now),
            None => self.last_asked = None,
        }
        Some(if self.rule.is_alert(now) { FAST } else { SLOW })
    }

    fn give_back(&mut self, other: Front, now: Instant) {
        if self.last_asked.is_some_and(|then| now < then + RETRY) {
            return;
        }
        let is_first = self.last_asked.replace(now).is_none();
        if let Err(error) = self.seat.activate(other)
            && is_first
        {
            tracing::warn!("the keyboard was not given back: {error:#}");
        }
    }
}

fn keep_looking(shared: &Weak<Mutex<Watch>>) {
    while let Some(pause) = shared.upgrade().map(|watch| lock(&watch).look()) {
        pause.map_or_else(thread::park, thread::park_timeout);
    }
}

fn lock(watch: &Mutex<Watch>) -> MutexGuard<'_, Watch> {
    watch.lock().unwrap_or_else(PoisonError::into_inner)
}
