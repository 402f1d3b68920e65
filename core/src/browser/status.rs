//! What `aus status` and the set-up page show of a running browser.

use serde::Serialize;

use super::handoff::lease;
use super::lifecycle::RunningBrowser;
use crate::state::home::Home;
use crate::state::owner::Owner;

#[derive(Debug, Serialize)]
pub struct Status {
    pub chrome_pid: u32,
    /// When a waiting login expires, in seconds since the epoch.
    pub login_expires: Option<u64>,
}

pub fn status(home: &Home, owner: &Owner) -> Option<Status> {
    let chrome = RunningBrowser::read(home, owner)?.chrome;
    chrome.is_alive().then(|| Status {
        chrome_pid: chrome.pid,
        login_expires: lease::waiting(home, owner).map(|it| it.expires),
    })
}
