//! Where one process hosts several sessions, each is an owner.

use aus_rig::harness::{Agent, Harness};
use serde_json::json;

use crate::world;

in_harnesses!([dsh, opencode, codex]: two_sessions_in_one_process_stay_apart);

fn two_sessions_in_one_process_stay_apart(harness: Harness) {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let mut a = Agent::start(harness, &sandbox);
    let mut b = a.another_session();
    a.prompt("Sign in");
    world::remember(&mut a, &shop);
    let first = world::the_browser(&sandbox);
    a.start_call(
        "agent_browser",
        json!({"commands": [["open", shop.url("/hang")]]}),
    );
    shop.wait_for("/hang");

    b.prompt("Browse meanwhile");
    assert!(!world::is_known(&mut b, &shop));
    world::half_fill(&mut b, &shop, "kettle");
    a.interrupt();
    world::wait_gone(first);
    world::assert_holds(&mut b, "kettle");
    assert_eq!(sandbox.processes_with("serve --harness").len(), 1);

    b.quit();
    sandbox.wait_no_processes();
}
