//! Which input counts as the person's, and so wakes a browser that waits for them.

use std::os::fd::AsFd;
use std::path::PathBuf;

use aus_core::browser::handoff::lease;
use aus_core::os::budget::Budget;
use aus_core::os::files::Lock;
use aus_core::state::owner;
use aus_rig::harness::{Agent, Harness};
use aus_rig::{Display, PATIENCE, Sandbox, eventually};
use nix::sys::inotify::{AddWatchFlags, InitFlags, Inotify};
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

/// Releases the lease while whatever `begin` starts is waiting for the lock.
fn release_meanwhile(sandbox: &Sandbox, begin: impl FnOnce()) -> PathBuf {
    let home = sandbox.suite_home();
    let owner = owner::records(&home).next().unwrap().owner;
    let path = owner.folder(&home).join("browser.lock");
    let _lock = Lock::take(&path, &Budget::of(PATIENCE)).unwrap();
    let attempts = Inotify::init(InitFlags::IN_CLOEXEC).unwrap();
    attempts.add_watch(&path, AddWatchFlags::IN_OPEN).unwrap();
    begin();
    Budget::of(PATIENCE).readable(attempts.as_fd()).unwrap();
    let lease = lease::path(&home, &owner);
    std::fs::remove_file(&lease).unwrap();
    lease
}

#[test]
fn a_released_lease_comes_back_neither_by_waiting_nor_by_a_prompt() {
    with_page_handed_over(Harness::Claude, |sandbox, mut agent| {
        let lease = release_meanwhile(sandbox, || {
            agent.start_call("agent_browser_auth", json!({"action": "wait"}));
        });
        assert_has(&agent.result().text, "No handoff is waiting");
        assert!(!lease.exists());

        agent.call("agent_browser_auth", json!({"action": "start"}));
        agent.finish();
        release_meanwhile(sandbox, || {
            let text = agent.begin("Done");
            agent.steer(&text);
        });
        assert!(!agent.hear().news().contains("left to the person"));
        assert!(!lease.exists());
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
fn a_scheduled_prompt_does_not() {
    with_page_handed_over(Harness::Claude, |_, mut agent| {
        let mut later = agent.another();
        let job = json!({"cron": "* * * * *", "prompt": later.begin("Check the queue"), "recurring": false});
        agent.call("CronCreate", job);
        agent.finish();
        let scheduled = later.hear().news();
        assert!(!scheduled.contains(GOAL), "{scheduled}");
        later.say("Checked.");
        agent.wait_turn_end();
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
