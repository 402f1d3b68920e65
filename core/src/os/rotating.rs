//! A private file of lines that many processes append to, and that never grows without bound.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::os::files;

/// How far back [`RotatingFile::last_lines`] reads in each of the two files.
const TAIL_BYTES: u64 = 64 << 10;

/// At `max_bytes`, `name.ext` becomes `name.1.ext`, which replaces the one before it.
#[derive(Debug, Clone)]
pub struct RotatingFile {
    pub path: PathBuf,
    pub max_bytes: u64,
}

impl RotatingFile {
    pub fn previous(&self) -> PathBuf {
        let extension = self.path.extension().unwrap_or_default();
        self.path
            .with_extension(format!("1.{}", extension.display()))
    }

    pub fn append(&self, line: &str) -> Result<()> {
        let folder = self.path.parent().context("a log needs a folder")?;
        let mut file = open(&self.path).or_else(|_| {
            files::private_dir(folder)?;
            anyhow::Ok(open(&self.path)?)
        })?;
        // One write to a file opened for appending, so that the lines of several processes never mix.
        file.write_all(format!("{line}\n").as_bytes())?;
        if file.stream_position()? >= self.max_bytes
            && file.try_lock().is_ok()
            && self.is_current(&file)
        {
            fs_err::rename(&self.path, self.previous())?;
        }
        Ok(())
    }

    /// Another writer may have rotated the file between our write and our lock.
    fn is_current(&self, file: &File) -> bool {
        let inodes = self.path.metadata().ok().zip(file.metadata().ok());
        inodes.is_some_and(|(named, open)| named.ino() == open.ino())
    }

    /// The newest whole lines, oldest first.
    pub fn last_lines(&self) -> Vec<String> {
        [&self.previous(), &self.path]
            .into_iter()
            .flat_map(|path| tail(path).unwrap_or_default())
            .collect()
    }
}

fn open(path: &Path) -> io::Result<File> {
    OpenOptions::new()
        .create(true)
        .append(true)
        .mode(0o600)
        .open(path)
}

fn tail(path: &Path) -> io::Result<Vec<String>> {
    let mut file = File::open(path)?;
    let start = file.metadata()?.len().saturating_sub(TAIL_BYTES);
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let begins_mid_line = start > 0;
    Ok(String::from_utf8_lossy(&bytes)
        .lines()
        .skip(begins_mid_line.into())
        .map(str::to_owned)
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn concurrent_writers_lose_nothing_across_a_rotation() {
        let folder = tempfile::tempdir().unwrap();
        let file = RotatingFile {
            path: folder.path().join("new/lines.log"),
            max_bytes: 1 << 20,
        };
        let line = "v".repeat(1000);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..300).for_each(|_| file.append(&line).unwrap()));
            }
        });
        let paths = [folder.path().join("new/lines.1.log"), file.path.clone()];
        let texts = paths
            .each_ref()
            .map(|it| fs_err::read_to_string(it).unwrap());
        assert_eq!(texts.concat(), format!("{line}\n").repeat(1200));
        for path in paths {
            assert_eq!(path.metadata().unwrap().mode() & 0o777, 0o600);
        }
        let last = file.last_lines();
        assert!(last.len() > 64 && last.iter().all(|it| *it == line));
    }
}
