//! What the end of a turn does to the browser, and what the next turn is told of it.

use anyhow::Result;

use super::handoff;
use super::lifecycle::{self, Paths, downloads};
use super::reply::{self, mask::Secrets};
use crate::state::home::Home;
use crate::state::owner::Owner;

/// Why the browser stays open, with the line that says so.
pub(super) enum KeptOpen {
    ForPerson(String),
    ForDownloads(String),
}

/// Closes the browser, unless it has something to wait for.
pub(super) fn close_unless_waiting(home: &Home, owner: &Owner) -> Result<Option<KeptOpen>> {
    match handoff::turn_end(home, owner) {
        Ok(Some(line)) => return Ok(Some(KeptOpen::ForPerson(line))),
        Ok(None) => {}
        Err(error) => tracing::warn!("no handoff: {error:#}"),
    }
    if let Some(line) = downloads::finish_first(home, owner) {
        return Ok(Some(KeptOpen::ForDownloads(line)));
    }
    lifecycle::close(home, owner).map(|()| None)
}

/// Returns what the person is to be told.
pub(crate) fn end(home: &Home, owner: &Owner) -> Result<Option<String>> {
    let kept = close_unless_waiting(home, owner)?;
    Ok(kept.map(|(KeptOpen::ForPerson(line) | KeptOpen::ForDownloads(line))| line))
}

/// How the downloads ended that no reply could report, a line each.
pub(crate) fn untold_downloads(home: &Home, owner: &Owner) -> Option<String> {
    let news = downloads::take_news(&Paths::of(home, owner));
    let lines = news
        .iter()
        .map(|news| reply::news(news, &Secrets::default()));
    lines.reduce(|before, line| format!("{before}\n{line}"))
}
