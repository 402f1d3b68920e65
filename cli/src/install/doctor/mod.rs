//! Health checks that work by doing. Each area has a file, and each failure names the command that cures it.

mod browser;
mod checks;
mod compression;
mod cure;
mod desktop;
mod harnesses;
mod runtimes;
mod suite;

use aus_core::state::setup::Capability;
use serde::Serialize;

pub use self::checks::Check;
use self::checks::Checks;
use super::execute::Status;
use super::scan::System;

#[derive(Debug, Serialize)]
pub struct Report {
    pub healthy: bool,
    /// The areas with a failed check.
    pub unavailable: Vec<&'static str>,
    pub checks: Vec<Check>,
}

/// Takes some seconds: it opens a browser and starts Headroom. `on_check` hears of each result as it comes.
pub fn run(system: &System, on_check: &mut dyn FnMut(&Check)) -> Report {
    let mut checks = Checks::new(system, on_check);
    suite::check(checks.begin("suite"));
    for found in &system.harnesses {
        harnesses::check(checks.begin(found.harness.name()), found);
    }
    for capability in Capability::ALL {
        let checks = checks.begin(capability.name());
        match capability {
            _ if !checks.setup.has(capability) => checks.skip("capability", "not chosen"),
            Capability::Browser => browser::check(checks),
            Capability::Loop => compression::check(checks),
            Capability::Desktop => desktop::check(checks),
        }
    }
    let checks = checks.finish();
    let mut unavailable: Vec<_> = checks
        .iter()
        .filter(|it| it.status == Status::Failed)
        .map(|it| it.area)
        .collect();
    unavailable.dedup();
    Report {
        healthy: unavailable.is_empty(),
        unavailable,
        checks,
    }
}
