//! One browser job, and one cleanup, whichever harness runs it.

use std::fs;
use std::os::unix::fs::MetadataExt;

use aus_core::os::process::Signal;
use aus_core::policy::audit;
use aus_rig::harness::{Agent, Harness};
use aus_rig::{Display, Sandbox};
use serde_json::json;

use crate::world::{self, assert_has, wait_no_browser, word_after};

in_every_harness!(
    the_job_is_done_and_leaves_nothing,
    a_turn_that_goes_wrong_costs_only_that_turn,
    a_signal_leaves_no_browser,
    cookies_last_for_the_task,
    a_named_task_outlasts_its_conversation,
);

fn the_job_is_done_and_leaves_nothing(harness: Harness) {
    const TYPED: &str = "kettle-5f1c9a";
    let (display, shop) = (Display::start(), world::shop());
    let sandbox = Sandbox::new().with_browser().on(&display);
    let mut agent = Agent::start(harness, &sandbox);

    assert!(
        agent
            .prompt("Order a kettle")
            .tools()
            .iter()
            .any(|tool| tool.ends_with("agent_browser"))
    );
    let page = agent.browse(json!([
        ["open", shop.url("/?coupon=path-5f1c9a")],
        ["snapshot"]
    ]));
    let [field, button] = ["textbox \"Item", "button \"Order\""].map(|element| {
        let line = page
            .lines()
            .find(|line| line.contains(element))
            .unwrap_or_else(|| panic!("{page}"));
        format!("@{}", word_after(line, "ref="))
    });
    assert_has(&display.wmctrl(&["-l"]), "Shop");
    assert_has(
        &agent.browse(json!([
            ["fill", field, TYPED],
            ["click", button],
            ["snapshot"]
        ])),
        "Order 7731 is placed",
    );
    assert_eq!(
        shop.requests_to("/order")[0].body,
        format!("item={TYPED}").as_bytes()
    );
    assert_eq!(
        agent
            .call("agent_browser", json!({"commands": [["screenshot"]]}))
            .images,
        1
    );
    let chrome = world::the_browser(&sandbox);
    assert_has(
        &sandbox.run(&["status"]).stdout,
        &format!("Chrome PID {}", chrome.pid),
    );

    agent.finish();
    assert!(
        matches!(harness, Harness::Dsh | Harness::OpenCode) || !chrome.is_alive(),
        "the browser is gone before the response ends"
    );
    wait_no_browser(&sandbox);
    assert!(agent.asked().is_empty());
    // `opencode serve` can only be ended by a signal.
    assert!(agent.quit().success() || harness == Harness::OpenCode);
    sandbox.wait_no_processes();

    let home = sandbox.suite_home();
    let fill = audit::recent(&home, 50)
        .into_iter()
        .find(|line| line.verb == "fill")
        .unwrap();
    assert_eq!((fill.harness, fill.origin), (harness, Some(shop.url(""))));
    assert_eq!(
        fs::metadata(audit::path(&home)).unwrap().mode() & 0o777,
        0o600
    );
    assert!(
        !fs::read_to_string(audit::path(&home))
            .unwrap()
            .contains("path-5f1c9a")
    );
    // The harness's transcript holds what its model wrote. Nothing of ours may.
    let ours = |file: &_| {
        [home.path(), &home.sockets()]
            .iter()
            .any(|folder| std::path::Path::starts_with(file, folder))
    };
    let leaks: Vec<_> = sandbox
        .files_containing(TYPED)
        .into_iter()
        .filter(|file| ours(file.as_path()))
        .collect();
    assert!(leaks.is_empty(), "{leaks:?}");
}

