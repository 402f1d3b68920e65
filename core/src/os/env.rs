//! The one place that reads the environment, and the filter on what children inherit from it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use nix::unistd::{AccessFlags, access};

/// What a program needs to find the person's session. Anything else may be a credential or steer a sidecar.
const INHERITED: &[&str] = &[
    "HOME",
    "USER",
    "LOGNAME",
    "PATH",
    "TMPDIR",
    "TZ",
    "LANG",
    "LANGUAGE",
    "DISPLAY",
    "XAUTHORITY",
    "WAYLAND_DISPLAY",
    "DBUS_SESSION_BUS_ADDRESS",
    "DESKTOP_SESSION",
    "XMODIFIERS",
    "PULSE_SERVER",
    "CHROME_DEVEL_SANDBOX",
    "__CF_USER_TEXT_ENCODING",
];
const INHERITED_PREFIXES: &[&str] = &["LC_", "XDG_", "GTK_", "GDK_", "XCURSOR_", "FONTCONFIG_"];

/// Proxy and certificate settings, for the children that use the network.
pub const NETWORK: &[&str] = &[
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
];

/// A variable as a path; empty counts as unset.
#[expect(clippy::disallowed_methods)]
pub fn path(name: &str) -> Option<PathBuf> {
    std::env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

/// A variable as trimmed text; blank counts as unset.
pub fn text(name: &str) -> Option<String> {
    Some(path(name)?.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

/// An on/off variable, in any of the usual spellings.
pub fn flag(name: &str) -> Result<Option<bool>> {
    let Some(value) = text(name) else {
        return Ok(None);
    };
    match value.to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(Some(true)),
        "0" | "false" | "no" | "off" => Ok(Some(false)),
        _ => bail!("{name} is {value:?}. Set it to 1 or 0, or unset it."),
    }
}

/// A program named by an override, which must be an absolute executable.
pub fn executable(name: &str) -> Result<Option<PathBuf>> {
    match path(name) {
        Some(path) if !(path.is_absolute() && is_executable(&path)) => {
            bail!(
                "{name} is {}, which is not the absolute path of an executable. Correct it or unset it.",
                path.display()
            )
        }
        path => Ok(path),
    }
}

pub fn is_executable(path: &Path) -> bool {
    path.is_file() && access(path, AccessFlags::X_OK).is_ok()
}

/// The first executable of this name in an absolute folder of `PATH`.
pub fn which(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&path("PATH")?)
        .map(|dir| dir.join(name))
        .find(|path| path.is_absolute() && is_executable(path))
}

/// The running binary's own file. macOS gives the link through which it was started.
pub fn running_binary() -> Result<PathBuf> {
    let running = std::env::current_exe()?;
    // Once an upgrade has replaced the running binary its path no longer resolves, but its folder is still right.
    Ok(running.canonicalize().unwrap_or(running))
}

/// A binary of the suite, which sits beside the running one.
pub fn sibling(name: &str) -> Result<PathBuf> {
    let path = running_binary()?.with_file_name(name);
    if !is_executable(&path) {
        bail!(
            "{} is missing. Run `aus install`, or build every binary with `cargo build`.",
            path.display()
        );
    }
    Ok(path)
}

/// The variables that a child may inherit: the session's, plus those named in `also`.
pub fn inherited(also: &[&str]) -> Vec<(OsString, OsString)> {
    let kept = |name: &str| {
        INHERITED.contains(&name)
            || also.contains(&name)
            || INHERITED_PREFIXES.iter().any(|p| name.starts_with(p))
    };
    std::env::vars_os()
        .filter(|(name, _)| name.to_str().is_some_and(kept))
        .collect()
}
