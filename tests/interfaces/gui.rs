//! The page, in real Chromium.

use aus_core::compress::stats::{self, Counts};
use aus_core::os::files;
use aus_core::policy::audit;
use aus_rig::{Display, Mcp, Sandbox, Site, eventually};
use serde_json::json;

use crate::page::Page;
use crate::{machine, report};

#[test]
fn the_keyboard_alone_installs_and_checks() {
    let sandbox = machine();
    let page = Page::open(&sandbox);
    let harnesses = page.wait_for("not installed");
    for listed in ["0.1.0-rc.8", "OpenCode", "Codex"] {
        assert!(harnesses.contains(listed), "{harnesses}");
    }
    for selector in [
        "[value=claude]",
        "[value=dsh]",
        "[value=browser]",
        "[name=runtimes]",
    ] {
        page.reach_and_press(selector, "Space");
    }
    page.wait_for_plan();
    page.eval(
        "window.seen = new Set(); new MutationObserver(all => all.flatMap(it => [...it.addedNodes]) \
         .forEach(row => seen.add(row.className))).observe(steps, {childList: true}); 0",
    );
    page.reach_and_press("#apply", "Enter");
    page.wait_for("Done.");
    page.screenshot("installed");
    assert_eq!(page.eval("[...seen]"), json!(["running", "ok"]));
    let installed = report(&sandbox, "scan")["installed"].take();
    assert_eq!(
        (&installed["harnesses"], &installed["capabilities"]),
        (&json!(["pi"]), &json!(["loop"]))
    );

    page.reach_and_press("#verdict a", "Enter");
    assert!(page.wait_for("Healthy.").contains("MCP server"));
    page.screenshot("doctor");

    page.run(&["reload"]);
    page.run(&["click", "[href='#setup']"]);
    page.wait_for("All is up to date.");
}

#[test]
fn it_is_offline_follows_the_theme_fits_a_narrow_window_and_says_when_it_is_over() {
    let sandbox = machine();
    let mut page = Page::open(&sandbox);
    assert!(page.screenshot("light") > 200);
    page.run(&["set", "media", "dark"]);
    assert!(page.screenshot("dark") < 60);
    page.run(&["set", "viewport", "400", "900"]);
    page.screenshot("narrow");
    assert_eq!(
        page.eval("document.documentElement.scrollWidth <= innerWidth"),
        true
    );
    assert_eq!(
        page.eval(
            "performance.getEntriesByType('resource').every(it => it.name.startsWith(origin))"
        ),
        true
    );
    assert!(
        !page
            .eval("location.href")
            .as_str()
            .unwrap()
            .contains("token")
    );
    assert_eq!(page.run(&["errors"]).trim(), "");

    page.run(&["click", "[value=browser]"]);
    page.run(&["click", "[value=loop]"]);
    page.wait_for("The suite is not installed.");
    assert_eq!(page.eval("document.getElementById('apply').disabled"), true);
    page.gui.server.kill().unwrap();
    page.run(&["click", "[value=loop]"]);
    page.wait_for("Run aus gui again");
}

#[test]
fn a_link_opens_one_tab_only() {
    let sandbox = Sandbox::new();
    let page = Page::open(&sandbox);
    page.run(&["tab", "new", &page.gui.link]);
    assert!(
        !page
            .wait_for("A link opens one tab, once.")
            .contains("Capabilities")
    );
}

#[test]
fn status_shows_a_live_browser_a_waiting_login_and_savings_with_text_as_text() {
    let (display, site) = (Display::start(), Site::start());
    let sandbox = Sandbox::new().with_browser().on(&display);
    let home = sandbox.suite_home();
    let saved = Counts {
        compressed: 3,
        bytes_before: 1_005_700,
        bytes_after: 6000,
        ..Counts::default()
    };
    stats::record(&home, &saved).unwrap();
    let page = Page::open(&sandbox);
    page.run(&["click", "[href='#status']"]);
    assert!(!page.wait_for("best day 1 MB").contains("PID"));

    files::write_json(&home.user_policy(), &json!({"<img src=x>": 1})).unwrap();
    page.wait_for("<img src=x>");
    assert_eq!(page.eval("document.querySelectorAll('main img').length"), 0);
    std::fs::remove_file(home.user_policy()).unwrap();

    let mut mcp = Mcp::start(&sandbox);
    site.page("/", "<h1>Shop</h1>");
    mcp.call(
        "agent_browser",
        json!({"commands": [["open", site.url("/")]]}),
    )
    .ok();
    assert!(
        page.wait_for("Chrome is running")
            .contains(&format!("MCP client (PID {})", mcp.pid()))
    );
    mcp.call(
        "agent_browser_auth",
        json!({"action": "start", "goal": "Buy a kettle"}),
    )
    .ok();
    page.wait_for(&format!("Waiting for you to log in to {},", site.url("")));
    let today = page.eval("new Date().toLocaleDateString(undefined, {dateStyle: 'medium'})");
    page.wait_for(today.as_str().unwrap());
    page.screenshot("status");
}

#[test]
fn status_leaves_out_the_suites_own_commands_and_outlasts_a_failed_poll() {
    let sandbox = Sandbox::new().with_browser().headless();
    report(&sandbox, "install --yes --no-runtimes");
    assert_eq!(report(&sandbox, "doctor")["healthy"], true);
    assert_cmd::Command::from_std(sandbox.aus(&["compress"]))
        .write_stdin("2030-01-01 10:00:00 INFO served\n".repeat(900))
        .assert()
        .success();
    let logged = audit::recent(&sandbox.suite_home(), 100);
    let has = |verb: &str| logged.iter().any(|line| line.verb == verb);
    assert!(has("open") && has("compress"), "{logged:?}");

    let page = Page::open(&sandbox);
    page.run(&["click", "[href='#status']"]);
    page.wait_for("best day");
    assert_eq!(page.eval("actions.childElementCount"), 0);

    page.run(&["set", "offline", "on"]);
    page.wait_for("stopped serving");
    page.run(&["set", "offline", "off"]);
    eventually("the banner goes", || page.eval("trouble.hidden") == true);
}

#[test]
fn a_step_that_fails_says_why_and_can_be_planned_again() {
    let sandbox = Sandbox::new();
    let runtime = sandbox.script("runtime", "#!/bin/sh\necho 0.0.1\n");
    let sandbox = sandbox
        .with_browser()
        .env("AUS_AGENT_BROWSER_PATH", runtime);
    let page = Page::open(&sandbox);
    page.run(&["click", "[name=runtimes]"]);
    page.wait_for_plan();
    page.run(&["click", "#apply"]);
    assert!(
        page.wait_for("That did not all work.")
            .contains("is 0.0.1, and the suite needs")
    );
    page.screenshot("failed");
    page.run(&["click", "#verdict button"]);
    page.wait_for("The last run did not finish.");
}
