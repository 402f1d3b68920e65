//! A shim exits 0 whatever it is given, because any other status can cost the user their prompt.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Stdio;

use aus_core::os::budget::Budget;
use aus_core::os::command;
use aus_rig::{PATIENCE, Sandbox, binary};
use aus_shims::bundle::BINARIES;
use serde_json::{Value, json};

fn shims() -> impl Iterator<Item = &'static str> {
    BINARIES
        .iter()
        .copied()
        .filter(|name| !["aus", "aus-launcher"].contains(name))
}

/// An event with the members that any of the shims reads.
fn event() -> Value {
    json!({
        "session_id": "s", "source": "startup", "prompt": "hi", "background_tasks": [], "transcript_path": "/nowhere.jsonl",
        "hook_event_name": "SubagentStop", "agent_id": "a",
        "tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": {"stdout": "ok"},
        "harness": "pi", "caller": {"session": "s"}, "result": {"tool": "bash", "content": [{"type": "text", "text": "ok"}]},
    })
}

/// Runs every shim on a file, and returns what each printed.
#[track_caller]
fn run_all(sandbox: &Sandbox, input: &Path) -> Vec<String> {
    let run = |shim| {
        let mut command = sandbox.command(binary(shim));
        command
            .arg("--an-argument-from-a-later-version")
            .stdin(File::open(input).unwrap());
        let output = command::output(&mut command, &Budget::of(PATIENCE)).unwrap();
        assert!(
            output.status.success() && !output.stderr.contains("panicked"),
            "{shim}: {output:?}"
        );
        assert!(
            output.stdout.is_empty() || serde_json::from_str::<Value>(&output.stdout).is_ok(),
            "{shim}: {output:?}"
        );
        output.stdout
    };
    shims().map(run).collect()
}

#[test]
fn empty_huge_or_malformed_input_gets_silence() {
    let sandbox = Sandbox::new();
    let path = sandbox.root().join("event");
    let inputs = [
        vec![],
        b"{\"prompt\":".to_vec(),
        b"\xff\0\xfe".to_vec(),
        vec![b'['; 1 << 20],
        vec![b'x'; 70 << 20],
    ];
    for input in inputs {
        std::fs::write(&path, input).unwrap();
        assert_eq!(run_all(&sandbox, &path).concat(), "");
    }
}

#[test]
fn a_failure_is_logged_privately_without_the_event_and_doctor_shows_it() {
    let sandbox = Sandbox::new();
    let (path, log) = (
        sandbox.root().join("event"),
        sandbox.suite_home().path().join("aus.log"),
    );
    std::fs::write(&path, event().to_string()).unwrap();
    run_all(&sandbox, &path);
    let before = std::fs::read_to_string(&log).unwrap_or_default();
    assert_eq!(before, "", "a good event leaves no warning");

    std::fs::write(&path, r#""hunter2""#).unwrap();
    run_all(&sandbox, &path);
    let text = std::fs::read_to_string(&log).unwrap();
    assert!(text.contains("an event was not handled: invalid type"));
    assert!(!text.contains("hunter2"), "{text}");
    assert_eq!(log.metadata().unwrap().mode() & 0o777, 0o600);

    let mut doctor = sandbox.command(binary("aus"));
    let report = command::output(doctor.arg("doctor"), &Budget::of(PATIENCE)).unwrap();
    assert!(
        report.stdout.contains(text.lines().last().unwrap()),
        "{report:?}"
    );
}

#[test]
fn members_of_any_type_are_survived() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(2));
    let path = sandbox.root().join("event");
    let odd = [
        Value::Null,
        json!(7),
        json!(""),
        json!([]),
        json!([null, {"type": 1}]),
        json!({}),
        json!("../\0"),
    ];
    for _ in 0..25 {
        let mut event = event();
        for value in event.as_object_mut().unwrap().values_mut() {
            if random.usize(..5) == 0 {
                *value = odd[random.usize(..odd.len())].clone();
            }
        }
        std::fs::write(&path, event.to_string()).unwrap();
        run_all(&sandbox, &path);
    }
}

#[test]
fn a_home_that_cannot_be_used_and_a_closed_stdout_are_survived() {
    let mut sandbox = Sandbox::new();
    let path = sandbox.root().join("event");
    std::fs::write(&path, event().to_string()).unwrap();
    for shim in shims() {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = sandbox.command(binary(shim));
        let status = command
            .stdin(File::open(&path).unwrap())
            .stdout(closed)
            .stderr(Stdio::null())
            .status();
        assert!(status.unwrap().success(), "{shim}");
    }
    for home in [Path::new("relative"), &path.join("under a file")] {
        sandbox.set_env("AGENT_UPGRADE_HOME", home);
        run_all(&sandbox, &path);
    }
}
