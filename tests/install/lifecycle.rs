//! From a HOME with three harnesses to an install, an upgrade, and back.

use std::fs;

use aus_rig::harness::{ALL, Harness};
use aus_rig::{Mcp, tools};
use serde_json::json;

use crate::machine::{
    CLAUDE_SETTINGS, CREDENTIAL, DSH_SETTINGS, Machine, PI_SETTINGS, assert_has, read_page, succeed,
};

const OLD_HASH: &str = "sha512-eR6Ey4I/DMs9zZ60b3ziV6pgLIgpxXWzggr3dfFbtskLmeXPJAgXCIIwVL4PihVYJqEUpvWgUKlZ2CIjY1u44g==";

#[test]
fn install_twice_upgrade_and_uninstall_end_where_they_began() {
    let mut machine = Machine::with_all();
    machine
        .sandbox
        .set_env("AUS_HEADROOM_PATH", tools::headroom());
    machine.serve_agent_browser();
    machine.serve_chrome("1.0");
    let before = machine.tree();

    assert_has(
        &machine.ok("install --dry-run"),
        "Register the Pi extension",
    );
    assert_has(&machine.fails("install"), "Add --yes");
    machine.assert_unchanged(&before);

    machine.ok("install --yes");
    assert_has(
        &machine.read(CLAUDE_SETTINGS),
        "{\n\t\"cleanupPeriodDays\": 30.0,\n\t\"env\": { \"MY_KEY\"",
    );
    assert_eq!(
        machine.files_containing(CREDENTIAL),
        [machine.home().join(CLAUDE_SETTINGS)]
    );
    let installed = machine.tree();
    assert_has(&machine.ok("install --yes"), "All is up to date.");
    machine.assert_unchanged(&installed);

    let old_chrome = machine.runtime("chrome");
    machine.serve_chrome("2.0");
    machine.ok("upgrade --yes");
    assert!(!old_chrome.exists() && machine.runtime("chrome").exists());
    assert_eq!(machine.ledger()["prior"][0]["action"], "install");
    assert_has(&machine.ok("doctor"), "Healthy.");

    // The installed program removes itself.
    succeed(
        machine
            .command(machine.suite_home().path().join("bin/aus"))
            .args(["uninstall", "--yes"]),
    );
    machine.assert_unchanged(&before);
    assert!(!machine.suite_home().sockets().exists());
    assert_has(&machine.ok("uninstall --yes"), "not installed");
    machine.assert_unchanged(&before);
}

#[test]
fn each_harness_browses_once_installed_and_still_starts_afterwards() {
    let mut machine = Machine::with_all();
    machine.sandbox = machine.sandbox.with_browser();
    machine.ok("install --yes --no-runtimes");
    for variable in ["AUS_CHROME_PATH", "AUS_AGENT_BROWSER_PATH"] {
        machine.sandbox.unset_env(variable);
    }
    for harness in ALL {
        let mut agent = machine.agent(harness);
        read_page(&mut agent, &machine.mirror);
        agent.finish();
        agent.quit();
    }
    machine.wait_no_processes();
    machine.ok("uninstall --yes");
    assert!(!machine.suite_home().path().exists());
    for harness in ALL {
        let mut agent = machine.agent(harness);
        assert!(
            !agent
                .prompt("Hello")
                .body
                .to_string()
                .contains("agent_browser")
        );
        agent.finish();
    }
}

#[test]
fn dsh_starts_after_the_suite_home_is_deleted_by_hand() {
    let machine = Machine::with(&[Harness::Dsh]);
    machine.ok("install --yes --no-runtimes --capability loop");
    for is_there in [true, false] {
        let mut agent = machine.agent(Harness::Dsh);
        assert_eq!(
            agent
                .prompt("Hello")
                .tools()
                .contains(&"agent_upgrade_retrieve"),
            is_there
        );
        agent.finish();
        agent.quit();
        machine.wait_no_processes();
        if is_there {
            fs::remove_dir_all(machine.suite_home().path()).unwrap();
        }
    }
    machine.ok("uninstall --yes");
    assert!(!machine.read(DSH_SETTINGS).contains("aus-dsh"));
    assert!(
        !machine
            .home()
            .join(DSH_SETTINGS)
            .with_file_name("aus-dsh")
            .exists()
    );
}

