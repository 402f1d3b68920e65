//! The patched copy of the real binaries, and the cache that holds it.

use std::fs;
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use aus_core::os::budget::Budget;
use aus_core::os::{command, files};
use aus_rig::{PATIENCE, Sandbox, tools};
use aus_runtime_patch::{Cache, Error, Unexpected, changes, patched_copy};
use memchr::memmem;

use crate::layouts::{small_elf, universal};

const PACKAGES: [&str; 2] = ["agent-browser", "agent-browser-min"];

fn stock(package: &str, platform: &str) -> PathBuf {
    tools::path(&format!(
        "main/node_modules/{package}/bin/agent-browser-{platform}"
    ))
}

/// `valid`, `invalid` or `unsigned` for each slice, from the independent verifier.
pub fn signatures(file: &Path) -> String {
    let mut python = command::clean(tools::system("python3"), &[]);
    let verify = python
        .args(["-c", include_str!("verify_signature.py")])
        .arg(file);
    command::run(verify, &Budget::of(PATIENCE))
        .unwrap()
        .trim()
        .to_owned()
}

fn count(bytes: &[u8], text: &str) -> usize {
    memmem::find_iter(bytes, text).count()
}

#[test]
fn every_real_binary_changes_only_in_its_marker_and_one_page_hash() {
    let (cache, change) = (tempfile::tempdir().unwrap(), &changes().select_in_place);
    for package in PACKAGES {
        for (platform, signature) in [
            ("darwin-arm64", Some("valid")),
            ("darwin-x64", Some("unsigned")),
            ("linux-x64", None),
            ("linux-arm64", None),
            ("linux-musl-x64", None),
            ("linux-musl-arm64", None),
        ] {
            let source = stock(package, platform);
            let copy = patched_copy(&source, cache.path()).unwrap();
            let (before, after) = (fs::read(&source).unwrap(), fs::read(&copy).unwrap());
            let at = memmem::find(&before, change.marker.as_bytes()).unwrap();
            let end = at + change.marker.len();
            assert!(
                before.len() == after.len() && before[..at] == after[..at],
                "{package} {platform}"
            );
            assert_eq!(&after[at..end], change.replacement.as_bytes());

            let blocks = before[end..]
                .chunks(4096)
                .zip(after[end..].chunks(4096))
                .filter(|(old, new)| old != new);
            let others = blocks
                .flat_map(|(old, new)| old.iter().zip(new))
                .filter(|(old, new)| old != new)
                .count();
            assert!(
                others <= if signature == Some("valid") { 32 } else { 0 },
                "{package} {platform}: {others}"
            );
            if let Some(signature) = signature {
                assert_eq!(signatures(&copy), signature, "{package} {platform}");
            }
        }
    }
}

#[test]
fn the_verifier_notices_a_patch_that_was_not_signed() {
    let folder = tempfile::tempdir().unwrap();
    let (mut bytes, file) = (
        fs::read(stock(PACKAGES[0], "darwin-arm64")).unwrap(),
        folder.path().join("unsigned"),
    );
    let at = memmem::find(&bytes, changes().select_in_place.marker.as_bytes()).unwrap();
    bytes[at - 1] ^= 1;
    fs::write(&file, bytes).unwrap();
    assert_eq!(signatures(&file), "invalid");
    let refused = patched_copy(&file, folder.path());
    assert!(
        matches!(
            refused,
            Err(Error::Refused {
                cause: Unexpected::Tampered,
                ..
            })
        ),
        "{refused:?}"
    );
}

#[test]
fn a_universal_binary_is_patched_in_each_slice() {
    let (folder, change) = (tempfile::tempdir().unwrap(), &changes().select_in_place);
    for package in PACKAGES {
        let source = folder.path().join(package);
        let slices = ["darwin-x64", "darwin-arm64"]
            .map(|platform| fs::read(stock(package, platform)).unwrap());
        fs::write(&source, universal(&slices)).unwrap();
        let copy = patched_copy(&source, folder.path()).unwrap();
        let bytes = fs::read(&copy).unwrap();
        assert_eq!(
            (
                count(&bytes, &change.marker),
                count(&bytes, &change.replacement)
            ),
            (0, 2)
        );
        assert_eq!(signatures(&copy), "unsigned valid");
    }
}

#[test]
fn the_copy_for_this_machine_runs() {
    let system = if cfg!(target_os = "macos") {
        "darwin"
    } else {
        "linux"
    };
    let cpu = if cfg!(target_arch = "aarch64") {
        "arm64"
    } else {
        "x64"
    };
    let sandbox = Sandbox::new();
    for package in PACKAGES {
        let source = stock(package, &format!("{system}-{cpu}"));
        let copy = patched_copy(&source, sandbox.root()).unwrap();
        // Another test's child may hold the new file open between its fork and its exec.
        let version = |program: &Path| {
            command::run(
                sandbox.command(program).arg("--version"),
                &Budget::of(PATIENCE),
            )
        };
        assert_eq!(
            aus_rig::eventually_some("the copy runs", || version(&copy).ok()),
            version(&source).unwrap()
        );
    }
}

