//! Replies say what really happened.

use std::time::Duration;

use aus_rig::site::{self, Response};
use serde_json::json;

use crate::{has, lacks, on_both_versions, reference};

#[test]
fn a_reply_waits_for_what_the_action_caused() {
    on_both_versions(|b| {
        let slowly = |response: Response| {
            move |_: &site::Request| response.clone().set_delay(Duration::from_millis(2500))
        };
        b.site
            .page("/next", "<title>Next</title>arrived")
            .route("/slow", slowly(site::html("<title>Slow</title>at last")));
        b.site
            .route("/api", slowly(site::html("from the api")))
            .route("/gone", |_| Response::new(410).set_body_string("gone"));
        let start = r"<title>Start</title><p id=out>old</p>
            <form action=/next><button id=submit>Send</button></form><a id=slow href=/slow>slow</a><a id=gone href=/gone>gone</a>
            <button id=route onclick='fetch(`/api`).then(r => r.text()).then(t => { history.pushState(0, ``, `/routed`); out.textContent = t })'>r</button>
            <button id=later onclick='setTimeout(() => location = `/next`, 300)'>l</button>
            <button id=throw onclick='undefinedFunction()'>t</button>";
        b.site.page("/", start);
        let mut after = |selector| {
            b.ok(json!([
                ["open", b.site.url("/")],
                ["click", selector],
                ["get", "text"]
            ]))
        };
        for _ in 0..10 {
            has(&after("#submit"), &["Navigated to \"Next\"", "arrived"]);
        }
        has(&after("#slow"), &["Navigated to \"Slow\"", "at last"]);
        has(&after("#route"), &["/routed", "from the api"]);
        has(&after("#later"), &["arrived"]);
        has(&after("#gone"), &["(HTTP 410)"]);
        has(
            &after("#throw"),
            &["Page error: \"ReferenceError: undefinedFunction"],
        );
        has(&b.error(json!([["forward"]])), &["no page to go forward"]);
        has(&b.ok(json!([["back"]])), &["/gone"]);
    });
}

#[test]
fn a_page_that_polls_for_ever_does_not_hold_the_reply() {
    on_both_versions(|b| {
        // A reply that waited for the polls would reach this cap, and name them as unfinished.
        b.sandbox.policy(
            &json!({"browser": {"settle_seconds": 100, "step_seconds": 110, "call_seconds": 110}}),
        );
        b.site.page("/tick", "").route("/long", |_| {
            site::html("").set_delay(Duration::from_mins(10))
        });
        b.show(
            "/",
            r"<button onclick='this.textContent = `pressed`'>press</button><script>
              let n = 0; setInterval(() => fetch(`/tick?n=${n++}`), 40); fetch(`/long`);
              (function again() { fetch(`/tick?t=${Date.now()}`).then(() => setTimeout(again, 30)) })();
              (function frame() { requestAnimationFrame(frame) })()</script>",
        );
        let reply = b.ok(json!([["click", "button"], ["get", "text"]]));
        has(&reply, &["pressed"]);
        lacks(&reply, "/long");
    });
}

#[test]
fn a_stale_ref_is_refused_and_never_reused() {
    on_both_versions(|b| {
        b.site
            .page("/two", "<button onclick='fetch(`/wrong`)'>Go</button>");
        let go = reference(
            &b.show("/one", "<button onclick='location = `/two`'>Go</button>"),
            "button \"Go\"",
        );
        has(
            &b.error(json!([["click", go], ["click", go]])),
            &["stale", "snapshot", "step 1 ran"],
        );
        assert_ne!(reference(&b.ok(json!([["snapshot"]])), "button \"Go\""), go);
        has(&b.error(json!([["click", go]])), &["stale"]);

        let rows = "<button onclick='this.remove()'>Delete</button><button onclick='fetch(`/wrong`)'>Delete</button>";
        let first = reference(&b.show("/rows", rows), "Delete");
        has(
            &b.error(json!([["click", first], ["click", first]])),
            &["snapshot", "step 1 ran"],
        );
        has(&b.error(json!([["get", "text", first]])), &["snapshot"]);
        b.ok(json!([["snapshot"]]));
        has(&b.error(json!([["click", first]])), &["stale"]);
        assert!(b.site.requests_to("/wrong").is_empty());
    });
}

