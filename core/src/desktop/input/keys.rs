//! What the sidecar's keys and text get wrong on Linux.

use anyhow::{Result, ensure};

use crate::desktop::request::Request;
use crate::desktop::tree::{Element, Focus, Tree};

/// The build that the installer falls back to.
const OLD_BUILD: &str = "0.2.3";

/// Refuses what the old build turns into other input, whatever the window holds: Return types "4".
pub fn not_garbled(request: &Request, version: &str) -> Result<()> {
    let garbled = match request.tool.as_str() {
        "press_key" => request.exact("key").chars().count() > 1,
        "set_value" => !sets_exactly(request.exact("value"), version),
        other => other == "scroll",
    };
    ensure!(
        !(garbled && version == OLD_BUILD),
        "Open Computer Use {OLD_BUILD} garbles named keys, scrolling and space at either end of a value, so nothing \
         ran. Use click, or perform_secondary_action: a field's `activate` is its Return. `aus upgrade` fetches a later build."
    );
    Ok(())
}

pub fn sets_exactly(value: &str, version: &str) -> bool {
    version != OLD_BUILD || value.trim() == value
}

/// Every build trims the text, and the old one also takes its length in characters for a length in bytes.
pub fn types_exactly(text: &str, version: &str) -> bool {
    text.trim() == text && (version != OLD_BUILD || text.is_ascii())
}

/// The elements that may have the focus. The sidecar gives only a label, which several can share.
pub fn focused<'t, 'a>(tree: &'t Tree<'a>) -> Vec<&'t Element<'a>> {
    let Focus::On(label) = tree.focus else {
        return Vec::new();
    };
    // A line shows an id in place of a missing name, so it may go on after the label.
    let may_be = |it: &&Element| it.is(label) && tree.visible_part(it).is_some();
    tree.elements.iter().filter(may_be).collect()
}

/// The sidecar scrolls with Page Down and the arrows, which go to the focus, and change a slider or a spin button.
pub fn scroll_reaches(tree: &Tree, target: &Element) -> Result<()> {
    let is_inside = |it: &&Element| {
        it.index == target.index || tree.ancestors(it).any(|above| above.index == target.index)
    };
    let takes_keys = |it: &&Element| {
        ["slider", "spin button", "combo box"]
            .iter()
            .any(|role| it.is(role))
    };
    let focused = focused(tree);
    ensure!(
        !focused.is_empty() && focused.iter().all(|it| is_inside(it) && !takes_keys(it)),
        "Scrolling sends keys to the focus, and there they would not scroll that element. Nothing ran. \
         Use set_value on its scroll bar, or click inside it first."
    );
    Ok(())
}