fn a_turn_that_goes_wrong_costs_only_that_turn(harness: Harness) {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let patient =
        json!({"prewarm": false, "call_seconds": 900, "step_seconds": 900, "settle_seconds": 900});
    sandbox.policy(&json!({"browser": patient}));
    let mut agent = Agent::start(harness, &sandbox);

    agent.prompt("Open the slow page");
    agent.start_call(
        "agent_browser",
        json!({"commands": [["open", shop.url("/hang")]]}),
    );
    shop.wait_for("/hang");
    agent.interrupt();
    wait_no_browser(&sandbox);

    agent.prompt("Never mind");
    world::half_fill(&mut agent, &shop, "toaster");
    for server in sandbox.processes_with("serve --harness") {
        server.signal(Signal::SIGKILL);
    }
    wait_no_browser(&sandbox);
    if harness == Harness::Codex {
        // It starts a new server only for a new session, and sends no event when a turn fails.
        agent.finish();
        agent.clear();
        agent.prompt("Try again");
        world::half_fill(&mut agent, &shop, "blender");
        return;
    }
    world::half_fill(&mut agent, &shop, "blender");

    agent.fail();
    wait_no_browser(&sandbox);
}

fn a_signal_leaves_no_browser(harness: Harness) {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    for signal in [Signal::SIGINT, Signal::SIGHUP, Signal::SIGKILL] {
        let mut agent = match (harness, signal) {
            // Its daemon lets the turn finish first.
            (Harness::Codex, Signal::SIGINT | Signal::SIGHUP) => {
                Agent::launch(harness, &sandbox).unattended().start()
            }
            _ => Agent::start(harness, &sandbox),
        };
        agent.prompt("Browse");
        world::half_fill(&mut agent, &shop, "kettle");
        assert!(agent.process().signal(signal));
        agent.wait_exit();
        sandbox.wait_no_processes();
    }
}

fn cookies_last_for_the_task(harness: Harness) {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let mut agent = Agent::start(harness, &sandbox);
    agent.prompt("Sign in");
    world::remember(&mut agent, &shop);
    agent.finish();
    agent.quit();

    let mut agent = Agent::launch(harness, &sandbox)
        .resume(agent.session())
        .start();
    assert_has(&agent.prompt("Go on").text(), "Sign in");
    assert!(
        world::is_known(&mut agent, &shop),
        "a resumed conversation is the same task"
    );
    agent.finish();

    agent.clear();
    agent.prompt("Something else");
    assert!(
        !world::is_known(&mut agent, &shop),
        "a new conversation is a new task"
    );
}

fn a_named_task_outlasts_its_conversation(harness: Harness) {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    for (task, known) in [
        ("ticket 1", false),
        ("ticket 1", true),
        ("../ticket 2", false),
    ] {
        let mut agent = Agent::launch(harness, &sandbox)
            .unattended()
            .env("AUS_TASK_ID", task)
            .start();
        agent.prompt("Work on the ticket");
        assert_eq!(world::is_known(&mut agent, &shop), known, "{task}");
        world::remember(&mut agent, &shop);
        agent.finish();
        assert!(agent.quit().success());
        sandbox.wait_no_processes();
    }
}

#[test]
fn a_model_that_takes_no_images_gets_the_path() {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    for harness in [Harness::Pi, Harness::Dsh] {
        let mut agent = Agent::launch(harness, &sandbox).text_only().start();
        agent.prompt("Look");
        let reply = agent.call(
            "agent_browser",
            json!({"commands": [["open", shop.url("/")], ["screenshot"]]}),
        );
        assert_eq!(reply.images, 0);
        assert_has(
            &reply.text,
            &sandbox.suite_home().tasks().display().to_string(),
        );
        assert_has(&agent.browse(json!([["get", "title"]])), "Shop");
        agent.finish();
    }
}

#[test]
fn all_harnesses_at_once_never_touch_each_other() {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let mut agents =
        Harness::SUPPORTED.map(|harness| (harness.name(), Agent::start(harness, &sandbox)));
    for (name, agent) in &mut agents {
        agent.prompt("Browse");
        world::half_fill(agent, &shop, &format!("for {name}"));
    }
    let browsers = world::browsers(&sandbox);
    assert_eq!(browsers.len(), agents.len());
    for (ended, browser) in browsers.into_iter().enumerate() {
        for (name, agent) in &mut agents[ended..] {
            world::assert_holds(agent, &format!("for {name}"));
        }
        agents[ended].1.finish();
        world::wait_gone(browser);
        agents[ended].1.quit();
    }
    sandbox.wait_no_processes();
}
