//! Commands that fail in the real Claude Code, which itself shows only an excerpt of their start.

use aus_core::compress::held::Miss;
use aus_core::compress::held::status::{self, Status};
use aus_core::os::files;
use aus_core::state::home::Place;
use aus_rig::Sandbox;
use aus_rig::harness::{self, Agent, Harness};
use serde_json::{Value, json};

use crate::{ERROR, id_in, log, prose};

const HOSTS_CUT: &str = "characters truncated] ...";
const CAUSE: &str = "error: the key of the shop is gone";

/// 150 KB whose start is always the same, with [`CAUSE`] in the middle and `ending` as its last line.
fn output(ending: &str) -> String {
    format!("{}{CAUSE}\n{}{ending}\n", prose(0..1500), prose(1500..3000))
}

/// `run NAME CODE` prints the named text and exits with the code.
fn sandbox(texts: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new().with_programs(&["bash", "cat", "mkdir", "sleep", "touch"]);
    let project = sandbox.project();
    for (name, text) in texts {
        std::fs::write(project.join(name), text).unwrap();
    }
    // It waits until the server has its output open, so that no test depends on how busy the machine is.
    let script = format!(
        r#"#!/bin/bash
cat '{}'/"$1"
for _ in {{1..300}}; do
  for held in /proc/[0-9]*/fd/*; do
    if [ "$held" -ef /proc/$$/fd/1 ] && read -r name <"${{held%/fd/*}}/comm" && [ "$name" = aus ]; then exit "$2"; fi
  done
  sleep 0.1
done
exit "$2"
"#,
        project.display()
    );
    sandbox.script("run", &script);
    sandbox
}

fn start(sandbox: &Sandbox) -> Agent {
    let mut claude = Agent::start(Harness::Claude, sandbox);
    claude.prompt("Run it");
    claude
}

fn last_result(claude: &mut Agent) -> Value {
    let messages = claude.hear().body["messages"].as_array().unwrap();
    let blocks = messages
        .iter()
        .filter_map(|it| it["content"].as_array())
        .flatten();
    blocks
        .rev()
        .find(|it| it["type"] == "tool_result")
        .unwrap()
        .clone()
}

#[test]
fn the_model_gets_the_cause_and_the_end_and_the_command_is_untouched() {
    let text = output("3 failed");
    let sandbox = sandbox(&[("a", &text), ("small", &log(150))]);
    let mut claude = Agent::launch(Harness::Claude, &sandbox)
        .args(&["--disallowedTools", "Bash(touch *)"])
        .start();
    claude.prompt("Run it");
    claude.shell("mkdir below && cd below");

    let seen = claude.shell("run a 3");
    assert!(
        seen.starts_with("Exit code 3\n[Shortened by aus") && seen.len() <= 10_000,
        "{seen}"
    );
    assert!(
        seen.contains(CAUSE) && seen.trim_end().ends_with("3 failed"),
        "{seen}"
    );
    assert_eq!(last_result(&mut claude)["is_error"], true);
    assert_eq!(claude.hear().news().matches(CAUSE).count(), 1);
    assert_eq!(sandbox.run(&["retrieve", id_in(&seen)]).stdout, text);
    assert_eq!(status::last(&sandbox.suite_home()), Some(Status::Replacing));

    let small = claude.shell("run small 2");
    assert!(
        small.starts_with("Exit code 2\n") && small.contains(ERROR) && small.len() < 1000,
        "{small}"
    );
    assert!(
        claude
            .shell("run a 0; cat ../a; exit 1")
            .contains(HOSTS_CUT),
        "a read is never ranked"
    );

    assert!(claude.shell("pwd").trim_end().ends_with("/below"));
    claude.shell("touch denied");
    assert!(!sandbox.project().join("below/denied").exists());
    let job = claude
        .call(
            "Bash",
            json!({"command": "run a 0; sleep 600", "run_in_background": true}),
        )
        .text;
    let file = job
        .split_whitespace()
        .find(|word| word.contains(".output"))
        .unwrap()
        .trim_end_matches('.');
    aus_rig::eventually("the job has written its output", || {
        std::fs::read_to_string(file).is_ok_and(|written| written == text)
    });
    assert!(claude.shell("run a 4").contains(CAUSE));
    claude.finish();
}

#[test]
fn a_run_is_not_taken_for_an_earlier_one_even_in_a_new_conversation() {
    let sandbox = sandbox(&[
        ("a", &output("first")),
        ("b", &output("second")),
        ("c", &output("third")),
    ]);
    let mut claude = start(&sandbox);
    claude.shell("run a 0");
    assert!(claude.shell("run b 1").trim_end().ends_with("second"));
    claude.finish();
    claude.clear();
    claude.prompt("Again");
    assert!(claude.shell("run c 1").trim_end().ends_with("third"));
    claude.finish();
}

#[test]
fn parallel_commands_never_get_each_others_output() {
    let own = |name: &str| format!("{name} begins\n{}", output(&format!("{name} ends")));
    let twin = |name: &str| output(&format!("{name} ends"));
    let sandbox = sandbox(&[
        ("a", &own("a")),
        ("b", &own("b")),
        ("c", &twin("c")),
        ("d", &twin("d")),
    ]);
    let mut claude = start(&sandbox);
    let mut helper = claude.another();
    let prompt = helper.begin("Help");
    let task = json!({"description": "Help", "prompt": prompt, "subagent_type": "general-purpose", "run_in_background": true});
    claude.call("Agent", task);
    for pair in [["a", "b"], ["c", "d"]] {
        for (chat, [name, other]) in [(&mut *claude, pair), (&mut helper, [pair[1], pair[0]])] {
            let meeting = format!(
                "run {name} 0; touch {name}.done; until [ -e {other}.done ]; do sleep 0.01; done; exit 1"
            );
            chat.start_call("Bash", json!({"command": meeting}));
        }
        for (chat, name) in [(&mut *claude, pair[0]), (&mut helper, pair[1])] {
            let seen = chat.result().text;
            let is_left = pair[0] == "c" && seen.contains(HOSTS_CUT);
            assert!(
                is_left || seen.trim_end().ends_with(&format!("{name} ends")),
                "{name}: {seen}"
            );
        }
    }
}

#[test]
fn without_mods_the_hidden_lines_follow_the_excerpt() {
    let sandbox = sandbox(&[(
        "a",
        &format!("error: shown at the start\n{}", output("3 failed")),
    )]);
    harness::attach(&sandbox);
    let path = sandbox
        .suite_home()
        .join(Place::Hooks)
        .join("claude/aus/hooks/hooks.json");
    let mut hooks: Value = files::read_json(&path).unwrap();
    hooks.as_object_mut().unwrap().remove("modules").unwrap();
    files::write_json(&path, &hooks).unwrap();

    let mut claude = start(&sandbox);
    assert!(claude.shell("run a 3").contains(HOSTS_CUT));
    let news = claude.hear().news();
    for line in [CAUSE, "3 failed", "shown at the start", "retrieve id="] {
        assert_eq!(news.matches(line).count(), 1, "{line}: {news}");
    }
    assert_eq!(status::last(&sandbox.suite_home()), Some(Status::Adding));
    claude.finish();
}

#[test]
fn if_the_files_are_elsewhere_the_result_stays_and_the_health_report_says_so() {
    let sandbox = sandbox(&[("a", &output("3 failed"))]);
    sandbox.script("fail", "#!/bin/sh\ncat a; exit 3\n");
    let mut claude = start(&sandbox);
    let owner = files::entries(&sandbox.suite_home().owners())
        .next()
        .unwrap();
    files::write_json(
        &owner.join("output-folders.json"),
        &[sandbox.root().join("elsewhere")],
    )
    .unwrap();
    let seen = claude.shell("fail");
    assert!(
        seen.starts_with("Exit code 3\n") && seen.contains(HOSTS_CUT),
        "{seen}"
    );
    assert!(!claude.hear().news().contains("retrieve id="));
    assert_eq!(
        status::last(&sandbox.suite_home()),
        Some(Status::Missed(Miss::NotFound))
    );
    claude.finish();
}

#[test]
fn the_hosts_cut_may_fall_anywhere_in_a_character() {
    let sandbox = sandbox(&[]);
    let mut claude = start(&sandbox);
    for shift in 0..4 {
        let text = "x".repeat(shift) + &"語🦀 ".repeat(9000) + "\n" + &output("the last");
        std::fs::write(sandbox.project().join("wide"), text).unwrap();
        let seen = claude.shell("run wide 1");
        assert!(
            seen.trim_end().ends_with("the last"),
            "{shift}: {seen:.200}"
        );
    }
    claude.finish();
}
