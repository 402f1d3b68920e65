//! The browser starts compact, keeps a task's state, and never outlives its owner.

use std::time::Duration;

use aus_core::browser::lifecycle::RunningBrowser;
use aus_core::os::process::{Process, Signal};
use aus_rig::{Display, Mcp, Sandbox, Site, WindowManager, eventually, site, tools};
use serde_json::json;

use crate::{Browser, Running, arguments, has, lacks, on_both_versions, wait_browser_gone};

/// `/in` sets a cookie with no expiry and a storage key; `/who` shows both.
fn accounts(site: &Site) {
    site.route("/in", |_| {
        site::html("<script>localStorage.kept = 'stored'</script>")
            .insert_header("set-cookie", "user=ada")
    });
    site.route("/who", |request| {
        let user = site::cookie(request, "user").unwrap_or("nobody");
        site::html(&format!(
            "{user} <script>document.write(localStorage.kept ?? 'nothing')</script>"
        ))
    });
}

fn visit(mcp: &mut Mcp, url: &str) -> String {
    mcp.call(
        "agent_browser",
        arguments(json!([["open", url], ["get", "text"]])),
    )
    .ok()
}

#[test]
fn one_compact_window_with_one_tab_and_no_open_port() {
    on_both_versions(|b| {
        has(&b.error(json!([["snapshot"]])), &["No page is open"]);
        has(&b.ok(json!([["open"]])), &["about:blank"]);
        let record = b.record();
        b.show(
            "/",
            "<title>Here</title><script>document.write(innerWidth, 'x', innerHeight)</script>",
        );
        has(
            &b.ok(json!([["get", "url"], ["get", "text"]])),
            &[&b.site.url("/"), "1024x700"],
        );
        assert_eq!(b.record().chrome, record.chrome);
        assert_eq!(b.ok(json!([["tab", "list"]])).lines().count(), 1);
        assert_eq!(b.display.wmctrl(&["-l"]).lines().count(), 1);

        let switches = record.chrome.command_line().unwrap();
        assert_eq!(switches.matches("--window-size=").count(), 1);
        has(
            &switches,
            &["--window-size=1032,791", "--remote-debugging-pipe"],
        );
        let listening = b.display.run("ss", &["-Hltnp"]);
        for (process, _) in b.sandbox.processes() {
            lacks(&listening, &format!("pid={},", process.pid));
        }
    });
}

#[test]
fn the_viewport_is_right_on_a_screen_too_small_for_it() {
    let (display, site) = (
        Display::with(WindowManager::Openbox, (900, 600)),
        Site::start(),
    );
    let sandbox = Sandbox::new().with_browser().on(&display);
    let mut mcp = Mcp::start(&sandbox);
    site.page(
        "/",
        "<script>document.write(innerWidth, 'x', innerHeight)</script>",
    );
    visit(&mut mcp, &site.url("/"));
    has(&visit(&mut mcp, &site.url("/")), &["1024x700"]);
}

#[test]
fn tabs_that_chrome_opens_by_itself_are_closed() {
    let sandbox = Sandbox::new().with_browser();
    let script = format!(
        "#!/bin/sh\nfor a; do shift; [ \"$a\" = --no-startup-window ] || set -- \"$@\" \"$a\"; done\nexec {} \"$@\" chrome://version about:blank\n",
        tools::chromium().display()
    );
    let chrome = sandbox.script("chrome-with-tabs", &script);
    let mut b = Browser::with(sandbox.env("AUS_CHROME_PATH", chrome));
    b.show("/", "<title>Only</title>");
    // Had the tab that the daemon does not list survived, the window would outlive the one that it does list.
    b.privileged(json!([
        ["eval", "open('/'), 0"],
        ["tab", "close", "t1"],
        ["eval", "setTimeout(() => close(), 1500), 0"]
    ]))
    .ok();
    wait_browser_gone(&b.sandbox);
}

