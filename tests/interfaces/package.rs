//! Licences and completions.

use aus_core::os::budget::Budget;
use aus_core::os::command;
use aus_rig::{PATIENCE, Sandbox, tools};

use crate::report;

#[test]
fn licenses_cover_the_runtimes_the_modified_copy_and_the_crates() {
    let sandbox = Sandbox::new();
    let listed = report(&sandbox, "licenses");
    let manifest: serde_json::Value =
        serde_json::from_str(include_str!("../../config/manifest.json")).unwrap();
    let rows = |list: &serde_json::Value| -> Vec<_> {
        list.as_array()
            .unwrap()
            .iter()
            .map(|it| ["name", "version", "license"].map(|key| it[key].clone()))
            .collect()
    };
    assert_eq!(rows(&listed["runtimes"]), rows(&manifest["builds"]));
    assert!(
        rows(&listed["crates"])
            .iter()
            .any(|[name, _, license]| name == "tokio" && license == "MIT")
    );

    let (short, full) = (
        sandbox.run(&["licenses"]).stdout,
        sandbox.run(&["licenses", "--full"]).stdout,
    );
    assert!(
        short.contains("modified copy of agent-browser")
            && !short.contains("Permission is hereby granted")
    );
    assert!(
        full.contains("Permission is hereby granted")
            && full.contains("END OF TERMS AND CONDITIONS")
    );
}

#[test]
fn bash_completes_commands_and_flags() {
    let sandbox = Sandbox::new();
    std::fs::write(
        sandbox.project().join("aus.bash"),
        sandbox.run(&["completions", "bash"]).stdout,
    )
    .unwrap();
    let complete = |words: &[&str]| {
        let script = r#". ./aus.bash; COMP_WORDS=(aus "$@") COMP_CWORD=$#; _aus aus "${!#}" ""; echo "${COMPREPLY[@]}""#;
        let mut bash = sandbox.command(tools::system("bash"));
        command::run(
            bash.args(["-c", script, "bash"]).args(words),
            &Budget::of(PATIENCE),
        )
        .unwrap()
    };
    assert_eq!(complete(&["doc"]), "doctor\n");
    assert_eq!(complete(&["install", "--dry"]), "--dry-run\n");
    assert!(
        sandbox
            .run(&["completions", "zsh"])
            .stdout
            .starts_with("#compdef aus")
    );
    assert!(
        sandbox
            .run(&["completions", "csh"])
            .stderr
            .contains("possible values")
    );
}
