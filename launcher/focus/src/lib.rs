//! Keeps Chrome from taking the keyboard, and gives it the keyboard on request.
//!
//! Only the launcher links this crate, so that no shim loads an X library or an Apple framework.

#[cfg_attr(target_os = "linux", path = "x11/mod.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod os;

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use aus_core::os::budget::Budget;

/// How long a window manager gets to carry out an activation.
const ACTIVATION: Duration = Duration::from_secs(2);

/// Stands between Chrome and the X server until it is dropped, and turns away Chrome's requests for the keyboard.
///
/// On macOS, Chrome is activated by DevTools commands, which the launcher filters. On Wayland with no X server, the
/// compositor decides. In both the shield only supplies switches.
#[derive(Debug)]
pub struct Shield {
    env: Vec<(&'static str, OsString)>,
    switches: Vec<&'static str>,
    _filter: Option<os::Filter>,
}

impl Shield {
    /// `private_dir` gets one small file, which holds the filter's X cookie.
    pub fn start(private_dir: &Path) -> Result<Self> {
        os::shield(private_dir)
    }

    /// What to set in Chrome's environment, over what it inherits.
    pub fn env(&self) -> &[(&'static str, OsString)] {
        &self.env
    }

    pub fn switches(&self) -> &[&'static str] {
        &self.switches
    }
}

/// The process whose window has the keyboard; `None` where the system does not say.
pub fn frontmost_pid() -> Option<u32> {
    os::front().and_then(os::Front::pid)
}

/// Asks for this process's top window to be brought to the front, and returns whether it got there.
pub fn activate(pid: u32) -> Result<bool> {
    Ok(os::activate(pid)? && soon(|| frontmost_pid() == Some(pid)))
}

/// Remembers what had the keyboard before a step of the stock runtime. For diagnostic mode alone: it cannot tell
/// Chrome taking the keyboard from a person clicking into Chrome during the step.
#[derive(Debug, Clone, Copy)]
pub struct Guard(Option<os::Front>);

impl Guard {
    pub fn capture() -> Self {
        Self(os::front())
    }

    /// Gives the keyboard back if Chrome has taken it since the capture, and returns whether it did so.
    pub fn restore(&self, chrome_pid: u32) -> Result<bool> {
        let Some(before) = self.0.filter(|before| before.pid() != Some(chrome_pid)) else {
            return Ok(false);
        };
        Ok(frontmost_pid() == Some(chrome_pid)
            && before.activate()?
            && soon(|| os::front() == Some(before)))
    }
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