#[test]
fn an_upgrade_leaves_a_running_harness_working() {
    let mut machine = Machine::with(&[Harness::Claude]);
    let mut pin = json!(null);
    machine.pin("agent-browser", |build| {
        pin = build.clone();
        (build["version"], build["hash"]) = (json!("0.34.0"), json!(OLD_HASH));
    });
    machine.serve_npm("agent-browser", "0.34.0", "agent-browser-0.34.0.tgz");
    machine.serve_chrome("1.0");
    machine.ok("install --yes --capability browser");
    let old = [machine.runtime("agent_browser"), machine.runtime("chrome")];
    // Different bytes make these the programs of another release.
    for name in aus_shims::bundle::BINARIES {
        let mut append = machine.command("/bin/sh");
        succeed(
            append
                .args(["-c", "echo older >> \"$0\""])
                .arg(machine.suite_home().path().join("bin").join(name)),
        );
    }
    let mut agent = machine.agent(Harness::Claude);
    read_page(&mut agent, &machine.mirror);

    machine.pin("agent-browser", |build| *build = pin);
    machine.serve_agent_browser();
    machine.serve_chrome("2.0");
    assert_has(&machine.ok("upgrade --yes"), "Install aus");
    assert_has(&agent.browse(json!([["snapshot"]])), "Buy a kettle");
    agent.finish();
    read_page(&mut agent, &machine.mirror);
    agent.finish();
    assert!(old.iter().all(|path| path.exists()));

    agent.quit();
    machine.wait_no_processes();
    machine.ok("upgrade --yes");
    assert!(old.iter().all(|path| !path.exists()));
    assert_has(
        &succeed(
            machine
                .command(machine.runtime("agent_browser"))
                .arg("--version"),
        ),
        "0.41.2",
    );
}

#[test]
fn uninstall_closes_an_open_browser_and_keeps_downloads_unless_asked() {
    let mut machine = Machine::new();
    machine.sandbox = machine.sandbox.with_browser();
    machine.ok("install --yes --no-runtimes");
    let mut client = Mcp::spawn(
        machine
            .command(machine.suite_home().path().join("bin/aus"))
            .arg("serve"),
    );
    machine.mirror.page("/", "<p>Open</p>");
    client
        .call(
            "agent_browser",
            json!({ "commands": [["open", machine.mirror.url("/")]] }),
        )
        .ok();
    assert!(!machine.processes_with("--user-data-dir").is_empty());
    let download = ".agent-upgrade-suite/tasks/claude-0123456789ab/downloads/report.pdf";
    machine.write(download, "mine");

    assert_has(&machine.ok("uninstall --yes"), "Kept your downloads");
    machine.wait_none_with("--user-data-dir");
    client.close_stdin();
    machine.wait_no_processes();
    assert_eq!(machine.read(download), "mine");
    assert_eq!(
        fs::read_dir(machine.suite_home().path()).unwrap().count(),
        1
    );
    machine.ok("uninstall --yes --downloads");
    assert!(!machine.suite_home().path().exists());
}

#[test]
fn a_download_that_arrives_during_an_uninstall_is_kept() {
    let machine = Machine::with(&[Harness::Claude]);
    machine.ok("install --yes --no-runtimes --capability loop");
    let folder = machine
        .suite_home()
        .tasks()
        .join("claude-0123456789ab/downloads");
    fs::create_dir_all(&folder).unwrap();
    let (late, real) = (
        folder.join("late.pdf"),
        fs::read_link(machine.bin().join("claude")).unwrap(),
    );
    let script = format!(
        "#!/bin/sh\n[ \"$1\" = plugin ] && echo mine >'{}'\nexec '{}' \"$@\"\n",
        late.display(),
        real.display()
    );
    machine.script("claude", &script);
    let said = machine.ok("uninstall --yes");
    assert!(!said.contains("but not the downloads"), "{said}");
    assert_eq!(fs::read_to_string(late).unwrap(), "mine\n");
}

#[test]
fn parts_are_added_and_removed_one_at_a_time() {
    let mut machine = Machine::with_all();
    machine.sandbox = machine.sandbox.with_desktop();
    let (before, pi, dsh) = (
        machine.tree(),
        machine.read(PI_SETTINGS),
        machine.read(DSH_SETTINGS),
    );
    machine.ok("install --yes --no-runtimes --harness PI --capability Loop");
    assert_eq!(machine.read(DSH_SETTINGS), dsh);
    assert_has(
        &machine.fails("install --yes --dsh-profile wbe"),
        "It has: headless, web",
    );
    machine.ok("install --yes --no-runtimes --dsh-profile web --capability desktop");
    let choices = machine.ledger()["entry"]["choices"].take();
    assert_eq!(
        (&choices["harnesses"], &choices["capabilities"]),
        (&json!(["pi", "dsh"]), &json!(["loop", "desktop"]))
    );

    machine.ok("uninstall --yes --harness pi --capability desktop");
    assert_eq!(machine.read(PI_SETTINGS), pi);
    assert_has(&machine.read(DSH_SETTINGS), "aus-dsh");
    assert_eq!(machine.ledger()["setup"]["capabilities"], json!(["loop"]));
    assert_has(
        &machine.fails("uninstall --yes --capability loop"),
        "no capability",
    );
    machine.ok("uninstall --yes");
    machine.assert_unchanged(&before);
}

