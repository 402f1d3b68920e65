//! The store of originals, and both ways to read it.

use std::os::unix::fs::PermissionsExt;

use aus_core::os::files;
use aus_core::policy::audit;
use aus_rig::{Mcp, Sandbox};
use serde_json::json;

use crate::{aus, compress, id_in, lines, log, served, stats};

const TOOL: &str = "agent_upgrade_retrieve";

#[test]
fn the_tool_gives_a_gap_a_search_or_everything_in_pages() {
    let (sandbox, original) = (Sandbox::new(), log(1000));
    let shortened = compress(&sandbox, &original);
    let id = id_in(&shortened);
    let mut mcp = Mcp::start(&sandbox);
    let spec = mcp
        .list()
        .into_iter()
        .find(|spec| spec["name"] == TOOL)
        .unwrap();
    assert!(spec.to_string().len() < 550, "{spec}");

    assert_eq!(
        mcp.call(TOOL, json!({"id": id, "offset": 11, "limit": 3}))
            .ok(),
        lines(10..13, served)
    );
    let found = mcp
        .call(TOOL, json!({"id": id, "grep": "ORDER (77|88) "}))
        .ok();
    assert_eq!(found, format!("78:{}\n89:{}\n", served(77), served(88)));
    assert_eq!(
        mcp.call(TOOL, json!({"id": id, "grep": "[order]"})).ok(),
        "No line matches."
    );

    let (mut whole, mut offset) = (String::new(), 1);
    loop {
        let page = mcp.call(TOOL, json!({"id": id, "offset": offset})).ok();
        assert!(page.len() <= 12_000);
        let Some((text, more)) = page.split_once("[More follows, of 1000 lines: offset=") else {
            break whole.push_str(&page);
        };
        whole.push_str(text);
        offset = more.trim_end_matches(']').parse().unwrap();
    }
    assert_eq!(whole, original);

    let home = sandbox.suite_home();
    assert!(audit::recent(&home, 1)[0].verb == "retrieve");
    assert!(
        !std::fs::read_to_string(audit::path(&home))
            .unwrap()
            .contains("ORDER")
    );
    let total = stats(&sandbox);
    assert_eq!(
        (&total["bytes_before"], &total["bytes_after"]),
        (&original.len().into(), &shortened.len().into())
    );
    assert!(
        total["bytes_saved"].as_i64().unwrap() < 0,
        "all of it was asked back: {total}"
    );
    assert!(
        sandbox
            .run(&["stats"])
            .stdout
            .contains(&original.len().to_string())
    );
}

#[test]
fn a_bad_request_is_told_its_cure() {
    let sandbox = Sandbox::new();
    let shortened = compress(&sandbox, &log(400));
    let id = id_in(&shortened);
    let mut mcp = Mcp::start(&sandbox);
    for (arguments, cure) in [
        (json!({"id": "../../policy.json"}), "12 hex digits"),
        (json!({"id": "0123456789ab"}), "run the command again"),
        (json!({"id": id, "offset": 401}), "1 to 400"),
        (json!({"id": id, "limit": 0}), "1 or more"),
        (json!({"hash": id}), "Give id"),
    ] {
        let error = mcp.call(TOOL, arguments).error();
        assert!(error.contains(cure), "{error}");
    }
    let pasted = format!(" id={} ", id.to_uppercase());
    assert_eq!(
        aus(&sandbox, &["retrieve", &pasted, "--limit", "1"], b""),
        lines(0..1, served).as_bytes()
    );
}

#[test]
fn originals_are_private_and_the_oldest_make_room() {
    let sandbox = Sandbox::new();
    sandbox.policy(&json!({"loop": {"store_megabytes": 1}}));
    let shortened = [8000, 8001, 8002].map(|count| compress(&sandbox, &log(count)));
    let kept = shortened
        .each_ref()
        .map(|text| sandbox.run(&["retrieve", id_in(text)]).status.success());
    assert_eq!(kept, [false, true, true]);
    let folder = files::entries(&sandbox.suite_home().tasks())
        .next()
        .unwrap()
        .join("originals");
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(
        (mode(&folder), mode(&folder.join(id_in(&shortened[2])))),
        (0o700, 0o600)
    );
}

#[test]
fn what_cannot_be_stored_is_not_shortened() {
    let (sandbox, original) = (Sandbox::new(), log(400));
    files::write_atomic(
        &sandbox.suite_home().tasks(),
        b"a file where the folder should be",
    )
    .unwrap();
    assert_eq!(compress(&sandbox, &original), original);
    assert_eq!(stats(&sandbox)["compressed"], 0);
}
