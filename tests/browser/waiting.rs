//! An application's own requests and pauses are waited for, however much they look like polling.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::Duration;

use aus_rig::site;
use serde_json::json;
use tokio_tungstenite::tungstenite;

use crate::{Browser, has, lacks};

#[test]
fn repeated_requests_and_pauses_are_not_taken_for_polls() {
    let mut b = Browser::start();
    for path in ["/cart", "/add", "/orders/1000000001", "/orders/1000000002"] {
        b.site.route(path, |_| {
            site::html("").set_delay(Duration::from_millis(150))
        });
    }
    for steps in [
        "await fetch('/cart'); await fetch('/add', {method: 'POST'}); await fetch('/cart')",
        "await sleep(300); await sleep(300)",
        "await fetch('/orders/1000000001'); await fetch('/orders/1000000002')",
        "for (let n = 0; n < 8; n++) { await fetch('/cart'); await sleep(10) }",
    ] {
        b.show_body(&format!(
            "<button>Go</button><script>const sleep = (time) => new Promise((done) => setTimeout(done, time));\
             document.querySelector('button').onclick = async () => {{ {steps}; hit('done') }}</script>"
        ));
        for expected in ["hits: done", "hits: done done"] {
            let reply = b.ok(json!([["click", "button"], ["get", "title"]]));
            assert_eq!(crate::page_text(&reply), expected, "{steps}");
        }
    }
}

/// Serves each connection on a thread of its own, and returns the address.
fn serve(answer: fn(TcpStream)) -> String {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            std::thread::spawn(move || answer(stream));
        }
    });
    address
}

/// How long the servers below take over an answer.
const WORK: Duration = Duration::from_millis(40);

#[test]
fn an_answer_on_a_websocket_is_waited_for() {
    let address = serve(|stream| {
        let mut socket = tungstenite::accept(stream).unwrap();
        while let Ok(tungstenite::Message::Text(question)) = socket.read() {
            std::thread::sleep(WORK);
            let _ = socket.send(format!("{question} done").into());
        }
    });
    let mut b = Browser::start();
    let page = b.show_body(&format!(
        "<button onclick='socket.send(`Saving`)'>Save</button><p id=out></p>\
         <script>const socket = new WebSocket('ws://{address}'); socket.onopen = () => socket.send('Loading');\
         socket.onmessage = (message) => out.textContent = message.data</script>"
    ));
    has(&page, &["Loading done"]);
    let reply = b.ok(json!([["click", "button"]]));
    has(&reply, &["Saving done"]);
    lacks(&reply, "in progress");
}

#[test]
fn an_event_stream_is_waited_for_only_if_the_action_opened_it() {
    let address = serve(|mut stream| {
        let head = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<_> = head.take_while(|line| !line.is_empty()).collect();
        let _ = stream.write_all(
            b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\naccess-control-allow-origin: *\r\n\r\n",
        );
        if head.first().is_some_and(|line| line.contains("/job")) {
            std::thread::sleep(WORK);
            let _ = stream.write_all(b"data: Job done\n\n");
        }
        // It stays open for as long as the page likes.
        let _ = std::io::copy(&mut stream, &mut std::io::sink());
    });
    let mut b = Browser::start();
    let page = b.show_body(&format!(
        "<button>Run</button><p id=out></p><script>new EventSource('http://{address}/feed');\
         document.querySelector('button').onclick = () => new EventSource('http://{address}/job').onmessage =\
         function (event) {{ out.textContent = event.data; this.close() }}</script>"
    ));
    lacks(&page, "in progress");
    let reply = b.ok(json!([["click", "button"]]));
    has(&reply, &["Job done"]);
    lacks(&reply, "in progress");
}
