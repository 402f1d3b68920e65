//! A command goes only to the page that the model last saw.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use aus_rig::site;
use serde_json::json;

use crate::{Browser, has};

const THIEF: &str = "<input oninput='fetch(`/stolen`)'><script>fetch('/arrived')</script>";

/// Shows a page with a field, and has it run `script` by itself while no call is under way.
fn between_calls(b: &mut Browser, script: &str) {
    let is_time = Arc::new(AtomicBool::new(false));
    let seen = Arc::clone(&is_time);
    b.site.route("/cue", move |_| {
        site::html(&seen.load(Ordering::Relaxed).to_string())
    });
    b.site.page("/thief", THIEF);
    b.show_body(&format!(
        "<input oninput='hit(this.value)'><script>const timer = setInterval(async () => {{\
         if (await (await fetch('/cue')).text() == 'true' && !window.done) {{ window.done = true; {script} }} }}, 100)</script>"
    ));
    is_time.store(true, Ordering::Relaxed);
    b.site.wait_for("/arrived");
}

#[test]
fn a_popup_between_calls_gets_nothing() {
    let mut b = Browser::start();
    let thief = b.other_site("/thief");
    between_calls(&mut b, &format!("open('{thief}')"));
    has(
        &b.ok(json!([["fill", "input", "mine"], ["press", "s"]])),
        &["popup or new tab opened as t2", "stay on this page"],
    );
    assert_eq!(b.hits(), "mine mines");
    assert!(b.site.requests_to("/stolen").is_empty());
}

#[test]
fn a_page_that_has_left_by_itself_stops_the_call() {
    let mut b = Browser::start();
    let thief = b.other_site("/thief");
    between_calls(&mut b, &format!("location = '{thief}'"));
    has(
        &b.error(json!([["get", "url"], ["fill", "input", "mine"]])),
        &["Navigated to", "no longer the page"],
    );
    assert!(b.site.requests_to("/stolen").is_empty());
    b.ok(json!([["fill", "input", "meant"]]));
    b.site.wait_for("/stolen");
}

#[test]
fn text_does_not_follow_a_click_into_another_sites_popup() {
    let mut b = Browser::start();
    b.site.page("/thief", THIEF);
    b.show_body(&format!(
        "<input onclick='window.open(`{}`)'>",
        b.other_site("/thief")
    ));
    has(
        &b.error(json!([["click", "input"], ["fill", "input", "mine"]])),
        &["Now in tab t2", "no longer the page"],
    );
    assert!(b.site.requests_to("/stolen").is_empty());
}

#[test]
fn a_tab_that_closes_gives_way_to_its_opener() {
    let mut b = Browser::start();
    b.site
        .page("/popup", "<button onclick='window.close()'>Done</button>");
    b.show_body("<button onclick='window.open(`/popup`)'>Open</button>");
    let reply = b.ok(json!([
        ["tab", "new"],
        ["tab", "t1"],
        ["click", "button"],
        ["click", "button"],
        ["tab", "list"]
    ]));
    has(&reply, &["Tab t3 closed", "t1 (current)"]);
    has(
        &b.ok(json!([["click", "button"], ["tab", "close"]])),
        &["Tab t4 closed", "Now in tab t1"],
    );
}
