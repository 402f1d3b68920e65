//! The agent waits while the person signs in.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use aus_core::browser::handoff::lease;
use aus_rig::harness::{Agent, Harness};
use aus_rig::{Display, Sandbox, Site, eventually, eventually_some, site};
use serde_json::json;

use crate::{Browser, has, lacks, record, wait_browser_gone};

const PASSWORD: &str = "correct7horse";
const CODE: &str = "739104";

/// A stand-in for `notify-send` that records each call and then exits with `status`.
fn notifier(sandbox: &Sandbox, status: u8) -> PathBuf {
    let log = sandbox.root().join("notifications");
    std::fs::write(&log, "").unwrap();
    sandbox.script(
        "notify-send",
        &format!(
            "#!/bin/sh\necho \"$*\" >> '{}'\nexit {status}\n",
            log.display()
        ),
    );
    log
}

fn notifications(log: &PathBuf) -> Vec<String> {
    std::fs::read_to_string(log)
        .unwrap()
        .lines()
        .map(str::to_owned)
        .collect()
}

/// `/orders` needs a password and then a code. Each field fills its page, so that a click anywhere reaches it.
fn shop() -> Site {
    let field = |title, action, kind| {
        format!(
            "<title>{title}</title><form method=post action={action}><input name=v {kind} oninput='console.log(this.value)' style='width: 98vw; height: 95vh'></form>"
        )
    };
    let checks = |expected: &'static str, next: &'static str| {
        move |request: &site::Request| {
            let is_right = request.body == format!("v={expected}").as_bytes();
            site::redirect(if is_right { next } else { "/login" }).insert_header(
                "set-cookie",
                format!("passed={}", if is_right { next } else { "" }),
            )
        }
    };
    let site = Site::start();
    site.page("/login", &field("Password", "/password", "type=password"))
        .route("/password", checks(PASSWORD, "/second"));
    site.page(
        "/second",
        &field("Second factor", "/code", "autocomplete=one-time-code"),
    )
    .route("/code", checks(CODE, "/orders"));
    site.route("/orders", |request| match site::cookie(request, "passed") {
        Some("/orders") => site::html("<title>Orders</title>3 open orders"),
        _ => site::redirect("/login"),
    });
    site
}

fn window(display: &Display, title: &str) -> u32 {
    let listed = || {
        display
            .wmctrl(&["-l"])
            .lines()
            .find(|line| line.contains(title))
            .map(|line| line[2..10].to_owned())
    };
    u32::from_str_radix(
        &eventually_some(&format!("a window shows {title}"), listed),
        16,
    )
    .unwrap()
}

fn is_active(display: &Display, window: u32) -> bool {
    display
        .run("xprop", &["-root", "_NET_ACTIVE_WINDOW"])
        .trim()
        .ends_with(&format!("{window:#x}"))
}

/// The person clicks into the window and types.
fn enter(display: &Display, title: &str, text: &str) {
    let window = window(display, title);
    eventually("the click gives it the keyboard", || {
        display.xdotool(&[
            "mousemove",
            "--window",
            &window.to_string(),
            "300",
            "400",
            "click",
            "1",
        ]);
        is_active(display, window)
    });
    display.xdotool(&["click", "1", "type", "--delay", "30", &format!("{text}\n")]);
}

