//! What the desktop may not touch: the suite's own Chrome, and whatever could show the agent's approval prompt.

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::request::Request;
use super::screen::Window;
use super::tree::{self, Rect};

/// The arguments that are points of a screenshot.
pub const POINTS: [(&str, &str); 3] = [("x", "y"), ("from_x", "from_y"), ("to_x", "to_y")];

/// Words that mark the name or bundle id of a terminal, as does any word that ends in "terminal".
const TERMINALS: &[&str] = &[
    "alacritty",
    "blackbox",
    "console",
    "contour",
    "foot",
    "footclient",
    "ghostty",
    "guake",
    "hyper",
    "iterm",
    "iterm2",
    "kgx",
    "kitty",
    "konsole",
    "ptyxis",
    "rio",
    "sakura",
    "tabby",
    "terminator",
    "terminology",
    "termius",
    "tilda",
    "tilix",
    "urxvt",
    "warp",
    "waveterm",
    "wezterm",
    "xterm",
    "yakuake",
];

/// An app as the sidecar last showed it.
#[derive(Debug, Clone)]
pub struct App {
    pub name: String,
    pub pid: Option<u32>,
    pub tree: String,
    /// Where its windows were. The sidecar aims the pointer by where they were, not by where they are.
    pub places: Vec<Rect>,
    /// How many of the sidecar's pixels make one of the screenshot that the model has.
    pub scale: f64,
}

/// Refuses the suite's Chrome. The name settles it before a call, which on macOS could start or raise it.
pub fn not_our_chrome(name: &str, pid: Option<u32>, chromes: &[u32]) -> Result<()> {
    let letters: String = name
        .to_lowercase()
        .chars()
        .filter(char::is_ascii_alphabetic)
        .collect();
    ensure!(
        !letters.contains("chromefortesting") && !pid.is_some_and(|pid| chromes.contains(&pid)),
        "Denied: that is the suite's own browser, which the desktop neither reads nor drives."
    );
    Ok(())
}

/// Refuses input to a terminal, and to any other app among the `hosts` that the harness runs under.
pub fn not_a_terminal(app: &App, hosts: &[u32]) -> Result<()> {
    let name = app.name.to_lowercase();
    let named = name
        .split(|c: char| !c.is_alphanumeric())
        .any(|it| it.ends_with("terminal") || TERMINALS.contains(&it));
    ensure!(
        !named
            && !tree::has_terminal(&app.tree)
            && !app.pid.is_some_and(|pid| hosts.contains(&pid)),
        "Denied: {:.80} is a terminal or hosts this agent, so input there could answer an approval prompt.",
        app.name
    );
    Ok(())
}

/// Whether a screenshot of the app would show Chrome: on Linux it is cut from the screen, with whatever lies on top.
pub fn is_under_chrome(pid: Option<u32>, windows: &[Window], chromes: &[u32]) -> bool {
    windows
        .iter()
        .enumerate()
        .filter(|(_, window)| window.pid == pid)
        .any(|(depth, window)| {
            let is_chrome = |above: &&Window| above.pid.is_some_and(|pid| chromes.contains(&pid));
            windows[..depth]
                .iter()
                .filter(is_chrome)
                .any(|chrome| chrome.rect.overlaps(&window.rect))
        })
}

/// Whether the sidecar carries this out with keys.
pub fn needs_keyboard(request: &Request) -> bool {
    matches!(request.tool.as_str(), "type_text" | "press_key" | "scroll")
}

/// On Linux the sidecar sends keys and pointer events to the screen, whichever app was named.
/// They may go only if that app is where they will land. Points are in the sidecar's pixels.
pub fn lands_in(app: &App, request: &Request, windows: impl FnOnce() -> Vec<Window>) -> Result<()> {
    let is_ours = |window: &Window| app.pid.is_some() && window.pid == app.pid;
    if needs_keyboard(request) {
        ensure!(
            windows()
                .iter()
                .any(|window| window.has_keyboard && is_ours(window)),
            "Denied: keys go to the window that has the keyboard, and the X display does not show that {:.80} has. \
             Use set_value or click with an element_index, or ask the user to switch to the app right after approving.",
            app.name
        );
        return Ok(());
    }
    let points = pointer_targets(app, request)?;
    if points.is_empty() {
        return Ok(());
    }
    let windows = windows();
    for (x, y) in points {
        // The sidecar does not say which of the app's windows it measures from, so each that could be must pass.
        let on_screen = app
            .places
            .iter()
            .map(|place| (place, (place.x + x, place.y + y)));
        let mut spots = on_screen
            .filter(|(place, spot)| place.contains(*spot))
            .map(|(_, spot)| spot)
            .peekable();
        ensure!(
            spots.peek().is_some()
                && spots.all(|spot| windows
                    .iter()
                    .find(|window| window.rect.contains(spot))
                    .is_some_and(is_ours)),
            "Denied: this needs the real pointer, and the X display does not show {:.80} on top at that point. \
             Use an element that has an action, or ask the user to uncover the app.",
            app.name
        );
    }
    Ok(())
}

