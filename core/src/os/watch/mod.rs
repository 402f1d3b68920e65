//! Wakes a thread when the names in a folder change. What changed is the caller's to find out.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod os;

pub use self::os::Watch;

#[cfg(test)]
mod tests {
    use std::os::fd::AsFd;
    use std::time::Duration;

    use super::Watch;
    use crate::os::budget::Budget;

    #[test]
    fn a_new_or_removed_name_wakes_it_and_a_write_does_not() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a");
        let mut watch = Watch::new().unwrap();
        watch.add(folder.path()).unwrap();
        let was_woken = || {
            let woken = Budget::of(Duration::ZERO).readable(watch.as_fd()).is_ok();
            watch.clear();
            woken
        };
        assert!(!was_woken());
        std::fs::write(&file, "new").unwrap();
        assert!(was_woken());
        std::fs::write(&file, "changed").unwrap();
        assert!(!was_woken());
        std::fs::remove_file(&file).unwrap();
        assert!(was_woken());
    }
}
