//! Approval equivalence: one table of actions has the same classes and outcomes in every harness.

use aus_core::policy::Class;
use aus_core::policy::audit::{self, Outcome};
use aus_rig::harness::{Agent, Harness};
use aus_rig::{Sandbox, Site};
use serde_json::{Value, json};

use crate::world::{self, assert_has};

const PLAIN: &str = "agent_browser";
const PRIVILEGED: &str = "agent_browser_privileged";

in_every_harness!(
    an_action_has_one_class_and_outcome,
    with_nobody_to_ask_only_the_user_can_allow,
    a_mistake_in_the_policy_is_shown_and_loosens_nothing,
);

in_harnesses!([opencode, codex]: the_privileged_tool_is_no_way_around_the_other_ones_rules);

fn commands(command: &Value) -> Value {
    json!({"commands": [command]})
}

/// Runs a script, and returns whether it ran and what the model was told.
fn evaluate(agent: &mut Agent) -> (bool, String) {
    agent.call(PRIVILEGED, commands(&json!(["eval", "'ran ' + 6 * 7"])));
    let told = agent.hear().news();
    (told.contains("ran 42"), told)
}

fn table(sandbox: &Sandbox, shop: &Site) -> Vec<(Value, Class)> {
    let (file, outside) = (
        sandbox.project().join("note.txt"),
        sandbox.root().join("outside.png"),
    );
    std::fs::write(&file, "a note").unwrap();
    vec![
        (json!(["open", shop.url("/")]), Class::Interact),
        (json!(["snapshot"]), Class::Observe),
        (json!(["fill", "#item", "kettle"]), Class::Interact),
        (json!(["eval", "document.title"]), Class::Privileged),
        (json!(["wait", "--fn", "true"]), Class::Privileged),
        (json!(["upload", "#file", file]), Class::Privileged),
        (json!(["cookies"]), Class::Privileged),
        (json!(["storage", "local"]), Class::Privileged),
        (json!(["screenshot", outside]), Class::Privileged),
        (
            json!(["open", format!("file://{}", file.display())]),
            Class::Privileged,
        ),
        (
            json!(["connect", shop.port().to_string()]),
            Class::Forbidden,
        ),
    ]
}

fn an_action_has_one_class_and_outcome(harness: Harness) {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let log = || audit::recent(&sandbox.suite_home(), 1000);
    let mut agent = Agent::start(harness, &sandbox);
    agent.prompt("Try everything");
    for (command, class) in table(&sandbox, &shop) {
        // Returns how often the person was asked, and the class and outcome of each action logged.
        let mut attempt = |tool: &str, approve: bool| {
            let (asked, logged) = (agent.asked().len(), log().len());
            agent.approve(approve);
            agent.call(tool, commands(&command));
            let logged: Vec<_> = log()[logged..]
                .iter()
                .map(|line| (line.class, line.outcome))
                .collect();
            (agent.asked().len() - asked, logged)
        };
        let everyday = if class < Class::Privileged {
            Outcome::Done
        } else {
            Outcome::Denied
        };
        assert_eq!(
            attempt(PLAIN, true),
            (0, vec![(class, everyday)]),
            "{command}"
        );
        if class == Class::Privileged {
            let (asked, declined) = attempt(PRIVILEGED, false);
            // Claude Code asks before it sends a call, so a declined one never reaches the log.
            let expected = if harness == Harness::Claude {
                vec![]
            } else {
                vec![(class, Outcome::Denied)]
            };
            assert_eq!((asked, declined), (1, expected), "{command}");
            assert_eq!(
                attempt(PRIVILEGED, true),
                (1, vec![(class, Outcome::Done)]),
                "{command}"
            );
        } else if class == Class::Forbidden {
            assert_eq!(
                attempt(PRIVILEGED, true).1,
                [(class, Outcome::Denied)],
                "{command}"
            );
        }
    }
    assert!(
        agent
            .asked()
            .iter()
            .any(|question| question.contains("document.title")),
        "the person sees the script"
    );

    for arguments in [
        json!({}),
        json!({"commands": [[{"verb": "open"}]]}),
        json!({"commands": [["snapshot"]], "profile": "x"}),
    ] {
        let logged = log().len();
        let told = agent.call(PLAIN, arguments.clone()).text;
        assert!(
            log()[logged..]
                .iter()
                .all(|line| line.outcome != Outcome::Done),
            "{arguments}: {told}"
        );
        assert!(
            told.contains("commands") || told.contains("profile"),
            "{arguments}: {told}"
        );
    }

    // The user's policy speaks before anyone is asked, and an edit holds from the next call.
    let asked = agent.asked().len();
    for (approval, runs) in [("deny", false), ("allow", true)] {
        sandbox.policy(&json!({"approvals": {"browser": approval}}));
        agent.approve(!runs);
        let (ran, told) = evaluate(&mut agent);
        assert_eq!(
            (ran, told.contains("approvals.browser")),
            (runs, !runs),
            "{told}"
        );
        let last = log().pop().unwrap();
        assert_eq!(
            (last.class, last.outcome),
            (
                Class::Privileged,
                if runs { Outcome::Done } else { Outcome::Denied }
            )
        );
    }
    assert_eq!(agent.asked().len(), asked);
}

