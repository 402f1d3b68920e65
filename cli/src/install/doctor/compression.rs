//! The loop: the built-in compression, and Headroom if it is installed.

use aus_core::compress;
use aus_core::os::budget::Budget;
use aus_core::state::setup::Runtime;

use super::checks::Checks;
use super::runtimes;

pub fn check(checks: &mut Checks) {
    let home = &checks.system.home;
    let round_trip =
        compress::check(home).map(|()| "a log was compressed, and retrieved exactly".into());
    checks.record("compression", round_trip, None);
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
            .and_then(|program| compress::check_headroom(home, &program, &Budget::seconds(90)))
            .map(|()| "it started, compressed and stopped".into());
        checks.record(
            "sidecar",
            served,
            Some(runtimes::cure(checks, Runtime::Headroom)),
        );
    }
}
