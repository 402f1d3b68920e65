//! The desktop: a real call to Open Computer Use.

use std::io::IsTerminal;

use aus_core::desktop;
use aus_core::state::setup::Runtime;

use super::checks::Checks;
use super::runtimes;

pub fn check(checks: &mut Checks) {
    if runtimes::check(checks, Runtime::ComputerUse) {
        let may_prompt = std::io::stdin().is_terminal();
        let listed = desktop::check(&checks.system.home, &checks.setup, may_prompt)
            .map(|checked| format!("it answered; open apps: {}", checked.apps));
        // What is left to go wrong is the session or a permission, and the error says how to mend those.
        checks.record("a real call", listed, None);
    }
}
