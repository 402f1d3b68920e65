//! On Linux the sidecar sends keys and pointer events to the screen, whichever app was named. These checks ask X
//! whether they would land in the window that the model read.

use anyhow::{Result, ensure};

use super::app::App;
use super::geometry::{Point, Rect};
use super::request::STATE;
use super::screen::Window;
use super::tree::Tree;

pub fn has_keyboard(app: &App, windows: &[Window]) -> bool {
    windows_of(app.pid, windows).any(|window| window.has_keyboard)
}

pub fn keys_reach(app: &App, windows: &[Window]) -> Result<()> {
    ensure!(
        has_keyboard(app, windows),
        "Denied: keys go to the window that has the keyboard, and the X display does not show that {:.80} has. \
         Use set_value or click with an element_index, or ask the user to switch to the app right after approving.",
        app.name
    );
    Ok(())
}

/// The sidecar acts on an app's active window, which may no longer be the one that was read.
pub fn same_window(app: &App, seen: &Tree, now: &Tree, windows: &[Window]) -> Result<()> {
    let ids = ids_of(app.pid, windows);
    // An only window is the same one under any title.
    let has_title = ids.len() == 1
        || seen
            .window()
            .is_none_or(|seen| now.window().is_some_and(|now| now.label == seen.label));
    ensure!(
        ids == app.windows && has_title,
        "The windows of {:.80} have changed since it was read. Nothing ran. Run {STATE} again.",
        app.name
    );
    Ok(())
}

/// `points` are measured from the corner of `tree`'s window.
pub fn pointer_reaches(app: &App, tree: &Tree, points: &[Point], windows: &[Window]) -> Result<()> {
    const INSTEAD: &str = "Use set_value, or click an element that has an action";
    if points.is_empty() {
        return Ok(());
    }
    let places = places(app, tree, windows);
    ensure!(
        !places.is_empty(),
        "Denied: this needs the real pointer, and {:.80} does not say where it is on the screen. That is so under \
         Wayland, GTK 4 and display scaling. {INSTEAD}.",
        app.name
    );
    let lands = |&(id, place): &(u32, Rect), &(x, y): &Point| {
        let spot = (place.x + x, place.y + y);
        let top = windows.iter().find(|window| window.outer.contains(spot));
        place.contains(spot) && top.is_some_and(|top| top.id == id)
    };
    ensure!(
        places
            .iter()
            .all(|place| points.iter().all(|point| lands(place, point))),
        "Denied: this needs the real pointer, and the X display does not show {:.80} on top at that point. \
         {INSTEAD}, or ask the user to uncover the app.",
        app.name
    );
    Ok(())
}

/// Each X window that the tree may be of, with the rectangle from which the sidecar measures.
fn places(app: &App, tree: &Tree, windows: &[Window]) -> Vec<(u32, Rect)> {
    // Only GTK 4 has this action. It says that every window is at the screen's corner.
    let root = tree
        .window()
        .filter(|root| root.action("window.close").is_none());
    let Some(frame) = root.and_then(|root| root.frame) else {
        return Vec::new();
    };
    // GTK 3 counts the decoration and Qt does not. A scaled app's size matches neither.
    let place = |window: &Window| {
        let rect = [window.outer, window.inner]
            .into_iter()
            .find(|it| it.is_as_large_as(&frame))?;
        Some((window.id, rect))
    };
    let is_active = has_keyboard(app, windows);
    windows_of(app.pid, windows)
        .filter(|window| window.has_keyboard || !is_active)
        .filter_map(place)
        .collect()
}

/// The ids of an app's windows, topmost first.
pub fn ids_of(pid: Option<u32>, windows: &[Window]) -> Vec<u32> {
    windows_of(pid, windows).map(|window| window.id).collect()
}

fn windows_of(pid: Option<u32>, windows: &[Window]) -> impl Iterator<Item = &Window> {
    windows
        .iter()
        .filter(move |window| pid.is_some() && window.pid == pid)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn notes(windows: &[u32]) -> App {
        App {
            windows: windows.to_vec(),
            ..App::new("notes", Some(1))
        }
    }

    fn tree(root: &str, size: u32) -> String {
        format!("App=a (pid 1)\n\t0 {root} Frame: {{x: 0, y: 0, width: {size}, height: {size}}}")
    }

    #[test]
    fn the_pointer_needs_the_window_on_top_and_where_it_says_it_is() {
        let half_covered = [Window::sample(2, 2, 50.0), Window::sample(1, 1, 0.0)];
        let reaches = |root, size, points: &[Point]| {
            pointer_reaches(
                &notes(&[1]),
                &Tree::parse(&tree(root, size)),
                points,
                &half_covered,
            )
            .is_ok()
        };
        assert!(reaches("frame", 100, &[(10.0, 10.0)]));
        assert!(!reaches("frame", 100, &[(10.0, 10.0), (60.0, 10.0)]));
        assert!(!reaches("frame", 100, &[(-5.0, 10.0)]));
        assert!(!reaches("frame", 50, &[(10.0, 10.0)]));
        assert!(!reaches(
            "frame A Secondary Actions: window.close",
            100,
            &[(10.0, 10.0)]
        ));
    }

    #[test]
    fn a_new_title_is_another_window_only_where_there_are_several() {
        let (before, after) = (tree("frame A", 100), tree("frame B", 100));
        let (before, after) = (Tree::parse(&before), Tree::parse(&after));
        let two = [Window::sample(1, 1, 0.0), Window::sample(3, 1, 0.0)];
        assert!(same_window(&notes(&[1]), &before, &after, &two[..1]).is_ok());
        assert!(same_window(&notes(&[1, 3]), &before, &before, &two).is_ok());
        assert!(same_window(&notes(&[1, 3]), &before, &after, &two).is_err());
        assert!(same_window(&notes(&[3, 1]), &before, &before, &two).is_err());
    }
}
