//! Activation through AppKit, and who is frontmost according to the window server.
#![expect(unsafe_code)]

use std::path::Path;

use anyhow::Result;
use apple_sys::AppKit::{
    INSRunningApplication, NSApplicationActivationOptions, NSRunningApplication,
};
use core_foundation::base::{CFType, TCFType};
use core_foundation::dictionary::CFDictionary;
use core_foundation::number::CFNumber;
use core_foundation::string::{CFString, CFStringRef};
use core_graphics::window;

use crate::Shield;

/// Needed before macOS 14, and ignored since.
const IGNORING_OTHER_APPS: NSApplicationActivationOptions = 1 << 1;

/// There is none on macOS.
#[derive(Debug)]
pub enum Filter {}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Front(u32);

#[expect(
    clippy::unnecessary_wraps,
    reason = "the signatures are those of X11, where each call can fail"
)]
impl Front {
    pub fn pid(self) -> Option<u32> {
        Some(self.0)
    }

    pub fn activate(self) -> Result<bool> {
        activate(self.0)
    }
}

#[expect(clippy::unnecessary_wraps, reason = "the signature is that of X11")]
pub fn shield(_: &Path) -> Result<Shield> {
    Ok(Shield {
        env: Vec::new(),
        switches: Vec::new(),
        _filter: None,
    })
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
