//! Where `tests/tools/install.sh` put the real programs. A missing one fails the test.

use std::path::PathBuf;

use aus_core::os::env;

const CURE: &str =
    "Run ./test.sh once to install the test tools, and run single tests under tests/isolate.";

/// A file or folder under `$AUS_TEST_TOOLS`.
pub fn path(relative: &str) -> PathBuf {
    let Some(root) = env::path("AUS_TEST_TOOLS") else {
        panic!("AUS_TEST_TOOLS is not set. {CURE}")
    };
    present(root.join(relative))
}

/// A program of the operating system. The caller's `PATH` is not searched: it may hold their own harnesses.
pub fn system(name: &str) -> PathBuf {
    let found = ["/usr/bin", "/bin", "/usr/sbin", "/usr/libexec"]
        .iter()
        .map(|dir| PathBuf::from(dir).join(name));
    found
        .into_iter()
        .find(|path| path.exists())
        .unwrap_or_else(|| panic!("{name} is not installed. {CURE}"))
}

/// The native binary of the pinned agent-browser.
pub fn agent_browser() -> PathBuf {
    path(&format!(
        "main/node_modules/agent-browser/bin/agent-browser-linux-{}",
        architecture("x64")
    ))
}

/// The native binary of the oldest supported agent-browser.
pub fn agent_browser_min() -> PathBuf {
    path(&format!(
        "main/node_modules/agent-browser-min/bin/agent-browser-linux-{}",
        architecture("x64")
    ))
}

/// Chromium itself: Debian's wrapper script needs a full `PATH` and adds switches.
pub fn chromium() -> PathBuf {
    present("/usr/lib/chromium/chromium".into())
}

pub fn node() -> PathBuf {
    path("bin/node")
}

pub fn npm() -> PathBuf {
    path("bin/npm")
}

pub fn headroom() -> PathBuf {
    path("headroom/bin/headroom")
}

/// The native binary of Open Computer Use.
pub fn computer_use() -> PathBuf {
    let package = "main/node_modules/@qwen-code/open-computer-use";
    path(&format!(
        "{package}/dist/linux/{}/open-computer-use",
        architecture("amd64")
    ))
}

/// Packages agree on what to call ARM, but not Intel.
pub(crate) fn architecture(intel: &'static str) -> &'static str {
    if cfg!(target_arch = "aarch64") {
        "arm64"
    } else {
        intel
    }
}

fn present(path: PathBuf) -> PathBuf {
    assert!(path.exists(), "{} is missing. {CURE}", path.display());
    path
}
