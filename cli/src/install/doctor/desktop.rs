//! The desktop: a real call to Open Computer Use.

use aus_core::desktop;
use aus_core::state::setup::Runtime;

use super::checks::Checks;
use super::runtimes;

pub fn check(checks: &mut Checks) {
    if runtimes::check(checks, Runtime::ComputerUse) {
        let listed = desktop::check(&checks.setup)
            .map(|checked| format!("it answered; open apps: {}", checked.apps));
        // What is left to go wrong is the session or a permission, and the error says how to mend those.
        checks.record("a real call", listed, None);
    }
}
