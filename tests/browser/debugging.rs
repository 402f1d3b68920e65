//! A broken application explains itself.

use std::net::{Ipv4Addr, TcpListener, TcpStream};

use aus_core::os::budget::Budget;
use aus_core::os::command;
use aus_rig::site::{self, Response};
use aus_rig::{PATIENCE, Sandbox, eventually, tools};
use serde_json::json;

use crate::{Browser, Running, has, lacks, on_both_versions};

#[test]
fn a_failed_request_is_told_unasked() {
    let mut b = Browser::start();
    b.site.route("/order", |_| {
        Response::new(422).set_body_json(json!({"detail": "customer_email is required"}))
    });
    b.site.route("/crash", |_| {
        Response::new(500).set_body_raw(
            "<html><style>p{}</style><h1>KeyError: sku</h1>",
            "text/html",
        )
    });
    b.site
        .page("/open", "")
        .route("/none", |_| Response::new(204));
    b.show_body(&format!(
        "<button id=order onclick='fetch(`/order`, {{method: `POST`, body: `{{\"sku\":\"A1\"}}`}})'>a</button>\
         <button id=crash onclick='fetch(`/crash`)'>b</button><button id=cors onclick='fetch(`{}`).catch(() => 0)'>c</button>\
         <button id=none onclick='fetch(`/none`)'>d</button>",
        b.other_site("/open")
    ));
    has(
        &b.ok(json!([["click", "#order"]])),
        &[
            "Request 2 failed: POST /order 422",
            "customer_email is required",
        ],
    );
    has(
        &b.ok(json!([["click", "#crash"]])),
        &["GET /crash 500 \"KeyError: sku\""],
    );
    has(
        &b.ok(json!([["click", "#cors"]])),
        &["blocked by CORS", "No 'Access-Control-Allow-Origin' header"],
    );
    lacks(&b.ok(json!([["click", "#none"]])), "failed");
    for log in ["console", "errors"] {
        has(
            &b.text(json!([log])),
            &["status of 422", "status of 500", "CORS policy"],
        );
    }
    has(
        &b.text(json!(["network", "requests"])),
        &["2 422 POST", "5 204 GET"],
    );
    let detail = b.text(json!(["network", "request", 2]));
    has(
        &detail,
        &[
            "answered after",
            "request body:\n {\"sku\":\"A1\"}",
            "content-type: application/json",
            "customer_email",
        ],
    );
    assert_eq!(b.text(json!(["network", "request", "/order"])), detail);
    has(
        &b.error(json!([["network", "request", "/nowhere"]])),
        &["No request of this document"],
    );
    assert_eq!(
        b.text(json!(["network", "request", 2, "--grep", "sku"])),
        "request body:\n {\"sku\":\"A1\"}"
    );
}

#[test]
fn what_chrome_objects_to_is_told_on_opening() {
    let mut b = Browser::start();
    let page = b.show_body(
        "<meta http-equiv=Content-Security-Policy content=\"style-src 'none'\"><div id=root></div><script type=module src=/missing.js></script>",
    );
    has(&page, &["GET /missing.js 404"]);
    has(&b.text(json!(["network", "requests"])), &["404 GET"]);
    b.site.route("/strict", |_| {
        site::html("<style>p{}</style>")
            .insert_header("content-security-policy", "style-src 'none'")
    });
    has(
        &b.ok(json!([["open", b.site.url("/strict")]])),
        &["Chrome says", "Content Security Policy"],
    );
}

#[test]
fn logs_are_of_this_document_and_what_matters_outlives_a_flood() {
    let mut b = Browser::start();
    has(
        &b.show_body("<script>throw new Error('old')</script>"),
        &["Page error: \"Error: old\""],
    );
    b.show_body("Mended");
    has(
        &b.ok(json!([["errors"]])),
        &["errors: (empty)", "--all adds 1"],
    );
    has(
        &b.text(json!(["errors", "--all"])),
        &["[uncaught] Error: old"],
    );
    has(
        &b.ok(json!([["errors", "--clear"], ["errors", "--all"]])),
        &["errors: (empty)"],
    );

    b.show_body("<script>console.error('refused'); for (let n = 0; n < 1500; n++) console.log('line', n)</script>");
    has(
        &b.ok(json!([["console", "--grep", "refused"]])),
        &["[error] refused", "501 older entries were dropped"],
    );

    b.site.route("/part.js", |_| {
        Response::new(200).set_body_raw("", "text/javascript")
    });
    let parts = (0..200)
        .map(|n| format!("<script src=/part.js?{n}></script>"))
        .collect::<Vec<_>>()
        .concat();
    b.show_body(&format!(
        "{parts}<button onclick='fetch(`/save`, {{method: `POST`}})'>Save</button>"
    ));
    b.ok(json!([["click", "button"]]));
    let requests = b.text(json!(["network", "requests"]));
    assert_eq!(requests.lines().count(), 3, "{requests}");
    has(requests.lines().next().unwrap(), &["404 POST", "/save"]);
    has(&requests, &["200 scripts"]);
    has(
        &b.text(json!(["network", "requests", "--grep", "part.js?199"])),
        &["200 GET"],
    );
}

