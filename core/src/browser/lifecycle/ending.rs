//! Why a browser is no longer there.

use serde::{Deserialize, Serialize};

use super::record::Paths;
use crate::os::files;
use crate::state::home::Home;
use crate::state::owner::Owner;

/// Why a browser ended; the launcher's last word, kept in the owner's folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Closed,
    Idle,
    LeaseExpired,
    WindowClosed,
    Crashed,
    DomainsChanged,
}

/// Why the owner's last browser is no longer there, in words for the model.
pub(crate) fn why_gone(home: &Home, owner: &Owner) -> (Ending, &'static str) {
    let ending = files::read_json(&Paths::of(home, owner).ending).unwrap_or(Ending::Crashed);
    let is_disk_full = files::free_bytes(home.path()).is_some_and(|free| free < files::FULL_BELOW);
    let words = match ending {
        Ending::Closed => "was closed, as it is at the end of each turn",
        Ending::Idle => "was closed after standing idle",
        Ending::LeaseExpired => "was closed because the login handoff expired",
        Ending::WindowClosed => "window was closed, by the person or by the page",
        Ending::Crashed if is_disk_full => "ended, because the disk of the suite home is full",
        Ending::Crashed => "crashed or was killed",
        Ending::DomainsChanged => "was closed because the policy's lists of domains changed",
    };
    (ending, words)
}

/// What the owner's last Chrome said as it crashed, if it said anything.
pub(crate) fn last_words(home: &Home, owner: &Owner) -> Option<String> {
    files::read_json(&Paths::of(home, owner).last_words)?
}