#[test]
fn other_files_are_refused_with_the_cure_and_nothing_is_written() {
    let cache = tempfile::tempdir().unwrap();
    for source in [
        tools::path("main/node_modules/agent-browser/bin/agent-browser.js"),
        stock(PACKAGES[0], "win32-x64.exe"),
    ] {
        let error = patched_copy(&source, cache.path()).unwrap_err().to_string();
        assert!(
            error.contains("not a native") && error.contains("AUS_BROWSER_PREVENT_FOCUS=0"),
            "{error}"
        );
    }
    assert_eq!(files::entries(cache.path()).count(), 0);
}

/// A folder with a small executable in it, and that executable.
fn small_source() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("source");
    fs::write(&source, small_elf(b"one")).unwrap();
    (folder, source)
}

#[test]
fn concurrent_first_uses_get_one_file_that_is_never_replaced() {
    let (folder, source) = small_source();
    let first_use = || {
        let copy = patched_copy(&source, &folder.path().join("cache")).unwrap();
        (copy.metadata().unwrap().ino(), copy)
    };
    let copies = std::thread::scope(|scope| {
        [(); 8]
            .map(|()| scope.spawn(first_use))
            .map(|it| it.join().unwrap())
    });
    assert!(copies.iter().all(|copy| *copy == copies[0]), "{copies:?}");
    assert_eq!(files::entries(copies[0].1.parent().unwrap()).count(), 1);
}

#[test]
fn a_damaged_copy_is_rebuilt() {
    let (folder, source) = small_source();
    let copy = patched_copy(&source, folder.path()).unwrap();
    let good = fs::read(&copy).unwrap();
    let damages: [&dyn Fn(); 4] = [
        &|| {
            fs::File::options()
                .write(true)
                .open(&copy)
                .unwrap()
                .write_all_at(b"x", 30)
                .unwrap();
        },
        &|| fs::write(&copy, b"").unwrap(),
        &|| fs::set_permissions(&copy, fs::Permissions::from_mode(0o600)).unwrap(),
        &|| fs::remove_dir_all(copy.parent().unwrap()).unwrap(),
    ];
    for damage in damages {
        // File times advance in ticks of a few milliseconds.
        std::thread::sleep(std::time::Duration::from_millis(20));
        damage();
        assert_eq!(patched_copy(&source, folder.path()).unwrap(), copy);
        assert_eq!(
            (
                fs::read(&copy).unwrap(),
                copy.metadata().unwrap().mode() & 0o777
            ),
            (good.clone(), 0o700)
        );
    }
}

#[test]
fn a_changed_source_gets_another_copy() {
    let (folder, source) = small_source();
    let first = patched_copy(&source, folder.path()).unwrap();
    fs::write(&source, small_elf(b"another")).unwrap();
    assert_ne!(patched_copy(&source, folder.path()).unwrap(), first);
}

#[cfg(target_os = "linux")]
#[test]
fn the_warm_path_reads_neither_binary() {
    let bytes_read = || -> u64 {
        let counters = fs::read_to_string("/proc/thread-self/io").unwrap();
        counters.split_whitespace().nth(1).unwrap().parse().unwrap()
    };
    let cache = tempfile::tempdir().unwrap();
    let cold = patched_copy(&tools::agent_browser(), cache.path()).unwrap();
    let before = bytes_read();
    assert_eq!(
        patched_copy(&tools::agent_browser(), cache.path()).unwrap(),
        cold
    );
    assert!(bytes_read() - before < 4096);
}

#[test]
fn a_signed_copy_is_kept_only_once_codesign_accepts_it() {
    let sandbox = Sandbox::new();
    let (source, folder) = (
        stock(PACKAGES[1], "darwin-arm64"),
        sandbox.root().join("cache"),
    );
    let codesign = sandbox.script(
        "codesign",
        "#!/bin/sh\necho 'invalid signature' >&2; exit 1\n",
    );
    let cache = Cache {
        folder: &folder,
        codesign: Some(&codesign),
    };
    assert!(
        cache
            .patched_copy(&source)
            .unwrap_err()
            .to_string()
            .contains("invalid signature")
    );
    assert_eq!(
        files::entries(&folder)
            .flat_map(|hash| files::entries(&hash))
            .count(),
        0
    );
    cache
        .patched_copy(&stock(PACKAGES[1], "darwin-x64"))
        .expect("an unsigned binary has nothing to verify");

    sandbox.script(
        "codesign",
        "#!/bin/sh\necho \"$1 $2 $3 $4\" >>\"$0.log\"; test -x \"$5\"\n",
    );
    assert_eq!(
        cache.patched_copy(&source).unwrap(),
        cache.patched_copy(&source).unwrap()
    );
    assert_eq!(
        fs::read_to_string(codesign.with_extension("log")).unwrap(),
        "--verify --strict --architecture arm64\n"
    );
}
