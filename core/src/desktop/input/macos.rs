//! Input on macOS, where the sidecar holds on to each element, and sends keys and clicks to the app alone.

use anyhow::{Result, ensure};

use super::{Expected, Input};
use crate::desktop::request::Request;
use crate::desktop::tree::{Element, Tree};
use crate::tools::client::Tool;

pub fn plan(request: &Request, seen: &Tree, tool: &Tool) -> Result<Input> {
    let element = request.index()?.and_then(|index| seen.element(index));
    let input = Input::unchanged(request);
    Ok(match (request.tool.as_str(), element) {
        ("click", _) if may_submit(request, seen, element) => {
            ensure!(
                tool.takes("click_method"),
                "This build of Open Computer Use presses Return in a text field that is clicked, so nothing ran. \
                 Use set_value, or click a button by its element_index. `aus upgrade` fetches a later build."
            );
            Input {
                field: element.map(|it| it.index),
                ..input.with("click_method", "app_post")
            }
        }
        ("set_value", Some(field)) if is_field(field) => {
            input.expecting(Expected::in_line(Some(field.index), request.exact("value")))
        }
        ("type_text", _) => input.expecting(Expected::in_line(None, request.exact("text"))),
        _ => input,
    })
}

/// The sidecar's usual click takes a field's `AXConfirm`, which is its Return. `app_post` sends a mouse event instead.
fn may_submit(request: &Request, seen: &Tree, element: Option<&Element>) -> bool {
    let method = request
        .text("click_method")
        .unwrap_or("auto")
        .to_lowercase();
    let uses_actions = request.is_left_button() && matches!(&*method, "auto" | "accessibility");
    // The tree has no frames here, so a point may be in any field.
    uses_actions && element.map_or_else(|| seen.elements.iter().any(is_field), is_field)
}

/// A role is in the person's language, but its traits are not.
fn is_field(element: &Element) -> bool {
    ["settable, string", "text field", "text entry area"]
        .iter()
        .any(|mark| element.label.contains(mark))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const FORM: &str = "App=com.apple.mail (pid 7)\nWindow: \"New\", App: Mail.\n\
        0 standard window New\n\t1 Textfeld (settable, string) An\n\t2 button Send";

    fn click(arguments: &Value, properties: &Value) -> Result<Input> {
        let request = Request::parse(&json!({"tool": "click", "arguments": arguments}))?;
        let tool = json!({"name": "click", "inputSchema": {"properties": properties}});
        plan(&request, &Tree::parse(FORM), &serde_json::from_value(tool)?)
    }

    #[test]
    fn a_click_that_could_confirm_a_field_becomes_a_mouse_event_or_is_refused() {
        let (new, old) = (json!({"click_method": {}}), json!({}));
        for arguments in [json!({"element_index": 1}), json!({"x": 5, "y": 5})] {
            let input = click(&arguments, &new).unwrap();
            assert_eq!(input.arguments["click_method"], "app_post");
            assert!(
                click(&arguments, &old)
                    .unwrap_err()
                    .to_string()
                    .contains("set_value")
            );
        }
        let button = click(&json!({"element_index": 2}), &new).unwrap();
        assert!(!button.arguments.contains_key("click_method"));
    }
}
