//! What the capabilities check alike: that a runtime is whole, starts and is new enough.

use anyhow::{Result, bail};
use aus_core::state::setup::Runtime;

use super::checks::Checks;
use super::cure::Cure;
use crate::install::choices::Part;
use crate::install::programs;

/// Whether the runtime is fit for a live check.
pub fn check(checks: &mut Checks, runtime: Runtime) -> bool {
    let examined = examine(checks, runtime);
    checks.record(runtime.name(), examined, Some(cure(checks, runtime)))
}

/// The cure for a runtime that does not work.
pub fn cure(checks: &Checks, runtime: Runtime) -> Cure {
    if checks.system.runtime(runtime).overridden.is_some() {
        Cure::DropOverride(runtime)
    } else {
        Cure::Repair(Part::Runtime(runtime))
    }
}

pub fn examine(checks: &Checks, runtime: Runtime) -> Result<String> {
    let found = checks.system.runtime(runtime);
    let path = match (&found.overridden, &found.damage, &found.path) {
        (Some(path), ..) | (None, None, Some(path)) => path,
        (None, Some(damage), _) => bail!("it is damaged: {damage}"),
        (None, None, None) => bail!("it is not installed"),
    };
    let version = programs::runtime_version(runtime, path)?;
    if let Some(objection) = checks.system.inner.manifest.objection(runtime, &version) {
        bail!("{} is {version}, and {objection}", path.display());
    }
    Ok(format!("{version} at {}", path.display()))
}
