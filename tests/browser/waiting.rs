//! An application's own requests and pauses are waited for, however much they look like polling.

use std::time::Duration;

use aus_rig::site;
use serde_json::json;

use crate::Browser;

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
