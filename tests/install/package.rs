//! The main job from a packaged build. `tests/package.sh` makes the packages, deletes their source and runs this.

use aus_core::os::env;
use aus_rig::Display;
use aus_rig::harness::Harness;

use crate::machine::{Machine, read_page, succeed};

#[test]
#[ignore = "tests/package.sh runs it"]
fn a_package_installs_and_claude_browses_with_it_deleted() {
    let package = env::path("AUS_TEST_PACKAGE").unwrap();
    let display = Display::start();
    let mut machine = Machine::with(&[Harness::Claude]);
    machine.sandbox = machine.sandbox.on(&display);
    machine.serve_agent_browser();
    succeed(
        machine
            .command(package.join("aus"))
            .args(["install", "--yes"]),
    );
    std::fs::remove_dir_all(package).unwrap();

    succeed(
        machine
            .command(machine.suite_home().path().join("bin/aus"))
            .arg("doctor"),
    );
    let mut agent = machine.agent(Harness::Claude);
    read_page(&mut agent, &machine.mirror);
    agent.finish();
    machine.wait_none_with("--user-data-dir");
}
