//! Activation through AppKit, and who is frontmost according to the window server.
#![expect(unsafe_code)]

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use apple_sys::AppKit::{
    INSRunningApplication, NSApplicationActivationOptions, NSRunningApplication,
};
use core_foundation::base::{CFType, TCFType};
use core_foundation::dictionary::CFDictionary;
use core_foundation::number::CFNumber;
use core_foundation::string::{CFString, CFStringRef};
use core_graphics::event::CGEventType;
use core_graphics::event_source::CGEventSourceStateID;
use core_graphics::window;

use crate::FilteredDisplay;

/// Needed before macOS 14, and ignored since.
const IGNORING_OTHER_APPS: NSApplicationActivationOptions = 1 << 1;

#[link(name = "CoreGraphics", kind = "framework")]
unsafe extern "C" {
    /// Needs no permission. The `core-graphics` crate does not declare it.
    safe fn CGEventSourceSecondsSinceLastEventType(
        state: CGEventSourceStateID,
        event: CGEventType,
    ) -> f64;
}

/// The person's keyboard and mouse.
#[derive(Debug)]
pub struct Seat;

#[expect(
    clippy::unnecessary_wraps,
    clippy::unused_self,
    reason = "the signatures are those of X11, which needs a connection"
)]
impl Seat {
    pub fn open() -> Result<Self> {
        Ok(Self)
    }

    pub fn front(&self) -> Option<Front> {
        front()
    }

    pub fn activate(&self, front: Front) -> Result<()> {
        anyhow::ensure!(activate(front.0)?, "macOS declined");
        Ok(())
    }

    /// A click that DevTools makes never passes the window server, so it does not count.
    pub fn last_click(&mut self) -> Option<Instant> {
        let ago = |button| {
            let state = CGEventSourceStateID::CombinedSessionState;
            Duration::try_from_secs_f64(CGEventSourceSecondsSinceLastEventType(state, button)).ok()
        };
        let buttons = [
            CGEventType::LeftMouseDown,
            CGEventType::RightMouseDown,
            CGEventType::OtherMouseDown,
        ];
        Instant::now().checked_sub(buttons.into_iter().filter_map(ago).min()?)
    }
}

/// There is none on macOS.
#[derive(Debug)]
pub enum Filter {}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Front(u32);

#[expect(
    clippy::unnecessary_wraps,
    reason = "on X11 a window may not name its process"
)]
impl Front {
    pub fn pid(self) -> Option<u32> {
        Some(self.0)
    }
}

pub fn filtered_display(_: &Path) -> Result<FilteredDisplay> {
    anyhow::bail!("macOS has no X filter")
}

/// The owner of the first ordinary window on the screen. AppKit's own answer goes stale without a run loop.
pub fn front() -> Option<Front> {
    let options =
        window::kCGWindowListOptionOnScreenOnly | window::kCGWindowListExcludeDesktopElements;
    let windows = window::copy_window_info(options, window::kCGNullWindowID)?;
    windows.iter().find_map(|entry| {
        // SAFETY: each entry is a dictionary with string keys, and the keys are constants of the framework.
        let (layer, pid) = unsafe {
            let facts = CFDictionary::<CFString, CFType>::wrap_under_get_rule((*entry).cast());
            let number = |key: CFStringRef| {
                facts
                    .find(CFString::wrap_under_get_rule(key))?
                    .downcast::<CFNumber>()?
                    .to_i64()
            };
            (
                number(window::kCGWindowLayer)?,
                number(window::kCGWindowOwnerPID)?,
            )
        };
        u32::try_from(pid).ok().filter(|_| layer == 0).map(Front)
    })
}

/// Returns whether the request was made. Since macOS 14 the system may still turn it down.
pub fn activate(pid: u32) -> Result<bool> {
    let pid = pid.try_into()?;
    // SAFETY: the class is thread-safe, and the object is messaged only when it is not nil.
    unsafe {
        let app = NSRunningApplication(
            NSRunningApplication::runningApplicationWithProcessIdentifier_(pid),
        );
        Ok(!app.0.is_null() && app.activateWithOptions_(IGNORING_OTHER_APPS).0)
    }
}
