//! Running a download, and telling how far it is. npm, pip and curl share no way to say, so the disk is watched.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use aus_core::os::files;

use crate::install::manifest::Build;
use crate::install::programs::run_long;

const MEGABYTE: u64 = 1_000_000;
const INTERVAL: Duration = Duration::from_millis(200);

/// What a step that takes a while is doing.
#[derive(Debug)]
pub enum Activity {
    Text(String),
    Transfer(Transfer),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Transfer {
    bytes: u64,
    total: Option<u64>,
    seconds_left: Option<u64>,
}

impl Transfer {
    /// `rate` is in bytes a second.
    fn new(bytes: u64, total: Option<u64>, rate: u64) -> Self {
        // A package manager copies what it has fetched, which would count twice.
        let bytes = total.map_or(bytes, |total| bytes.min(total));
        let left = total
            .map(|total| total - bytes)
            .filter(|&left| left > 0 && rate > 0);
        Self {
            bytes,
            total,
            seconds_left: left.map(|left| left.div_ceil(rate)),
        }
    }

    pub fn percent(self) -> Option<u64> {
        (self.bytes * 100).checked_div(self.total?)
    }
}

impl fmt::Display for Transfer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} MB", self.bytes / MEGABYTE)?;
        if let Some(total) = self.total {
            write!(f, " of {} MB", total / MEGABYTE)?;
        }
        match self.seconds_left {
            None => Ok(()),
            Some(seconds @ ..100) => write!(f, ", {seconds} s left"),
            Some(seconds) => write!(f, ", {} min left", seconds.div_ceil(60)),
        }
    }
}

/// One build's download, which may take several commands.
pub struct Download<'a> {
    folder: PathBuf,
    /// The manifest's figure, for where no server says.
    expected: Option<u64>,
    /// When the first bytes were seen, and how many they were.
    first: Option<(Instant, u64)>,
    bytes: u64,
    report: &'a mut dyn FnMut(Activity),
}

impl<'a> Download<'a> {
    pub fn new(build: &Build, folder: &Path, report: &'a mut dyn FnMut(Activity)) -> Result<Self> {
        let download = Self {
            folder: folder.to_owned(),
            expected: build.size.download_megabytes.map(|size| size * MEGABYTE),
            first: None,
            bytes: 0,
            report,
        };
        files::private_dir(&download.files())?;
        files::private_dir(&download.scratch())?;
        Ok(download)
    }

    fn files(&self) -> PathBuf {
        self.folder.join("files")
    }

    /// Where a command keeps what is still arriving.
    pub fn scratch(&self) -> PathBuf {
        self.folder.join("scratch")
    }

    /// Where a command may write the HTTP headers that it got.
    pub fn headers(&self) -> PathBuf {
        self.folder.join("headers")
    }

    /// The file that the first command fetched.
    pub fn archive(&self) -> Result<PathBuf> {
        files::entries(&self.files())
            .next()
            .context("no file arrived")
    }

    pub fn say(&mut self, text: String) {
        (self.report)(Activity::Text(text));
    }

    /// Runs a command that downloads into its working folder.
    pub fn run(&mut self, command: &mut Command) -> Result<()> {
        command
            .current_dir(self.files())
            .env("TMPDIR", self.scratch());
        std::thread::scope(|scope| {
            let running = scope.spawn(|| run_long(command));
            while !running.is_finished() {
                self.measure();
                std::thread::sleep(INTERVAL);
            }
            running
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn measure(&mut self) {
        self.bytes = self.bytes.max(size_of(&self.folder));
        if self.bytes < MEGABYTE {
            return;
        }
        let (since, first) = *self.first.get_or_insert((Instant::now(), self.bytes));
        let milliseconds = u64::try_from(since.elapsed().as_millis()).unwrap_or(u64::MAX);
        let rate = (self.bytes - first) * 1000 / milliseconds.max(1);
        let total = self.content_length().or(self.expected);
        (self.report)(Activity::Transfer(Transfer::new(self.bytes, total, rate)));
    }

    /// That of the last response, which is the one after any redirects.
    fn content_length(&self) -> Option<u64> {
        let headers = std::fs::read_to_string(self.headers()).ok()?.to_lowercase();
        let last = headers.trim_end().rsplit("\r\n\r\n").next()?;
        let length = last
            .lines()
            .find_map(|line| line.strip_prefix("content-length:"))?;
        length.trim().parse().ok()
    }
}

fn size_of(path: &Path) -> u64 {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => files::entries(path).map(|it| size_of(&it)).sum(),
        Ok(found) => found.len(),
        Err(_) => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transfer_says_its_bytes_and_the_time_left() {
        for (bytes, total, rate, text, percent) in [
            (50, Some(200), 10, "50 MB of 200 MB, 15 s left", Some(25)),
            (50, Some(200), 1, "50 MB of 200 MB, 3 min left", Some(25)),
            (50, Some(200), 0, "50 MB of 200 MB", Some(25)),
            (390, Some(200), 10, "200 MB of 200 MB", Some(100)),
            (50, None, 10, "50 MB", None),
        ] {
            let total = total.map(|total| total * MEGABYTE);
            let transfer = Transfer::new(bytes * MEGABYTE, total, rate * MEGABYTE);
            assert_eq!(
                (&*transfer.to_string(), transfer.percent()),
                (text, percent)
            );
        }
    }
}