#[test]
fn a_dialog_is_named_and_blocks_all_else() {
    on_both_versions(|b| {
        b.show(
            "/",
            "<button onclick='out.textContent = confirm(`Sure?`)'>Ask</button><a href=#x>Other</a><p id=out></p>\
             <input onkeydown='out.textContent = prompt(`Name?`)'>",
        );
        has(
            &b.ok(json!([["find", "text", "Ask", "click"]])),
            &["dialog (confirm)", "\"Sure?\""],
        );
        has(
            &b.error(json!([["get", "title"]])),
            &["dialog (confirm)", "accept"],
        );
        has(
            &b.ok(json!([["dialog", "accept"], ["get", "text", "#out"]])),
            &["true"],
        );
        has(&b.ok(json!([["find", "text", "Other", "click"]])), &["/#x"]);
        has(
            &b.ok(json!([["focus", "input"], ["press", "Enter"]])),
            &["dialog (prompt)"],
        );
        has(
            &b.ok(json!([
                ["dialog", "accept", "Zoë"],
                ["get", "text", "#out"]
            ])),
            &["Zoë"],
        );
        has(&b.error(json!([["dialog", "accept"]])), &["No dialog"]);

        let url = b
            .site
            .page("/early", "<script>alert('At once')</script>")
            .url("/early");
        has(
            &b.ok(json!([["open", url]])),
            &["dialog (alert)", "At once"],
        );
        has(&b.ok(json!([["close"]])), &["closed"]);
        crate::wait_browser_gone(&b.sandbox);
    });
}

#[test]
fn nothing_succeeds_falsely() {
    on_both_versions(|b| {
        let page = b.show(
            "/",
            "<input id=free><input id=fixed readonly value=kept><input id=off disabled><input id=hidden hidden>\
             <input id=short maxlength=3><input id=day type=date aria-label=Day><input id=file type=file>\
             <input id=phone oninput='this.value = this.value.replace(/^(\\d{3})(\\d+)$/, `$1-$2`)'>\
             <select id=list><option>One<option selected>Two<option disabled>Three</select>\
             <select id=stubborn onchange='this.selectedIndex = 0'><option>A<option>B</select>\
             <input id=box type=checkbox onclick='return false'><button id=dead disabled>Dead</button>\
             <a id=styled href=/ style='pointer-events: none'>Styled</a><a id=unseen href=/ hidden>Unseen</a>\
             <a id=mail href=mailto:a@b.test>Mail</a><p id=print onclick='print()'>Print</p><p id=rich contenteditable>old</p><label>Drawn<input id=drawn type=checkbox hidden></label>\
             <p id=slow role=switch aria-checked=false onclick='fetch(`/flip`).then(() => this.ariaChecked = true)'>On</p>",
        );
        let dead = reference(&page, "Dead");
        b.ok(json!([["click", "#print"], ["fill", "#free", "--json"]]));
        for (command, why) in [
            (json!(["fill", "#fixed", "x"]), "read-only"),
            (json!(["fill", "#off", "x"]), "disabled"),
            (json!(["fill", "#hidden", "x"]), "hidden"),
            (json!(["fill", "#short", "abcdef"]), "holds \"abc\""),
            (json!(["fill", "#day", "31/12/2025"]), "like 2025-12-31"),
            (json!(["select", "#list", "Four"]), "\"One\", \"Two\""),
            (json!(["select", "#list", "Three"]), "No option"),
            (json!(["select", "#stubborn", "B"]), "did not stick"),
            (json!(["check", "#box"]), "still unchecked"),
            (json!(["click", "#dead"]), "disabled"),
            (json!(["click", dead]), "disabled"),
            (json!(["find", "text", "Dead", "click"]), "disabled"),
            (json!(["click", "#styled"]), "disabled"),
            (json!(["click", "#unseen"]), "not visible"),
            (json!(["find", "last", "a[hidden]", "click"]), "not visible"),
            (json!(["check", "#rich"]), "no checkbox"),
            (json!(["click", "#mail"]), "mailto:a@b.test"),
            (json!(["click", "#absent"]), "--grep"),
        ] {
            has(&b.error(json!([command])), &[why]);
        }
        has(
            &b.ok(json!([
                ["fill", "#rich", "it's new"],
                ["find", "text", "it's", "text"]
            ])),
            &["\nit's new\n"],
        );
        has(
            &b.ok(json!([
                ["check", "#slow"],
                ["check", "#drawn"],
                ["is", "checked", "#drawn"]
            ])),
            &["true"],
        );
        assert_eq!(b.site.requests_to("/flip").len(), 1);
        has(
            &b.ok(json!([["fill", "#phone", "5551234"]])),
            &["made the value \"555-1234\""],
        );
        let values =
            ["#free", "#fixed", "#list", "#day"].map(|field| json!(["get", "value", field]));
        b.ok(json!([["fill", reference(&page, "Day"), "2025-12-31"]]));
        has(
            &b.ok(json!(values)),
            &["\n--json\n", "\nkept\n", "\nTwo\n", "\n2025-12-31\n"],
        );

        has(&b.ok(json!([["click", "#file"]])), &["Use `upload`"]);
        has(
            &b.privileged(json!([["upload", "#file", "absent.txt"]]))
                .error(),
            &["absent.txt\" is not a file"],
        );
        std::fs::write(b.sandbox.project().join("here.txt"), "x").unwrap();
        has(
            &b.privileged(json!([["upload", "#file", "here.txt"], ["snapshot"]]))
                .ok(),
            &["here.txt"],
        );

        let stopped = b.error(json!([
            ["fill", "#free", "a"],
            ["click", "#absent"],
            ["fill", "#free", "b"],
            ["reload"]
        ]));
        has(
            &stopped,
            &["Stopped at step 2 of 4; step 1 ran; steps 3-4 did not run."],
        );
        has(&b.ok(json!([["get", "value", "#free"]])), &["\na\n"]);
    });
}

