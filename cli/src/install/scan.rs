//! What is on this machine. A scan changes nothing, and is all that the planner knows.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use aus_core::os::platform::{display, version};
use aus_core::os::{env, files};
use aus_core::state::home::{Home, Place};
use aus_core::state::owner::{self, Harness};
use aus_core::state::setup::{Capability, Runtime};
use serde::Serialize;

use super::choices::{Choices, ClaudeScope};
use super::inventory::Condition;
use super::ledger::{Ledger, LedgerFile, Origin};
use super::manifest::{Manifest, RuntimeName};
use super::targets::{self, Places, Target};
use super::{programs, purge, runtimes, settings, suite};

#[derive(Debug, Serialize)]
pub struct System {
    pub version: &'static str,
    pub platform: String,
    /// Why the suite cannot run on this system.
    pub platform_problem: Option<String>,
    pub home: Home,
    /// The recorded choices, if the suite is installed.
    pub installed: Option<Choices>,
    /// Why no window can be shown.
    pub display_problem: Option<String>,
    /// Each supported harness, found or not.
    pub harnesses: Vec<FoundHarness>,
    pub dsh_profiles: BTreeSet<String>,
    pub runtimes: Vec<FoundRuntime>,
    pub project: Project,
    #[serde(skip)]
    pub(super) inner: Inner,
}

/// The working folder, which Claude Code's `project` and `local` scopes are for.
#[derive(Debug, Serialize)]
pub struct Project {
    pub folder: PathBuf,
    /// The projects that the plugin is recorded for, which need not include it.
    pub recorded: Vec<PathBuf>,
    /// Whether its shared settings are the user's own.
    pub is_home: bool,
}

/// The facts that only the planner and the doctor need.
#[derive(Debug)]
pub(super) struct Inner {
    pub manifest: Manifest,
    pub ledger: Ledger,
    pub ledger_file: LedgerFile,
    pub places: Places,
    /// Each place where the suite is registered or could be.
    pub targets: Vec<FoundTarget>,
    pub stranger: Option<PathBuf>,
    /// Whether another run of the installer is under way.
    pub is_busy: bool,
    pub stale_files: Vec<PathBuf>,
    pub runtime_folders: Vec<PathBuf>,
    pub translate_is_set: bool,
    pub live_owners: usize,
    pub downloads: Vec<PathBuf>,
}

