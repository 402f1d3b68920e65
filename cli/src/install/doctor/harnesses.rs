//! Each harness: its version, and whether it loads the suite.

use anyhow::Context;
use aus_core::state::setup::Capability;

use super::checks::Checks;
use super::cure::Cure;
use crate::install::choices::Part;
use crate::install::scan::FoundHarness;
use crate::install::targets::Target;

const REGISTRATION: &str = "registration";

pub fn check(checks: &mut Checks, found: &FoundHarness) {
    let (system, harness) = (checks.system, found.harness);
    let chosen = system.installed.as_ref();
    if !chosen.is_some_and(|it| it.harnesses.contains(&harness)) {
        return checks.skip(found.name, "not chosen");
    }
    if let Some(problem) = &found.problem {
        let detail = format!("{problem}. Install a version that fits, or drop this harness.");
        return checks.fail(found.name, &detail, Some(Cure::DropHarness(harness)));
    }
    checks.pass(found.name, found.version.as_deref().unwrap_or_default());
    // A damaged adapter fails the registration too, and one cure is enough for both.
    let cure = if system.inner.stale_files.is_empty() {
        Cure::Repair(Part::Harness(harness))
    } else {
        Cure::Install
    };
    let targets = system.inner.ledger.targets();
    let targets: Vec<_> = targets.filter(|it| it.harness() == Some(harness)).collect();
    if targets.is_empty() {
        checks.fail(REGISTRATION, "it was never completed", Some(cure.clone()));
    }
    for target in targets {
        registration(checks, target, &cure);
    }
}

fn registration(checks: &mut Checks, target: &Target, cure: &Cure) {
    let system = checks.system;
    let name = match target.project() {
        Some(project) => format!("{} in {}", target.name(), system.show(project)),
        None => target.name(),
    };
    if target.is_gone() {
        return checks.skip(REGISTRATION, &format!("{name}: the folder is gone"));
    }
    match (target.verify(&system.home), target.editable()) {
        // No command can mend a file of the user's own, and the message says how to.
        (Err(_), Err(why)) => checks.fail(REGISTRATION, &format!("{why:#}"), None),
        (verified, _) => {
            let verified = verified.map(|()| name.clone()).context(name);
            if checks.record(REGISTRATION, verified, Some(cure.clone())) {
                caveats(checks, target);
            }
        }
    }
}

fn caveats(checks: &mut Checks, target: &Target) {
    const NAME: &str = "hooks";
    if let Some(step) = target.how_to_trust() {
        match target.hooks_are_trusted() {
            Ok(true) => checks.pass(NAME, "its hooks are trusted"),
            Ok(false) => checks.warn(NAME, step),
            Err(error) => checks.warn(NAME, &format!("{error:#}. {step}")),
        }
    }
    let has_loop = checks.setup.has(Capability::Loop);
    if let Some(why) = target.why_uncompressed().filter(|_| has_loop) {
        checks.skip("compression", why);
    }
}
