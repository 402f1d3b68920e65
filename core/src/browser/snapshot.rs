//! Makes agent-browser's tree small: what repeats goes, every ref and all visible text stays.

use std::borrow::Cow;
use std::fmt::Write;

use serde_json::Value;

use super::mask::{MASK, Secrets};
use super::refs::Refs;

/// Deeper nodes are kept, at this depth. It bounds both the stack and the bytes spent on indentation.
const MAX_DEPTH: usize = 60;

/// Roles that say nothing unless they have a name, a ref or a value.
const WRAPPERS: &[&str] = &[
    "generic",
    "none",
    "LabelText",
    "paragraph",
    "MenuListPopup",
    "rowgroup",
    "strong",
    "emphasis",
    "Section",
    "Legend",
    "LayoutTable",
    "LayoutTableRow",
    "LayoutTableCell",
    "sectionheader",
    "sectionfooter",
    "LineBreak",
    "InlineTextBox",
];

const TEXT: &str = "StaticText";

#[derive(Debug, Default)]
struct Node<'a> {
    role: &'a str,
    name: String,
    reference: Option<u32>,
    states: Vec<&'a str>,
    value: Cow<'a, str>,
    children: Vec<Node<'a>>,
}

pub fn slim(tree: &str, refs: &mut Refs, secrets: &Secrets) -> String {
    let mut root = parse(tree);
    prune(&mut root, secrets);
    let mut text = String::with_capacity(tree.len() / 2);
    render(&root.children, 0, refs, &mut text);
    text.pop();
    text
}

fn parse(tree: &str) -> Node<'_> {
    fn close(open: &mut Vec<Node>, depth: usize) {
        while open.len() > depth + 1 {
            let done = open.pop().unwrap_or_default();
            if let Some(parent) = open.last_mut() {
                parent.children.push(done);
            }
        }
    }
    let mut open = vec![Node::default()];
    for line in tree.lines() {
        let body = line.trim_start_matches(' ');
        let depth = ((line.len() - body.len()) / 2).min(MAX_DEPTH);
        // A text box that has a value is followed by its children, so a bare `- word` beside it is more of that value.
        let in_value = depth + 1 < open.len()
            && open
                .last()
                .is_some_and(|last| last.role == "textbox" && !last.value.is_empty());
        if let Some(node) = body
            .strip_prefix("- ")
            .filter(|rest| !in_value || rest.contains(['"', '[']))
            .and_then(node)
        {
            close(&mut open, depth);
            open.push(node);
        } else if let Some(last) = open.last_mut() {
            // A value is printed raw, so one with line breaks runs on over the next lines.
            last.value.to_mut().extend(["\n", line]);
        }
    }
    close(&mut open, 0);
    open.pop().unwrap_or_default()
}

/// Reads `role "name" [state, ref=e1] hint [detail]: value`, of which only the role is always there.
fn node(line: &str) -> Option<Node<'_>> {
    let (role, mut rest) = line.split_at(line.find([' ', ':']).unwrap_or(line.len()));
    let mut node = Node {
        role,
        ..Node::default()
    };
    if let Some(quoted) = rest.strip_prefix(' ').filter(|rest| rest.starts_with('"')) {
        let mut strings = serde_json::Deserializer::from_str(quoted).into_iter();
        node.name = strings.next()?.ok()?;
        rest = &quoted[strings.byte_offset()..];
    }
    let (marks, value) = rest
        .strip_prefix(": ")
        .map(|value| ("", value))
        .or_else(|| rest.split_once("]: "))
        .unwrap_or((rest, ""));
    node.value = value.into();
    if !marks.is_empty() {
        let marks = marks.strip_prefix(" [")?;
        let (states, hint) = marks
            .split_once("] ")
            .unwrap_or((marks.strip_suffix(']').unwrap_or(marks), ""));
        for state in states.split(", ") {
            match state
                .strip_prefix("ref=e")
                .and_then(|number| number.parse().ok())
            {
                Some(number) => node.reference = Some(number),
                None if state.starts_with("level=") && role != "heading" => {}
                None => node
                    .states
                    .push(state.strip_suffix("=true").unwrap_or(state)),
            }
        }
        node.states
            .extend(hint.split(' ').next().filter(|hint| !hint.is_empty()));
    }
    Some(node)
}