#[test]
fn claude_scopes_are_recorded_with_their_projects() {
    let machine = Machine::with(&[Harness::Claude]);
    let (before, second) = (machine.tree(), machine.root().join("second"));
    fs::create_dir(&second).unwrap();
    let install = [
        "install",
        "--yes",
        "--no-runtimes",
        "--capability",
        "loop",
        "--claude-scope",
        "project",
    ];
    succeed(&mut machine.aus(&install));
    succeed(machine.aus(&install).current_dir(&second));
    for project in [machine.project(), second.clone()] {
        assert_has(
            &fs::read_to_string(project.join(".claude/settings.json")).unwrap(),
            "aus@",
        );
    }
    assert_has(
        &succeed(machine.aus(&["upgrade", "--yes"]).current_dir("/")),
        "All is up to date.",
    );
    machine.ok("doctor");

    machine.ok("install --yes --claude-scope user");
    assert!(!second.join(".claude").exists());
    machine.ok("doctor");
    succeed(machine.aus(&["uninstall", "--yes"]).current_dir("/"));
    machine.assert_unchanged(&before);
}

#[test]
fn adding_one_harness_does_not_register_another_in_this_folder() {
    let machine = Machine::with(&[Harness::Claude, Harness::Pi]);
    machine.ok(
        "install --yes --no-runtimes --capability loop --harness claude --claude-scope project",
    );
    let elsewhere = machine.root().join("elsewhere");
    fs::create_dir(&elsewhere).unwrap();
    succeed(
        machine
            .aus(&["install", "--yes", "--harness", "pi"])
            .current_dir(&elsewhere),
    );
    assert_has(&machine.read(PI_SETTINGS), "hooks/pi");
    assert!(!elsewhere.join(".claude").exists());
}

#[test]
fn a_home_of_the_users_choosing_loses_only_the_suite_and_the_link_on_path_goes_too() {
    let mut machine = Machine::new();
    machine.write("projects/novel", "mine");
    machine.write(".local/bin/other", "mine");
    let (home, path) = (machine.home().to_owned(), machine.home().join(".local/bin"));
    machine.sandbox.set_env("PATH", &path);
    machine.sandbox.set_env("AGENT_UPGRADE_HOME", &home);
    for words in ["install --yes --no-runtimes", "uninstall --yes"] {
        assert_has(&machine.fails(words), "a folder of its own");
    }

    machine
        .sandbox
        .set_env("AGENT_UPGRADE_HOME", home.join("tools"));
    machine.write("tools/bin/mine", "mine");
    let before = machine.tree();
    machine.ok("install --yes --no-runtimes --capability loop");
    assert_has(
        &succeed(machine.command(path.join("aus")).arg("doctor")),
        "Healthy.",
    );
    machine.write("tools/loopback", "mine");
    machine.ok("uninstall --yes");
    fs::remove_file(home.join("tools/loopback")).unwrap();
    machine.assert_unchanged(&before);
}

#[test]
fn a_folder_is_not_the_suites_for_the_names_in_it() {
    for name in [
        "state.json",
        "state.spare.json",
        "projects/novel",
        "cache/index",
        "policy.json",
        "audit.txt",
    ] {
        let mut machine = Machine::new();
        machine
            .sandbox
            .set_env("AGENT_UPGRADE_HOME", machine.home().join("work"));
        machine.write(&format!("work/{name}"), r#"{"mine": true}"#);
        let before = machine.tree();
        for words in ["install --yes --no-runtimes", "uninstall --yes"] {
            assert_has(&machine.fails(words), "a folder of its own");
        }
        machine.assert_unchanged(&before);
    }
}

#[test]
fn a_home_that_was_used_with_no_install_is_adopted() {
    let mut machine = Machine::new();
    machine.sandbox = machine.sandbox.with_browser().headless();
    machine
        .sandbox
        .set_env("AGENT_UPGRADE_HOME", machine.home().join("work"));
    machine.policy(&json!({"browser": {"prewarm": false}}));
    machine.mirror.page("/", "<p>Open</p>");
    machine.ok(&format!("browse {}", machine.mirror.url("/")));
    let mut compress = assert_cmd::Command::from_std(machine.aus(&["compress"]));
    compress
        .write_stdin("2030-01-01 10:00:00 INFO served\n".repeat(900))
        .assert()
        .success();
    machine.wait_no_processes();
    assert!(machine.suite_home().path().join("loop").exists());
    machine.ok("install --dry-run --no-runtimes");
    machine.ok("uninstall --yes");
    assert!(!machine.suite_home().path().exists());
}

#[test]
fn a_scan_finds_what_is_there_and_changes_nothing() {
    let machine = Machine::with_all();
    let before = machine.tree();
    let scan = machine.json("scan");
    let versions: Vec<_> = scan["harnesses"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| &found["version"])
        .collect();
    assert_eq!(
        json!(versions),
        json!(["2.1.358", "1.11.0", "0.1.0-rc.8", null, null])
    );
    machine.assert_unchanged(&before);

    machine.script("dsh", "#!/bin/sh\necho 0.1.5-rc.2\n");
    assert_has(
        &machine.ok("install --dry-run"),
        "DeepSeek Harness is left out: it is 0.1.5-rc.2",
    );
    assert_has(
        &machine.fails("install --yes --harness dsh"),
        "exactly 0.1.0-rc.8",
    );
}
