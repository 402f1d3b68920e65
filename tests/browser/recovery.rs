//! What a browser comes through, and what it leaves behind.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use aus_core::browser::lifecycle::Paths;
use aus_core::os::process::Signal;
use aus_rig::eventually;
use aus_rig::site::{self, Response};
use serde_json::json;

use crate::{Browser, arguments, has, wait_browser_gone};

#[test]
fn a_closed_browser_leaves_no_address_and_no_page() {
    const MARK: &str = "kept0secret";
    let mut b = Browser::start();
    let cached = |body: String, kind: &'static str| {
        move |_: &site::Request| {
            Response::new(200)
                .insert_header("cache-control", "max-age=9999")
                .set_body_raw(body.clone(), kind)
        }
    };
    let page = format!(
        "<title>{MARK}</title><link rel=icon href=/icon?{MARK}><script src=/script?{MARK}></script>
        <form><input type=password name=password></form><a href=/file?token={MARK} download=file.txt>Get</a>"
    );
    let icon = "<svg xmlns='http://www.w3.org/2000/svg' width='16' height='16'><rect width='9' height='9'/></svg>";
    let script = format!(
        "sessionStorage.a = '{MARK}'; localStorage.a = 'site0data'; //{}",
        "x".repeat(2000)
    );
    b.site
        .route("/", cached(page, "text/html"))
        .route("/icon", cached(icon.to_owned(), "image/svg+xml"))
        .route("/script", cached(script, "text/javascript"))
        .route("/file", cached("text".to_owned(), "text/plain"));
    b.ok(json!([
        ["open", b.site.url("/")],
        ["fill", "input", MARK],
        ["press", "Enter"],
        ["download", "a"]
    ]));
    eventually("Chrome has written it down", || {
        !b.sandbox.files_containing(MARK).is_empty()
    });
    b.ok(json!([["open", "about:blank"], ["close"]]));
    wait_browser_gone(&b.sandbox);
    assert_eq!(
        b.sandbox.files_containing(MARK),
        [""; 0].map(std::path::PathBuf::from)
    );
    assert!(!b.sandbox.files_containing("site0data").is_empty());
}

#[test]
fn a_deleted_socket_folder_costs_neither_a_waiting_login_nor_the_next_launch() {
    let mut b = Browser::start();
    b.show("/", "<input type=password>");
    let home = b.sandbox.suite_home();
    let control = Paths::of(&home, &b.record().plan.owner).control;
    std::fs::rename(home.sockets(), b.sandbox.root().join("deleted")).unwrap();
    b.ok(json!([["tab", "new", b.site.url("/")], ["screenshot"]]));
    eventually("the launcher listens again", || control.exists());
    has(&b.ok(json!([["close"]])), &["waits for the person"]);
    b.auth("cancel").ok();

    std::fs::set_permissions(home.sockets(), Permissions::from_mode(0o755)).unwrap();
    has(&b.show("/", "fine"), &["fine"]);
    assert_eq!(
        home.sockets().metadata().unwrap().permissions().mode() & 0o777,
        0o700
    );
}

#[test]
fn time_spent_stopped_is_neither_idleness_nor_a_time_out() {
    const LIMIT: u64 = 20;
    let mut b = Browser::start();
    b.sandbox
        .policy(&json!({"browser": {"idle_seconds": 2, "call_seconds": LIMIT}}));
    b.site.route("/slow", |_| {
        site::html("arrived").set_delay(Duration::from_secs(1))
    });
    let url = b.site.url("/slow");
    let call = b.mcp.send(
        "agent_browser",
        arguments(json!([["open", url], ["get", "text"]])),
    );
    b.site.wait_for("/slow");
    let everything = b.sandbox.processes();
    for (process, _) in &everything {
        process.signal(Signal::SIGSTOP);
    }
    std::thread::sleep(Duration::from_secs(LIMIT + 3));
    for (process, _) in &everything {
        process.signal(Signal::SIGCONT);
    }
    has(&b.mcp.wait(call).ok(), &["arrived"]);
}
