//! Tells the restorer what the agent and its pages do, wherever Chrome can take the keyboard.

use aus_core::browser::lifecycle::RunningBrowser;
use aus_focus::{Restorer, Trigger};

/// The DevTools events around which Chrome activates itself, whatever the relay filters.
const ACTIVATING: [&str; 2] = ["Page.windowOpen", "Page.javascriptDialogOpening"];

/// Does nothing for a browser that is headless or behind the X filter.
pub struct Focus(Option<Restorer>);

impl Focus {
    pub fn start(browser: &RunningBrowser) -> Self {
        let plan = &browser.plan;
        if !plan.visible || plan.has_x_filter() {
            return Self(None);
        }
        let trigger = if plan.prevent_focus {
            Trigger::Event
        } else {
            Trigger::AnyAction
        };
        let restorer = Restorer::start(browser.chrome.pid, trigger)
            .inspect_err(|error| tracing::warn!("the keyboard cannot be given back: {error:#}"));
        Self(restorer.ok())
    }

    pub fn agent_acts(&self) {
        self.tell(Restorer::agent_acts);
    }

    pub fn agent_rests(&self) {
        self.tell(Restorer::agent_rests);
    }

    /// The browser is the person's now, or is about to be given the keyboard on purpose.
    pub fn person_takes_over(&self) {
        self.tell(Restorer::stop_watching);
    }

    pub fn see_event(&self, method: &str) {
        if ACTIVATING.contains(&method) {
            self.tell(Restorer::expect_activation);
        }
    }

    fn tell(&self, news: fn(&Restorer)) {
        if let Some(restorer) = &self.0 {
            news(restorer);
        }
    }
}
