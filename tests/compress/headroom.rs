//! The real Headroom as a sidecar, and mocks of one that is dead, slow or lying.

use std::time::Duration;

use aus_core::compress;
use aus_core::compress::sidecar::Running;
use aus_core::os::budget::Budget;
use aus_core::os::files;
use aus_core::os::process::{Process, Signal};
use aus_rig::site::Response;
use aus_rig::{PATIENCE, Sandbox, Site, binary, eventually, eventually_some, tools};
use serde_json::{Value, json};

use crate::{ERROR, aus, compress, id_in, lines, log, served, stats};

/// A log that starts with routine lines and goes on with lines that the built-in pass cannot sort.
fn wordy_log() -> String {
    let prose = |n: usize| {
        let mut random = fastrand::Rng::with_seed(n as u64);
        let word = |_| {
            (0..6)
                .map(|_| random.lowercase())
                .chain([' '])
                .collect::<String>()
        };
        format!(
            "2030-01-01 10:00:00 INFO {}",
            (0..4 + n % 9).map(word).collect::<String>().trim_end()
        )
    };
    log(800)
        + &lines(0..900, |n| {
            if n == 300 {
                "2030-01-01 10:00:00 INFO see db.py:77".into()
            } else {
                prose(n)
            }
        })
}

fn orders() -> Value {
    (0..300).map(|n| json!({"identifier": n, "customer": format!("c{n}"), "status": "paid", "discount": 0.5})).collect()
}

fn start_session(sandbox: &Sandbox) {
    let mut shim = sandbox.command(binary("aus-claude-session-start"));
    shim.env("CLAUDE_PID", std::process::id().to_string());
    let event = json!({"session_id": "one", "source": "startup"}).to_string();
    assert_cmd::Command::from_std(shim)
        .write_stdin(event)
        .timeout(PATIENCE)
        .assert()
        .success();
}

fn ready(sandbox: &Sandbox) -> Running {
    eventually_some("Headroom is ready", || {
        Running::find(&sandbox.suite_home()).filter(|it| it.port.is_some())
    })
}

#[test]
fn the_real_headroom_is_shared_checked_and_stopped() {
    let sandbox = Sandbox::new()
        .with_headroom()
        .env("ANTHROPIC_API_KEY", "not for Headroom");
    sandbox.policy(&json!({"loop": {"headroom_milliseconds": 60_000}}));
    let original = wordy_log();
    let built_in = compress(&sandbox, &original);
    assert!(
        sandbox.processes().is_empty(),
        "a result never starts Headroom"
    );

    start_session(&sandbox);
    start_session(&sandbox);
    let running = ready(&sandbox);
    assert_eq!(
        sandbox.processes_with("--disable-kompress"),
        [running.process]
    );
    let environment =
        std::fs::read_to_string(format!("/proc/{}/environ", running.process.pid)).unwrap();
    assert!(environment.contains("HEADROOM_BEACON=off") && !environment.contains("ANTHROPIC"));

    let shortened = compress(&sandbox, &original);
    assert!(shortened.len() * 5 < built_in.len(), "{shortened:.3000}");
    assert!(
        shortened.contains(ERROR) && shortened.contains("db.py:77") && !shortened.contains("hash=")
    );
    assert_eq!(
        aus(&sandbox, &["retrieve", id_in(&shortened)], b""),
        original.as_bytes()
    );
    assert!(compress(&sandbox, &orders().to_string()).contains("c299,0.5,299,paid"));
    assert_eq!(stats(&sandbox)["by_headroom"], 2);

    // It would keep 15 of these numbers.
    let numbers: Value = (0..3000).collect();
    assert!(compress(&sandbox, &format!("{numbers:#}")).contains(&numbers.to_string()));

    let message = json!({"role": "tool", "tool_call_id": "c", "content": log(500)});
    let request =
        json!({"model": "gpt-4o", "config": {"mode": "ccr"}, "messages": [message]}).to_string();
    let post = ureq::post(format!(
        "http://127.0.0.1:{}/v1/compress",
        running.port.unwrap()
    ));
    let answer = post
        .config()
        .proxy(None)
        .build()
        .send(request)
        .unwrap()
        .body_mut()
        .read_to_vec()
        .unwrap();
    let hash = serde_json::from_slice::<Value>(&answer).unwrap()["ccr_hashes"][0].take();
    let found = sandbox
        .run(&["retrieve", hash.as_str().unwrap(), "--grep", "order 77 "])
        .stdout;
    assert_eq!(found, format!("78:{}\n", served(77)));

    compress::stop_sidecar(&sandbox.suite_home());
    sandbox.wait_no_processes();
    assert_eq!(compress(&sandbox, &original), built_in);
}

#[test]
fn a_tool_call_does_not_start_headroom() {
    let sandbox = Sandbox::new().with_headroom();
    let shortened = compress(&sandbox, &log(400));
    let mut client = aus_rig::Mcp::start(&sandbox);
    client
        .call("agent_upgrade_retrieve", json!({"id": id_in(&shortened)}))
        .ok();
    assert_eq!(sandbox.processes_with("headroom"), []);
}

