//! The parts of the sidecar's text that are not elements: whose tree it is, the list of apps, and frames.

use std::borrow::Cow;

use super::geometry::Rect;

const FRAME: &str = " Frame: {";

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

/// A line without its frame, and the frame.
pub fn split_frame(line: &str) -> Option<(&str, Rect)> {
    let (before, fields) = line.strip_suffix('}')?.rsplit_once(FRAME)?;
    let mut numbers = fields
        .split(", ")
        .map(|field| field.split_once(": ")?.1.parse().ok());
    let mut next = || numbers.next().flatten();
    let frame = Rect {
        x: next()?,
        y: next()?,
        width: next()?,
        height: next()?,
    };
    Some((before, frame))
}

/// The tree with its frames in the pixels of a screenshot that was made `scale` times smaller.
pub fn shrink_frames(tree: &str, scale: f64) -> Cow<'_, str> {
    if scale <= 1.0 {
        return tree.into();
    }
    let shrink = |line| match split_frame(line) {
        Some((before, at)) => {
            let [x, y, width, height] = [at.x, at.y, at.width, at.height].map(|it| it / scale);
            Cow::from(format!(
                "{before}{FRAME}x: {x:.0}, y: {y:.0}, width: {width:.0}, height: {height:.0}}}"
            ))
        }
        None => line.into(),
    };
    let lines: Vec<_> = tree.lines().map(shrink).collect();
    lines.join("\n").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_gives_the_app_on_both_systems() {
        assert_eq!(header("App=notes (pid 42)\nWindow"), Some(("notes", 42)));
        assert_eq!(
            header("App=com.apple.Terminal (pid 7)\n"),
            Some(("com.apple.Terminal", 7))
        );
        assert_eq!(header("No apps."), None);
    }

    #[test]
    fn frames_shrink_with_the_screenshot() {
        assert_eq!(
            shrink_frames(
                "\t1 label A Frame: {x: 30, y: 60, width: 90, height: 30}\n\t2 label B",
                1.5
            ),
            "\t1 label A Frame: {x: 20, y: 40, width: 60, height: 20}\n\t2 label B"
        );
    }
}
