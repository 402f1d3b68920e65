//! A run that is killed at any step is completed, or undone, by the next.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use aus_rig::tools;

use crate::machine::{Machine, assert_has};

fn machine() -> Machine {
    let mut machine = Machine::with_all();
    machine.serve_chrome("1.0");
    machine
        .sandbox
        .set_env("AUS_AGENT_BROWSER_PATH", tools::agent_browser());
    machine
}

const INSTALL: &str = "install --yes --capability browser --dsh-profile web";

#[track_caller]
fn assert_completed_by_next_run(machine: &Machine) {
    machine.ok(INSTALL);
    assert_has(&machine.ok("install --dry-run"), "All is up to date.");
}

/// The worst moment: another program has made its change, and the ledger has not heard.
#[test]
fn a_kill_after_each_program_that_it_runs_is_recovered() {
    let machine = machine();
    let fuse = machine.root().join("fuse");
    for name in ["claude", "pi", "dsh", "curl", "unzip"] {
        let real = fs::read_link(machine.bin().join(name)).unwrap();
        let script = format!(
            "#!/bin/sh\n'{}' \"$@\"\nstatus=$?\n[ \"$1\" = --version ] && exit $status\n\
             read left <'{fuse}'\necho $((left - 1)) >'{fuse}'\n[ $left = 0 ] && kill -9 $PPID\nexit $status\n",
            real.display(),
            fuse = fuse.display()
        );
        machine.script(name, &script);
    }
    let killed_at = |call: usize, words: &str| {
        fs::write(&fuse, format!("{call}\n")).unwrap();
        let killed = machine.try_aus(words).status.signal() == Some(9);
        fs::write(&fuse, "-1\n").unwrap();
        killed
    };
    let before = machine.tree();
    let mut call = 0;
    while killed_at(call, INSTALL) {
        // Half of the runs are completed first; the others are undone from where they stopped.
        if call % 2 == 0 {
            assert_completed_by_next_run(&machine);
        }
        machine.ok("uninstall --yes");
        machine.assert_unchanged(&before);
        call += 1;
    }
    assert!(call >= 8, "only {call} programs ran");
    assert!(killed_at(0, "uninstall --yes"));
    machine.ok("uninstall --yes");
    machine.assert_unchanged(&before);
}

/// Each run is killed as it reports its first step, so that together they stop at the start of every step.
#[test]
fn a_kill_as_each_step_begins_is_recovered() {
    let machine = machine();
    let before = machine.tree();
    for words in [INSTALL, "uninstall --yes"] {
        let mut kills = 0;
        while machine.json(&words.replace("--yes", "--dry-run"))["plan"]["steps"]
            .as_array()
            .unwrap()
            .len()
            > 2
        {
            let mut aus = machine
                .aus(&words.split(' ').collect::<Vec<_>>())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
            let lines = BufReader::new(aus.stdout.take().unwrap())
                .lines()
                .map(Result::unwrap);
            assert!(
                lines
                    .into_iter()
                    .any(|line| line.contains('✓') && !line.contains("Close"))
            );
            aus.kill().unwrap();
            aus.wait().unwrap();
            machine.wait_no_processes();
            kills += 1;
            assert!(kills < 20, "the runs make no progress");
        }
        if words == INSTALL {
            assert_completed_by_next_run(&machine);
            machine.ok("doctor");
        }
    }
    machine.ok("uninstall --yes");
    machine.assert_unchanged(&before);
}