#[test]
fn no_process_survives_a_kill_and_the_next_call_works() {
    let mut b = Browser::start();
    let victims: [fn(&RunningBrowser) -> Process; 3] =
        [|it| it.daemon, |it| it.launcher, |it| it.chrome];
    b.show("/", "fine");
    for victim in victims {
        assert!(victim(&b.record()).signal(Signal::SIGKILL));
        wait_browser_gone(&b.sandbox);
        has(
            &b.error(json!([["snapshot"]])),
            &["crashed or was killed", &b.site.url("/")],
        );
        has(&b.show("/", "fine"), &["This is a new one", "fine"]);
    }
    b.mcp.kill();
    b.sandbox.wait_no_processes();

    b.mcp = Mcp::start(&b.sandbox);
    b.show("/", "fine");
    b.mcp.close_stdin();
    b.sandbox.wait_no_processes();
}

#[test]
fn a_crash_reply_gives_chromes_last_words_and_the_log_does_not() {
    let mut b = Browser::start();
    b.show("/", "fine");
    // Chrome cannot go on without its X server.
    b.display = aus_rig::Display::start();
    wait_browser_gone(&b.sandbox);
    has(
        &b.error(json!([["snapshot"]])),
        &[
            "crashed or was killed",
            "Chrome's last words",
            "X connection error",
        ],
    );
    let log = aus_core::os::log::last_warnings(&b.sandbox.suite_home().path().join("aus.log"), 5)
        .concat();
    assert!(
        log.contains("crashed") && !log.contains("X connection error"),
        "{log}"
    );
}

#[test]
fn a_closed_window_and_an_idle_browser_are_reported() {
    let mut b = Browser::start();
    b.show("/", "<title>Closable</title>");
    eventually("the window has its title", || {
        b.display.wmctrl(&["-l"]).contains("Closable")
    });
    b.display.wmctrl(&["-c", "Closable"]);
    wait_browser_gone(&b.sandbox);
    has(
        &b.error(json!([["get", "text"]])),
        &["window was closed", &b.site.url("/")],
    );

    b.sandbox.policy(&json!({"browser": {"idle_seconds": 1}}));
    b.show("/", "idle");
    wait_browser_gone(&b.sandbox);
    has(&b.error(json!([["get", "text"]])), &["idle"]);
}

#[test]
fn cookies_and_storage_last_for_a_task_and_cross_to_no_other() {
    let mut b = Browser::with(
        Sandbox::with_long_home()
            .with_browser()
            .env("AUS_TASK_ID", "é/ ".repeat(200)),
    );
    accounts(&b.site);
    visit(&mut b.mcp, &b.site.url("/in"));
    let sockets = b.record().plan.owner.sockets(&b.sandbox.suite_home());
    assert!(
        sockets.join("codexification-claude.sock").as_os_str().len() + "999999999".len() <= 103
    );
    b.ok(json!([["close"]]));
    assert!(crate::record(&b.sandbox).is_none());
    has(&visit(&mut b.mcp, &b.site.url("/who")), &["ada stored"]);
    assert_eq!(b.ok(json!([["tab", "list"]])).lines().count(), 1);

    let mut same_task = Mcp::start(&b.sandbox);
    has(
        &visit(&mut same_task, &b.site.url("/who")),
        &["Another agent has this task's profile", "nobody nothing"],
    );
    let mut other_task = Mcp::spawn(b.sandbox.aus(&["serve"]).env("AUS_TASK_ID", "other"));
    has(
        &visit(&mut other_task, &b.site.url("/who")),
        &["nobody nothing"],
    );
    has(&b.ok(json!([["get", "text"]])), &["ada stored"]);
}