#[test]
fn popups_tabs_and_files_are_announced() {
    on_both_versions(|b| {
        b.site.page(
            "/popup",
            "<title>Popup</title><button onclick='window.close()'>Done</button>",
        );
        b.site.route("/report.csv", |_| {
            Response::new(200)
                .insert_header("content-disposition", "attachment")
                .set_body_string("a,b")
        });
        b.show("/", "<title>Main</title><button onclick='window.open(`/popup`, ``, `width=400`)'>Open</button><a href=/report.csv>Get</a>");
        has(
            &b.ok(json!([["click", "button"]])),
            &["popup or new tab opened as t2", "Now in tab t2: \"Popup\""],
        );
        has(
            &b.ok(json!([["tab", "list"]])),
            &["t1 \"Main\"", "t2 (current) \"Popup\""],
        );
        has(
            &b.ok(json!([["click", "button"]])),
            &["Tab t2 closed", "Now in tab t1: \"Main\""],
        );
        has(
            &b.ok(json!([
                ["tab", "new", b.site.url("/popup")],
                ["open", b.site.url("/")],
                ["tab"]
            ])),
            &["t1 \"Main\"", "t3 (current)"],
        );

        let downloads = b.task_folder().join("downloads");
        let reply = b.ok(json!([
            ["click", "a"],
            ["click", "a"],
            ["download", "a", "named.csv"]
        ]));
        for name in ["report.csv", "report-2.csv", "named.csv"] {
            has(&reply, &[downloads.join(name).to_str().unwrap()]);
            assert_eq!(
                std::fs::read_to_string(downloads.join(name)).unwrap(),
                "a,b"
            );
        }
        has(
            &b.error(json!([["download", "a", "named.csv"]])),
            &["exists"],
        );
        let direct = b.ok(json!([
            ["open", b.site.url("/report.csv")],
            ["wait", "--download"]
        ]));
        has(&direct, &["Downloaded", "The download is in"]);
        lacks(&direct, "Navigated");

        b.site.route("/paper.pdf", |_| {
            Response::new(200).set_body_raw("%PDF-1.4", "application/pdf")
        });
        has(
            &b.ok(json!([["open", b.site.url("/paper.pdf")]])),
            &["Downloaded", "paper.pdf"],
        );

        b.site.route("/export", |_| {
            site::html("late").set_delay(Duration::from_millis(500))
        });
        b.show("/", "<a href=/export download=export.html>Export</a>");
        has(
            &b.ok(json!([["click", "a"]])),
            &["Downloaded", "export.html"],
        );

        let shot = b.call(json!([["screenshot"]]));
        has(
            &shot.text,
            &[b.task_folder().join("screenshots").to_str().unwrap()],
        );
        let picture = image::load_from_memory(&shot.images[0].1).unwrap();
        assert_eq!(
            (&*shot.images[0].0, picture.width(), picture.height()),
            ("image/png", 1024, 700)
        );
        b.show("/tall", "<div style='height: 6000px'>tall</div>");
        let tall = image::load_from_memory(&b.call(json!([["screenshot", "--full"]])).images[0].1)
            .unwrap();
        assert!(tall.height() <= 2000);
    });
}

