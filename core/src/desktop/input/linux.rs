//! Input on Linux. The sidecar finds an element by its place in the window, so the app is read again just before,
//! and the input goes only to what the model saw.

use anyhow::{Result, ensure};

use super::{Input, Window, click, keys, typing};
use crate::desktop::request::{Request, STATE};

pub fn plan(request: &Request, window: &Window, version: &str) -> Result<Input> {
    let element = request
        .index()?
        .map(|index| window.element(index))
        .transpose()?;
    let mut input = match (request.tool.as_str(), element) {
        ("click", Some(element)) => return click::on_element(request, &window.now, element),
        ("type_text", _) => return typing::type_text(request, window, version),
        ("set_value", Some(element)) => return Ok(typing::set_value(request, element)),
        ("scroll", Some(element)) => {
            keys::scroll_reaches(&window.now, element)?;
            Input::unchanged(request)
        }
        _ => at_points(request, window)?,
    };
    if let Some(element) = element {
        input = input.on_element(element.index);
    }
    Ok(input)
}

/// A click or a drag at points of the screenshot, each of which must still show what it showed.
fn at_points(request: &Request, window: &Window) -> Result<Input> {
    let points = request.points();
    // A screenshot can be asked for without a tree, and then there is nothing to compare.
    for &point in points.iter().filter(|_| window.seen.window().is_some()) {
        let (seen, now) = (window.seen.at(point), window.now.at(point));
        // A label that changes by itself, as a clock's does, is found nowhere, and is still the same element.
        let has_moved = seen
            .and_then(|seen| window.now.find(&window.seen, seen))
            .is_some_and(|found| Some(found.index) != now.map(|it| it.index));
        ensure!(
            !has_moved && seen.map(|it| it.frame) == now.map(|it| it.frame),
            "What was at that point has moved since the app was read. Nothing ran. Run {STATE} again."
        );
    }
    let clicked = points.first().and_then(|&point| window.now.at(point));
    Ok(Input {
        field: clicked.filter(|it| it.is_field()).map(|it| it.index),
        pointer: points,
        ..Input::unchanged(request)
    })
}
