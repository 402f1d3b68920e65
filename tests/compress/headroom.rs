//! The real Headroom, and stand-ins for one that is dead, slow or lying.

use aus_core::compress;
use aus_core::os::budget::Budget;
use aus_core::os::files;
use aus_rig::harness::{Agent, Harness};
use aus_rig::{PATIENCE, Sandbox, tools};
use serde_json::{Value, json};

use crate::{aus, compress, id_in, lines, log, prose, stats};

fn orders() -> Value {
    (0..300).map(|n| json!({"identifier": n, "customer": format!("c{n}"), "status": "paid", "discount": 0.5})).collect()
}

fn patient(sandbox: Sandbox) -> Sandbox {
    sandbox.policy(&json!({"loop": {"headroom_milliseconds": 15_000}}));
    sandbox
}

/// A sandbox in which Headroom's Python is this shell script. Each run leaves its environment in `runs`.
fn standing_in(script: &str) -> Sandbox {
    let sandbox = patient(Sandbox::new().with_programs(&["cat", "sleep", "env"]));
    let runs = sandbox.root().join("runs");
    sandbox.script(
        "python",
        &format!("#!/bin/sh\nenv >>'{}'\n{script}\n", runs.display()),
    );
    let program = sandbox.script("headroom", "#!/bin/sh\n");
    sandbox.env("AUS_HEADROOM_PATH", program)
}

fn runs(sandbox: &Sandbox) -> String {
    std::fs::read_to_string(sandbox.root().join("runs")).unwrap_or_default()
}

#[test]
fn the_real_headroom_writes_records_as_a_table_and_ends() {
    let sandbox = patient(Sandbox::new().with_headroom());
    let original = format!("{:#}", orders());
    let shortened = compress(&sandbox, &original);
    assert!(shortened.contains("c299,0.5,299,paid"), "{shortened:.600}");
    assert_eq!(stats(&sandbox)["by_headroom"], 1);
    assert_eq!(
        aus(&sandbox, &["retrieve", id_in(&shortened)], b""),
        original.as_bytes()
    );
    assert!(sandbox.processes().is_empty() && !sandbox.home().join(".headroom").exists());

    let mixed = json!({"orders": orders(), "numbers": (0..3000).collect::<Vec<_>>()});
    assert!(compress(&sandbox, &format!("{mixed:#}")).contains(&mixed["numbers"].to_string()));
}

#[test]
fn it_starts_only_for_records_and_gets_no_credentials() {
    let sandbox = standing_in("cat").env("ANTHROPIC_API_KEY", "secret");
    let mut claude = Agent::start(Harness::Claude, &sandbox);
    claude.prompt("Hello");
    claude.finish();
    let (numbers, large) = (
        json!((0..3000).collect::<Vec<_>>()),
        json!(vec![orders(); 60]),
    );
    for text in [
        log(400) + &prose(0..200),
        format!("{numbers:#}"),
        format!("{large:#}"),
    ] {
        assert!(compress(&sandbox, &text).contains("retrieve id="));
    }
    assert_eq!(runs(&sandbox), "");

    compress(&sandbox, &orders().to_string());
    let environment = runs(&sandbox);
    assert!(environment.contains("HEADROOM_BEACON=off") && !environment.contains("secret"));
}

#[test]
fn a_failure_or_a_delay_leaves_the_original_and_headroom_is_then_not_asked() {
    let original = format!("{:#}", orders());
    let (dead, slow) = (standing_in("exit 1"), standing_in("exec sleep 600"));
    slow.policy(&json!({"loop": {"headroom_milliseconds": 200}}));
    for sandbox in [dead, slow] {
        assert!(compress(&sandbox, &original) == original);
        sandbox.wait_no_processes();
        let before = runs(&sandbox);
        assert!(compress(&sandbox, &original).contains(&orders().to_string()));
        assert_eq!(runs(&sandbox), before);
    }
}

#[test]
fn a_changed_value_leaves_the_original() {
    let original = format!("{:#}", orders());
    for (ninth, is_taken) in [("paid", true), ("open", false)] {
        let rows = lines(0..300, |n| {
            format!("{n},c{n},{},0.5", if n == 9 { ninth } else { "paid" })
        });
        let table = json!(format!(
            "[300]{{identifier:int,customer:string,status:string,discount:float}}\n{rows}"
        ));
        let sandbox = standing_in(&format!("printf %s '{table}'"));
        assert_eq!(compress(&sandbox, &original) != original, is_taken);
    }
}

#[test]
fn the_checks_do_a_round_trip_and_leave_nothing() {
    let sandbox = standing_in("echo 'No module named headroom' >&2; exit 1");
    let (home, budget) = (sandbox.suite_home(), Budget::of(PATIENCE));
    let before = files::entries(home.path()).count();
    compress::check(&home).unwrap();
    compress::check_headroom(&tools::headroom(), &budget).unwrap();
    let error = compress::check_headroom(&sandbox.bin().join("headroom"), &budget).unwrap_err();
    assert!(
        format!("{error:#}").contains("No module named headroom"),
        "{error:#}"
    );
    assert!(files::entries(home.path()).count() == before && sandbox.processes().is_empty());
}
