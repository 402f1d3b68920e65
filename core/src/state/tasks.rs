//! Prunes what old tasks have left. A download is the person's, and is never pruned.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::os::files;
use crate::state::home::Home;
use crate::state::owner;

/// Deleting a profile takes a while and somebody is waiting, so each run takes on only a few.
const AT_A_TIME: usize = 3;

/// How much of old tasks is kept.
#[derive(Debug, Clone, Copy)]
pub struct Retention {
    pub days: u64,
    pub profiles: usize,
}

/// Discards the tasks that are too old, and the profiles of those past the newest few. Live owners' tasks stay.
pub fn prune(home: &Home, keep: Retention) {
    let live = owner::records(home).filter(|record| record.owner.process.is_alive());
    let live: Vec<_> = live.map(|record| record.task.folder(home)).collect();
    let mut tasks: Vec<_> = files::entries(&home.tasks())
        .filter_map(|task| Some((last_used(&task)?, task)))
        .collect();
    tasks.sort_by_key(|(used, _)| Reverse(*used));
    let too_old = Duration::from_secs(keep.days * 24 * 3600);
    let mut profiles = 0;
    let expired = tasks.iter().filter(|(used, task)| {
        let has_profile = task.join("profile").exists();
        profiles += usize::from(has_profile);
        let is_old = used.elapsed().is_ok_and(|age| age > too_old);
        (is_old || (has_profile && profiles > keep.profiles)) && !live.contains(task)
    });
    expired.take(AT_A_TIME).for_each(|(_, task)| discard(task));
}

/// Removes a task's folder, but for its downloads.
pub fn discard(task: &Path) {
    // An owner whose record is damaged looks dead, but its browser still holds this lock.
    let lock = task.join("profile.lock");
    if lock.exists() && !matches!(files::Lock::try_take(&lock), Ok(Some(_))) {
        return;
    }
    for path in disposable(task) {
        let _ = files::remove(&path);
    }
    let _ = std::fs::remove_dir(task.join("downloads"));
    let _ = std::fs::remove_dir(task);
}

fn disposable(task: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    files::entries(task).filter(|path| !path.ends_with("downloads"))
}

/// `None` for a task that holds nothing to prune.
fn last_used(task: &Path) -> Option<SystemTime> {
    disposable(task)
        .filter_map(|path| path.symlink_metadata().ok()?.modified().ok())
        .max()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::os::process::Process;
    use crate::state::owner::{Harness, Owner, Task};

    #[test]
    fn old_and_surplus_tasks_go_but_downloads_and_live_tasks_stay() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let owner = Owner {
            harness: Harness::Pi,
            process: Process::current().unwrap(),
            session: None,
        };
        let task = |name, days: u64| {
            let task = Task::of(&owner, None, Some(name));
            let profile = task.folder(&home).join("profile");
            files::private_dir(&profile).unwrap();
            let used = SystemTime::now() - Duration::from_secs(days * 24 * 3600);
            std::fs::File::open(&profile)
                .unwrap()
                .set_modified(used)
                .unwrap();
            (task, profile)
        };
        let tasks = [
            task("new", 0),
            task("surplus", 1),
            task("old", 30),
            task("live", 40),
        ];
        let download = tasks[2].0.folder(&home).join("downloads/report.csv");
        files::write_atomic(&download, b"kept").unwrap();
        owner.record(&home, &tasks[3].0).unwrap();

        prune(
            &home,
            Retention {
                days: 14,
                profiles: 1,
            },
        );
        assert_eq!(
            tasks.map(|(_, profile)| profile.exists()),
            [true, false, false, true]
        );
        assert!(download.exists());
    }
}
