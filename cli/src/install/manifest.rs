//! `config/manifest.json`: the pinned builds with their hashes and licences, and the versions that the suite accepts.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use aus_core::os::{env, platform};
use aus_core::state::home::{Home, Place};
use aus_core::state::owner::Harness;
use aus_core::state::setup::Runtime;
use semver::Version;
use serde::{Deserialize, Serialize};

const SHIPPED: &str = include_str!("../../../config/manifest.json");

#[derive(Debug, Deserialize)]
pub struct Manifest {
    pub harnesses: BTreeMap<Harness, Supported>,
    /// Where distributions keep Chromium's own binary. No snap, personal Chrome or Brave is among them.
    pub distribution_chromium: Vec<PathBuf>,
    /// A runtime's first build is its pin. A later one stands in where the registry does not serve that.
    pub builds: Vec<Build>,
}

/// The versions of a harness that the suite works with.
#[derive(Debug, Deserialize)]
pub struct Supported {
    #[serde(flatten)]
    requirement: Requirement,
    /// The command that gets one, for the person to run.
    install: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Requirement {
    Minimum(String),
    Exact(String),
}

#[derive(Debug, Clone, Deserialize, Serialize)]
pub struct Build {
    #[serde(with = "RuntimeName")]
    pub runtime: Runtime,
    pub name: String,
    pub version: String,
    pub minimum: Option<String>,
    pub license: String,
    pub homepage: String,
    pub source: Source,
    /// The hash of a download that serves every platform.
    pub hash: Option<String>,
    #[serde(flatten)]
    pub size: Size,
    #[serde(rename = "with_dependencies")]
    pub size_with_dependencies: Option<Size>,
    /// A wheel is installed alone unless this is set.
    #[serde(skip)]
    pub has_dependencies: bool,
    pub platforms: BTreeMap<String, Artifact>,
}

#[derive(Debug, Clone, Copy, Deserialize, Serialize)]
pub struct Size {
    /// Once unpacked.
    pub megabytes: u32,
    /// Of all that is downloaded, where no server announces that.
    pub download_megabytes: Option<u64>,
}

#[derive(Debug, Clone, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Source {
    Npm {
        package: String,
        #[serde(default)]
        only_executable: bool,
    },
    Pip {
        package: String,
        extras: String,
    },
    /// `<base>/<version>/<archive>`.
    Zip {
        base: String,
    },
}

#[derive(Debug, Clone, Deserialize, Serialize)]
pub struct Artifact {
    #[serde(default)]
    pub archive: String,
    pub hash: Option<String>,
    pub executable: PathBuf,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Runtime", rename_all = "kebab-case")]
pub enum RuntimeName {
    Chrome,
    AgentBrowser,
    Headroom,
    ComputerUse,
}

impl Manifest {
    /// The shipped manifest, or the file that `AUS_MANIFEST` names, as for a mirror.
    pub fn load() -> Result<Self> {
        let Some(path) = env::path("AUS_MANIFEST") else {
            return Ok(serde_json::from_str(SHIPPED)?);
        };
        let read = || -> Result<Self> {
            Ok(serde_json::from_value(super::settings::parse(
                &fs_err::read_to_string(&path)?,
            )?)?)
        };
        read().with_context(|| {
            format!(
                "AUS_MANIFEST names {}, which is no manifest",
                path.display()
            )
        })
    }

    /// The builds of a runtime for this platform, the pin first.
    pub fn builds_of(&self, runtime: Runtime) -> impl Iterator<Item = &Build> {
        self.builds.iter().filter(move |build| {
            build.runtime == runtime && build.platforms.contains_key(&platform::name())
        })
    }

