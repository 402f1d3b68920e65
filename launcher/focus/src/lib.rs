//! Keeps Chrome from taking the keyboard, and gives it the keyboard on request.
//!
//! Only the launcher links this crate, so that no shim loads an X library or an Apple framework.

#[cfg_attr(target_os = "linux", path = "x11/mod.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod os;
mod restorer;
mod rule;

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use aus_core::os::budget::Budget;

pub use crate::restorer::{Restorer, Trigger};

/// How long a window manager gets to carry out an activation.
const ACTIVATION: Duration = Duration::from_secs(2);

/// Stands between Chrome and the X server until it is dropped, and turns away Chrome's requests for the keyboard.
///
/// On Wayland with no X server the compositor decides, and this only supplies a switch.
#[derive(Debug)]
pub struct FilteredDisplay {
    env: Vec<(&'static str, OsString)>,
    switches: Vec<&'static str>,
    _filter: Option<os::Filter>,
}

impl FilteredDisplay {
    /// `private_dir` gets one small file, which holds the filter's X cookie.
    pub fn start(private_dir: &Path) -> Result<Self> {
        os::filtered_display(private_dir)
    }

    /// What to set in Chrome's environment, over what it inherits.
    pub fn env(&self) -> &[(&'static str, OsString)] {
        &self.env
    }

    pub fn switches(&self) -> &[&'static str] {
        &self.switches
    }
}

/// Whether a window of this process has the keyboard; `None` where the system does not say.
pub fn is_in_front(pid: u32) -> Option<bool> {
    os::front().map(|front| front.pid() == Some(pid))
}

/// Asks for this process's top window to be brought to the front, and returns whether it got there.
pub fn activate(pid: u32) -> Result<bool> {
    Ok(os::activate(pid)? && soon(|| is_in_front(pid) == Some(true)))
}

fn soon(done: impl Fn() -> bool) -> bool {
    let budget = Budget::of(ACTIVATION);
    while !done() {
        if budget.pause(Duration::from_millis(10)).is_err() {
            return false;
        }
    }
    true
}