/// Refuses what the Linux build of 0.2.3 turns into other input while it reports success: Return types "4".
pub fn not_garbled(request: &Request, version: &str) -> Result<()> {
    let given = |name| {
        request
            .arguments
            .get(name)
            .and_then(Value::as_str)
            .unwrap_or_default()
    };
    let garbled = match request.tool.as_str() {
        "press_key" => given("key").chars().count() > 1,
        "type_text" => !given("text").is_ascii() || given("text").trim() != given("text"),
        "set_value" => given("value").trim() != given("value"),
        other => other == "scroll",
    };
    ensure!(
        !(garbled && version == "0.2.3"),
        "Open Computer Use 0.2.3 garbles named keys, scrolling, space at either end of a text, and type_text beyond \
         ASCII, so nothing ran. Use set_value, click or perform_secondary_action. `aus upgrade` fetches a later build."
    );
    Ok(())
}

/// Where the pointer would go; nowhere for an action that the app carries out itself.
fn pointer_targets(app: &App, request: &Request) -> Result<Vec<(f64, f64)>> {
    if let ("click", Some(index)) = (request.tool.as_str(), request.text("element_index")) {
        let Some(element) = tree::element(&app.tree, index) else {
            bail!("There is no element {index:.20}.")
        };
        if tree::is_clickable(element)
            && request
                .arguments
                .get("mouse_button")
                .is_none_or(|button| button == "left")
        {
            return Ok(Vec::new());
        }
        let Some((_, at)) = tree::frame(element) else {
            bail!("Element {index} has no action and is not on screen.")
        };
        return Ok(vec![(at.x + at.width / 2.0, at.y + at.height / 2.0)]);
    }
    let number = |name| request.arguments.get(name).and_then(Value::as_f64);
    Ok(POINTS
        .into_iter()
        .filter_map(|(x, y)| number(x).zip(number(y)))
        .collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn window(pid: u32, x: f64, has_keyboard: bool) -> Window {
        Window {
            pid: Some(pid),
            rect: Rect {
                x,
                y: 0.0,
                width: 100.0,
                height: 100.0,
            },
            has_keyboard,
        }
    }

    fn app(name: &str) -> App {
        let tree =
            "\t1 button Go Secondary Actions: click Frame: {x: 60, y: 0, width: 20, height: 20}"
                .into();
        App {
            name: name.into(),
            pid: Some(1),
            tree,
            places: vec![window(1, 0.0, false).rect],
            scale: 1.0,
        }
    }

    #[test]
    fn terminals_are_known_by_name_and_by_descent() {
        for name in [
            "com.apple.Terminal",
            "com.googlecode.iterm2",
            "dev.warp.Warp-Stable",
            "qterminal",
            "Ghostty",
        ] {
            assert!(not_a_terminal(&app(name), &[]).is_err(), "{name}");
        }
        for name in ["com.apple.finder", "Football", "com.microsoft.VSCode"] {
            assert!(
                not_a_terminal(&app(name), &[2]).is_ok()
                    && not_a_terminal(&app(name), &[1]).is_err(),
                "{name}"
            );
        }
    }

    #[test]
    fn only_the_suites_chrome_is_refused() {
        assert!(not_our_chrome("com.google.chrome.for.testing", None, &[]).is_err());
        assert!(not_our_chrome("Google Chrome for Testing", None, &[]).is_err());
        assert!(not_our_chrome("Chromium", Some(5), &[5]).is_err());
        assert!(not_our_chrome("Google Chrome", Some(6), &[5]).is_ok());
    }

    #[test]
    fn chrome_counts_only_when_it_lies_on_top() {
        let (ours, near, far) = (
            window(1, 0.0, false),
            window(2, 50.0, false),
            window(2, 100.0, false),
        );
        assert!(is_under_chrome(Some(1), &[near, ours], &[2]));
        assert!(
            !is_under_chrome(Some(1), &[ours, near], &[2])
                && !is_under_chrome(Some(1), &[far, ours], &[2])
        );
    }

    #[test]
    fn input_must_land_in_the_app_that_was_named() {
        let half_covered = || vec![window(2, 50.0, true), window(1, 0.0, false)];
        for (tool, arguments, lands) in [
            ("press_key", json!({"key": "Return"}), false),
            ("set_value", json!({"element_index": "1"}), true),
            ("click", json!({"element_index": "1"}), true),
            (
                "click",
                json!({"element_index": "1", "mouse_button": "middle"}),
                false,
            ),
            ("click", json!({"x": 10, "y": 10}), true),
            ("click", json!({"x": 60, "y": 10}), false),
            ("click", json!({"x": -5, "y": 10}), false),
            (
                "drag",
                json!({"from_x": 10, "from_y": 10, "to_x": 70, "to_y": 10}),
                false,
            ),
        ] {
            let request = Request::parse(&json!({"tool": tool, "arguments": arguments})).unwrap();
            assert_eq!(
                lands_in(&app("notes"), &request, half_covered).is_ok(),
                lands,
                "{tool} {arguments}"
            );
        }
    }
}
