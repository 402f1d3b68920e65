//! The browser: its two runtimes, the display, and a real page.

use std::io::IsTerminal;

use aus_core::os::env;
use aus_core::os::platform::display;
use aus_core::os::platform::tab_sync::Permission;
use aus_core::standalone::check::{self as live, BrowserCheck, Keyboard};
use aus_core::state::setup::Runtime;

use super::checks::Checks;
use super::cure::Cure;
use super::runtimes;

pub fn check(checks: &mut Checks) {
    let has_driver = runtimes::check(checks, Runtime::AgentBrowser);
    let chrome = checks.system.runtime(Runtime::Chrome);
    let has_chrome = chrome.overridden.is_some() || chrome.path.is_some();
    if !(has_driver && has_chrome && has_display(checks)) {
        runtimes::check(checks, Runtime::Chrome);
        return;
    }
    let (home, setup) = (&checks.system.home, &checks.setup);
    let opened = if std::io::stdin().is_terminal() {
        live::check_with_consent(home, setup)
    } else {
        live::check(home, setup)
    };
    match opened {
        Ok(checked) => page_opened(checks, &checked),
        Err(error) => page_failed(checks, &format!("{error:#}")),
    }
}

/// Whether the browser has the display that it needs, if it needs one.
fn has_display(checks: &mut Checks) -> bool {
    let by_variable = env::flag("AUS_BROWSER_VISIBLE").ok().flatten();
    if !by_variable.unwrap_or(!checks.setup.headless) {
        return true;
    }
    match display::check().map(display::Display::caveat) {
        Ok(Some(caveat)) => checks.warn("display", caveat),
        Ok(None) => {}
        Err(error) => {
            let cure = by_variable.is_none().then_some(Cure::Headless);
            checks.fail("display", &format!("{error:#}"), cure);
            return false;
        }
    }
    if cfg!(target_os = "linux") && env::which("notify-send").is_none() {
        let detail = "`notify-send` is not on PATH, so a waiting login shows in the harness alone";
        checks.skip("notifications", detail);
    }
    true
}

/// An error that knows its cure gives it. One that sends its reader here leaves the cause to be named: Chrome's files,
/// unless those are known to be whole.
fn page_failed(checks: &mut Checks, error: &str) {
    let referrals = ["Try again, or run `aus doctor`.", "Run `aus doctor`."];
    let detail = referrals
        .iter()
        .fold(error.to_owned(), |detail, it| detail.replace(it, ""));
    let chrome = checks.system.runtime(Runtime::Chrome);
    let is_whole = chrome.verified && chrome.overridden.is_none();
    let cure = (detail != error && !is_whole).then(|| runtimes::cure(checks, Runtime::Chrome));
    if is_whole {
        runtimes::check(checks, Runtime::Chrome);
        checks.fail("page", detail.trim(), cure);
    } else {
        checks.fail(Runtime::Chrome.name(), detail.trim(), cure);
    }
}

fn page_opened(checks: &mut Checks, checked: &BrowserCheck) {
    // A wrapper may start Chrome and still not pass on its version.
    let version = runtimes::examine(checks, Runtime::Chrome);
    checks.pass(
        Runtime::Chrome.name(),
        version.as_deref().unwrap_or("it started"),
    );
    checks.pass("runtime copy", &checked.runtime.display().to_string());
    let (width, height) = checked.viewport;
    checks.pass(
        "page",
        &format!("opened at {width} x {height}, read and closed"),
    );
    screenshot(checks, checked);
    focus(checks, &checked.keyboard);
    if let Some(consent) = checked.consent {
        automation(checks, consent);
    }
}

/// A point read from a screenshot can be clicked only if its pixels are the page's.
fn screenshot(checks: &mut Checks, checked: &BrowserCheck) {
    let (width, height) = checked.screenshot;
    if checked.screenshot == checked.viewport {
        checks.pass("screenshot", &format!("{width} x {height}, as the page is"));
    } else {
        let detail = format!(
            "{width} x {height}, which is not the page's size, so a point read from it must be scaled"
        );
        checks.warn("screenshot", &detail);
    }
}

fn focus(checks: &mut Checks, steps: &[(&str, Keyboard)]) {
    let describe = |&(step, keyboard): &(&str, Keyboard)| {
        let outcome = match keyboard {
            Keyboard::Kept => "kept".into(),
            Keyboard::Returned(after) => format!("back after {} ms", after.as_millis()),
            Keyboard::Taken => "taken".into(),
            Keyboard::Unknown => "not known".into(),
        };
        format!("{step}: {outcome}")
    };
    let detail = steps.iter().map(describe).collect::<Vec<_>>().join(", ");
    if steps.iter().all(|step| step.1 == Keyboard::Unknown) {
        checks.skip("focus", "there is no window, or no way to tell");
    } else if steps.iter().any(|step| step.1 == Keyboard::Taken) {
        let advice = "Chrome kept your keyboard. Unless you clicked it, see docs/focus.md.";
        checks.warn("focus", &format!("{detail}\n{advice}"));
    } else {
        checks.pass("focus", &detail);
    }
}

fn automation(checks: &mut Checks, consent: Permission) {
    let name = "Automation";
    match consent {
        Permission::Unavailable => {}
        Permission::Granted => checks.pass(name, "this terminal may select Chrome's tabs"),
        Permission::NotAsked => checks.warn(name, "not asked yet, so an extension selects tabs. Run `aus doctor` in a terminal."),
        Permission::Denied => checks.warn(name, "refused, so an extension selects tabs. See System Settings > Privacy & Security > Automation."),
    }
}
