//! Replies are small, bounded, and leave nothing out of reach.

use std::collections::HashSet;
use std::fmt::Write;

use aus_rig::{Mcp, Sandbox, site};
use serde_json::json;

use crate::{Browser, has, on_both_versions, reference};

const LIMIT: usize = 12_100;

fn table(rows: usize) -> String {
    (1..=rows).fold("<title>Orders</title><p id=result></p><table>".to_owned(), |mut html, row| {
        let _ = write!(
            html,
            "<tr><td>Order {row}<td>Open<td><button onclick='result.textContent = `Shipped {row}`'>Ship</button>"
        );
        html
    })
}

#[test]
fn a_form_and_a_table_take_two_calls_each_and_few_bytes() {
    on_both_versions(|b| {
        b.site.route("/thanks", |request| {
            site::html(&format!(
                "<title>Thanks</title>Saved {}",
                request.url.query().unwrap()
            ))
        });
        let form = b.show(
            "/form",
            "<title>Contact</title><h1>Contact</h1><form action=/thanks><label>Name <input name=n></label>\
             <label for=e>Email</label><input id=e name=e><label>City <input name=c></label><button>Send</button></form>",
        );
        let fill = |name, text| json!(["fill", reference(&form, name), text]);
        let sent = b.ok(json!([
            fill("Name", "Ada"),
            fill("Email", "a"),
            fill("City", "Oslo"),
            ["click", reference(&form, "Send")],
            ["get", "text"]
        ]));
        has(&sent, &["fill: ok x3", "Saved n=Ada&e=a&c=Oslo"]);
        assert_eq!(form.matches("Email").count(), 1, "{form}");

        let url = b.site.page("/table", &table(500)).url("/table");
        let found = b.ok(json!([["open", url], ["snapshot", "--grep", "order 500"]]));
        let shipped = b.ok(json!([
            ["click", reference(&found, "button \"Ship\"")],
            ["get", "text", "#result"]
        ]));
        has(&shipped, &["Shipped 500"]);
        let bytes = form.len() + sent.len() + found.len() + shipped.len();
        assert!(bytes < 2710 / 2, "{bytes} bytes");
    });
}

#[test]
fn every_ref_of_a_long_page_is_on_some_page() {
    on_both_versions(|b| {
        let first = b.show("/", &table(400));
        let count: usize = first
            .split("Page 1 of ")
            .nth(1)
            .unwrap()
            .split(';')
            .next()
            .unwrap()
            .parse()
            .unwrap();
        let later = (2..=count).map(|page| b.ok(json!([["snapshot", "--page", page]])));
        let pages: Vec<_> = [first].into_iter().chain(later).collect();
        assert!(pages.iter().all(|page| page.len() <= LIMIT));
        let buttons = pages
            .iter()
            .flat_map(|page| page.lines())
            .filter(|line| line.contains("button \"Ship\" [ref="));
        assert_eq!(buttons.collect::<HashSet<_>>().len(), 400);
        has(
            &b.error(json!([["snapshot", "--page", count + 1]])),
            &[&count.to_string()],
        );
        has(
            &b.ok(json!([["snapshot", "--grep", "no such"]])),
            &["Nothing matches"],
        );

        let twice = b.ok(json!([["snapshot"], ["snapshot", "--page", "2"]]));
        assert!(twice.len() <= LIMIT);
        has(&twice, &["left out for size", "Page 2 of"]);
    });
}

#[test]
fn a_huge_page_gives_bounded_replies() {
    let mut b = Browser::start();
    b.sandbox
        .policy(&json!({"browser": {"step_seconds": 100, "call_seconds": 110}}));
    let noisy = "<script>for (let n = 0; n < 400; n++) { console.log(`line ${n} `.repeat(9)); fetch(`/${`x`.repeat(60)}${n}`) }</script>";
    let url = b.site.page("/", &(table(5000) + noisy)).url("/");
    let found = b.ok(json!([["open", url], ["snapshot", "--grep", "Order 5000"]]));
    let pressed = b.ok(json!([
        ["wait", "100"],
        ["click", reference(&found, "Ship\"")]
    ]));
    has(&pressed, &["+ \"Shipped 5000\""]);
    // Requests of the page's that fail only now are told too.
    assert!(crate::page_text(&pressed).len() < 100, "{pressed}");
    has(
        &b.ok(json!([["get", "text", "#result"]])),
        &["Shipped 5000"],
    );
    for command in [
        json!(["get", "text"]),
        json!(["get", "html"]),
        json!(["console"]),
        json!(["network", "requests"]),
    ] {
        let reply = b.ok(json!([command]));
        assert!(reply.len() <= LIMIT, "{command}: {} bytes", reply.len());
        has(&reply, &["Page 1 of", "--page N"]);
    }
    has(
        &b.ok(json!([["get", "text", "--grep", "Order 4999"]])),
        &["Order 4999"],
    );
}

#[test]
fn all_schemas_together_are_small_and_help_needs_no_browser() {
    let sandbox = Sandbox::new().with_browser().with_desktop();
    let mut mcp = Mcp::start(&sandbox);
    let tools = mcp.list();
    assert_eq!(tools.len(), 7);
    let bytes = json!(tools).to_string().len();
    assert!(bytes < 4500, "{bytes} bytes");
    has(
        &mcp.call("agent_browser", json!({"commands": [["help"]]}))
            .ok(),
        &["drag SOURCE TARGET", "upload SELECTOR FILES..."],
    );
    assert!(crate::record(&sandbox).is_none());
    for (arguments, cure) in [
        (json!({}), "list of lists"),
        (json!({"commands": ["open", "a.test"]}), "list of lists"),
        (json!({"commands": [["open", {}]]}), "not a string"),
        (
            json!({"commands": [["help"]], "session": "x"}),
            "not an argument",
        ),
        (json!({"commands": vec![["help"]; 201]}), "at most 200"),
    ] {
        has(&mcp.call("agent_browser", arguments).error(), &[cure]);
    }
}
