//! Open Computer Use itself, through `aus serve`.

use aus_rig::{Mcp, Sandbox, Site, eventually};
use serde_json::{Value, json};

use crate::session::{Session, index, middle};
use crate::{act, look, read};

#[test]
fn an_app_is_read_typed_into_and_clicked_and_nothing_of_it_is_kept() {
    let mut session = Session::start();
    session.open("notes", 400);
    let mut mcp = Mcp::start(&session.sandbox);
    assert!(
        look(&mut mcp, "help", &json!({}))
            .ok()
            .contains("agent_desktop_act: type_text(app, text)")
    );

    let state = read(&mut mcp, "notes");
    assert!(state.text.contains("Tree sentinel 7f3a"), "{state:?}");
    assert!(image::load_from_memory(&state.images[0].1).unwrap().width() >= 400);
    let (entry, save) = (index(&state.text, "Note "), index(&state.text, "Save"));
    act(
        &mut mcp,
        "set_value",
        &json!({"app": "notes", "element_index": entry, "value": "语 $(x):"}),
    )
    .ok();
    act(
        &mut mcp,
        "type_text",
        &json!({"app": "Notes", "text": "typed sentinel"}),
    )
    .ok();
    act(&mut mcp, "press_key", &json!({"app": "notes", "key": "x"})).ok();
    act(
        &mut mcp,
        "click",
        &json!({"app": "notes", "element_index": save.parse::<u32>().unwrap()}),
    )
    .ok();
    session.wait_for("notes", "saved 语 $(x):typed sentinelx");

    assert_eq!(
        session.sandbox.files_containing("sentinel"),
        [session.sandbox.root().join("notes")]
    );
    assert!(session.sandbox.files_containing("IHDR").is_empty());
    let log = aus_core::policy::audit::recent(&session.sandbox.suite_home(), 100);
    assert_eq!(
        log.iter()
            .filter(|line| line.decision == aus_core::policy::audit::Decision::Approved)
            .count(),
        4
    );
    mcp.close_stdin();
    session.sandbox.wait_none_with("open-computer-use");
}

#[test]
fn a_point_of_a_shrunken_screenshot_lands_where_it_was_seen() {
    let mut session = Session::start();
    session.open("wide", 2600);
    let mut mcp = Mcp::start(&session.sandbox);
    let state = read(&mut mcp, "wide");
    assert_eq!(
        image::load_from_memory(&state.images[0].1).unwrap().width(),
        2000
    );
    let (x, y) = middle(&state.text, "Far");
    assert!((1900..2000).contains(&x), "{}", state.text);
    act(&mut mcp, "click", &json!({"app": "wide", "x": x, "y": y})).ok();
    session.wait_for("wide", "far");
}

#[test]
fn input_never_lands_in_a_terminal_whether_named_focused_or_on_top() {
    let mut session = Session::start();
    session.open("notes", 400);
    session.open("xfce4-terminal", 400);
    let mut mcp = Mcp::start(&session.sandbox);
    for title in ["notes window", "xfce4-terminal window"] {
        session
            .display
            .wmctrl(&["-r", title, "-e", "0,100,100,-1,-1"]);
    }
    eventually("both have moved", || {
        let windows = session.display.wmctrl(&["-lG"]);
        let places: Vec<Vec<_>> = windows
            .lines()
            .map(|it| it.split_whitespace().skip(2).take(2).collect())
            .collect();
        places[0] == places[1]
    });

    // The name is only a piece of the terminal's, which the sidecar matches.
    assert!(read(&mut mcp, "xfce").ok().contains("Save"));
    assert!(
        act(&mut mcp, "press_key", &json!({"app": "xfce", "key": "y"}))
            .error()
            .contains("is a terminal")
    );

    let tree = read(&mut mcp, "notes").ok();
    let (x, y) = middle(&tree, "Save");
    assert!(
        act(&mut mcp, "press_key", &json!({"app": "notes", "key": "y"}))
            .error()
            .contains("has the keyboard")
    );
    assert!(
        act(&mut mcp, "click", &json!({"app": "notes", "x": x, "y": y}))
            .error()
            .contains("on top")
    );
    act(
        &mut mcp,
        "click",
        &json!({"app": "notes", "element_index": index(&tree, "Save")}),
    )
    .ok();
    session.wait_for("notes", "saved ");
    assert_eq!(session.notes("xfce4-terminal"), ["active True"]);
}

