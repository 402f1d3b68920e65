//! A node as a line of a snapshot: `role "name" [ref=eN] state: value`.

use std::fmt::Write;

use serde_json::Value;

use super::credentials;
use super::mask::Secrets;
use crate::browser::page::{Node, States};
use crate::browser::quote::MASK;

/// The nodes down to `deepest`, a line each, indented by depth.
pub fn tree(nodes: &[Node], deepest: Option<usize>, secrets: &Secrets) -> String {
    let mut text = String::new();
    for node in nodes
        .iter()
        .filter(|node| deepest.is_none_or(|deepest| node.depth <= deepest))
    {
        let _ = writeln!(
            text,
            "{:depth$}{}",
            "",
            line(node, secrets),
            depth = node.depth
        );
    }
    text
}

pub fn line(node: &Node, secrets: &Secrets) -> String {
    let quoted = |text: &str| Value::from(secrets.text(text)).to_string();
    let cells = node.cells.as_ref().map(|cells| cells.join(" | "));
    if node.role == "text" {
        return quoted(cells.as_deref().unwrap_or(&node.name));
    }
    let mut line = node.role.clone();
    if !node.name.is_empty() {
        let _ = write!(line, " {}", quoted(&node.name));
    }
    if let Some(element) = node.element {
        let _ = write!(line, " [ref={element}]");
    }
    write_states(&mut line, &node.states, &quoted);
    if let Some(hint) = node.hint.as_deref().filter(|hint| !hint.is_empty()) {
        let _ = write!(line, " hint={}", quoted(hint));
    }
    if let Some(url) = node.url.as_deref().filter(|url| !url.is_empty()) {
        let _ = write!(line, " url={}", credentials::in_urls(url, secrets));
    }
    let value = match (&node.value, cells) {
        _ if node.secret => MASK.to_owned(),
        (Some(value), _) if node.element.is_some() => secrets.field(value),
        (Some(text), _) => secrets.text(text),
        (None, cells) => secrets.text(&cells.unwrap_or_default()),
    };
    if !value.is_empty() {
        let _ = write!(line, ": {}", unambiguous(value, node.cells.is_some()));
    }
    line
}

/// A value goes in quotes only if it could otherwise be misread.
fn unambiguous(value: String, is_cells: bool) -> String {
    let has_outer_space = value.trim() != value && !is_cells;
    if has_outer_space || value.starts_with('"') || value.contains(char::is_control) {
        Value::from(value).to_string()
    } else {
        value
    }
}

fn write_states(line: &mut String, states: &States, quoted: &dyn Fn(&str) -> String) {
    let valued = [
        ("level", &states.level),
        ("type", &states.input_type),
        ("checked", &states.checked),
        ("pressed", &states.pressed),
        ("expanded", &states.expanded),
        ("current", &states.current),
        ("sort", &states.sort),
        ("min", &states.min),
        ("max", &states.max),
    ];
    for (name, value) in valued {
        let is_word = |value: &str| {
            value
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-.".contains(c))
        };
        let _ = match value.as_deref() {
            Some(value) if is_word(value) => write!(line, " {name}={value}"),
            Some(value) => write!(line, " {name}={}", quoted(value)),
            None => Ok(()),
        };
    }
    let flags = [
        ("selected", states.selected),
        ("disabled", states.disabled),
        ("readonly", states.readonly),
        ("required", states.required),
        ("multiple", states.multiple),
        ("modal", states.modal),
        ("busy", states.busy),
        ("draggable", states.draggable),
        ("focused", states.focused),
        ("active", states.active),
        ("invalid", states.invalid.is_some()),
    ];
    for (name, _) in flags.into_iter().filter(|(_, holds)| *holds) {
        let _ = write!(line, " {name}");
    }
    if let Some(message) = states
        .invalid
        .as_deref()
        .filter(|message| !message.is_empty())
    {
        let _ = write!(line, "={}", quoted(message));
    }
    if let Some(placeholder) = &states.placeholder {
        let _ = write!(line, " placeholder={}", quoted(placeholder));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::browser::page::Ref;
    use crate::browser::seeded;

    #[test]
    fn a_line_has_role_name_ref_states_and_value() {
        let states = States {
            max: Some("8".to_owned()),
            invalid: Some("Too many".to_owned()),
            ..States::default()
        };
        let node = Node {
            role: "spinbutton".to_owned(),
            name: "Guests".to_owned(),
            element: Some(Ref(4)),
            value: Some("20".to_owned()),
            states,
            ..Node::default()
        };
        let expected = r#"spinbutton "Guests" [ref=e4] max=8 invalid="Too many": 20"#;
        assert_eq!(line(&node, &Secrets::default()), expected);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_name_and_value_can_be_read_back_from_one_line(name in "[a\"\\\\: \n\\[\\]]{1,8}", value in "[b\"\\\\: \n-]{1,8}") {
            let node = Node {
                role: "textbox".to_owned(),
                name: name.clone(),
                element: Some(Ref(1)),
                value: Some(value.clone()),
                ..Node::default()
            };
            let line = line(&node, &Secrets::default());
            prop_assert!(!line.contains('\n'));
            let (read_name, rest) = line.strip_prefix("textbox ").unwrap().split_once(" [ref=e1]: ").unwrap();
            prop_assert_eq!(serde_json::from_str::<String>(read_name).unwrap(), name);
            let read_value = if rest.starts_with('"') { serde_json::from_str(rest).unwrap() } else { rest.to_owned() };
            prop_assert_eq!(read_value, value);
        }
    }
}
