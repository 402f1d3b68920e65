//! What differs between macOS and Linux, done through their system programs.

pub mod display;
pub mod notify;
pub mod tab_sync;
pub mod translate;

use std::env::consts;
use std::path::Path;
use std::process::Command;

/// This machine, named as npm and agent-browser name it: `linux-x64`, `darwin-arm64`.
pub fn name() -> String {
    let system = consts::OS.replace("macos", "darwin");
    let cpu = consts::ARCH
        .replace("x86_64", "x64")
        .replace("aarch64", "arm64");
    format!("{system}-{cpu}")
}

/// The folder of macOS's own programs. Tests on any system name a folder of stand-ins.
#[derive(Debug, Clone, Copy)]
pub struct Mac<'a>(pub &'a Path);

impl Mac<'_> {
    fn native() -> Option<Self> {
        cfg!(target_os = "macos").then_some(Self(Path::new("/usr/bin")))
    }

    fn command(self, program: &str) -> Command {
        crate::os::command::clean(self.0.join(program), &[])
    }
}