#[test]
fn an_orphan_is_replaced_and_an_idle_headroom_stops() {
    let sandbox = Sandbox::new().with_headroom();
    start_session(&sandbox);
    let orphan = eventually_some("Headroom is started", || {
        Running::find(&sandbox.suite_home())
    })
    .process;
    let supervisor = sandbox.processes_with("headroom-sidecar")[0];
    supervisor.signal(Signal::SIGKILL);
    eventually("the supervisor is gone", || !supervisor.is_alive());

    sandbox.policy(&json!({"loop": {"headroom_idle_seconds": 1}}));
    start_session(&sandbox);
    eventually("another is started", || {
        Running::find(&sandbox.suite_home()).is_some_and(|it| it.process != orphan)
    });
    sandbox.wait_no_processes();
    assert!(!Running::path(&sandbox.suite_home()).exists());
}

#[test]
fn the_checks_do_a_round_trip_and_leave_nothing() {
    let sandbox = Sandbox::new();
    let (home, budget) = (sandbox.suite_home(), Budget::of(PATIENCE));
    compress::check(&home).unwrap();
    compress::check_headroom(&home, &tools::headroom(), &budget).unwrap();
    let broken = sandbox.script(
        "headroom",
        "#!/bin/sh\necho 'No module named fastapi' >&2\n",
    );
    let error = compress::check_headroom(&home, &broken, &budget)
        .unwrap_err()
        .to_string();
    assert!(error.contains("No module named fastapi"), "{error}");
    assert!(files::entries(home.path()).next().is_none() && sandbox.processes().is_empty());
}

/// A sandbox whose sidecar is a mock, which answers the text that it is sent.
fn mocked(respond: impl Fn(&str) -> Response + Send + 'static) -> (Sandbox, Site) {
    let (sandbox, site) = (Sandbox::new(), Site::start());
    site.route("/v1/compress", move |request| {
        respond(
            request.body_json::<Value>().unwrap()["messages"][0]["content"]
                .as_str()
                .unwrap(),
        )
    });
    sandbox.policy(&json!({"loop": {"headroom_milliseconds": 60_000}}));
    record_sidecar(&sandbox, site.port());
    (sandbox, site)
}

fn record_sidecar(sandbox: &Sandbox, port: u16) {
    let running = Running {
        process: Process::current().unwrap(),
        port: Some(port),
    };
    files::write_json(&Running::path(&sandbox.suite_home()), &running).unwrap();
}

fn answer(text: &str) -> Response {
    Response::new(200).set_body_json(json!({"messages": [{"content": text}]}))
}

#[test]
fn a_failure_leaves_the_original_and_opens_the_breaker() {
    let original = wordy_log();
    let skipped = json!({"messages": [{"content": ""}], "compression_skipped": true});
    let failures = [
        Response::new(503),
        Response::new(200).set_body_json(skipped),
        Response::new(200).set_body_string("{"),
    ];
    for failure in failures {
        let (sandbox, site) = mocked(move |_| failure.clone());
        assert!(compress(&sandbox, &original) == original);
        assert!(compress(&sandbox, &original).contains("retrieve id="));
        assert_eq!(site.requests().len(), 1);
    }
}

#[test]
fn a_dead_or_slow_headroom_leaves_the_original() {
    let original = wordy_log();
    let (slow, _site) = mocked(|_| answer(ERROR).set_delay(Duration::from_mins(10)));
    slow.policy(&json!({"loop": {"headroom_milliseconds": 200}}));
    assert!(compress(&slow, &original) == original);

    let dead = Sandbox::new();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    record_sidecar(&dead, listener.local_addr().unwrap().port());
    let hangs_up = std::thread::spawn(move || drop(listener.accept()));
    assert!(compress(&dead, &original) == original);
    hangs_up.join().unwrap();
}

#[test]
fn an_invented_line_or_value_leaves_the_original() {
    let (sandbox, _site) = mocked(|text| answer(&text[..2000].replace("10:00:00", "10:0:0")));
    assert!(compress(&sandbox, &wordy_log()) == wordy_log());

    let rows = lines(0..300, |n| {
        format!("{n},c{n},{},0.5", if n == 9 { "open" } else { "paid" })
    });
    let table = json!(format!(
        "[300]{{identifier:int,customer:string,status:string,discount:float}}\n{rows}"
    ));
    let (sandbox, _site) = mocked(move |_| answer(&table.to_string()));
    let original = format!("{:#}", orders());
    assert!(compress(&sandbox, &original) == original);
}

#[test]
fn lost_lines_are_put_back_and_a_dead_hash_is_never_shown() {
    let lossy = format!(
        "{}\n[900 lines compressed to 1. Retrieve more: hash=0123456789ab]",
        served(0)
    );
    let (sandbox, _site) = mocked(move |_| answer(&lossy));
    let shortened = compress(&sandbox, &wordy_log());
    assert!(
        shortened.contains(ERROR) && shortened.contains("db.py:77") && shortened.len() < 2000,
        "{shortened}"
    );
    assert!(!shortened.contains("0123456789ab"));
}

#[test]
fn headroom_is_not_asked_when_it_has_nothing_to_add_or_too_much_to_read() {
    let (sandbox, site) = mocked(|_| Response::new(503));
    let large = json!(vec![orders(); 60]);
    for text in [log(400), format!("{large:#}")] {
        assert!(compress(&sandbox, &text).contains("retrieve id="));
    }
    assert!(site.requests().is_empty());
}
