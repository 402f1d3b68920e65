//! What was installed, as far as the run time needs to know: the `setup` member of the ledger, under the overrides.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::os::{env, files};
use crate::state::home::Home;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Capability {
    Browser,
    Loop,
    Desktop,
}

/// An outside program that the suite drives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Runtime {
    Chrome,
    AgentBrowser,
    Headroom,
    ComputerUse,
}

impl Capability {
    pub const ALL: [Self; 3] = [Self::Browser, Self::Loop, Self::Desktop];

    pub fn name(self) -> &'static str {
        match self {
            Self::Browser => "browser",
            Self::Loop => "loop",
            Self::Desktop => "desktop",
        }
    }
}

impl Runtime {
    /// In the order of their installation.
    pub const ALL: [Self; 4] = [
        Self::AgentBrowser,
        Self::Chrome,
        Self::Headroom,
        Self::ComputerUse,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Chrome => "Chrome",
            Self::AgentBrowser => "agent-browser",
            Self::Headroom => "Headroom",
            Self::ComputerUse => "Open Computer Use",
        }
    }

    /// The variable that overrides the installed copy.
    pub fn variable(self) -> &'static str {
        match self {
            Self::Chrome => "AUS_CHROME_PATH",
            Self::AgentBrowser => "AUS_AGENT_BROWSER_PATH",
            Self::Headroom => "AUS_HEADROOM_PATH",
            Self::ComputerUse => "AUS_COMPUTER_USE_PATH",
        }
    }

    pub fn capability(self) -> Capability {
        match self {
            Self::Chrome | Self::AgentBrowser => Capability::Browser,
            Self::Headroom => Capability::Loop,
            Self::ComputerUse => Capability::Desktop,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    pub capabilities: BTreeSet<Capability>,
    pub headless: bool,
    pub chrome: Option<PathBuf>,
    pub agent_browser: Option<PathBuf>,
    pub headroom: Option<PathBuf>,
    pub computer_use: Option<PathBuf>,
}

impl Setup {
    /// With no readable ledger: the loop, and each capability whose overrides are set.
    pub fn load(home: &Home) -> Self {
        #[derive(Deserialize)]
        struct Ledger {
            setup: Setup,
        }
        if let Some(Ledger { setup }) = files::read_json(&home.ledger()) {
            return setup;
        }
        let set = |runtime: Runtime| env::path(runtime.variable()).is_some();
        let offered = [
            (Capability::Loop, true),
            (
                Capability::Browser,
                set(Runtime::Chrome) || set(Runtime::AgentBrowser),
            ),
            (Capability::Desktop, set(Runtime::ComputerUse)),
        ];
        Self {
            capabilities: offered
                .into_iter()
                .filter_map(|(it, on)| on.then_some(it))
                .collect(),
            ..Self::default()
        }
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    /// The override, else the installed copy. Nothing else on the machine is ever picked.
    pub fn find(&self, runtime: Runtime) -> Result<Option<PathBuf>> {
        let installed = match runtime {
            Runtime::Chrome => &self.chrome,
            Runtime::AgentBrowser => &self.agent_browser,
            Runtime::Headroom => &self.headroom,
            Runtime::ComputerUse => &self.computer_use,
        };
        Ok(env::executable(runtime.variable())?
            .or_else(|| installed.clone().filter(|path| env::is_executable(path))))
    }

    pub fn require(&self, runtime: Runtime) -> Result<PathBuf> {
        match self.find(runtime)? {
            Some(path) => Ok(path),
            None => bail!(
                "The suite's {} is not installed. Run `aus install --capability {}`, or set {} to its absolute path.",
                runtime.name(),
                runtime.capability().name(),
                runtime.variable()
            ),
        }
    }
}
