//! The loop: the built-in compression, and Headroom if it is installed.

use aus_core::compress::{self, held};
use aus_core::os::budget::Budget;
use aus_core::state::owner::Harness;
use aus_core::state::setup::Runtime;

use super::checks::Checks;
use super::runtimes;

pub fn check(checks: &mut Checks) {
    let home = &checks.system.home;
    let round_trip =
        compress::check(home).map(|()| "a log was compressed, and retrieved exactly".into());
    checks.record("compression", round_trip, None);
    failed_commands(checks);
    if checks.setup.headroom.is_none()
        && checks
            .system
            .runtime(Runtime::Headroom)
            .overridden
            .is_none()
    {
        return checks.skip(
            "Headroom",
            "not installed; the built-in compression works alone",
        );
    }
    if runtimes::check(checks, Runtime::Headroom) {
        let served = checks
            .setup
            .require(Runtime::Headroom)
            .and_then(|program| compress::check_headroom(&program, &Budget::seconds(90)))
            .map(|()| "Headroom wrote sample records as a table".into());
        checks.record(
            "JSON tables",
            served,
            Some(runtimes::cure(checks, Runtime::Headroom)),
        );
    }
}

/// This rests on files that Claude Code does not document. Without it nothing is worse than before, so it only warns.
fn failed_commands(checks: &mut Checks) {
    const NAME: &str = "failed commands in Claude Code";
    let status = held::status::last(&checks.system.home);
    let installed = checks.system.installed.as_ref();
    match status {
        None if installed.is_some_and(|it| it.harnesses.contains(&Harness::Claude)) => {
            checks.skip(NAME, "not known until Claude Code has run a command");
        }
        None => {}
        Some(status) if status.works() => checks.pass(NAME, &status.to_string()),
        Some(status) => checks.warn(NAME, &status.to_string()),
    }
}