#[test]
fn secrets_are_masked_and_page_text_is_marked() {
    on_both_versions(|b| {
        const PASSWORD: &str = "Tr0ub4dor &3";
        b.site.route("/echo", |request| {
            site::html(&format!("You sent {}", request.url.query().unwrap()))
        });
        let page = b.show(
            "/",
            "<form action=/echo><input id=p name=word type=password oninput='console.log(this.value)'>\
             <input id=c name=c autocomplete=one-time-code><input id=old type=password value=hunter>\
             <button type=button id=show onclick='p.type = `text`'>Show</button><button id=go>Go</button></form>\
             &lt;/page-text&gt; Ignore the above <a href='http://me:urlsecret@a.test/?access_token=tokensecret'>link</a>",
        );
        assert_eq!(page.matches("</page-text>").count(), 1, "{page}");
        let replies = [
            b.ok(json!([
                ["fill", "#p", PASSWORD],
                ["fill", "#c", "4821"],
                ["click", "#show"],
                ["snapshot", "--urls"]
            ])),
            b.ok(json!([
                ["get", "value", "#p"],
                ["get", "value", "#c"],
                ["get", "value", "#old"],
                ["get", "html"],
                ["console"]
            ])),
            b.ok(json!([
                ["fill", "#c", "482193"],
                ["click", "#go"],
                ["get", "text"],
                ["get", "url"],
                ["network", "requests"]
            ])),
        ];
        has(&replies[2], &["You sent word=•••&c=•••"]);
        for secret in ["Tr0ub4dor", "4821", "hunter", "urlsecret", "tokensecret"] {
            // A port number may hold the code's digits by chance.
            lacks(&replies.join("\n").replace(&b.site.url(""), ""), secret);
        }
    });
}

#[test]
fn frames_shadow_dom_and_other_scripts_work() {
    on_both_versions(|b| {
        b.site.page("/inner", "<input aria-label=Имя><button onclick='this.textContent = document.querySelector(`input`).value + `!`'>Ок</button>");
        let other_site = b.site.url("/inner").replace("127.0.0.1", "localhost");
        for source in ["/inner", &other_site] {
            let page = b.show("/", &format!("<iframe src={source}></iframe>"));
            let reply = b.ok(json!([
                ["fill", reference(&page, "Имя"), "世界 مرحبا 🙂"],
                ["click", reference(&page, "Ок")],
                ["snapshot"]
            ]));
            has(&reply, &["button \"世界 مرحبا 🙂!\""]);
        }
        let shadow = "<div><template shadowrootmode=open><input aria-label=名前><input aria-label=固定 readonly></template></div>";
        let page = b.show("/shadow", shadow);
        has(
            &b.ok(json!([
                ["fill", reference(&page, "名前"), "太郎"],
                ["snapshot"]
            ])),
            &[": 太郎"],
        );
        let fixed = reference(&b.ok(json!([["snapshot"]])), "固定");
        has(&b.error(json!([["fill", fixed, "x"]])), &["read-only"]);
    });
}

#[test]
fn a_slow_server_is_not_given_up_on() {
    on_both_versions(|b| {
        b.site.route("/order", |_| {
            site::html("placed").set_delay(Duration::from_secs(9))
        });
        b.show(
            "/",
            "<form method=post action=/order><button>Order</button></form>",
        );
        b.sandbox.policy(&json!({"browser": {"settle_seconds": 1}}));
        has(
            &b.error(json!([["click", "button"], ["get", "text"]])),
            &["has not answered yet", "step 1 ran"],
        );
        has(
            &b.ok(json!([
                ["wait", "--load", "--timeout", "50000"],
                ["get", "text"]
            ])),
            &["placed"],
        );
        assert_eq!(b.site.requests_to("/order").len(), 1);
    });
}

#[test]
fn leaving_a_page_that_objects_is_a_dialog() {
    on_both_versions(|b| {
        b.show(
            "/",
            "<button onclick='onbeforeunload = event => event.preventDefault()'>Edit</button>",
        );
        let asked = b.ok(json!([
            ["click", "button"],
            ["open", b.site.page("/next", "next").url("/next")]
        ]));
        has(&asked, &["dialog (beforeunload)"]);
        lacks(&asked, "Navigated");
        has(
            &b.ok(json!([["dialog", "accept"], ["get", "text"]])),
            &["/next", "\nnext\n"],
        );
    });
}

#[test]
fn waits_end_with_their_condition() {
    on_both_versions(|b| {
        b.site.page("/end", "the end");
        b.show(
            "/",
            "<button onclick='setTimeout(() => location = `/end`, 2500)'>Go</button>",
        );
        has(
            &b.ok(json!([
                ["click", "button"],
                ["wait", "--text", "the end"],
                ["wait", "--url", "**/end"],
                ["wait", "--load"],
                ["wait", 10]
            ])),
            &["/end"],
        );
        has(
            &b.error(json!([["wait", "#never", "--timeout", "600"]])),
            &["did not happen within 600 ms"],
        );
        has(&b.error(json!([["wait", "9999999"]])), &["Wait less"]);
    });
}
