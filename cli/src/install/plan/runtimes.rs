//! Which runtimes to fetch, adopt or delete.

use std::path::PathBuf;

use aus_core::state::setup::{Capability, Runtime};

use super::{Action, Planner, Work};
use crate::install::choices::capability_name;
use crate::install::ledger::{Installed, Origin};
use crate::install::manifest::{Build, Source};
use crate::install::runtimes;
use crate::install::scan::FoundRuntime;

impl Planner<'_> {
    pub(super) fn runtime(&mut self, found: &FoundRuntime, capability: Capability) {
        let (runtime, choices) = (found.runtime, &self.plan.choices);
        let builds: Vec<_> = self
            .system
            .inner
            .manifest
            .builds_of(runtime)
            .cloned()
            .collect();
        let chosen = choices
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
            return;
        }
        let pin = builds.first().filter(|_| choices.runtimes);
        let is_pin = |build: &Build| {
            found
                .path
                .as_ref()
                .is_some_and(|it| it.starts_with(build.folder(&self.system.home)))
        };
        let settled = match found.origin {
            None => false,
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
        match (pin.is_some(), &found.stand_in) {
            _ if settled => {}
            (true, _) => self.fetch(found, builds),
            (false, Some(path)) => self.adopt(Installed { runtime, path: path.clone(), origin: Origin::StandIn }),
            (false, None) if runtime == Runtime::Headroom => {}
            (false, None) => self.plan.notes.push(format!(
                "The {0} capability lacks {1} until you set {2} or run `aus install --capability {0}`.",
                capability_name(capability),
                runtime.name(),
                runtime.variable()
            )),
        }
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

    fn fetch(&mut self, found: &FoundRuntime, mut builds: Vec<Build>) {
        let pin = builds[0].clone();
        let through = match pin.source {
            Source::Npm { .. } => "npm",
            Source::Pip { .. } => "pip, into a venv",
            Source::Zip { .. } => "curl",
        };
        let mut details = vec![format!(
            "with {through}; about {} MB; checked against its pinned hash",
            pin.megabytes
        )];
        let mut others: Vec<_> = builds[1..].iter().map(Build::label).collect();
        let mut stand_in = found.stand_in.clone();
        if let Some(path) = &found.path {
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
        self.step(
            format!("Install {}", pin.label()),
            details,
            Work::Fetch {
                runtime: found.runtime,
                builds,
                stand_in,
            },
        );
    }

    pub(super) fn prune(&mut self) {
        let (system, inner) = (self.system, &self.system.inner);
        let is_stale = |folder: &&PathBuf| {
            let Some(runtime) = runtimes::owner_of(folder) else {
                return false;
            };
            let chosen = runtimes::ALL.iter().any(|(it, needs)| {
                *it == runtime && self.plan.choices.capabilities.contains(needs)
            });
            let used = inner
                .ledger
                .runtime(runtime)
                .is_some_and(|installed| installed.path.starts_with(folder));
            let replaced = self.plan.steps.iter().find_map(|step| match &step.work {
                Work::Fetch {
                    runtime: it,
                    builds,
                    ..
                } if *it == runtime => Some(builds[0].folder(&system.home) != **folder),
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
