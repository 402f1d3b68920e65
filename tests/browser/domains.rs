//! Whom the browser talks to: nobody on its own account, and only the domains that the policy allows.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use aus_core::os::process::Signal;
use aus_rig::{Sandbox, eventually, site};
use serde_json::json;

use crate::{Browser, has, lacks, wait_browser_gone};

/// A server or a proxy on loopback that forwards nothing. It keeps the first line of each connection, even an empty one.
struct Recorder {
    port: u16,
    lines: Arc<Mutex<Vec<String>>>,
}

impl Recorder {
    fn start() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let port = listener.local_addr().unwrap().port();
        let lines = Arc::<Mutex<Vec<String>>>::default();
        let kept = Arc::clone(&lines);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let kept = Arc::clone(&kept);
                std::thread::spawn(move || Self::answer(&stream, &kept));
            }
        });
        Self { port, lines }
    }

    fn answer(mut stream: &TcpStream, kept: &Mutex<Vec<String>>) {
        let mut head = BufReader::new(stream).lines().map_while(Result::ok);
        let first = head.next().unwrap_or_default();
        kept.lock().unwrap().push(first);
        head.take_while(|line| !line.is_empty()).for_each(drop);
        let _ = stream
            .write_all(b"HTTP/1.1 403 No\r\nconnection: close\r\ncontent-length: 2\r\n\r\nno");
    }

    fn lines(&self) -> Vec<String> {
        self.lines.lock().unwrap().clone()
    }

    fn as_proxy_of_browser(&self) -> Browser {
        let address = format!("http://127.0.0.1:{}", self.port);
        Browser::with(Sandbox::new().with_browser().env("all_proxy", address))
    }
}

const ROUTES: [&str; 11] = [
    "image",
    "frame",
    "fetch",
    "beacon",
    "events",
    "socket",
    "redirect",
    "worker",
    "worker-socket",
    "shared",
    "service",
];

/// Opens a page that goes to `host` by each of [`ROUTES`], and waits until all have been answered or refused.
fn reach(b: &mut Browser, host: &str) -> String {
    let script = |body: String| {
        move |_: &site::Request| {
            site::Response::new(200).set_body_raw(body.clone(), "text/javascript")
        }
    };
    let get = |path: &str| {
        format!("fetch('http://{host}/{path}', {{mode: 'no-cors'}}).catch(() => {{}})")
    };
    let socket = |path: &str| {
        format!("new Promise(done => new WebSocket('ws://{host}/{path}').onclose = done)")
    };
    let worker = format!(
        "Promise.all([{}, {}]).then(() => postMessage(0))",
        get("worker"),
        socket("worker-socket")
    );
    let shared = format!(
        "onconnect = e => {}.then(() => e.ports[0].postMessage(0))",
        get("shared")
    );
    let service = format!(
        "onmessage = e => e.waitUntil({}.then(() => e.source.postMessage(0)))",
        get("service")
    );
    let onward = format!("http://{host}/redirect");
    b.site
        .route("/worker.js", script(worker))
        .route("/shared.js", script(shared))
        .route("/service.js", script(service))
        .route("/onward", move |_| site::redirect(&onward));
    let page = format!(
        "<link rel=preconnect href=http://{host}><img src=http://{host}/image><iframe src=http://{host}/frame></iframe>
        <a href=/onward>Onward</a><button onclick='window.open(`http://{host}/popup`)'>Popup</button><script>
        const event = (target, name) => new Promise(done => target['on' + name] = done);
        const events = new EventSource('http://{host}/events');
        navigator.sendBeacon('http://{host}/beacon');
        navigator.serviceWorker.register('/service.js');
        navigator.serviceWorker.ready.then(it => it.active.postMessage(0));
        Promise.all([{}, {}, fetch('/onward').catch(() => {{}}), event(events, 'error').then(() => events.close()),
            event(new Worker('/worker.js'), 'message'), event(new SharedWorker('/shared.js').port, 'message'),
            event(navigator.serviceWorker, 'message'), event(window, 'load'),
        ]).then(() => document.body.append('Tried all; peers: ', typeof frames[1].RTCPeerConnection));
        </script><iframe></iframe>",
        get("fetch"),
        socket("socket"),
    );
    let url = b.site.page("/", &page).url("/");
    let opened = b.ok(json!([["open", url]]));
    lacks(&opened, "did not load");
    opened
        + &b.ok(json!([
            ["wait", "--text", "Tried all", "--timeout", "25000"],
            ["get", "text"]
        ]))
}

