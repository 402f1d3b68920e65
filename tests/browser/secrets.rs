//! Real secrets never reach the model, by any route, and nothing else is masked.

use aus_rig::site::{self, Response};
use serde_json::json;

use crate::{Browser, has, lacks};

const PASSWORD: &str = "Tr0ub4dor&\"3x";

#[test]
fn ordinary_text_comes_back_as_it_is() {
    const NOTES: &str = "ssh://git@example.test and ?code=SKU-1234 for 1234567";
    let mut b = Browser::start();
    b.show_body(&format!(
        "<input autocomplete=one-time-code><textarea>{NOTES}</textarea><p>{NOTES}</p>"
    ));
    b.ok(json!([["fill", "input", "123456"]]));
    for read in [
        json!(["get", "value", "textarea"]),
        json!(["get", "text", "p"]),
        json!(["get", "html", "p"]),
    ] {
        assert_eq!(b.text(read), NOTES);
    }
    let page = b.text(json!(["snapshot"]));
    assert_eq!(
        (page.matches(NOTES).count(), page.matches("•••").count()),
        (2, 1),
        "{page}"
    );
    has(
        &b.error(json!([["fill", "textarea", "ssh://•••@example.test"]])),
        &["stands for a secret"],
    );
}

#[test]
fn nothing_can_test_a_secret() {
    let mut b = Browser::start();
    b.show_body(
        "<input id=typed type=password oninput='this.setAttribute(`value`, this.value); echo.textContent = echo.title = this.value; \
         history.replaceState(0, ``, `?word=${this.value}`)'><input id=theirs type=password value=kiwi><p id=echo></p>",
    );
    b.ok(json!([["fill", "#typed", "k3y-of-mine"]]));
    for selector in [
        "input[value^='k']",
        "[title*='3y']",
        "body:has([value$='i'])",
        "xpath=//*[starts-with(@value,'k')]",
        "xpath=//p[contains(.,'k3y')]",
    ] {
        has(
            &b.ok(json!([["get", "count", selector]])),
            &["get count: 0"],
        );
    }
    has(
        &b.ok(json!([["get", "count", "input[type='password']"]])),
        &["get count: 2"],
    );
    for verb in [&["snapshot"][..], &["get", "text"], &["get", "html"]] {
        for part in ["k3y", "kiw"] {
            has(
                &b.ok(json!([([verb, &["--grep", part]].concat())])),
                &["Nothing matches"],
            );
        }
    }
    for command in [
        json!(["wait", "--text", "k3y", "--timeout", 50]),
        json!(["wait", "--url", "word=k", "--timeout", 50]),
        json!(["wait", "[value^=k]", "--timeout", 50]),
        json!(["find", "text", "k3y", "hover"]),
        json!(["find", "title", "k3y", "hover"]),
        json!(["a11y", "--selector", "[value^=k]"]),
    ] {
        b.error(json!([command]));
    }
    assert_eq!(b.text(json!(["get", "attr", "#theirs", "value"])), "•••");
}

#[test]
fn logs_and_markup_show_no_credential() {
    let mut b = Browser::start();
    b.site.route("/login", |_| {
        let answer = Response::new(400)
            .set_body_json(json!({"access_token": "issued-1", "password": "is too short"}));
        answer.insert_header("set-cookie", "sid=baked-1")
    });
    b.site.route("/", |_| {
        site::html(
            "<input type=password oninput='echo.textContent = this.value'><p id=echo></p><button>Go</button><script>\
             document.cookie = 'sid=baked-0'; document.querySelector('button').onclick = async () => {\
               await fetch(`/a;jsessionid=given-1?PHPSESSID=given-2&auth_code=given-3&user[password]=given-4&x=${echo.textContent}`);\
               await fetch('/login', {method: 'POST', headers: {Authorization: 'Bearer given-5'}, \
                 body: JSON.stringify({user: 'ada', word: echo.textContent, client_secret: 'given-6'})}) }</script>",
        )
    });
    b.ok(json!([["open", b.site.url("/")]]));
    let replies = [
        b.ok(json!([["fill", "input", PASSWORD], ["click", "button"]])),
        b.ok(json!([
            ["get", "html", "p"],
            ["network", "requests"],
            ["console"]
        ])),
        b.ok(json!([
            ["network", "request", 2],
            ["network", "request", 3]
        ])),
    ];
    has(
        &replies[2],
        &["Authorization: •••", "\"user\":\"ada\"", "is too short"],
    );
    for secret in ["Tr0ub4dor", "3x", "given-", "issued-", "baked-"] {
        lacks(&replies.join("\n"), secret);
    }
}