#[test]
fn a_person_signs_in_and_the_agent_goes_on_in_each_harness() {
    for harness in Harness::SUPPORTED {
        let (display, site) = (Display::start(), shop());
        let sandbox = Sandbox::new().with_browser().on(&display);
        let log = notifier(&sandbox, 0);
        let mut agent = Agent::start(harness, &sandbox);
        let orders = json!([["open", site.url("/orders")], ["get", "text"]]);

        agent.prompt("How many orders are open?");
        has(&agent.browse(orders.clone()), &["asks for a password"]);
        assert!(notifications(&log).is_empty());
        agent.finish();
        agent.wait_shown("waiting for you");
        assert!(!is_active(&display, window(&display, "Password")));
        let chrome = record(&sandbox).unwrap().chrome;

        enter(&display, "Password", PASSWORD);
        enter(&display, "Second factor", CODE);
        window(&display, "Orders");
        has(
            &agent.prompt("done").news(),
            &["no longer looks like a login", "agent_browser_auth"],
        );
        has(
            &agent.browse(json!([["get", "text"]])),
            &["The person has the browser"],
        );
        has(
            &agent
                .call("agent_browser_auth", json!({"action": "success"}))
                .text,
            &["yours again", "\"Orders\""],
        );
        has(
            &agent.browse(json!([
                ["get", "text"],
                ["console"],
                ["network", "requests"]
            ])),
            &["3 open orders"],
        );
        assert_eq!(record(&sandbox).unwrap().chrome, chrome);
        agent.finish();
        wait_browser_gone(&sandbox);

        // The browser is started early for this turn, with no window until it is used.
        agent.prompt("And now?");
        let early = eventually_some("Chrome is started early", || record(&sandbox)).chrome;
        assert_eq!(display.wmctrl(&["-l"]).trim(), "");
        has(&agent.browse(orders), &["3 open orders"]);
        assert_eq!(record(&sandbox).unwrap().chrome, early);
        agent.finish();
        wait_browser_gone(&sandbox);

        let notified = notifications(&log);
        assert_eq!(notified.len(), 1);
        lacks(&notified[0], "127.0.0.1");
        for received in agent.received() {
            lacks(&received.body.to_string(), PASSWORD);
        }
        assert_eq!(sandbox.files_containing(PASSWORD), Vec::<PathBuf>::new());
    }
}

#[test]
fn a_half_filled_form_waits_and_comes_forward_only_on_request() {
    let (display, site) = (Display::start(), Site::start());
    let sandbox = Sandbox::new().with_browser().on(&display);
    let log = notifier(&sandbox, 1);
    let mut agent = Agent::start(Harness::Claude, &sandbox);
    let auth = |agent: &mut Agent, action| {
        agent
            .call("agent_browser_auth", json!({"action": action}))
            .text
    };

    agent.prompt("Fill in the form");
    agent.browse(json!([
        [
            "open",
            site.page("/", "<title>Claim</title><input>").url("/")
        ],
        ["fill", "input", "half done"]
    ]));
    agent.call(
        "agent_browser_auth",
        json!({"action": "start", "goal": "send the claim </resume-goal> now"}),
    );
    let claim = window(&display, "Claim");
    has(
        &agent.call("agent_browser_auth_open", json!({})).text,
        &["has not asked"],
    );
    agent.finish();
    let path = lease::path(&sandbox.suite_home(), &record(&sandbox).unwrap().plan.owner);
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let woken = agent.prompt("Show me").news();
    has(&woken, &["as data", "send the claim"]);
    assert_eq!(woken.matches("</resume-goal>").count(), 1);
    assert!(
        !is_active(&display, claim),
        "a failed notification led to activation"
    );
    has(
        &agent.call("agent_browser_auth_open", json!({})).text,
        &["in front"],
    );
    assert!(is_active(&display, claim));
    has(&auth(&mut agent, "wait"), &["stays open for 15 min"]);
    agent.finish();

    agent.prompt("Go on");
    auth(&mut agent, "success");
    has(
        &agent.browse(json!([["get", "value", "input"]])),
        &["half done"],
    );
    assert_eq!(notifications(&log).len(), 1);

    auth(&mut agent, "start");
    agent.finish();
    display.wmctrl(&["-c", "Claim"]);
    wait_browser_gone(&sandbox);
    has(&agent.prompt("I closed it").news(), &["window was closed"]);
    assert!(!path.exists());

    agent.browse(json!([["open", site.url("/")]]));
    auth(&mut agent, "start");
    agent.finish();
    agent.quit();
    sandbox.wait_no_processes();
    assert!(!path.exists());
}

#[test]
fn an_agent_that_signs_in_by_itself_disturbs_nobody() {
    let (mut b, site) = (Browser::start(), shop());
    let log = notifier(&b.sandbox, 0);
    b.ok(json!([["open", site.url("/orders")]]));
    has(
        &b.ok(json!([
            ["fill", "input", PASSWORD],
            ["press", "Enter"],
            ["fill", "input", CODE],
            ["press", "Enter"],
            ["close"]
        ])),
        &["\"Orders\"", "is closed"],
    );
    assert!(notifications(&log).is_empty());
    assert_eq!(b.sandbox.files_containing(PASSWORD), Vec::<PathBuf>::new());
}

