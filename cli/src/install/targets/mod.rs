//! The places outside its home where the suite registers itself.

pub mod chain;
pub mod claude;
mod codex;
pub mod dsh;
mod opencode;
mod pi;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use aus_core::os::{env, files};
use aus_core::state::home::Home;
use aus_core::state::owner::Harness;
use aus_core::state::setup::Setup;
use serde::{Deserialize, Serialize};

use self::chain::Chain;
use self::claude::{Claude, Config};
use self::codex::Codex;
use self::dsh::Dsh;
use self::opencode::OpenCode;
use self::pi::Pi;
use super::choices::ClaudeScope;
use super::settings;
use super::suite;
use super::undo::Undo;

/// Each method may run any number of times, from whatever state a kill left.
pub trait Registration {
    /// What follows "Register" or "Remove" in a plan.
    fn name(&self) -> String;
    /// The user's file that registering changes.
    fn file(&self) -> PathBuf;
    fn editable(&self) -> Result<()> {
        settings::check_editable(&self.file())
    }
    /// Refuses now what would fail half way.
    fn check(&self, _home: &Home) -> Result<()> {
        Ok(())
    }
    fn is_registered(&self, home: &Home) -> bool;
    /// Whether a registration that is there has all its parts, as far as files can show.
    fn is_whole(&self, _home: &Home) -> bool {
        true
    }
    /// Whether the user has turned the registration off in the harness.
    fn is_switched_off(&self) -> bool {
        false
    }
    fn switch_on(&self) -> Result<()> {
        Ok(())
    }
    /// How things stand, before the first change.
    fn undo(&self) -> Undo;
    fn register(&self, home: &Home, setup: &Setup) -> Result<()>;
    /// Takes out what is ours. It works with the harness gone, too.
    fn deregister(&self, home: &Home) -> Result<()>;
    /// Asks the harness itself whether the suite loads.
    fn verify(&self, home: &Home) -> Result<()>;
    /// Why this harness's results stay uncompressed, if they do.
    fn why_uncompressed(&self) -> Option<&'static str> {
        None
    }
    /// What the person must do after each registration, where the harness runs no hook until they trust it.
    fn how_to_trust(&self) -> Option<&'static str> {
        None
    }
    fn hooks_are_trusted(&self) -> Result<bool> {
        Ok(true)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Target {
    Claude(Claude),
    Pi(Pi),
    Dsh(Dsh),
    #[serde(rename = "opencode")]
    OpenCode(OpenCode),
    Codex(Codex),
    ProviderChain(Chain),
    Link(Link),
}

impl std::ops::Deref for Target {
    type Target = dyn Registration;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Claude(it) => it,
            Self::Pi(it) => it,
            Self::Dsh(it) => it,
            Self::OpenCode(it) => it,
            Self::Codex(it) => it,
            Self::ProviderChain(it) => it,
            Self::Link(it) => it,
        }
    }
}

impl Target {
    pub fn harness(&self) -> Option<Harness> {
        match self {
            Self::Claude(_) | Self::ProviderChain(_) => Some(Harness::Claude),
            Self::Pi(_) => Some(Harness::Pi),
            Self::Dsh(_) => Some(Harness::Dsh),
            Self::OpenCode(_) => Some(Harness::OpenCode),
            Self::Codex(_) => Some(Harness::Codex),
            Self::Link(_) => None,
        }
    }

    /// The folder that a registration for one project is in.
    pub fn project(&self) -> Option<&Path> {
        match self {
            Self::Claude(claude) => claude.project.as_deref(),
            _ => None,
        }
    }

    /// Whether it is for a project that has been deleted or moved.
    pub fn is_gone(&self) -> bool {
        self.project().is_some_and(|folder| !folder.is_dir())
    }

    /// Whether it is for a project whose settings are the user's own, as in the home folder.
    pub fn is_home_project(&self) -> bool {
        matches!(self, Self::Claude(claude) if claude.is_home_project())
    }
}

pub fn title(harness: Harness) -> &'static str {
    match harness {
        Harness::Claude => "Claude Code",
        Harness::Pi => "Pi",
        Harness::Dsh => "DeepSeek Harness",
        Harness::OpenCode => "OpenCode",
        Harness::Codex => "Codex",
        Harness::Mcp => "MCP client",
    }
}

/// Where the harnesses keep their settings, as this environment has it.
#[derive(Debug)]
pub struct Places {
    pub user: PathBuf,
    pub project: PathBuf,
    pub claude: Config,
    pub pi: PathBuf,
    pub dsh: PathBuf,
    pub opencode: PathBuf,
    pub codex: PathBuf,
    /// Whether a shell finds an `aus`.
    pub aus_on_path: bool,
}