fn with_nobody_to_ask_only_the_user_can_allow(harness: Harness) {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let mut agent = Agent::launch(harness, &sandbox).unattended().start();
    agent.prompt("Run a script");
    agent.browse(json!([["open", shop.url("/")]]));
    let (ran, told) = evaluate(&mut agent);
    assert!(!ran);
    assert_has(
        &told,
        &format!(
            "approvals.browser in {}",
            sandbox.suite_home().user_policy().display()
        ),
    );
    sandbox.policy(&json!({"approvals": {"browser": "allow"}}));
    assert!(evaluate(&mut agent).0);
}

#[test]
fn full_access_allows_what_the_policy_does_not_deny() {
    for harness in [
        Harness::Claude,
        Harness::Dsh,
        Harness::OpenCode,
        Harness::Codex,
    ] {
        let (sandbox, shop) = (world::sandbox(), world::shop());
        let launch = Agent::launch(harness, &sandbox).unattended();
        let mut agent = match harness {
            // The tests may run as root, for whom Claude Code has this mode only in a sandbox.
            Harness::Claude => launch
                .env("IS_SANDBOX", "1")
                .args(&["--permission-mode", "bypassPermissions"]),
            Harness::OpenCode => launch.env("OPENCODE_PERMISSION", r#"{"*": "allow"}"#),
            Harness::Codex => launch.args(&["--dangerously-bypass-approvals-and-sandbox"]),
            _ => launch.env("DSH_PERMISSION_MODE", "danger-full-access"),
        }
        .start();
        agent.prompt("Run a script");
        agent.browse(json!([["open", shop.url("/")]]));
        assert!(evaluate(&mut agent).0, "{harness:?}");
        sandbox.policy(&json!({"approvals": {"browser": "deny"}}));
        assert!(!evaluate(&mut agent).0, "{harness:?}");
    }
}

fn a_mistake_in_the_policy_is_shown_and_loosens_nothing(harness: Harness) {
    let sandbox = world::sandbox();
    std::fs::write(
        sandbox.suite_home().user_policy(),
        "{\n  \"approvals\": {\"browser\": \"denny\"}\n}",
    )
    .unwrap();
    let mistake = "policy.json line 2: approvals.browser: Expected";
    let mut agent = Agent::start(harness, &sandbox);
    agent.approve(true);
    agent.prompt("Run a script");
    let (ran, told) = evaluate(&mut agent);
    assert!(!ran && agent.asked().is_empty(), "{told}");
    agent.finish();
    agent.wait_shown(mistake);
    assert_has(&sandbox.run(&["status"]).stdout, mistake);
}

fn the_privileged_tool_is_no_way_around_the_other_ones_rules(harness: Harness) {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let mut agent = Agent::start(harness, &sandbox);
    agent.prompt("Browse");
    let told = agent.call(PRIVILEGED, commands(&json!(["open", shop.url("/")])));
    assert_has(&told.text, "send it through agent_browser.");
    assert!(shop.requests_to("/").is_empty());
}