#[test]
fn a_project_profile_keeps_a_login_across_tasks() {
    let mut b = Browser::start();
    b.sandbox
        .policy(&json!({"browser": {"project_profile": true}}));
    accounts(&b.site);
    visit(&mut b.mcp, &b.site.url("/in"));
    let mut second = Mcp::start(&b.sandbox);
    has(
        &visit(&mut second, &b.site.url("/who")),
        &["Another agent has this project's profile", "nobody"],
    );
    b.ok(json!([["close"]]));
    has(
        &visit(&mut Mcp::start(&b.sandbox), &b.site.url("/who")),
        &["ada stored"],
    );
    has(
        &visit(
            &mut Mcp::spawn(b.sandbox.aus(&["serve"]).current_dir(b.sandbox.home())),
            &b.site.url("/who"),
        ),
        &["nobody"],
    );
}

#[test]
fn a_live_profile_lock_is_one_clear_error_and_a_stale_one_is_cleared() {
    let mut b = Browser::start();
    b.show("/", "fine");
    let profile = b.record().profile;
    b.ok(json!([["close"]]));
    let mut stranger = b.sandbox.command(tools::chromium());
    stranger.args([
        "--no-sandbox",
        "--no-first-run",
        "--disable-background-networking",
        &format!("--user-data-dir={}", profile.display()),
        "about:blank",
    ]);
    let stranger = Running::start(&mut stranger);
    eventually("its window is up", || {
        b.display.wmctrl(&["-l"]).lines().count() == 1
    });

    has(
        &b.error(json!([["open", b.site.url("/")]])),
        &[&format!("PID {}", stranger.0.id()), "Close it"],
    );
    assert_eq!(b.display.wmctrl(&["-l"]).lines().count(), 1);
    drop(stranger);
    wait_browser_gone(&b.sandbox);
    assert!(profile.join("SingletonLock").is_symlink());
    has(&b.show("/", "fine"), &["fine"]);
}

#[test]
fn a_hung_page_costs_one_call() {
    on_both_versions(|b| {
        b.site.route("/never", |_| {
            site::html("").set_delay(Duration::from_mins(10))
        });
        b.site.page("/loop", "<script>for (;;);</script>");
        b.site.page(
            "/again",
            "<script>setInterval(() => { for (;;); })</script>",
        );
        b.show(
            "/",
            "<button onclick='navigator.sendBeacon(`/count`); for (;;);'>Hang</button>",
        );
        let chrome = b.record().chrome;
        for hanging in [
            json!(["click", "button"]),
            json!(["open", b.site.url("/never")]),
            json!(["open", b.site.url("/loop")]),
        ] {
            b.sandbox.policy(&json!({"browser": {"step_seconds": 3}}));
            let reply = b.call(json!([hanging])).text;
            assert!(
                reply.contains("timed out")
                    || reply.contains("busy")
                    || reply.contains("in progress"),
                "{reply}"
            );
            b.sandbox.policy(&json!({}));
            has(&b.show("/", "fine"), &["fine"]);
        }
        b.sandbox.policy(&json!({"browser": {"step_seconds": 3}}));
        b.call(json!([["open", b.site.url("/again")]]));
        b.sandbox.policy(&json!({}));
        has(&b.show("/", "fine"), &["fine"]);
        assert_eq!(b.record().chrome, chrome);
        assert!(b.site.requests_to("/count").len() <= 1);
    });
}

#[test]
fn a_call_can_be_cancelled() {
    let mut b = Browser::start();
    b.sandbox
        .policy(&json!({"browser": {"step_seconds": 300, "call_seconds": 300}}));
    b.site.route("/never", |_| {
        site::html("").set_delay(Duration::from_mins(10))
    });
    b.show("/", "<input value=kept>");
    let call = b.mcp.send(
        "agent_browser",
        arguments(json!([
            ["open", b.site.url("/never")],
            ["open", b.site.url("/after")]
        ])),
    );
    b.site.wait_for("/never");
    b.mcp.cancel(call);
    has(&b.ok(json!([["get", "value", "input"]])), &["kept"]);
    assert!(b.site.requests_to("/after").is_empty());
}

