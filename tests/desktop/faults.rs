//! Sidecars that crash, hang, flood or are not there.

use aus_core::os::process::Signal;
use aus_rig::{Mcp, Sandbox, eventually};
use serde_json::json;

use crate::scripted::{self, reader, received, set, setting};
use crate::{look, read, request};

#[test]
fn a_crash_or_a_flood_fails_one_call_once_and_voids_the_indexes() {
    for (fault, said) in [
        ("crash", "closed"),
        ("flood", "not an answer"),
        ("endless", "longer than"),
    ] {
        let sandbox = scripted::sandbox();
        let mut mcp = reader(&sandbox);
        let error = set(&mut mcp, fault).error();
        assert!(
            error.contains(said) && error.contains("not retried"),
            "{error}"
        );
        sandbox.wait_none_with("sidecar.py");

        let stale = set(&mut mcp, "fine").error();
        assert!(
            stale.contains("indexes are void") && stale.contains("Read the app first"),
            "{stale}"
        );
        assert_eq!(received(&sandbox, "set_value"), 1);
        assert!(!read(&mut mcp, "notes").ok().contains("void"));
        set(&mut mcp, "fine").ok();
    }
}

#[test]
fn stray_lines_and_a_refusal_leave_the_sidecar_running() {
    let sandbox = scripted::sandbox();
    let mut mcp = reader(&sandbox);
    assert!(set(&mut mcp, "chatter").ok().starts_with("App=notes"));
    assert!(
        set(&mut mcp, "refuse")
            .error()
            .starts_with("Cannot set a value")
    );
    set(&mut mcp, "fine").ok();
    assert_eq!(
        (
            received(&sandbox, "initialize"),
            received(&sandbox, "set_value")
        ),
        (1, 3)
    );
}

#[test]
fn a_sidecar_that_died_between_calls_is_replaced() {
    let sandbox = scripted::sandbox();
    let mut mcp = reader(&sandbox);
    sandbox.processes_with("sidecar.py")[0].signal(Signal::SIGKILL);
    sandbox.wait_none_with("sidecar.py");
    assert!(read(&mut mcp, "notes").ok().contains("indexes are void"));
}

#[test]
fn a_hang_meets_the_deadline_and_its_helpers_end_too() {
    let sandbox = scripted::sandbox();
    let mut mcp = reader(&sandbox);
    sandbox.policy(&json!({"desktop": {"call_seconds": 1}}));
    assert!(set(&mut mcp, "hang").error().contains("timed out"));
    sandbox.wait_none_with("sidecar.py");
    sandbox.wait_none_with("sleep");
}

fn hang(sandbox: &Sandbox) -> (Mcp, u64) {
    // Nobody reads the server's messages meanwhile, so it must have nothing to ask.
    sandbox.policy(&json!({"approvals": {"desktop": "allow"}}));
    let mut mcp = reader(sandbox);
    let id = mcp.send("agent_desktop_act", request("set_value", &setting("hang")));
    eventually("the sidecar hangs", || {
        !sandbox.processes_with("sleep").is_empty()
    });
    (mcp, id)
}

#[test]
fn cancelling_stops_the_input_under_way() {
    let sandbox = scripted::sandbox();
    let (mut mcp, id) = hang(&sandbox);
    mcp.cancel(id);
    sandbox.wait_none_with("sleep");
    assert!(read(&mut mcp, "notes").ok().contains("indexes are void"));
}

#[test]
fn the_sidecar_dies_with_its_server() {
    let sandbox = scripted::sandbox();
    reader(&sandbox).kill();
    sandbox.wait_no_processes();

    hang(&sandbox).0.kill();
    let home = sandbox.suite_home();
    // One that hangs while its server is killed is ended by the owner's next event, or by the sweep.
    eventually("the hung sidecar is ended", || {
        aus_core::state::owner::records(&home)
            .for_each(|record| aus_core::desktop::turn_end(&home, &record.owner));
        sandbox.processes().is_empty()
    });
}

#[test]
fn a_hung_sidecar_ends_when_the_client_hangs_up() {
    let sandbox = scripted::sandbox();
    let (mut mcp, _) = hang(&sandbox);
    mcp.close_stdin();
    sandbox.wait_no_processes();
}

#[test]
fn a_missing_sidecar_or_session_fails_only_the_desktop_and_names_the_cure() {
    let sandbox = Sandbox::new();
    let ledger = json!({"setup": {"capabilities": ["desktop", "loop"]}});
    aus_core::os::files::write_json(&sandbox.suite_home().ledger(), &ledger).unwrap();
    let mut mcp = Mcp::start(&sandbox);
    assert!(
        read(&mut mcp, "notes")
            .error()
            .contains("aus install --capability desktop")
    );
    assert!(
        mcp.list()
            .iter()
            .any(|tool| tool["name"] == "agent_upgrade_retrieve")
    );

    let sandbox = scripted::sandbox();
    std::fs::write(
        sandbox.home().join("apps"),
        "Traceback\nModuleNotFoundError: No module named 'gi'",
    )
    .unwrap();
    assert!(
        look(&mut Mcp::start(&sandbox), "list_apps", &json!({}))
            .error()
            .contains("python3-gi")
    );
}

#[test]
fn an_uninstall_ends_the_sidecar_of_an_agent_that_lives_on() {
    let sandbox = scripted::sandbox();
    let mcp = reader(&sandbox);
    assert!(sandbox.run(&["uninstall", "--yes"]).status.success());
    sandbox.wait_none_with("sidecar.py");
    assert!(mcp.process().is_alive());
}
