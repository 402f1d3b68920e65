//! Real applications: Django's admin, and Swagger UI, which is a React single-page app.

use std::net::{Ipv4Addr, TcpListener, TcpStream};

use aus_core::os::budget::Budget;
use aus_core::os::command;
use aus_rig::site::Response;
use aus_rig::{PATIENCE, Sandbox, eventually, tools};
use serde_json::json;

use crate::{Running, has, lacks, on_both_versions, reference};

#[test]
fn a_group_is_added_in_djangos_admin() {
    let server = Sandbox::new().env("DJANGO_SUPERUSER_PASSWORD", "admin");
    let python = |arguments: &[&str]| {
        let mut python = server.command(tools::path("django/bin/python"));
        python.args(arguments);
        python
    };
    for arguments in [
        &["-m", "django", "startproject", "shop", "."][..],
        &["manage.py", "migrate"],
        &[
            "manage.py",
            "createsuperuser",
            "--noinput",
            "--username",
            "admin",
            "--email",
            "admin@example.test",
        ],
    ] {
        command::run(&mut python(arguments), &Budget::of(PATIENCE)).unwrap();
    }
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
        .unwrap()
        .local_addr()
        .unwrap()
        .to_string();
    let _django = Running::start(&mut python(&[
        "manage.py",
        "runserver",
        "--noreload",
        &address,
    ]));
    eventually("Django listens", || TcpStream::connect(&address).is_ok());

    on_both_versions(|b| {
        let name = format!("Редакторы {}", b.site.port());
        let login = b.ok(json!([
            ["open", format!("{address}/admin/auth/group/")],
            ["snapshot"]
        ]));
        has(&login, &["asks for a password"]);
        let (user, password) = (
            reference(&login, "textbox \"Username"),
            reference(&login, "textbox \"Password"),
        );
        let list = b.ok(json!([
            ["fill", user, "admin"],
            ["fill", password, "admin"],
            ["press", "Enter"],
            ["snapshot", "--grep", "add group"]
        ]));
        has(&list, &["Select group to change", "/admin/auth/group/"]);
        let add = reference(&list.to_lowercase(), "link \"add group");
        let saved = b.ok(json!([
            ["click", add],
            ["find", "label", "Name:", "fill", name],
            ["click", "[name=_save]"],
            ["get", "text", ".messagelist"]
        ]));
        has(&saved, &[&name, "was added successfully"]);
        lacks(&saved, "This page");
        has(&b.ok(json!([["close"]])), &["closed"]);
    });
}

#[test]
fn a_request_is_tried_out_in_swagger_ui() {
    on_both_versions(|b| {
        for (file, kind) in [
            ("swagger-ui-bundle.js", "text/javascript; charset=utf-8"),
            ("swagger-ui.css", "text/css"),
        ] {
            let bytes =
                std::fs::read(tools::path("web/node_modules/swagger-ui-dist").join(file)).unwrap();
            b.site.route(&format!("/{file}"), move |_| {
                Response::new(200).set_body_raw(bytes.clone(), kind)
            });
        }
        let parameter = json!({"name": "name", "in": "query", "schema": {"type": "string"}});
        let get = json!({"operationId": "greet", "parameters": [parameter], "responses": {"200": {"description": "ok"}}});
        let spec = json!({"openapi": "3.0.0", "info": {"title": "Greeter", "version": "1"}, "paths": {"/greet": {"get": get}}});
        b.site.route("/spec.json", move |_| {
            Response::new(200).set_body_json(&spec)
        });
        b.site.route("/greet", |request| {
            Response::new(200).set_body_string(format!("Hello {}", request.url.query().unwrap()))
        });
        b.site.page(
            "/",
            "<link rel=stylesheet href=swagger-ui.css><div id=app></div><script src=swagger-ui-bundle.js></script>\
             <script>SwaggerUIBundle({url: '/spec.json', dom_id: '#app', deepLinking: true, validatorUrl: null})</script>",
        );
        // The app works for a while after it has loaded, which on a busy machine outlasts the time that gets.
        let page = b.ok(json!([
            ["open", b.site.url("/")],
            ["wait", ".opblock"],
            ["snapshot"]
        ]));
        has(
            &b.ok(json!([
                ["click", reference(&page, "button \"GET")],
                ["wait", ".try-out__btn"]
            ])),
            &["/#/default/greet"],
        );
        let form = b.ok(json!([
            ["find", "text", "Try it out", "click"],
            ["snapshot", "-i"]
        ]));
        let (name, execute) = (
            reference(&form, "textbox \"name\""),
            reference(&form, "button \"Execute\""),
        );
        has(
            &b.ok(json!([
                ["fill", name, "Ada"],
                ["click", execute],
                ["get", "text", ".live-responses-table"]
            ])),
            &["Hello name=Ada"],
        );
    });
}
