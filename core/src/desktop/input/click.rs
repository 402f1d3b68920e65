//! A click on an element on Linux.
//!
//! The sidecar's own `click` takes any action that sounds like one. `activate` submits a text field and opens a row,
//! and a disabled button's refusal becomes a real click on whatever window is on top. So it is never given an element.

use anyhow::{Context, Result};

use super::Input;
use crate::desktop::request::Request;
use crate::desktop::tree::{Element, Tree};

/// Actions that do what one click does.
const CLICKS: &[&str] = &[
    "click", "press", "toggle", "jump", "check", "uncheck", "select", "invoke", "open",
];
/// Roles for which `activate` does too.
const BUTTONS: &[&str] = &[
    "button",
    "push button",
    "toggle button",
    "check box",
    "radio button",
    "link",
    "menu item",
];

pub fn on_element(request: &Request, tree: &Tree, element: &Element) -> Result<Input> {
    let index = element.index;
    let input = if let Some(action) = action_for(request, element) {
        Input::instead(request, "perform_secondary_action")
            .on_element(index)
            .with("action", action)
    } else {
        let part = tree.visible_part(element).context(
            "That element is not on screen, and has no action that stands for this click. Nothing ran. \
             Bring it into view, or use set_value or perform_secondary_action.",
        )?;
        let (x, y) = part.middle();
        let mut input = Input::unchanged(request).with("x", x).with("y", y);
        input.arguments.remove("element_index");
        input.arguments.remove("click_method");
        input.pointer.push((x, y));
        input
    };
    Ok(Input {
        field: element.is_field().then_some(index),
        ..input
    })
}

/// The element's own action that does what this click would. It needs neither the pointer nor a window on top.
fn action_for<'a>(request: &Request, element: &Element<'a>) -> Option<&'a str> {
    if !(request.is_left_button() && request.is_single_click()) {
        return None;
    }
    if element.is_field() {
        return element.action("SetFocus");
    }
    let is_button = BUTTONS.iter().any(|role| element.is(role));
    let names = CLICKS
        .iter()
        .copied()
        .chain(is_button.then_some("activate"));
    names.into_iter().find_map(|name| element.action(name))
}