impl Places {
    pub fn from_env() -> Result<Self> {
        let user = env::path("HOME").context("Set HOME.")?;
        let project = std::env::current_dir().unwrap_or_else(|_| user.clone());
        let moved = |name| {
            env::path(name).map(|path| {
                path.strip_prefix("~")
                    .map_or_else(|_| project.join(&path), |it| user.join(it))
            })
        };
        let claude = moved("CLAUDE_CONFIG_DIR");
        Ok(Self {
            claude: Config {
                moved: claude.is_some(),
                folder: claude.unwrap_or_else(|| user.join(".claude")),
            },
            pi: moved("PI_CODING_AGENT_DIR").unwrap_or_else(|| user.join(".pi/agent")),
            dsh: moved("DSH_HOME").unwrap_or_else(|| user.join(".dsh")),
            opencode: moved("XDG_CONFIG_HOME")
                .unwrap_or_else(|| user.join(".config"))
                .join("opencode"),
            codex: moved("CODEX_HOME").unwrap_or_else(|| user.join(".codex")),
            aus_on_path: env::which("aus").is_some(),
            project,
            user,
        })
    }

    pub fn claude(&self, scope: ClaudeScope) -> Target {
        let project = (scope != ClaudeScope::User).then(|| self.project.clone());
        Target::Claude(Claude {
            config: self.claude.clone(),
            scope,
            project,
        })
    }

    pub fn pi(&self) -> Target {
        Target::Pi(Pi {
            folder: self.pi.clone(),
        })
    }

    pub fn dsh(&self, profile: &str) -> Target {
        Target::Dsh(Dsh {
            folder: self.dsh.clone(),
            profile: profile.into(),
        })
    }

    /// Every recorded target, and every one that this environment offers. The last chain is the one to use.
    pub fn targets(
        &self,
        home: &Home,
        recorded: Vec<Target>,
        dsh_profiles: &BTreeSet<String>,
    ) -> Vec<Target> {
        let mut all = recorded;
        let chain = all.iter().find_map(|it| {
            if let Target::ProviderChain(chain) = it {
                Some(chain)
            } else {
                None
            }
        });
        let mut offered = Vec::from(
            [ClaudeScope::User, ClaudeScope::Project, ClaudeScope::Local].map(|it| self.claude(it)),
        );
        offered.push(self.pi());
        offered.extend(dsh_profiles.iter().map(|profile| self.dsh(profile)));
        offered.push(Target::OpenCode(OpenCode {
            folder: self.opencode.clone(),
        }));
        offered.push(Target::Codex(Codex {
            folder: self.codex.clone(),
        }));
        offered.push(Target::ProviderChain(Chain::offered(&self.claude, chain)));
        let link = Link {
            path: self.user.join(".local/bin/aus"),
        };
        if link.is_registered(home) || !self.aus_on_path && link.is_free_and_on_path() {
            offered.push(Target::Link(link));
        }
        offered.retain(|target| !all.contains(target));
        all.append(&mut offered);
        all
    }
}

/// `aus` in a folder that is already on `PATH`. No shell profile is ever edited.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    path: PathBuf,
}

impl Link {
    fn is_free_and_on_path(&self) -> bool {
        let path = env::path("PATH").unwrap_or_default();
        std::env::split_paths(&path).any(|folder| folder.join("aus") == self.path)
            && self.path.symlink_metadata().is_err()
    }
}

impl Registration for Link {
    fn name(&self) -> String {
        "the `aus` command on PATH".into()
    }

    fn file(&self) -> PathBuf {
        self.path.clone()
    }

    fn editable(&self) -> Result<()> {
        Ok(())
    }

    fn is_registered(&self, home: &Home) -> bool {
        leads_to(&self.path, &suite::program(home))
    }

    fn undo(&self) -> Undo {
        let mut undo = Undo::default();
        undo.note_path(&self.path);
        undo
    }

    fn register(&self, home: &Home, _: &Setup) -> Result<()> {
        link(&self.path, &suite::program(home))
    }

    fn deregister(&self, home: &Home) -> Result<()> {
        if self.is_registered(home) {
            files::remove(&self.path)
        } else {
            Ok(())
        }
    }

    fn verify(&self, home: &Home) -> Result<()> {
        ensure!(
            self.is_registered(home),
            "{} does not lead to the suite",
            self.path.display()
        );
        Ok(())
    }
}

fn leads_to(link: &Path, to: &Path) -> bool {
    let same = || {
        link.is_symlink()
            && link
                .canonicalize()
                .is_ok_and(|real| to.canonicalize().is_ok_and(|to| to == real))
    };
    link.read_link().is_ok_and(|target| target == to) || same()
}

/// Makes a link. Only a link to nothing is ever replaced.
fn link(link: &Path, to: &Path) -> Result<()> {
    if !leads_to(link, to) {
        if link.is_symlink() && !link.exists() {
            fs_err::remove_file(link)?;
        }
        fs_err::create_dir_all(link.parent().context("a link has a folder")?)?;
        fs_err::os::unix::fs::symlink(to, link)?;
    }
    Ok(())
}
