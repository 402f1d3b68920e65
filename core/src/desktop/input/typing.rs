//! Text on Linux. The sidecar's `type_text` appends to the window's first field, whichever has the focus.

use anyhow::{Context, Result, bail, ensure};

use super::{Expected, Input, Window, keys};
use crate::desktop::request::Request;
use crate::desktop::tree::{Element, Focus};

const USE_SET_VALUE: &str = "Nothing ran. Use set_value with the field's element_index";
const CARET_MOVED: &str = "The field's whole text was set, so its caret may be at the start.";

pub fn set_value(request: &Request, field: &Element) -> Input {
    setting(request, field, request.exact("value"))
}

/// Adds the text to the end of the field that has the focus.
pub fn type_text(request: &Request, window: &Window, version: &str) -> Result<Input> {
    let text = request.exact("text");
    let by_sidecar = || {
        ensure!(
            keys::types_exactly(text, version),
            "Open Computer Use would lose characters of this text, such as space at either end. {USE_SET_VALUE} and its whole text."
        );
        Ok(Input::unchanged(request))
    };
    // With no field to append to, the sidecar presses real keys.
    let Some(first) = window.now.elements.iter().find(|it| it.is_field()) else {
        return Ok(by_sidecar()?.expecting(Expected::Unknown));
    };
    let field = focused_field(window)?;
    let index = field.index;
    let input = if is_chromiums(field) {
        by_sidecar()?.expecting(Expected::inserted(field, text))
    } else if index == first.index && keys::types_exactly(text, version) {
        Input::unchanged(request).expecting(Expected::appended(field, text))
    } else {
        let whole = whole_value(field, text)
            .filter(|it| keys::sets_exactly(it, version))
            .with_context(|| {
                format!(
                    "Open Computer Use would type this into another field, or lose a space at its end. \
                     {USE_SET_VALUE} ({index}) and its whole text."
                )
            })?;
        Input {
            remark: Some(CARET_MOVED),
            ..setting(request, field, &whole)
        }
    };
    Ok(Input {
        field: Some(index),
        ..input
    })
}

fn setting(request: &Request, field: &Element, value: &str) -> Input {
    Input::instead(request, "set_value")
        .on_element(field.index)
        .with("value", value)
        .expecting(Expected::value(field, value))
}

fn focused_field<'w>(window: &'w Window) -> Result<&'w Element<'w>> {
    ensure!(
        window.now.focus != Focus::Selection,
        "Text is selected, and Open Computer Use would not type over it. {USE_SET_VALUE}."
    );
    let mut fields = keys::focused(&window.now);
    fields.retain(|it| it.is_field());
    let last = window.last_field().map(|it| it.index);
    match fields[..] {
        [] => bail!("No text field has the focus. {USE_SET_VALUE}, or click the field first."),
        [only] => Ok(only),
        _ => match fields.iter().find(|it| Some(it.index) == last) {
            Some(clicked) => Ok(clicked),
            None => bail!(
                "The tree does not say which of the fields {:?} has the focus. {USE_SET_VALUE}, or click the field first.",
                fields.iter().map(|it| it.index).collect::<Vec<_>>()
            ),
        },
    }
}

/// The field's text with `added` at its end, if the tree shows that text to the letter.
fn whole_value(field: &Element, added: &str) -> Option<String> {
    let old = field.value;
    let is_masked = field.is("password text") && !old.is_empty();
    let is_exact = !(is_masked || old.contains('\\') || old.ends_with("..."));
    is_exact.then(|| format!("{old}{added}"))
}

/// Chromium, and so Electron, lets no one set a field's text, so there the sidecar presses real keys.
fn is_chromiums(field: &Element) -> bool {
    field.action("showContextMenu").is_some()
}