#[derive(Debug)]
pub(super) struct FoundTarget {
    pub target: Target,
    pub registered: bool,
    pub is_whole: bool,
    pub is_switched_off: bool,
    /// Why the user's file cannot be edited.
    pub unwritable: Option<String>,
    /// What else stands in the way of registering.
    pub problem: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct FoundHarness {
    pub harness: Harness,
    pub name: &'static str,
    pub path: Option<PathBuf>,
    pub version: Option<String>,
    /// Why it cannot be chosen.
    pub problem: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct FoundRuntime {
    #[serde(with = "RuntimeName")]
    pub runtime: Runtime,
    pub name: &'static str,
    pub pinned_version: Option<String>,
    /// The recorded copy, if it is still there and not damaged.
    pub path: Option<PathBuf>,
    pub origin: Option<Origin>,
    /// What is wrong with the recorded copy's files.
    pub damage: Option<String>,
    /// Whether its files were compared with what was unpacked, and are the same.
    pub verified: bool,
    /// What its `AUS_*_PATH` variable names.
    pub overridden: Option<PathBuf>,
    /// A copy on this machine that can stand in for the pin.
    pub stand_in: Option<PathBuf>,
}

impl System {
    /// A path as a person would type it.
    pub fn show(&self, path: &Path) -> String {
        let short = path
            .strip_prefix(&self.inner.places.user)
            .map(|rest| Path::new("~").join(rest));
        short.as_deref().unwrap_or(path).display().to_string()
    }

    /// The recorded choices; at first, every usable harness with the browser and the loop.
    pub fn suggested(&self) -> Choices {
        let mut choices = self.installed.clone().unwrap_or_else(|| Choices {
            harnesses: self
                .harnesses
                .iter()
                .filter(|it| it.problem.is_none())
                .map(|it| it.harness)
                .collect(),
            capabilities: [Capability::Browser, Capability::Loop].into(),
            runtimes: true,
            headless: self.display_problem.is_some(),
            ..Choices::default()
        });
        if !choices.harnesses.contains(&Harness::Dsh) || choices.dsh_profiles.is_empty() {
            choices.dsh_profiles.clone_from(&self.dsh_profiles);
        }
        choices
    }

    /// What a person types to run the installed `aus`.
    pub fn command(&self) -> String {
        if self.inner.places.aus_on_path {
            "aus".into()
        } else {
            self.show(&suite::program(&self.home))
        }
    }

    pub fn runtime(&self, runtime: Runtime) -> &FoundRuntime {
        let found = self.runtimes.iter().find(|found| found.runtime == runtime);
        found.expect("a scan covers every runtime")
    }

    pub fn harness(&self, harness: Harness) -> Option<&FoundHarness> {
        self.harnesses.iter().find(|found| found.harness == harness)
    }
}

pub fn scan_system() -> Result<System> {
    let (home, manifest) = (Home::from_env()?, Manifest::load()?);
    anyhow::ensure!(
        home.path().to_str().is_some(),
        "The suite home must be valid UTF-8. Set AGENT_UPGRADE_HOME."
    );
    let (ledger, ledger_file) = Ledger::read(&home)?;
    let is_busy = ledger.is_unfinished() && is_locked(&home);
    let places = Places::from_env()?;
    let dsh_profiles = targets::dsh::profiles(&places.dsh);
    let (harnesses, stale_files) = std::thread::scope(|scope| {
        let manifest = &manifest;
        let probes = Harness::SUPPORTED.map(|it| scope.spawn(move || harness(it, manifest)));
        let stale = suite::stale_files(&home);
        (
            probes
                .into_iter()
                .filter_map(|probe| probe.join().ok())
                .collect(),
            stale,
        )
    });
    let found_target = |target: Target| FoundTarget {
        registered: target.is_registered(&home),
        is_whole: target.is_whole(&home),
        is_switched_off: target.is_switched_off(),
        unwritable: target.editable().err().map(|error| format!("{error:#}")),
        problem: target.check(&home).err().map(|error| format!("{error:#}")),
        target,
    };
    Ok(System {
        version: super::VERSION,
        platform: aus_core::os::platform::name(),
        platform_problem: version::check().err().map(|error| format!("{error:#}")),
        installed: ledger
            .entry
            .as_ref()
            .map(|entry| entry.choices.clone())
            .filter(|it| !it.capabilities.is_empty()),
        display_problem: display::check().err().map(|error| error.to_string()),
        harnesses,
        runtimes: Runtime::ALL
            .iter()
            .map(|&it| runtime(it, &home, &manifest, &ledger))
            .collect::<Result<_>>()?,
        project: project(&places, &ledger),
        inner: Inner {
            is_busy,
            targets: places
                .targets(&home, ledger.targets().cloned().collect(), &dsh_profiles)
                .into_iter()
                .map(found_target)
                .collect(),
            stale_files,
            stranger: purge::stranger(&home, &ledger),
            runtime_folders: files::entries(&home.join(Place::Runtimes)).collect(),
            translate_is_set: home.join(Place::TranslatePolicy).exists(),
            live_owners: owner::records(&home)
                .filter(|record| record.owner.process.is_alive())
                .count(),
            downloads: purge::downloads(&home),
            manifest,
            ledger,
            ledger_file,
            places,
        },
        dsh_profiles,
        home,
    })
}

fn project(places: &Places, ledger: &Ledger) -> Project {
    let recorded = ledger.targets().filter_map(Target::project);
    Project {
        folder: places.project.clone(),
        recorded: recorded.map(Path::to_owned).collect(),
        is_home: places.claude(ClaudeScope::Project).is_home_project(),
    }
}

fn is_locked(home: &Home) -> bool {
    let lock = home.join(Place::LedgerLock);
    lock.exists() && matches!(files::Lock::try_take(&lock), Ok(None))
}

fn harness(harness: Harness, manifest: &Manifest) -> FoundHarness {
    let path = env::which(harness.name());
    let version = path
        .as_deref()
        .map(|path| package_version(path, harness).map_or_else(|| programs::version(path), Ok));
    let problem = match &version {
        None => Some(format!("`{}` is not on PATH", harness.name())),
        Some(Err(error)) => Some(format!("{error:#}")),
        Some(Ok(version)) => {
            let needed = manifest.harnesses.get(&harness);
            needed.and_then(|needed| needed.problem(version))
        }
    };
    FoundHarness {
        harness,
        name: targets::title(harness),
        path,
        version: version.and_then(Result::ok),
        problem,
    }
}

/// Starting Pi to ask takes half a second; its package has the same answer.
fn package_version(program: &Path, harness: Harness) -> Option<String> {
    program
        .canonicalize()
        .ok()?
        .ancestors()
        .skip(1)
        .take(4)
        .find_map(|folder| {
            let package = settings::read(&folder.join("package.json")).ok()?;
            package["bin"]
                .get(harness.name())
                .and(package["version"].as_str().map(str::to_owned))
        })
}

fn runtime(
    runtime: Runtime,
    home: &Home,
    manifest: &Manifest,
    ledger: &Ledger,
) -> Result<FoundRuntime> {
    let recorded = ledger.runtime(runtime);
    let condition = recorded.map_or(Condition::Unrecorded, |it| {
        runtimes::condition(home, &it.path)
    });
    let damage = match &condition {
        Condition::Damaged(damage) => Some(damage.clone()),
        Condition::Whole | Condition::Unrecorded => None,
    };
    let installed = recorded.filter(|it| damage.is_none() && env::is_executable(&it.path));
    Ok(FoundRuntime {
        runtime,
        name: runtime.name(),
        pinned_version: manifest
            .builds_of(runtime)
            .next()
            .map(|build| build.version.clone()),
        path: installed.map(|installed| installed.path.clone()),
        origin: installed.map(|installed| installed.origin),
        damage,
        verified: condition == Condition::Whole,
        overridden: env::executable(runtime.variable())?,
        stand_in: runtimes::stand_in(runtime, manifest),
    })
}
