//! What an install lays out in the suite home: the binaries in `bin`, and the adapters from `hooks/` beside them.

use std::path::PathBuf;

use aus_core::policy;
use aus_core::state::home::{Home, Place};
use aus_core::state::owner::Harness;

pub const CLAUDE_MARKETPLACE: &str = "agent-upgrade-suite";
pub const CLAUDE_PLUGIN: &str = "aus@agent-upgrade-suite";
pub const CODEX_MARKETPLACE: &str = "agent-upgrade-suite";
pub const CODEX_PLUGIN: &str = "aus@agent-upgrade-suite";
pub const DSH_PACKAGE: &str = "aus-dsh";

pub const BINARIES: &[&str] = &[
    "aus",
    "aus-launcher",
    "aus-claude-session-start",
    "aus-claude-user-prompt-submit",
    "aus-claude-pre-tool-use",
    "aus-claude-post-tool-use",
    "aus-claude-failure",
    "aus-claude-subagent",
    "aus-claude-stop",
    "aus-claude-session-end",
    "aus-pi-before-agent-start",
    "aus-pi-tool-result",
    "aus-dsh-pre-step",
    "aus-dsh-execute",
    "aus-opencode-chat-message",
    "aus-opencode-tool-result",
    "aus-codex-user-prompt-submit",
    "aus-codex-stop",
    "aus-codex-session-end",
    "aus-turn-end",
    "aus-shutdown",
];

macro_rules! embed {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../hooks/", $name)))),*] };
}

const SOURCES: &[(&str, &str)] = embed![
    "claude/.claude-plugin/marketplace.json",
    "claude/aus/.claude-plugin/plugin.json",
    "claude/aus/.mcp.json",
    "claude/aus/hooks/hooks.json",
    "claude/aus/hooks/mod.js",
    "claude/aus/skills/browser/SKILL.md",
    "bridge.js",
    "package.json",
    "pi/index.js",
    "pi/package.json",
    "dsh/index.js",
    "dsh/loader.js",
    "dsh/package.json",
    "dsh/cordis.patch.yml",
    "opencode/index.js",
    "codex/.agents/plugins/marketplace.json",
    "codex/aus/.codex-plugin/plugin.json",
    "codex/aus/.mcp.json",
    "codex/aus/hooks/hooks.json",
];

/// The folder that is registered with a harness.
pub fn folder(home: &Home, harness: Harness) -> PathBuf {
    home.join(Place::Hooks).join(harness.name())
}

/// Every file of the adapters, with its path. Claude Code and Codex may run a plugin from a copy in their own cache,
/// so a plugin names the binaries by absolute path.
pub fn files(home: &Home) -> Vec<(PathBuf, String)> {
    let bin = home.join(Place::Bin).to_string_lossy().into_owned();
    // Codex takes only a shell line for a hook, in which the path stands in single quotes.
    let shell_bin = bin.replace('\'', r"'\''");
    let render = |text: &str| {
        text.replace("{{version}}", env!("CARGO_PKG_VERSION"))
            .replace("{{shell_bin}}", &within_string(&shell_bin))
            .replace("{{bin}}", &within_string(&bin))
    };
    let sources = SOURCES
        .iter()
        .map(|(name, text)| (home.join(Place::Hooks).join(name), render(text)));
    let policy = |harness| {
        (
            folder(home, harness).join("policy.json"),
            policy::SHIPPED.to_owned(),
        )
    };
    sources
        .chain([Harness::Pi, Harness::Dsh, Harness::OpenCode].map(policy))
        .collect()
}

/// Text as it stands between the quotes of a JSON string.
fn within_string(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}
