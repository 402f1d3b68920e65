//! Asks macOS, the only authority on the matter, whether a signature is good.

use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::{Cpu, Error};

const DEADLINE: Duration = Duration::from_secs(20);

/// Verifies one slice, because a universal file's x64 slice may be unsigned.
pub fn verify(codesign: &Path, file: &Path, cpu: Cpu) -> Result<(), Error> {
    let architecture = match cpu {
        Cpu::X64 => "x86_64",
        Cpu::Arm64 => "arm64",
    };
    let mut stderr = tempfile::tempfile()?;
    let mut child = Command::new(codesign)
        .args(["--verify", "--strict", "--architecture", architecture])
        .arg(file)
        .env_clear()
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(stderr.try_clone()?)
        .spawn()
        .map_err(|error| {
            Error::Unverified(format!("cannot run {}: {error}", codesign.display()))
        })?;
    let started = Instant::now();
    while child.try_wait()?.is_none() {
        if started.elapsed() > DEADLINE {
            child.kill()?;
            child.wait()?;
            return Err(Error::Unverified(format!(
                "no answer in {} s",
                DEADLINE.as_secs()
            )));
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    if child.wait()?.success() {
        return Ok(());
    }
    let mut said = Vec::new();
    stderr.rewind()?;
    stderr.take(2000).read_to_end(&mut said)?;
    Err(Error::Unverified(
        String::from_utf8_lossy(&said).trim().to_owned(),
    ))
}
