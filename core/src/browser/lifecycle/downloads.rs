//! Downloads that outlast a turn: the browser stays for them, and what became of them is told afterwards.

use std::time::Duration;

use super::record::{Paths, RunningBrowser};
use crate::browser::launcher::protocol::Request;
use crate::browser::launcher::report::News;
use crate::browser::quote::quote;
use crate::os::budget::Budget;
use crate::os::files;
use crate::state::home::Home;
use crate::state::owner::Owner;

/// A harness that is exiting gives its hook little more.
const PATIENCE: Duration = Duration::from_secs(1);

/// If downloads are running, has the browser close by itself after them, and returns a line that says so.
pub(crate) fn finish_first(home: &Home, owner: &Owner) -> Option<String> {
    let record = RunningBrowser::running(home, owner)?;
    let mut launcher = record.connect().ok()?;
    let names: Vec<String> = launcher
        .ask(Request::FinishDownloads, &Budget::of(PATIENCE))
        .ok()?;
    let others = match names.len() {
        0 | 1 => String::new(),
        count => format!(" and {} more", count - 1),
    };
    Some(format!(
        "The browser is still downloading {}{others} into {} . It closes when that is done, or after {} s at most.",
        quote(names.first()?, 100),
        record.plan.downloads().display(),
        record.plan.policy.download_seconds,
    ))
}

/// Keeps the ends of downloads that no reply has reported.
pub fn leave_news(paths: &Paths, news: Vec<News>) {
    let mut all = take_news(paths);
    all.extend(news);
    if !all.is_empty()
        && let Err(error) = files::write_json(&paths.downloads, &all)
    {
        tracing::warn!("the news of downloads was not kept: {error:#}");
    }
}

pub(crate) fn take_news(paths: &Paths) -> Vec<News> {
    let news = files::read_json(&paths.downloads);
    let _ = std::fs::remove_file(&paths.downloads);
    news.unwrap_or_default()
}