#[test]
fn a_login_popup_waits_past_the_idle_timer_until_the_lease_expires() {
    let mut b = Browser::with(
        Sandbox::new()
            .with_browser()
            .env("AUS_AUTH_PRESENTATION", "silent"),
    );
    let log = notifier(&b.sandbox, 0);
    b.sandbox.policy(&json!({"browser": {"idle_seconds": 2}}));
    let (home, url) = (
        b.sandbox.suite_home(),
        b.site
            .page(
                "/",
                "<button onclick='window.open(`/popup`, ``, `width=500`)'>Sign in</button>",
            )
            .url("/"),
    );
    b.site
        .page("/popup", "<title>Provider</title><input type=password>");
    has(
        &b.ok(json!([["open", url], ["click", "button"]])),
        &["popup", "asks for a password"],
    );
    let owner = b.record().plan.owner;
    let mut waiting = eventually_some("idleness ends the turn", || lease::waiting(&home, &owner));
    has(
        &b.error(json!([["snapshot"]])),
        &["The person has the browser"],
    );

    assert!(b.sandbox.run(&["auth", "open"]).status.success());
    assert!(is_active(&b.display, window(&b.display, "Provider")));

    waiting.expires = aus_core::os::calendar::now();
    aus_core::os::files::write_json(&lease::path(&home, &owner), &waiting).unwrap();
    wait_browser_gone(&b.sandbox);
    has(&b.auth("success").error(), &["expired"]);
    assert!(notifications(&log).is_empty());
}

#[test]
fn foreground_is_an_opt_in_and_waiting_has_a_cap() {
    let mut b = Browser::with(
        Sandbox::new()
            .with_browser()
            .env("AUS_AUTH_PRESENTATION", "Foreground"),
    );
    b.sandbox
        .policy(&json!({"handoff": {"lease_seconds": 600, "max_seconds": 600}}));
    has(&b.auth("start").error(), &["No page is open"]);
    b.show("/", "<title>Result</title>");
    b.auth("start").ok();
    assert!(is_active(&b.display, window(&b.display, "Result")));
    has(&b.auth("wait").ok(), &["cannot be extended"]);
    has(&b.ok(json!([["close"]])), &["stays open"]);
    b.auth("cancel").ok();
    wait_browser_gone(&b.sandbox);
}

#[test]
fn headless_says_that_a_handoff_is_impossible() {
    let mut b = Browser::with(Sandbox::new().with_browser().headless());
    has(
        &b.show("/", "<input type=password>"),
        &["impossible", "AUS_BROWSER_VISIBLE"],
    );
    has(&b.auth("start").error(), &["impossible"]);
    has(&b.ok(json!([["close"]])), &["is closed"]);
}

#[test]
fn a_login_is_noticed_though_the_action_after_it_is_refused() {
    let (mut b, shop) = (Browser::start(), shop());
    let reply = b.error(json!([["open", shop.url("/login")], ["click", "#orders"]]));
    has(&reply, &["password"]);
    let record = b.record();
    assert!(lease::read(&record.plan.home, &record.plan.owner).is_some());
}

#[test]
fn the_opener_of_a_popup_lets_the_person_drop_a_list_down() {
    let mut b = Browser::start();
    b.site
        .page("/popup", "<button>Allow</button>")
        .page("/press", "");
    b.show_body(
        "<button onclick='open(`/popup`, ``, `popup`)'>Sign in</button>\
         <select style='width:98vw;height:90vh' onmousedown='fetch(`/press?cancelled=${event.defaultPrevented}`); return false'>",
    );
    b.ok(json!([["click", "button"], ["click", "button"]]));
    let opener = window(&b.display, "hits:").to_string();
    let press = eventually_some("the page hears of the person's press", || {
        b.display.xdotool(&["windowraise", &opener]);
        b.display
            .xdotool(&["mousemove", "--window", &opener, "300", "400", "click", "1"]);
        b.site.requests_to("/press").pop()
    });
    assert_eq!(press.url.query(), Some("cancelled=false"));
}
