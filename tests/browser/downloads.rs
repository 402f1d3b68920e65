//! A download is finished, or else its loss is told.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};

use aus_core::os::budget::Budget;
use aus_core::os::{command, files};
use aus_rig::harness::{Agent, Harness};
use aus_rig::site::Response;
use aus_rig::{PATIENCE, Sandbox, Site, tools};
use serde_json::{Value, json};

use crate::{Browser, has, wait_browser_gone};

const HALF: [u8; 4096] = [b'x'; 4096];

/// Has `browse` click a link to `export.bin`, and returns the connection on which half of it has been sent.
fn begin_download(site: &Site, browse: impl FnOnce(Value) -> String) -> TcpStream {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let link = format!(
        "<a href=http://{}/export.bin>Export</a>",
        listener.local_addr().unwrap()
    );
    let server = std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let head = BufReader::new(&stream).lines().map(Result::unwrap);
        head.take_while(|line| !line.is_empty()).for_each(drop);
        let head =
            "HTTP/1.1 200 OK\r\ncontent-disposition: attachment\r\ncontent-length: 8192\r\n\r\n";
        stream
            .write_all(&[head.as_bytes(), &HALF].concat())
            .unwrap();
        stream
    });
    let commands = json!([
        ["open", site.page("/", &link).url("/")],
        ["click", "a"],
        ["wait", "--download", "--timeout", "2000"]
    ]);
    has(&browse(commands), &["No download has ended yet"]);
    server.join().unwrap()
}

fn sandbox(download_seconds: u32) -> Sandbox {
    let sandbox = Sandbox::new().with_browser().headless();
    sandbox.policy(&json!({"browser": {"settle_seconds": 2, "prewarm": false, "download_seconds": download_seconds}}));
    sandbox
}

fn downloaded(sandbox: &Sandbox) -> Vec<(String, u64)> {
    let tasks = files::entries(&sandbox.suite_home().tasks());
    let describe = |file: PathBuf| {
        (
            file.file_name().unwrap().to_str().unwrap().to_owned(),
            file.metadata().unwrap().len(),
        )
    };
    tasks
        .flat_map(|task| files::entries(&task.join("downloads")))
        .map(describe)
        .collect()
}

#[test]
fn a_download_outlasts_its_turn_and_its_session() {
    let (sandbox, site) = (sandbox(600), Site::start());
    let mut agent = Agent::start(Harness::Claude, &sandbox);
    agent.prompt("Export it");
    let mut server = begin_download(&site, |commands| agent.browse(commands));
    agent.finish();
    agent.wait_shown("still downloading");
    server.write_all(&HALF).unwrap();
    wait_browser_gone(&sandbox);
    assert_eq!(downloaded(&sandbox), [("export.bin".to_owned(), 8192)]);
    has(&agent.prompt("Again").news(), &["Downloaded", "export.bin"]);

    let mut server = begin_download(&site, |commands| agent.browse(commands));
    agent.finish();
    agent.quit();
    server.write_all(&HALF).unwrap();
    sandbox.wait_no_processes();
    assert!(downloaded(&sandbox).contains(&("export-2.bin".to_owned(), 8192)));
}

#[test]
fn one_that_outlasts_the_cap_is_told_to_the_person_and_the_model() {
    let (sandbox, site) = (sandbox(1), Site::start());
    let log = sandbox.root().join("notifications");
    sandbox.script(
        "notify-send",
        &format!("#!/bin/sh\necho \"$*\" > '{}'\n", log.display()),
    );
    let mut agent = Agent::start(Harness::Pi, &sandbox);
    agent.prompt("Export it");
    let _server = begin_download(&site, |commands| agent.browse(commands));
    agent.finish();
    wait_browser_gone(&sandbox);
    has(&std::fs::read_to_string(log).unwrap(), &["did not finish"]);
    assert_eq!(downloaded(&sandbox), []);
    has(
        &agent.prompt("Well?").news(),
        &["export.bin", "failed", "browser.download_seconds"],
    );
    agent.wait_shown("browser.download_seconds");
}

#[test]
fn close_waits_for_a_download_and_going_on_keeps_the_browser() {
    let mut b = Browser::with(sandbox(600));
    let mut server = begin_download(&b.site, |commands| {
        b.mcp.call("agent_browser", crate::arguments(commands)).text
    });
    has(
        &b.ok(json!([["close"]])),
        &["still downloading \"export.bin\"", "600 s"],
    );
    has(&b.ok(json!([["get", "text"]])), &["Export"]);
    server.write_all(&HALF).unwrap();
    let reply = b.ok(json!([
        ["wait", "--download"],
        ["wait", "1200"],
        ["get", "text"]
    ]));
    has(&reply, &["The download is in", "Export"]);
}

fn run(program: &str, arguments: &[&str], folder: &Path) {
    let mut program = std::process::Command::new(tools::system(program));
    command::run(program.args(arguments).arg(folder), &Budget::of(PATIENCE)).unwrap();
}

#[test]
fn a_name_survives_an_ascii_locale_and_a_full_disk_is_called_one() {
    let mut b = Browser::with(
        Sandbox::new()
            .with_browser()
            .env("LANG", "C")
            .env("LC_ALL", "C"),
    );
    let attachment = |name: &'static str, bytes: usize| {
        move |_: &aus_rig::site::Request| {
            Response::new(200)
                .insert_header(
                    "content-disposition",
                    format!("attachment; filename*=UTF-8''{name}"),
                )
                .set_body_raw(vec![b'x'; bytes], "application/octet-stream")
        }
    };
    b.site
        .route("/small", attachment("Gr%C3%B6%C3%9Fe%E5%AF%86.txt", 5))
        .route("/large", attachment("large.bin", 6 << 20));
    b.show(
        "/",
        "<a id=small href=/small>Small</a> <a id=large href=/large>Large</a>",
    );
    let folder = b.task_folder().join("downloads");
    files::private_dir(&folder).unwrap();
    run("mount", &["-t", "tmpfs", "-o", "size=3m", "small"], &folder);
    let small = b.call(json!([["download", "#small"]])).text;
    let large = b.call(json!([["download", "#large"]])).text;
    let kept = downloaded(&b.sandbox);
    run("umount", &["-l"], &folder);
    has(&small, &["Größe密.txt"]);
    has(
        &large,
        &[
            "\"large.bin\" failed: the disk is full",
            "No file was saved",
        ],
    );
    assert_eq!(kept, [("Größe密.txt".to_owned(), 5)]);
}