#[test]
fn values_are_written_out_and_stacks_go_through_source_maps() {
    let mut b = Browser::start();
    b.show_body(
        "<script>console.log('cart', {items: [{sku: 'A1'}]}); console.warn('%s is %d', 'age', 3);\
         Promise.reject({code: 42, message: 'quota'}); console.log(new Map([[1, null]]), undefined, '\\ud83e')</script>",
    );
    let logged = b.text(json!(["console"]));
    has(
        &logged,
        &[
            "[log] cart {items: [{sku: \"A1\"}]}",
            "[warning] age is 3",
            "Map {1: null} undefined \u{fffd}",
        ],
    );
    has(
        &b.text(json!(["errors"])),
        &["[uncaught] {code: 42, message: \"quota\"}"],
    );

    let script = |source: &'static str| {
        move |_: &site::Request| Response::new(200).set_body_raw(source, "text/javascript")
    };
    b.site.route(
        "/node_modules/lib.js",
        script("export const call = (it) => it()"),
    );
    b.site.route(
        "/app.js",
        script("import {call} from '/node_modules/lib.js'\nonclick = () => call(function buy() { null.sku })\n//# sourceMappingURL=app.js.map"),
    );
    // The second line comes from line 17 of the source.
    b.site.page(
        "/app.js.map",
        r#"{"version":3,"sources":["src/Shop.jsx"],"names":[],"mappings":";AAgBA"}"#,
    );
    b.show_body("<button>Buy</button><script type=module src=/app.js></script>");
    has(
        &b.ok(json!([["click", "button"]])),
        &["reading 'sku')\" at \"buy (/src/Shop.jsx:17:1)\""],
    );
    has(
        &b.text(json!(["errors"])),
        &["\n at buy (/src/Shop.jsx:17:1)\n", "and 1 library frames"],
    );
}

#[test]
fn audits_devices_routes_and_saved_state_work() {
    on_both_versions(|b| {
        b.site.page("/api", "real");
        b.show_body(
            "<meta name=viewport content='width=device-width'><h1>Shop</h1><input id=bare>\
             <button onclick='fetch(`/api`).then((it) => it.text()).then(hit, () => hit(`refused`))'>Load</button>",
        );
        has(&b.text(json!(["a11y"])), &["critical label:", "\n #bare"]);
        has(&b.text(json!(["vitals"])), &["TTFB ", "CLS 0.000 good"]);

        has(
            &b.error(json!([["network", "route", "**/api", "--abort"]])),
            &["privileged"],
        );
        let click = json!(["click", "button"]);
        let unroute = json!(["network", "unroute"]);
        let routes = [
            json!(["network", "route", "**/api", "--body", "fake"]),
            json!(["network", "route", "**/api", "--abort"]),
        ];
        b.privileged(json!([
            routes[0], click, unroute, routes[1], click, unroute, click
        ]))
        .ok();
        assert_eq!(b.hits(), "fake refused real");

        let saved = json!([
            ["cookies", "set", "who", "ada"],
            ["state", "save", "me.json"],
            ["cookies", "clear"]
        ]);
        b.privileged(saved).ok();
        has(
            &b.privileged(json!([["state", "load", "me.json"], ["cookies"]]))
                .ok(),
            &["\"ada\""],
        );

        has(
            &b.ok(json!([["set", "device", "iPhone 15"], ["reload"]])),
            &["393x852"],
        );
        let facts = "`${innerWidth} ${devicePixelRatio} ${navigator.maxTouchPoints > 0} ${/iPhone/.test(navigator.userAgent)}`";
        has(
            &b.privileged(json!([["eval", facts]])).ok(),
            &["393 3 true true"],
        );
        b.ok(json!([click]));
        assert_eq!(b.hits(), "real");
    });
}

fn self_signed_server() -> ((Running, Sandbox), u16) {
    let sandbox = Sandbox::new();
    let openssl = |arguments: &str| {
        let mut openssl = sandbox.command(tools::system("openssl"));
        openssl.args(arguments.split(' '));
        openssl
    };
    let mut making = openssl(
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=mine -keyout server.pem -out server.pem",
    );
    command::run(&mut making, &Budget::of(PATIENCE)).unwrap();
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
        .unwrap()
        .local_addr()
        .unwrap();
    let server = Running::start(&mut openssl(&format!("s_server -www -accept {address}")));
    eventually("the server listens", || TcpStream::connect(address).is_ok());
    ((server, sandbox), address.port())
}

#[test]
fn a_certificate_and_a_login_get_their_true_cause() {
    let mut b = Browser::start();
    let (_server, port) = self_signed_server();
    let opened = b.ok(json!([["open", format!("https://127.0.0.1:{port}/")]]));
    has(
        &opened,
        &["Navigated to", "certificate is not a trusted one"],
    );
    lacks(&b.show_body("Plain"), "certificate");

    b.site.route("/private", |_| {
        Response::new(401).insert_header("www-authenticate", "Basic realm=x")
    });
    let refused = b.call(json!([["open", b.site.url("/private")]])).text;
    has(&refused, &["the server wants a login"]);
    lacks(&refused, "server is running");
}