#[test]
fn a_frozen_part_or_lost_state_costs_no_call() {
    let mut b = Browser::start();
    b.show("/", "fine");
    let record = b.record();
    std::fs::write(
        record
            .plan
            .owner
            .folder(&b.sandbox.suite_home())
            .join("browser.json"),
        "{\"pl",
    )
    .unwrap();
    // In one step, since the launcher makes its socket again as soon as that has gone.
    let sockets = b.sandbox.suite_home().sockets();
    std::fs::rename(&sockets, b.sandbox.root().join("lost")).unwrap();
    has(
        &b.ok(json!([["get", "text"], ["close"]])),
        &["fine", "closed"],
    );
    assert!(!record.chrome.is_alive());

    b.show("/", "fine");
    let record = b.record();
    record.launcher.signal(Signal::SIGSTOP);
    has(&b.show("/", "fine"), &["This is a new one"]);
    assert!(
        ![record.launcher, record.chrome, record.daemon]
            .iter()
            .any(|process| process.is_alive())
    );
}

#[test]
fn browse_prints_a_page_and_leaves_nothing() {
    let site = Site::start();
    let sandbox = Sandbox::new().with_browser().headless();
    let output = sandbox.run(&[
        "browse",
        &site.page("/", "<title>Hi</title><h1>Welcome</h1>").url("/"),
    ]);
    assert!(output.status.success(), "{}", output.stderr);
    has(&output.stdout, &["\"Hi\"", "heading \"Welcome\""]);
    wait_browser_gone(&sandbox);
    assert_eq!(
        aus_core::os::files::entries(&sandbox.suite_home().tasks()).count(),
        0
    );
}

#[test]
fn what_is_missing_fails_closed_with_its_cure() {
    let fails = |sandbox: Sandbox, cure: &[&str]| {
        sandbox.link("google-chrome", tools::chromium());
        let output = sandbox.run(&["browse", "about:blank"]);
        assert!(!output.status.success());
        has(&output.stderr, cure);
        sandbox.wait_no_processes();
    };
    let ready = || Sandbox::new().with_browser();
    fails(
        Sandbox::new()
            .headless()
            .env("AUS_AGENT_BROWSER_PATH", tools::agent_browser()),
        &["Chrome is not installed", "aus install"],
    );
    fails(
        ready().headless().env("AUS_CHROME_PATH", "chromium"),
        &["AUS_CHROME_PATH", "absolute"],
    );
    fails(
        ready()
            .headless()
            .env("AUS_AGENT_BROWSER_PATH", tools::system("true")),
        &["agent-browser"],
    );
    fails(ready(), &["AUS_BROWSER_VISIBLE=0"]);
    fails(ready().env("DISPLAY", ":4711"), &[":4711"]);
    fails(ready().env("WAYLAND_DISPLAY", "wayland-7"), &["wayland-7"]);
    let blocked = ready().headless();
    let chrome = blocked.script(
        "chrome",
        "#!/bin/sh\necho 'FATAL: No usable sandbox!' >&2\nexit 1\n",
    );
    fails(
        blocked.env("AUS_CHROME_PATH", chrome),
        &["AppArmor", "/etc/apparmor.d"],
    );
    let exposed = ready().headless();
    std::fs::create_dir(exposed.suite_home().sockets()).unwrap();
    std::fs::set_permissions(
        exposed.suite_home().sockets(),
        std::os::unix::fs::PermissionsExt::from_mode(0o777),
    )
    .unwrap();
    fails(exposed, &["not a private folder"]);
}

#[test]
fn a_pages_workers_run() {
    on_both_versions(|b| {
        b.show(
            "/",
            "<body><script>
            const script = (text) => URL.createObjectURL(new Blob([text], {type: 'text/javascript'}));
            const outer = new Worker(script(`new Worker('${script('postMessage(0)')}').onmessage = () => postMessage(0)`));
            const worklet = new AudioContext().audioWorklet.addModule(script(''));
            outer.onmessage = () => worklet.then(() => document.body.append('All ran'));
            </script>",
        );
        has(
            &b.ok(json!([["wait", "--text", "All ran"], ["get", "text"]])),
            &["All ran"],
        );
    });
}