#[test]
fn a_blocked_domain_is_reached_by_no_route() {
    let (mut b, server) = (Browser::start(), Recorder::start());
    let host = format!("cdn.ads.localhost:{}", server.port);
    b.sandbox
        .policy(&json!({"browser": {"blocked_domains": ["*.Ads.localhost"]}}));
    let named = "in browser.blocked_domains: \"cdn.ads.localhost\"";
    has(&reach(&mut b, &host), &[named, "peers: undefined"]);
    has(&b.error(json!([["open", host]])), &[named]);
    has(&b.ok(json!([["click", "button"]])), &[named]);
    has(&b.ok(json!([["tab", "t1"], ["click", "a"]])), &[named]);
    let dotted = format!("<img src=http://ads.localhost.:{}/dot>", server.port);
    has(&b.show("/dot", &dotted), &["\"ads.localhost.\""]);
    assert_eq!(server.lines(), [""; 0]);

    b.sandbox.policy(&json!({}));
    let reply = reach(&mut b, &host);
    has(&reply, &["lists of domains changed", "peers: function"]);
    lacks(&reply, "Blocked");
    for route in ROUTES {
        let path = format!(" /{route} ");
        eventually(route, || server.lines().concat().contains(&path));
    }
}

#[test]
fn only_allowed_domains_are_asked_of_a_proxy() {
    let proxy = Recorder::start();
    let mut b = proxy.as_proxy_of_browser();
    b.sandbox.policy(&json!({"browser": {
        "allowed_domains": ["127.0.0.1", "good.test"],
        "blocked_domains": ["bad.good.test"],
    }}));
    has(
        &reach(&mut b, "other.test"),
        &["not in browser.allowed_domains: \"other.test\""],
    );
    let images = [
        "bad.good.test",
        "notgood.test",
        "2130706434",
        "[::1]",
        "www.good.test",
    ];
    let images = images.map(|host| format!("<img src=http://{host}/>"));
    has(
        &b.show("/images", &images.concat()),
        &[
            "blocked_domains: \"bad.good.test\"",
            "\"notgood.test\"",
            "\"127.0.0.2\"",
            "\"[::1]\"",
        ],
    );
    eventually("the allowed host is asked for", || {
        !proxy.lines().is_empty()
    });
    assert_eq!(proxy.lines(), ["GET http://www.good.test/ HTTP/1.1"]);

    b.sandbox
        .policy(&json!({"browser": {"allowed_domains": ["good.test:80/docs"]}}));
    has(
        &b.error(json!([["reload"]])),
        &["good.test:80/docs", "no port or path"],
    );
}

#[test]
fn a_blocked_address_has_no_other_spelling_and_no_page_outlives_the_rules() {
    let (mut b, server) = (Browser::start(), Recorder::start());
    b.sandbox
        .policy(&json!({"browser": {"blocked_domains": ["127.0.0.1"]}}));
    let images = ["127.1", "0x7f000001", "[::ffff:127.0.0.1]"]
        .map(|host| format!("<img src=http://{host}:{}/>", server.port));
    b.site.page("/", &images.concat());
    let reply = b.ok(json!([["open", format!("localhost:{}", b.site.port())]]));
    has(&reply, &["\"127.0.0.1\"", "\"[::ffff:7f00:1]\""]);
    assert_eq!(server.lines(), [""; 0]);

    for process in b.sandbox.processes_with("--extension-process") {
        process.signal(Signal::SIGKILL);
    }
    wait_browser_gone(&b.sandbox);
}

#[test]
fn with_a_local_page_open_chrome_calls_nobody() {
    let proxy = Recorder::start();
    let mut b = proxy.as_proxy_of_browser();
    b.site.page("/in", "<p>Welcome");
    b.show("/", "<form action=/in method=post><textarea></textarea><input name=user><input type=password name=p></form>");
    // Chrome's own calls came within three seconds of its start, and nothing tells of one that is not made.
    b.ok(json!([
        ["fill", "textarea", "Speling"],
        ["fill", "[name=user]", "ada"],
        ["fill", "[name=p]", "correct7horse"],
        ["press", "Enter"],
        ["wait", "5000"]
    ]));
    b.show("/", "<img src=http://noticed.test/>");
    b.ok(json!([["wait", "--load"], ["close"]]));
    assert_eq!(proxy.lines(), ["GET http://noticed.test/ HTTP/1.1"]);
}
