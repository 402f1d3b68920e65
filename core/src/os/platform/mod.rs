//! What differs between macOS and Linux, done through their system programs.

mod apps;
pub mod display;
pub mod notify;
pub mod tab_sync;
pub mod translate;
pub mod version;
pub mod x11;

use std::env::consts;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::os::budget::Budget;
use crate::os::{command, env};

/// This machine, named as npm and agent-browser name it: `linux-x64`, `darwin-arm64`.
pub fn name() -> String {
    let system = consts::OS.replace("macos", "darwin");
    let cpu = consts::ARCH
        .replace("x86_64", "x64")
        .replace("aarch64", "arm64");
    format!("{system}-{cpu}")
}

/// Where a macOS app may keep its temporary files: Foundation has chosen either, by version. None elsewhere.
pub fn temporary_folders() -> Vec<PathBuf> {
    let Some(mac) = Mac::native() else {
        return Vec::new();
    };
    let mut getconf = mac.command("getconf");
    let users = command::run(getconf.arg("DARWIN_USER_TEMP_DIR"), &Budget::seconds(2));
    let users = users.ok().map(|folder| folder.trim().into());
    users.into_iter().chain(env::path("TMPDIR")).collect()
}

/// The folder of macOS's own programs. Tests on any system name a folder of stand-ins.
#[derive(Debug, Clone, Copy)]
pub struct Mac<'a>(pub &'a Path);

impl Mac<'_> {
    pub fn native() -> Option<Self> {
        cfg!(target_os = "macos").then_some(Self(Path::new("/usr/bin")))
    }

    fn command(self, program: &str) -> Command {
        command::clean(self.0.join(program), &[])
    }
}
