//! Reading the sidecar's text: whose tree it is, where an element lies, and which apps run.

use std::borrow::Cow;

const FRAME: &str = " Frame: {";

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn contains(&self, (x, y): (f64, f64)) -> bool {
        (self.x..self.x + self.width).contains(&x) && (self.y..self.y + self.height).contains(&y)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.x < other.x + other.width
            && other.x < self.x + self.width
            && self.y < other.y + other.height
            && other.y < self.y + self.height
    }
}

/// The app's name (on macOS its bundle id) and PID, from the line `App=NAME (pid N)` that heads a tree.
pub fn header(text: &str) -> Option<(&str, u32)> {
    let (name, pid) = text
        .lines()
        .find_map(|line| line.strip_prefix("App="))?
        .rsplit_once("pid ")?;
    Some((name.trim_end_matches([' ', '(', ',']), leading_number(pid)?))
}

/// The PID in a line of `list_apps`. Only Linux gives one.
pub fn listed_pid(line: &str) -> Option<u32> {
    leading_number(line.split_once(", pid=")?.1)
}

fn leading_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

/// Whether macOS's `list_apps`, whose lines are `NAME — BUNDLE [MARKS]`, shows `app` as running.
pub fn is_running(list: &str, app: &str) -> bool {
    list.lines()
        .filter_map(|line| line.rsplit_once(" ["))
        .any(|(names, marks)| {
            marks.contains("running")
                && names
                    .split(" — ")
                    .any(|name| name.to_lowercase() == app.to_lowercase())
        })
}

/// Each element's index, and the rest of its line, which begins with its role.
fn elements(tree: &str) -> impl Iterator<Item = (u32, &str)> {
    tree.lines().filter_map(|line| {
        let (index, rest) = line.trim_start().split_once(' ')?;
        Some((index.parse().ok()?, rest))
    })
}

pub fn element<'a>(tree: &'a str, index: &str) -> Option<&'a str> {
    let wanted: u32 = index.parse().ok()?;
    elements(tree)
        .find(|&(index, _)| index == wanted)
        .map(|(_, line)| line)
}

pub fn has_terminal(tree: &str) -> bool {
    elements(tree).any(|(_, line)| line.split(' ').next() == Some("terminal"))
}

/// Whether the element has an action that the sidecar uses in place of the pointer.
pub fn is_clickable(element: &str) -> bool {
    const ACTIONS: [&str; 7] = [
        "click", "press", "activate", "invoke", "select", "toggle", "open",
    ];
    let before_frame = element
        .rsplit_once(FRAME)
        .map_or(element, |(before, _)| before);
    let actions = before_frame
        .rsplit_once(" Secondary Actions: ")
        .map_or("", |(_, actions)| actions);
    actions.split(", ").any(|action| {
        ACTIONS
            .iter()
            .any(|known| action.eq_ignore_ascii_case(known))
    })
}

/// A line without its frame, and the frame.
pub fn frame(line: &str) -> Option<(&str, Rect)> {
    let (before, fields) = line.strip_suffix('}')?.rsplit_once(FRAME)?;
    let mut numbers = fields
        .split(", ")
        .map(|field| field.split_once(": ")?.1.parse().ok());
    let mut next = || numbers.next().flatten();
    Some((
        before,
        Rect {
            x: next()?,
            y: next()?,
            width: next()?,
            height: next()?,
        },
    ))
}

/// The tree with its frames in the pixels of a screenshot that was made `scale` times smaller.
pub fn shrink_frames(tree: &str, scale: f64) -> Cow<'_, str> {
    if scale <= 1.0 {
        return tree.into();
    }
    let shrink = |line| match frame(line) {
        Some((
            before,
            Rect {
                x,
                y,
                width,
                height,
            },
        )) => {
            let [x, y, width, height] = [x, y, width, height].map(|length| length / scale);
            Cow::from(format!(
                "{before}{FRAME}x: {x:.0}, y: {y:.0}, width: {width:.0}, height: {height:.0}}}"
            ))
        }
        None => line.into(),
    };
    tree.lines()
        .map(shrink)
        .collect::<Vec<_>>()
        .join("\n")
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TREE: &str = "App=notes (pid 42)\nWindow: \"Notes\", App: notes.\n\
        \t0 frame Notes Frame: {x: 0, y: 0, width: 3000, height: 900}\n\
        \t\t1 push button Save Secondary Actions: click Frame: {x: 30, y: 60, width: 90, height: 30}\n\
        \t\t2 label terminal";

    #[test]
    fn a_header_gives_the_app_on_both_systems() {
        assert_eq!(header(TREE), Some(("notes", 42)));
        assert_eq!(
            header("App=com.apple.Terminal (pid 7)\n"),
            Some(("com.apple.Terminal", 7))
        );
        assert_eq!(header("No apps."), None);
    }

    #[test]
    fn elements_are_found_by_index_and_role() {
        assert!(
            is_clickable(element(TREE, "1").unwrap()) && !is_clickable(element(TREE, "0").unwrap())
        );
        assert!(!has_terminal(TREE) && has_terminal("\t3 terminal Shell"));
    }

    #[test]
    fn frames_shrink_with_the_screenshot() {
        assert!(
            shrink_frames(TREE, 1.5)
                .contains("click Frame: {x: 20, y: 40, width: 60, height: 20}\n\t\t2 label")
        );
    }

    #[test]
    fn a_recent_app_is_not_a_running_one() {
        let list =
            "Finder — com.apple.finder [frontmost, running]\nChess — com.apple.Chess [uses=3]";
        assert!(is_running(list, "finder") && is_running(list, "com.apple.Finder"));
        assert!(!is_running(list, "Chess") && !is_running(list, "Find"));
    }
}
