//! How a browser is to be started.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::os::{env, files, ids, platform};
use crate::policy;
use crate::state::home::{Home, Place};
use crate::state::owner::{Owner, Task};
use crate::state::setup::Runtime;
use crate::tools::Call;

/// The launcher's first line of input: all it needs to know.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub home: Home,
    pub owner: Owner,
    pub task: Task,
    pub chrome: PathBuf,
    pub agent_browser: PathBuf,
    /// The profiles that would do, best first. The launcher takes the first that no other browser has.
    pub profiles: Vec<PathBuf>,
    pub visible: bool,
    /// False in diagnostic mode.
    pub prevent_focus: bool,
    /// Whether Chrome reaches X with no filter between, for diagnosis.
    #[serde(default)]
    pub skips_x_filter: bool,
    pub policy: policy::Browser,
}

impl Plan {
    /// How the owner's browser would be started for this call.
    pub fn of(call: &Call) -> Result<Self> {
        let task = call.task.folder(call.home);
        let project = || {
            let folder = files::resolve(call.project);
            call.home
                .join(Place::Projects)
                .join(ids::digest(&[folder.as_os_str().as_encoded_bytes()]))
                .join("profile")
        };
        let own = [
            task.join("profile"),
            task.join(format!("profile-{}", call.owner.id())),
        ];
        Ok(Self {
            home: call.home.clone(),
            owner: call.owner.clone(),
            task: call.task.clone(),
            chrome: call.setup.require(Runtime::Chrome)?,
            agent_browser: native(call.setup.require(Runtime::AgentBrowser)?),
            profiles: call
                .policy
                .browser
                .project_profile
                .then(project)
                .into_iter()
                .chain(own)
                .collect(),
            visible: env::flag("AUS_BROWSER_VISIBLE")?.unwrap_or(!call.setup.headless),
            prevent_focus: env::flag("AUS_BROWSER_PREVENT_FOCUS")?.unwrap_or(true),
            skips_x_filter: env::flag("AUS_BROWSER_X_FILTER")? == Some(false),
            policy: call.policy.browser.clone(),
        })
    }

    pub fn has_x_filter(&self) -> bool {
        cfg!(target_os = "linux") && self.visible && self.prevent_focus && !self.skips_x_filter
    }

    pub fn downloads(&self) -> PathBuf {
        self.task.folder(&self.home).join("downloads")
    }

    /// The agent-browser to run: the patched copy, made if need be, or in diagnostic mode the stock one.
    pub fn runtime(&self) -> Result<PathBuf> {
        if !self.prevent_focus {
            return Ok(self.agent_browser.clone());
        }
        let cache = self.home.join(Place::Cache);
        files::private_dir(&cache)?;
        Ok(aus_runtime_patch::patched_copy(
            &self.agent_browser,
            &cache.join("agent-browser"),
        )?)
    }
}

/// npm's `agent-browser` command is a Node script; the program is beside it.
fn native(path: PathBuf) -> PathBuf {
    let script = files::resolve(&path);
    if script.ends_with("agent-browser.js") {
        script.with_file_name(format!("agent-browser-{}", platform::name()))
    } else {
        path
    }
}
