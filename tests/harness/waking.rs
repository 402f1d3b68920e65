//! Which input counts as the person's, and so wakes a browser that waits for them.

use aus_rig::harness::{Agent, Harness};
use aus_rig::{Display, Sandbox, eventually};
use serde_json::json;

use crate::world::{self, assert_has};

const GOAL: &str = "<resume-goal>";

in_every_harness!(words_sent_during_a_turn_wake_it);

/// Runs a test in a turn whose agent has just left a page to the person.
fn with_page_handed_over(harness: Harness, test: impl FnOnce(&Sandbox, Agent)) {
    let (display, shop) = (Display::start(), world::shop());
    let sandbox = world::sandbox()
        .env("AUS_BROWSER_VISIBLE", "1")
        .on(&display)
        .with_programs(&["sleep"]);
    let mut agent = Agent::start(harness, &sandbox);
    agent.prompt("Order a kettle");
    world::half_fill(&mut agent, &shop, "kettle");
    agent.call(
        "agent_browser_auth",
        json!({"action": "start", "goal": "place the order"}),
    );
    test(&sandbox, agent);
}

fn words_sent_during_a_turn_wake_it(harness: Harness) {
    with_page_handed_over(harness, |_, mut agent| {
        agent.steer("I have done my part");
        eventually("the model hears the goal", || {
            agent.shell("true");
            agent.hear().text().contains(GOAL)
        });
    });
}

#[test]
fn a_task_notification_does_not() {
    with_page_handed_over(Harness::Claude, |sandbox, mut agent| {
        let command = "until [ -e go ]; do sleep 0.1; done";
        agent.call(
            "Bash",
            json!({"command": command, "run_in_background": true}),
        );
        agent.finish();
        std::fs::write(sandbox.project().join("go"), "").unwrap();
        let notice = agent.hear().news();
        assert!(
            notice.contains("<task-notification>") && !notice.contains(GOAL),
            "{notice}"
        );
        agent.finish();
        assert_has(&agent.prompt("Done").news(), GOAL);
    });
}

#[test]
fn a_dsh_session_that_was_left_a_notice_can_be_resumed() {
    with_page_handed_over(Harness::Dsh, |sandbox, mut agent| {
        agent.finish();
        agent.wait_shown("notice: ");
        assert_has(&agent.prompt("Done").news(), GOAL);
        agent.finish();
        eventually("the second notice is shown", || {
            agent.shown().matches("notice: ").count() == 2
        });
        agent.quit();
        sandbox.wait_no_processes();
        let mut resumed = Agent::launch(Harness::Dsh, sandbox)
            .resume(agent.session())
            .start();
        let history = resumed.prompt("Go on").text();
        assert!(
            history.contains("Order a kettle") && history.contains(GOAL),
            "{history}"
        );
        resumed.finish();
    });
}
