//! What the events of a harness mean, whichever harness sends them.

use anyhow::Result;

use crate::home::Home;
use crate::owner::{Owner, Task};
use crate::{browser, compress, desktop};

/// Words for the two who listen to an event.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Said {
    /// Context for the model.
    pub model: Option<String>,
    /// A line for the harness's own UI.
    pub person: Option<String>,
}

/// A session begins or goes on with `task`. If that is a change, what the last task left open is closed.
pub fn session_start(home: &Home, owner: &Owner, task: &Task) -> Result<()> {
    owner.record(home, task)?;
    compress::session_start(home);
    Ok(())
}

/// The person, and not a subagent or a task notice, has sent a prompt.
pub fn user_prompt(_home: &Home, _owner: &Owner) -> Result<Said> {
    Ok(Said::default())
}

/// The response has ended, and nothing of the owner's is still working.
pub fn turn_end(home: &Home, owner: &Owner) -> Result<Said> {
    desktop::turn_end(home, owner);
    browser::close(home, owner)?;
    Ok(Said::default())
}

/// The session is over.
pub fn shutdown(home: &Home, owner: &Owner) -> Result<()> {
    turn_end(home, owner).map(drop)
}
