//! Changes to single messages as they pass through the relay.

use memchr::memmem;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

/// An accessibility tree without the account of where each name came from. The daemon never reads that, yet it is
/// half of the bytes that it must parse and hold.
pub fn without_name_sources(mut tree: Vec<u8>) -> Vec<u8> {
    // Inside a string its quotes would be escaped.
    const KEY: &[u8] = b",\"sources\":";
    let finder = memmem::Finder::new(KEY);
    let (mut kept, mut read) = (0, 0);
    while let Some(at) = finder.find(&tree[read..]).map(|at| read + at) {
        let mut value =
            serde_json::Deserializer::from_slice(&tree[at + KEY.len()..]).into_iter::<IgnoredAny>();
        let Some(Ok(_)) = value.next() else { break };
        let end = at + KEY.len() + value.byte_offset();
        tree.copy_within(read..at, kept);
        (kept, read) = (kept + at - read, end);
    }
    tree.drain(kept..read);
    tree
}

/// On macOS the system, not Chrome, turns a chord into an edit, so a synthetic one must name the edit itself.
pub fn name_editing_command(key: &mut Value) {
    const CONTROL_OR_META: u64 = 2 | 4;
    const SHIFT: u64 = 8;
    let modifiers = key["modifiers"].as_u64().unwrap_or_default();
    let command = match key["key"]
        .as_str()
        .unwrap_or_default()
        .to_lowercase()
        .as_str()
    {
        _ if modifiers & CONTROL_OR_META == 0
            || key["type"] == "keyUp"
            || !key["commands"].is_null() =>
        {
            return;
        }
        "a" => "selectAll",
        "c" => "copy",
        "v" => "paste",
        "x" => "cut",
        "z" if modifiers & SHIFT == 0 => "undo",
        "z" => "redo",
        _ => return,
    };
    key["commands"] = json!([command]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_sources_go() {
        let name = r#"a,"sources":[1]"#;
        let tree = json!([{"name": {"value": name, "sources": [{"x": "]"}]}}, {"name": {"value": "", "sources": []}, "id": 2}]);
        let slim: Value =
            serde_json::from_slice(&without_name_sources(tree.to_string().into_bytes())).unwrap();
        assert_eq!(
            slim,
            json!([{"name": {"value": name}}, {"name": {"value": ""}, "id": 2}])
        );
    }

    #[test]
    fn only_a_pressed_chord_names_an_edit() {
        for (kind, modifiers, commands) in [
            ("keyDown", 4, json!(["undo"])),
            ("rawKeyDown", 10, json!(["redo"])),
            ("keyUp", 4, Value::Null),
            ("keyDown", 8, Value::Null),
        ] {
            let mut key = json!({"type": kind, "key": "Z", "modifiers": modifiers});
            name_editing_command(&mut key);
            assert_eq!(key["commands"], commands);
        }
    }
}
