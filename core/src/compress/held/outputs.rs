//! The files that are held open, and which of them an excerpt may claim.

use std::collections::HashSet;
use std::fs::File;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Excerpt;
use crate::compress::MAX_BYTES;

/// No host cuts a smaller output, so it is let go as soon as its command ends.
pub const MIN_BYTES: usize = 9000;
/// The most files of running commands that are held. The oldest, which are background jobs, go first.
const MAX_RUNNING: usize = 64;
/// How long an output waits for its claim. A hook has ended by then.
const KEEP: Duration = Duration::from_secs(30);

/// Why the whole output of a command could not be had.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Miss {
    #[error("the harness's folder of outputs was not where it was expected")]
    NoFolder,
    #[error("the suite's server did not answer")]
    NoServer,
    #[error("no file in the harness's folder held that output")]
    NotFound,
    #[error("two commands that ran together began with the same output")]
    Ambiguous,
    #[error("the output was over 30 MiB")]
    Huge,
}

#[derive(Debug, Default)]
pub struct Outputs {
    listed: HashSet<PathBuf>,
    running: Vec<(PathBuf, File)>,
    ended: Vec<Ended>,
}

/// The file of a command that has ended, which only we still have.
#[derive(Debug)]
struct Ended {
    file: File,
    at: Instant,
    /// It could not be told from another, so nobody knows whose it is.
    is_disputed: bool,
}

impl Outputs {
    /// Takes in the paths that exist now. Returns whether a file is newly held.
    pub fn update(&mut self, listed: HashSet<PathBuf>, now: Instant) -> bool {
        let before = self.running.len();
        let opened = listed
            .difference(&self.listed)
            .filter_map(|path| Some((path.clone(), open(path)?)));
        self.running.extend(opened);
        let holds_more = self.running.len() > before;
        for (_, file) in self
            .running
            .extract_if(.., |(path, _)| !listed.contains(path))
        {
            if length(&file) >= MIN_BYTES as u64 {
                self.ended.push(Ended {
                    file,
                    at: now,
                    is_disputed: false,
                });
            }
        }
        self.running
            .drain(..self.running.len().saturating_sub(MAX_RUNNING));
        self.ended.retain(|ended| now < ended.at + KEEP);
        self.listed = listed;
        holds_more
    }

    /// When [`Self::update`] next has a file to let go.
    pub fn next_expiry(&self) -> Option<Instant> {
        self.ended.first().map(|ended| ended.at + KEEP)
    }

    /// Each command claims once and so removes one file, even where it cannot be told which is its own.
    pub fn claim(&mut self, excerpt: &Excerpt) -> Result<File, Miss> {
        let fits = |at: &usize| excerpt.is_of(&start(&self.ended[*at].file, excerpt.reach()));
        let mut rivals: Vec<usize> = (0..self.ended.len()).filter(fits).collect();
        let mut claimed = self.ended.remove(rivals.pop().ok_or(Miss::NotFound)?);
        let differs = |at: &usize| !is_same(&self.ended[*at].file, &claimed.file);
        if claimed.is_disputed || rivals.iter().any(differs) {
            claimed.is_disputed = true;
            for at in rivals {
                self.ended[at].is_disputed = true;
            }
        }
        if claimed.is_disputed {
            Err(Miss::Ambiguous)
        } else if length(&claimed.file) > MAX_BYTES as u64 {
            Err(Miss::Huge)
        } else {
            Ok(claimed.file)
        }
    }
}

/// Only a plain file of this user's. A command could put a link or a pipe in the folder.
fn open(path: &Path) -> Option<File> {
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
    let file = File::options()
        .read(true)
        .custom_flags(flags)
        .open(path)
        .ok()?;
    let found = file.metadata().ok()?;
    (found.is_file() && found.uid() == nix::unistd::geteuid().as_raw()).then_some(file)
}

pub fn length(file: &File) -> u64 {
    file.metadata().map_or(0, |found| found.len())
}

fn start(file: &File, most: usize) -> Vec<u8> {
    let length = usize::try_from(length(file)).unwrap_or(most);
    let mut bytes = vec![0; length.min(most).min(MAX_BYTES)];
    file.read_exact_at(&mut bytes, 0)
        .map(|()| bytes)
        .unwrap_or_default()
}

fn is_same(a: &File, b: &File) -> bool {
    length(a) == length(b) && start(a, MAX_BYTES) == start(b, MAX_BYTES)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::os::files;

    /// Commands that ran together and have ended. Each printed its beginning, the same middle, and its ending.
    fn ended(commands: &[(&str, &str)]) -> Outputs {
        let (folder, mut outputs) = (tempfile::tempdir().unwrap(), Outputs::default());
        for (number, (beginning, ending)) in commands.iter().enumerate() {
            let text = format!("{beginning}{}{ending}", " ".repeat(MIN_BYTES));
            std::fs::write(folder.path().join(number.to_string()), text).unwrap();
        }
        assert!(outputs.update(files::entries(folder.path()).collect(), Instant::now()));
        drop(folder);
        outputs.update(HashSet::new(), Instant::now());
        outputs
    }

    fn ending(outputs: &mut Outputs, beginning: &str) -> Result<String, Miss> {
        let file = outputs.claim(&Excerpt::of_start(beginning))?;
        Ok(std::io::read_to_string(file)
            .unwrap()
            .rsplit(' ')
            .next()
            .unwrap()
            .to_owned())
    }

    #[test]
    fn each_output_goes_to_its_own_command_once() {
        let mut outputs = ended(&[("a", "one"), ("b", "two"), ("b", "two")]);
        assert_eq!(ending(&mut outputs, "b"), Ok("two".into()));
        assert_eq!(ending(&mut outputs, "a"), Ok("one".into()));
        assert_eq!(ending(&mut outputs, "a"), Err(Miss::NotFound));
        assert_eq!(ending(&mut outputs, "b"), Ok("two".into()));
    }

    #[test]
    fn outputs_that_cannot_be_told_apart_go_to_nobody() {
        let mut outputs = ended(&[("a", "one"), ("a", "two")]);
        assert_eq!(ending(&mut outputs, "a"), Err(Miss::Ambiguous));
        assert_eq!(ending(&mut outputs, "a"), Err(Miss::Ambiguous));
        assert_eq!(outputs.next_expiry(), None);
    }

    #[test]
    fn an_output_that_nobody_claims_is_let_go() {
        let mut outputs = ended(&[("a", "one")]);
        outputs.update(HashSet::new(), outputs.next_expiry().unwrap());
        assert_eq!(ending(&mut outputs, "a"), Err(Miss::NotFound));
    }

    #[test]
    fn a_link_or_a_pipe_is_not_held() {
        let folder = tempfile::tempdir().unwrap();
        let target = tempfile::NamedTempFile::new().unwrap();
        std::os::unix::fs::symlink(target.path(), folder.path().join("link")).unwrap();
        nix::unistd::mkfifo(&folder.path().join("pipe"), nix::sys::stat::Mode::S_IRWXU).unwrap();
        assert!(
            !Outputs::default().update(files::entries(folder.path()).collect(), Instant::now())
        );
    }
}