    /// Why this version of a runtime is too old, if it is. A stand-in build numbers its versions in its own way.
    pub fn objection(&self, runtime: Runtime, version: &str) -> Option<String> {
        if self
            .builds_of(runtime)
            .any(|build| build.version == version)
        {
            return None;
        }
        Requirement::Minimum(self.builds_of(runtime).next()?.minimum.clone()?).objection(version)
    }
}

impl Supported {
    /// Why this version cannot be used, with the cure.
    pub fn problem(&self, version: &str) -> Option<String> {
        let objection = self.requirement.objection(version)?;
        let cure = self
            .install
            .as_ref()
            .map(|it| format!(", which `{it}` installs"));
        Some(format!(
            "it is {version}, and {objection}{}",
            cure.unwrap_or_default()
        ))
    }
}

impl Requirement {
    pub fn objection(&self, version: &str) -> Option<String> {
        match self {
            Self::Exact(pin) => (pin != version).then(|| format!("the suite needs exactly {pin}")),
            Self::Minimum(least) => {
                is_older(version, least).then(|| format!("the suite needs {least} or later"))
            }
        }
    }
}

impl Build {
    pub fn label(&self) -> String {
        format!("{} {}", self.name, self.version)
    }

    /// The same build with all that its wheel and the wheel's extras ask for.
    #[must_use]
    pub fn with_dependencies(&self) -> Self {
        Self {
            size: self.size_with_dependencies.unwrap_or(self.size),
            has_dependencies: matches!(self.source, Source::Pip { .. }),
            ..self.clone()
        }
    }

    /// For a build that [`Manifest::builds_of`] gave.
    pub fn artifact(&self) -> &Artifact {
        &self.platforms[&platform::name()]
    }

    /// Each version has its own folder, so that an upgrade takes nothing from under a running harness.
    pub fn folder(&self, home: &Home) -> PathBuf {
        let is_alone = matches!(self.source, Source::Pip { .. }) && !self.has_dependencies;
        let suffix = if is_alone { "-core" } else { "" };
        home.join(Place::Runtimes)
            .join(format!("{}-{}{suffix}", slug(self.runtime), self.version))
    }

    pub fn executable(&self, home: &Home) -> PathBuf {
        self.folder(home).join(&self.artifact().executable)
    }
}

pub fn slug(runtime: Runtime) -> String {
    runtime.name().to_lowercase().replace(' ', "-")
}

pub fn is_older(version: &str, than: &str) -> bool {
    matches!((Version::parse(version), Version::parse(than)), (Ok(version), Ok(than)) if version < than)
}

/// The version in what a program prints for `--version`.
pub fn version_in(text: &str) -> Option<String> {
    text.split_whitespace()
        .map(|word| word.trim_start_matches('v'))
        .find(|word| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.'))
        .map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_build_has_a_hash_on_every_platform() {
        for build in serde_json::from_str::<Manifest>(SHIPPED).unwrap().builds {
            for platform in ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64"] {
                let hash = build.platforms[platform]
                    .hash
                    .as_ref()
                    .or(build.hash.as_ref())
                    .unwrap();
                assert!(
                    matches!((&hash[..7], hash.len()), ("sha256:", 71) | ("sha512-", 95)),
                    "{hash}"
                );
            }
        }
    }

    #[test]
    fn versions_are_compared_as_numbers() {
        let manifest: Manifest = serde_json::from_str(SHIPPED).unwrap();
        for (runtime, printed, accepted) in [
            (Runtime::AgentBrowser, "agent-browser 0.34.0", true),
            (Runtime::AgentBrowser, "agent-browser 0.9.0", false),
            (Runtime::Headroom, "headroom, version 0.100.0", true),
            (Runtime::ComputerUse, "0.2.3", true),
            (Runtime::ComputerUse, "v1.0.9", false),
        ] {
            assert_eq!(
                manifest
                    .objection(runtime, &version_in(printed).unwrap())
                    .is_none(),
                accepted,
                "{printed}"
            );
        }
        assert!(
            manifest.harnesses[&Harness::Dsh]
                .problem("0.1.5-rc.2")
                .is_some_and(|it| it.contains("@deepseek-ai/dsh@0.1.0-rc.8"))
        );
    }
}
