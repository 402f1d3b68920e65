//! A subagent shares its task's logins and browser, and nothing else.

use aus_rig::harness::{Agent, Chat, Harness};
use aus_rig::{Sandbox, Site, eventually, site};
use serde_json::json;

use crate::world::{self, assert_has, word_after};

in_harnesses!([claude, dsh, opencode, codex]: a_subagent_has_the_logins_and_outlasts_the_main_turn, each_agent_acts_only_on_its_own_page);

/// A main agent that has signed in, in the middle of its turn.
fn signed_in(harness: Harness, sandbox: &Sandbox, shop: &Site) -> Agent {
    let mut agent = Agent::launch(harness, sandbox)
        .env("OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS", "1")
        .start();
    agent.prompt("Delegate");
    world::remember(&mut agent, shop);
    agent
}

/// Starts a subagent in the background.
pub fn delegate(harness: Harness, agent: &mut Agent) -> Chat {
    let mut subagent = agent.another();
    let job = subagent.begin("Do your part");
    let described = json!({"description": "Part", "prompt": job, "run_in_background": true});
    match harness {
        Harness::Claude => agent.call("Agent", described),
        Harness::Dsh => agent.call("subagent", described),
        Harness::OpenCode => agent.call(
            "task",
            json!({"description": "Part", "prompt": job, "subagent_type": "general", "background": true}),
        ),
        _ => agent.call("multi_agent_v1/spawn_agent", json!({"message": job})),
    };
    subagent
}

fn a_subagent_has_the_logins_and_outlasts_the_main_turn(harness: Harness) {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let mut agent = signed_in(harness, &sandbox, &shop);
    let browser = world::the_browser(&sandbox);
    let mut subagent = delegate(harness, &mut agent);
    assert!(world::is_known(&mut subagent, &shop));
    world::half_fill(&mut subagent, &shop, "kettle");

    agent.finish();
    if harness != Harness::Claude {
        world::wait_main_agent_rests(&sandbox);
    }
    world::assert_holds(&mut subagent, "kettle");
    assert_eq!(world::the_browser(&sandbox), browser);

    subagent.say("Filled.");
    if harness == Harness::Claude {
        // Its main agent has only been waiting for that.
        agent.finish();
    }
    world::wait_no_browser(&sandbox);
}

fn each_agent_acts_only_on_its_own_page(harness: Harness) {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    for record in ["A", "B"] {
        let form = format!(
            "<form action=/delete/{record} method=post><button>Delete {record}</button></form>"
        );
        let farewell =
            format!("<script>onpagehide = () => navigator.sendBeacon('/left/{record}')</script>");
        shop.page(&format!("/{record}"), &form);
        shop.route(&format!("/delete/{record}"), move |_| site::html(&farewell));
    }
    let mut agent = signed_in(harness, &sandbox, &shop);
    world::half_fill(&mut agent, &shop, "kettle");
    let [mut a, mut b] = [(); 2].map(|()| delegate(harness, &mut agent));
    a.browse(json!([["open", shop.url("/A")]]));
    let page_b = b.browse(json!([["open", shop.url("/B")], ["snapshot"]]));

    let tabs = a.browse(json!([["tab", "list"]]));
    assert!(tabs.contains("/A") && !tabs.contains("/B"), "{tabs}");
    assert_has(&a.browse(json!([["click", "button"]])), "/delete/A");
    let ref_b = word_after(&page_b, "ref=");
    a.browse(json!([["click", ref_b]]));
    assert!(shop.requests_to("/delete/B").is_empty());

    a.say("Deleted.");
    eventually("the first one's tab has closed", || {
        !shop.requests_to("/left/A").is_empty()
    });
    let clicked = b.browse(json!([["click", ref_b]]));
    assert!(
        clicked.contains("/delete/B") && !clicked.contains("/A"),
        "{clicked}"
    );
    world::assert_holds(&mut agent, "kettle");
    assert!(shop.requests_to("/left/B").is_empty());
}
