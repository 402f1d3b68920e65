//! Which runtimes to fetch, adopt or delete.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use aus_core::state::setup::Runtime;

use super::{Fetch, Planner, Work};
use crate::install::choices::Part;
use crate::install::ledger::{Action, Installed, Origin};
use crate::install::manifest::{Build, Source};
use crate::install::runtimes;
use crate::install::scan::FoundRuntime;

impl Planner<'_> {
    pub(super) fn runtime(&mut self, found: &FoundRuntime) -> Result<()> {
        let (runtime, choices) = (found.runtime, &self.plan.choices);
        let builds: Vec<_> = self
            .system
            .inner
            .manifest
            .builds_of(runtime)
            .map(|build| {
                if choices.provider_chain {
                    build.with_dependencies()
                } else {
                    build.clone()
                }
            })
            .collect();
        let chosen = choices
            .flags
            .chrome
            .clone()
            .filter(|_| runtime == Runtime::Chrome)
            .map(|path| (path, Origin::Chosen));
        let overridden = found
            .overridden
            .clone()
            .filter(|_| found.origin != Some(Origin::Chosen));
        if let Some((path, origin)) = chosen.or(overridden.map(|path| (path, Origin::Override))) {
            if (found.path.as_ref(), found.origin) != (Some(&path), Some(origin)) {
                self.adopt(Installed {
                    runtime,
                    path,
                    origin,
                });
            }
            return Ok(());
        }
        let again = choices.flags.repair.contains(&Part::Runtime(runtime));
        let pin = builds.first().filter(|_| choices.runtimes);
        let is_pin = |build: &Build| {
            found
                .path
                .as_ref()
                .is_some_and(|it| it.starts_with(build.folder(&self.system.home)))
        };
        let settled = match found.origin {
            None => false,
            Some(_) if again => false,
            Some(Origin::Chosen) => true,
            Some(Origin::Pinned) => pin.is_none_or(is_pin),
            Some(Origin::StandIn | Origin::Override) => {
                let downloads_were_off = self
                    .system
                    .installed
                    .as_ref()
                    .is_some_and(|before| !before.runtimes);
                pin.is_none() || self.plan.action == Action::Install && !downloads_were_off
            }
        };
        match (pin.is_some(), found.stand_in.clone()) {
            _ if settled => {}
            (true, _) => self.fetch(found, builds, again),
            (false, Some(path)) => self.adopt(Installed {
                runtime,
                path,
                origin: Origin::StandIn,
            }),
            (false, None) => self.do_without(runtime)?,
        }
        Ok(())
    }

    /// Warns of what cannot work without a runtime, and refuses to add a provider chain that cannot.
    fn do_without(&mut self, runtime: Runtime) -> Result<()> {
        let capability = runtime.capability().name();
        let needer = match runtime {
            Runtime::Headroom if self.plan.choices.provider_chain => "provider chain",
            Runtime::Headroom => return Ok(()),
            _ => capability,
        };
        let warning = format!(
            "The {needer} cannot work: it lacks {}. Turn downloads on, as `aus install --capability {capability}` does, or set {}.",
            runtime.name(),
            runtime.variable()
        );
        let recorded = self.system.installed.as_ref();
        let has_chain = recorded.is_some_and(|it| it.provider_chain);
        ensure!(runtime != Runtime::Headroom || has_chain, warning);
        self.plan.warnings.push(warning);
        Ok(())
    }

    fn adopt(&mut self, installed: Installed) {
        let runtime = installed.runtime;
        let why = match installed.origin {
            Origin::Chosen => "from --chrome".into(),
            Origin::Override => format!("from {}", runtime.variable()),
            _ if runtime == Runtime::Chrome => "the distribution's Chromium".into(),
            _ => "found on PATH".into(),
        };
        let details = vec![format!("{} ({why})", self.system.show(&installed.path))];
        self.step(
            format!("Use this machine's {}", runtime.name()),
            details,
            Work::Use(installed),
        );
    }

    fn fetch(&mut self, found: &FoundRuntime, mut builds: Vec<Build>, again: bool) {
        let pin = builds[0].clone();
        let through = match pin.source {
            Source::Npm { .. } => "npm",
            Source::Pip { .. } => "pip, into a venv",
            Source::Zip { .. } => "curl",
        };
        let mut details = vec![format!(
            "with {through}; about {} MB; checked against its pinned hash",
            pin.size.megabytes
        )];
        let mut others: Vec<_> = builds[1..].iter().map(Build::label).collect();
        let mut stand_in = found.stand_in.clone();
        if let Some(path) = found.path.as_ref().filter(|_| !again) {
            // What works today is not given up for a stand-in.
            (others, stand_in) = (vec![format!("stay with {}", self.system.show(path))], None);
            builds.truncate(1);
        } else if let Some(path) = &stand_in {
            let kind = if found.runtime == Runtime::Chrome {
                "the distribution's Chromium, "
            } else {
                ""
            };
            others.push(format!("{kind}{}", self.system.show(path)));
        } else if found.runtime == Runtime::Headroom {
            others.push("the built-in compression works alone".into());
        }
        details.extend(
            (!others.is_empty())
                .then(|| format!("if it cannot be had: {}", others.join("; else "))),
        );
        details.splice(0..0, found.damage.clone());
        let verb = if again || found.damage.is_some() {
            "Repair"
        } else {
            "Install"
        };
        let fetch = Fetch {
            runtime: found.runtime,
            builds,
            stand_in,
            again,
        };
        self.step(
            format!("{verb} {}", pin.label()),
            details,
            Work::Fetch(fetch),
        );
    }

    pub(super) fn prune(&mut self) {
        let (system, inner) = (self.system, &self.system.inner);
        let is_stale = |folder: &&PathBuf| {
            let Some(runtime) = runtimes::owner_of(folder) else {
                return false;
            };
            let chosen = self
                .plan
                .choices
                .capabilities
                .contains(&runtime.capability());
            let used = inner
                .ledger
                .runtime(runtime)
                .is_some_and(|installed| installed.path.starts_with(folder));
            let replaced = self.plan.steps.iter().find_map(|step| match &step.work {
                Work::Fetch(fetch) if fetch.runtime == runtime => {
                    Some(fetch.builds[0].folder(&system.home) != **folder)
                }
                Work::Use(installed) if installed.runtime == runtime => {
                    Some(!installed.path.starts_with(folder))
                }
                _ => None,
            });
            !chosen || inner.live_owners == 0 && replaced.unwrap_or(!used)
        };
        let stale: Vec<_> = inner
            .runtime_folders
            .iter()
            .filter(is_stale)
            .map(|folder| self.system.show(folder))
            .collect();
        if !stale.is_empty() {
            self.step(
                "Delete runtimes that are no longer used".into(),
                stale,
                Work::Prune,
            );
        }
    }
}