fn prune(node: &mut Node, secrets: &Secrets) {
    let mut children = Vec::with_capacity(node.children.len());
    for mut child in std::mem::take(&mut node.children) {
        prune(&mut child, secrets);
        let says_nothing =
            child.reference.is_none() && child.value.is_empty() && child.states.is_empty();
        let is_bullet = child.role == "ListMarker" && !child.name.contains(char::is_alphanumeric);
        if says_nothing && (is_bullet || child.name.trim().is_empty()) {
            // An empty cell holds its column's place, and an image without a name is still there to be seen.
            let is_empty = child.children.is_empty()
                && !matches!(child.role, "cell" | "gridcell" | "image" | "Canvas");
            if is_empty || is_bullet || WRAPPERS.contains(&child.role) {
                children.append(&mut child.children);
                continue;
            }
        }
        children.push(child);
    }

    let is_text =
        |node: &Node| node.role == TEXT && node.reference.is_none() && node.children.is_empty();
    let same = |a: &str, b: &str| {
        a.chars()
            .filter(|c| !c.is_whitespace())
            .eq(b.chars().filter(|c| !c.is_whitespace()))
    };
    let labels = |at: usize| {
        let beside = [at.checked_sub(1), Some(at + 1)]
            .into_iter()
            .flatten()
            .filter_map(|at| children.get(at));
        is_text(&children[at])
            && beside
                .into_iter()
                .any(|it| is_control(it.role) && same(&it.name, &children[at].name))
    };
    let mut labels = (0..children.len())
        .map(labels)
        .collect::<Vec<_>>()
        .into_iter();
    children.retain(|_| labels.next() == Some(false));

    let inside: String = children.iter().map(|child| child.name.as_str()).collect();
    if children.iter().all(is_text) {
        if same(&inside, &node.name) || same(&inside, &node.value) {
            children.clear();
        } else if let ([only], "", "") = (children.as_mut_slice(), node.name.as_str(), &*node.value)
            && !node.role.is_empty()
            && (node.reference.is_some() || !WRAPPERS.contains(&node.role))
        {
            node.name = std::mem::take(&mut only.name);
            children.clear();
        }
    } else if matches!(
        node.role,
        "cell" | "gridcell" | "row" | "heading" | "listitem"
    ) && same(&inside, &node.name)
    {
        node.name.clear();
    }
    if !node.value.is_empty()
        && (secrets.field(&node.value) == MASK || node.value.chars().all(|c| c == '•'))
    {
        node.value = MASK.into();
    }
    node.children = children;
}

fn is_control(role: &str) -> bool {
    matches!(
        role,
        "textbox"
            | "searchbox"
            | "checkbox"
            | "radio"
            | "switch"
            | "combobox"
            | "listbox"
            | "slider"
            | "spinbutton"
            | "Date"
    )
}

fn render(nodes: &[Node], depth: usize, refs: &mut Refs, out: &mut String) {
    for node in nodes {
        let name = node.name.trim();
        out.extend(std::iter::repeat_n(' ', depth));
        if node.role == TEXT && node.reference.is_none() {
            let _ = write!(out, "{}", Value::from(name));
        } else {
            out.push_str(node.role);
            if !name.is_empty() {
                let _ = write!(out, " {}", Value::from(name));
            }
        }
        if let Some(number) = node.reference {
            let _ = write!(out, " [ref=e{}]", refs.show(number));
        }
        for state in &node.states {
            out.extend([" ", state]);
        }
        if node.value.contains('\n') {
            let _ = write!(out, ": {}", Value::from(&*node.value));
        } else if !node.value.is_empty() {
            out.extend([": ", &node.value]);
        }
        out.push('\n');
        render(&node.children, depth + 1, refs, out);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::browser::grammar::tests::seeded;

    fn slimmed(tree: &str) -> String {
        let mut secrets = Secrets::default();
        secrets.learn(["4242".to_owned()]);
        slim(tree, &mut Refs::default(), &secrets)
    }

    #[test]
    fn what_repeats_goes() {
        let tree = r#"- heading "Form" [level=1, ref=e1]
- form
  - LabelText
    - StaticText "Name "
    - textbox "Name" [required, ref=e2]: a]: b
      - StaticText "a]: b"
  - textbox "Code" [ref=e3]: 4242
    - StaticText "4242"
  - textbox "Notes" [ref=e4]: one
- two
    - generic
      - StaticText "one"
      - LineBreak "\n"
      - StaticText "- two"
- list
  - listitem [level=1]
    - ListMarker "• "
    - StaticText "One"
- generic [ref=e5] clickable [cursor:pointer, onclick]
  - StaticText "Fake"
- row
  - cell
  - cell "B" [ref=e6]
    - button "B" [ref=e7]
- separator"#;
        let expected = r#"heading "Form" [ref=e1] level=1
form
 textbox "Name" [ref=e2] required: a]: b
 textbox "Code" [ref=e3]: •••
 textbox "Notes" [ref=e4]: "one\n- two"
list
 listitem "One"
generic "Fake" [ref=e5] clickable
row
 cell
 cell [ref=e6]
  button "B" [ref=e7]"#;
        assert_eq!(slimmed(tree), expected);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn every_ref_and_every_text_stays(
            nodes in proptest::collection::vec(
                (0..4_usize, "generic|StaticText|textbox|cell|LabelText|listitem|button", "|a|b|é\"x", any::<bool>()), 0..14),
        ) {
            let line = |(at, (depth, role, name, has_ref)): (usize, &(usize, String, String, bool))| {
                let reference = if *has_ref { format!(" [ref=e{}]", at + 1) } else { String::new() };
                format!("{}- {role} {}{reference}", "  ".repeat(*depth), Value::from(name.as_str()))
            };
            let slim = slimmed(&nodes.iter().enumerate().map(line).collect::<Vec<_>>().join("\n"));
            for (at, (_, _, name, has_ref)) in nodes.iter().enumerate() {
                prop_assert_eq!(slim.contains(&format!("[ref=e{}]", at + 1)), *has_ref);
                prop_assert!(slim.contains(&name.replace('"', "\\\"")), "{} is lost from\n{}", name, slim);
            }
        }

        #[test]
        fn any_text_is_safe(tree in "([ ]{0,4}- [a-z]{1,3}( \"[^\n]{0,4})?( \\[[^\n]{0,9})?\n|\\PC{0,5}\n){0,8}") {
            prop_assert!(slimmed(&tree).len() <= tree.len() * 6 + 16);
        }
    }
}
