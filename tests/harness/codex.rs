//! What is particular to Codex: hooks that wait for trust, one environment for every window, and its results.

use aus_rig::harness::{Agent, Harness};
use aus_rig::{Display, Sandbox};
use serde_json::json;

use crate::world::{self, assert_has};

#[test]
fn without_trusted_hooks_the_browser_closes_when_idle_and_when_codex_ends() {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let mut agent = Agent::launch(Harness::Codex, &sandbox).untrusted().start();
    sandbox.policy(&json!({"browser": {"idle_seconds": 1}}));
    agent.prompt("Browse");
    assert_has(&agent.browse(json!([["open", shop.url("/")]])), "Shop");
    agent.finish();
    world::wait_no_browser(&sandbox);

    sandbox.policy(&json!({}));
    agent.prompt("Again");
    world::half_fill(&mut agent, &shop, "kettle");
    agent.call(
        "agent_browser_privileged",
        json!({"commands": [["eval", "1"]]}),
    );
    assert_eq!(agent.asked().len(), 1);
    agent.finish();
    assert!(world::the_browser(&sandbox).is_alive(), "no hook has run");
    agent.quit();
    sandbox.wait_no_processes();
}

#[test]
fn without_trusted_hooks_a_login_still_waits_for_the_person() {
    let (display, shop) = (Display::start(), world::shop());
    let sandbox = Sandbox::new().with_browser().on(&display);
    sandbox.policy(&json!({"browser": {"idle_seconds": 1}}));
    shop.page(
        "/login",
        "<form><input name=user><input type=password><button>Sign in</button></form>",
    );
    let mut agent = Agent::launch(Harness::Codex, &sandbox).untrusted().start();
    agent.prompt("Sign in");
    agent.browse(json!([["open", shop.url("/login")]]));
    agent.finish();
    aus_rig::eventually("the handoff begins", || {
        world::status(&sandbox)["owners"][0]["browser"]["login_expires"].is_u64()
    });
    agent.prompt("Go on as you are");
    let taken = agent.call("agent_browser_auth", json!({"action": "success"}));
    assert_has(&taken.text, "yours again");
}

#[test]
fn the_first_windows_task_is_not_every_windows() {
    let (sandbox, shop) = (world::sandbox().env("AUS_TASK_ID", "ticket"), world::shop());
    let mut first = Agent::start(Harness::Codex, &sandbox);
    first.prompt("Sign in");
    world::remember(&mut first, &shop);
    first.finish();
    let mut second = first.another_session();
    second.prompt("Something else");
    assert!(!world::is_known(&mut second, &shop));
}

#[test]
fn a_long_result_is_left_as_codex_made_it() {
    let sandbox = Sandbox::new();
    let mut agent = Agent::start(Harness::Codex, &sandbox);
    let log = world::test_run(&sandbox, 280, 3);
    agent.prompt("Run the tests");
    let seen = agent.shell("run-tests");
    assert!(log.len() > 8000 && seen.contains(log.trim_end()), "{seen}");
    assert_has(&seen, "code 3");
}

#[test]
fn its_hooks_run_from_a_home_whose_name_means_something_to_a_shell() {
    let (mut sandbox, shop) = (Sandbox::new().with_browser().headless(), world::shop());
    sandbox.set_env(
        "AGENT_UPGRADE_HOME",
        sandbox.home().join("it's \"my\" $suite `x`"),
    );
    let mut agent = Agent::start(Harness::Codex, &sandbox);
    agent.prompt("Browse");
    world::half_fill(&mut agent, &shop, "kettle");
    let browser = world::the_browser(&sandbox);
    agent.finish();
    assert!(!browser.is_alive());
}

#[test]
fn its_default_model_browses_and_is_asked_about_from_code_mode() {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let launch = Agent::launch(Harness::Codex, &sandbox);
    let mut agent = launch.args(&["-c", "model='gpt-6.3-astra'"]).start();
    agent.approve(true);
    agent.prompt("Run a script");
    let arguments = json!({"commands": [["open", shop.url("/")], ["eval", "'ran ' + 6 * 7"]]});
    let code = format!(
        "// @exec: {{\"yield_time_ms\": 100000}}\ntext(await tools.mcp__aus__agent_browser_privileged({arguments}))"
    );
    assert_has(&agent.call("exec", code.into()).text, "ran 42");
    assert_eq!(agent.asked().len(), 1);
    agent.finish();
    world::wait_no_browser(&sandbox);
}
