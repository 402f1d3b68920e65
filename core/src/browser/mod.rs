//! The browser: one Chrome per owner, driven by agent-browser through `aus-launcher`.

mod grammar;
pub mod handoff;
pub mod lifecycle;
pub mod link;
pub mod mask;
pub mod profile;
mod refs;
pub(crate) mod reply;
mod run;
mod snapshot;
pub mod switches;
mod tool;
pub mod url;
mod vet;
pub mod wire;

pub use lifecycle::{Status, close, status};
pub(crate) use tool::open_tool;
pub use tool::{specs, tools};

use anyhow::Result;

use crate::state::home::Home;
use crate::state::owner::Owner;

/// Closes the browser, unless it waits for the person: then it returns what they are to be told.
pub(crate) fn turn_end(home: &Home, owner: &Owner) -> Result<Option<String>> {
    let waiting =
        handoff::turn_end(home, owner).inspect_err(|error| tracing::warn!("no handoff: {error:#}"));
    let waiting = waiting.unwrap_or_default();
    if waiting.is_none() {
        close(home, owner)?;
    }
    Ok(waiting)
}
