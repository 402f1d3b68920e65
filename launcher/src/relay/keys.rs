//! Completes the daemon's key events, as a real keyboard's would be.

use serde_json::{Value, json};

/// The daemon knows no code for these, and many pages go by the code.
pub fn add_missing_code(event: &mut Value) {
    const F1: u64 = 112;
    let key = event["key"].as_str().unwrap_or_default();
    let code = match key {
        "Shift" => Some(16),
        "Control" => Some(17),
        "Alt" => Some(18),
        "CapsLock" => Some(20),
        "Insert" => Some(45),
        "Meta" => Some(91),
        "ContextMenu" => Some(93),
        _ => key
            .strip_prefix('F')
            .and_then(|number| number.parse::<u64>().ok())
            .map(|number| F1 - 1 + number),
    };
    if let Some(code) = code {
        event["windowsVirtualKeyCode"] = code.into();
    }
}

/// Older daemons send the Windows code as the native one. On macOS that is another key, which then repeats without end.
pub fn drop_native_code(event: &mut Value) {
    if let Some(members) = event.as_object_mut() {
        members.shift_remove("nativeVirtualKeyCode");
    }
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
    fn only_the_native_code_is_dropped() {
        let mut key = json!({"nativeVirtualKeyCode": 13, "windowsVirtualKeyCode": 13});
        drop_native_code(&mut key);
        assert_eq!(key, json!({"windowsVirtualKeyCode": 13}));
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