#[test]
fn approved_keys_wait_for_the_person_to_switch_to_the_app() {
    let mut session = Session::start();
    session.open("notes", 400);
    session.open("xfce4-terminal", 400);
    let mut mcp = Mcp::start(&session.sandbox);
    read(&mut mcp, "notes").ok();
    let typing = mcp.send(
        "agent_desktop_act",
        crate::request("type_text", &json!({"app": "notes", "text": "late"})),
    );
    // The person takes a moment.
    std::thread::sleep(std::time::Duration::from_millis(500));
    session.display.wmctrl(&["-a", "notes window"]);
    mcp.wait(typing).ok();
    eventually("the keys have arrived", || {
        read(&mut mcp, "notes").text.contains("Value: late")
    });
}

/// Each fault is first shown on the sidecar alone, so that a refusal cannot outlive its reason.
#[test]
fn input_that_this_build_would_garble_is_refused() {
    let mut session = Session::start();
    session.open("notes", 400);
    let mut alone = session.sidecar_alone();
    let mut mcp = Mcp::start(&session.sandbox);
    alone.call("get_app_state", json!({"app": "notes"})).ok();
    read(&mut mcp, "notes").ok();
    for (tool, mut arguments, garbled) in [
        ("press_key", json!({"key": "Return"}), "Value: 4 "),
        ("type_text", json!({"text": "a "}), "Value: 4a Secondary"),
        (
            "set_value",
            json!({"element_index": "3", "value": " z"}),
            "Value: z ",
        ),
    ] {
        arguments["app"] = "notes".into();
        assert!(
            act(&mut mcp, tool, &arguments)
                .error()
                .to_lowercase()
                .contains("nothing ran")
        );
        alone.call(tool, arguments).ok();
        eventually(garbled, || read(&mut mcp, "notes").text.contains(garbled));
    }
}

#[test]
fn a_screenshot_never_shows_the_suites_chrome() {
    let (mut session, site) = (Session::start(), Site::start());
    session
        .sandbox
        .set_env("AUS_CHROME_PATH", aus_rig::tools::chromium());
    session
        .sandbox
        .set_env("AUS_AGENT_BROWSER_PATH", aus_rig::tools::agent_browser());
    session.open("notes", 2600);
    site.page("/", "<title>Bank</title>");
    let (mut browsing, mut looking) = (Mcp::start(&session.sandbox), Mcp::start(&session.sandbox));
    browsing
        .call(
            "agent_browser",
            json!({"commands": [["open", site.url("/")]]}),
        )
        .ok();
    eventually("Chrome has its title", || {
        session.display.wmctrl(&["-l"]).contains("Bank")
    });
    session
        .display
        .wmctrl(&["-r", "notes window", "-e", "0,0,300,-1,-1"]);
    session.display.wmctrl(&["-a", "Bank"]);
    eventually("the screenshot is withheld", || {
        let state = read(&mut looking, "notes");
        state.images.is_empty() && state.text.contains("browser covers this window")
    });
    session.display.wmctrl(&["-a", "notes window"]);
    eventually("the screenshot is back", || {
        read(&mut looking, "notes").images.len() == 1
    });
}

/// Doctor's checks of the desktop, each as its status and detail.
fn examine(sandbox: &Sandbox) -> String {
    let report: Value = serde_json::from_str(&sandbox.run(&["doctor", "--json"]).stdout).unwrap();
    let checks = report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|check| check["area"] == "desktop");
    checks
        .map(|check| format!("{} {}", check["status"], check["detail"]))
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn doctor_really_reads_the_desktop_and_names_a_cure() {
    let mut session = Session::start();
    session.open("notes", 400);
    let healthy = examine(&session.sandbox);
    assert!(
        healthy.contains("open apps: 1") && !healthy.contains("failed"),
        "{healthy}"
    );

    let sandbox = crate::scripted::sandbox();
    std::fs::write(
        sandbox.home().join("apps"),
        "Traceback\nRuntimeError: requires an active desktop session",
    )
    .unwrap();
    let broken = examine(&sandbox);
    assert!(
        broken.contains("failed") && broken.contains("inside a desktop session"),
        "{broken}"
    );
}
