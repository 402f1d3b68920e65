//! Puts the browser's end off while downloads run, and leaves word of what became of them.

use std::time::{Duration, Instant};

use aus_core::browser::launcher::report::{DownloadFailure, News};
use aus_core::browser::lifecycle::{Ending, downloads};
use aus_core::os::awake;
use aus_core::os::platform::notify::{self, Notice};
use aus_core::state::home::Place;
use serde_json::json;

use crate::browser::Browser;

/// The browser is to end, and stays only for its downloads. Using it again calls that off.
#[derive(Debug, Clone, Copy)]
pub struct WindDown {
    why: Ending,
    deadline: Instant,
}

/// Begins to wind down if any download is running, and returns the names of those that are.
pub fn if_downloading(browser: &Browser, why: Ending) -> Vec<String> {
    let names = browser.state.borrow().downloads.running_names();
    if !names.is_empty() && browser.wind_down.get().is_none() {
        let time = Duration::from_secs(browser.plan().policy.download_seconds);
        let deadline = awake::now() + time;
        browser.wind_down.set(Some(WindDown { why, deadline }));
    }
    names
}

pub fn end_after_downloads(browser: &Browser, why: Ending) {
    if if_downloading(browser, why).is_empty() {
        browser.end(why);
    }
}

/// The ending that was put off, once it is due.
pub fn due(browser: &Browser) -> Option<Ending> {
    let WindDown { why, deadline } = browser.wind_down.get()?;
    let is_done = browser.state.borrow().downloads.running_names().is_empty();
    (is_done || awake::now() >= deadline).then_some(why)
}

/// Gives up the downloads that still run, over which Chrome would ask the person before it closed.
pub fn cancel_downloads(browser: &Browser) {
    let is_late = |it: WindDown| awake::now() >= it.deadline;
    let failure = if browser.wind_down.get().is_some_and(is_late) {
        DownloadFailure::TooSlow
    } else {
        DownloadFailure::BrowserEnded
    };
    for guid in browser.state.borrow_mut().downloads.give_up(failure) {
        browser
            .cdp
            .send(None, "Browser.cancelDownload", &json!({"guid": guid}));
    }
}

/// Once Chrome has gone: keeps what no reply has said of the downloads. Returns whether one of those failed.
pub fn leave_news(browser: &Browser) -> bool {
    let mut state = browser.state.borrow_mut();
    let mut news: Vec<_> = state.news.drain(..).map(|(_, news)| news).collect();
    news.retain(News::is_of_download);
    news.extend(state.downloads.abandon());
    let has_failed = news.iter().any(|it| matches!(it, News::DownloadFailed(..)));
    downloads::leave_news(&browser.paths, news);
    has_failed
}

/// The person was told that the download would finish, and may not send another prompt.
pub fn announce_failure(browser: &Browser) {
    let apps = browser.plan().home.join(Place::Notifier);
    if let Err(error) = notify::post(Notice::DownloadFailed, &apps) {
        tracing::warn!("a failed download was not announced: {error:#}");
    }
}
