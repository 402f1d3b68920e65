//! A window's elements, read from the sidecar's text.

use super::geometry::{Point, Rect};
use super::text;

const FOCUS: &str = "\n\nThe focused UI element is ";
const SELECTION: &str = "\n\nSelected text: [";
/// The lines that can follow the last element, last first.
const FOOTNOTES: [&str; 2] = [
    "\n[Focus search incomplete",
    "\n[Accessibility tree truncated",
];
/// The roles on Linux that can hold typed text.
const FIELD_ROLES: &[&str] = &[
    "autocomplete",
    "date editor",
    "document text",
    "editbar",
    "entry",
    "paragraph",
    "password text",
    "spin button",
    "text",
];
/// How many elements on each side tell one of several look-alikes from the others.
const NEIGHBOURS: usize = 2;

#[derive(Debug, Clone, Copy)]
pub struct Element<'a> {
    pub index: usize,
    depth: usize,
    /// All that the sidecar says of it.
    pub line: &'a str,
    /// Its role and then its name. The text does not show where the one ends.
    pub label: &'a str,
    /// As shown: with `\n` for a line break, and cut short with `...`.
    pub value: &'a str,
    actions: &'a str,
    /// From the window's corner.
    pub frame: Option<Rect>,
}

impl<'a> Element<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let unindented = text.trim_start_matches('\t');
        let (index, line) = unindented.split_once(' ')?;
        let (rest, frame) =
            text::split_frame(line).map_or((line, None), |(rest, at)| (rest, Some(at)));
        let (rest, actions) = rest
            .rsplit_once(" Secondary Actions: ")
            .unwrap_or((rest, ""));
        let (label, value) = rest.split_once(" Value: ").unwrap_or((rest, ""));
        Some(Self {
            index: index.parse().ok()?,
            depth: text.len() - unindented.len(),
            line,
            label: label.trim_end(),
            value,
            actions,
            frame,
        })
    }

    /// Whether its label is `words`, or begins with them.
    pub fn is(&self, words: &str) -> bool {
        self.label
            .strip_prefix(words)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    }

    pub fn is_field(&self) -> bool {
        FIELD_ROLES.iter().any(|role| self.is(role))
    }

    /// The element's own spelling of the action, if it has it.
    pub fn action(&self, name: &str) -> Option<&'a str> {
        self.actions
            .split(", ")
            .find(|it| it.eq_ignore_ascii_case(name))
    }

    fn looks_like(&self, other: &Self) -> bool {
        (self.depth, self.label) == (other.depth, other.label)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Focus<'a> {
    Unknown,
    /// The sidecar names the selected text instead of the element.
    Selection,
    /// On Linux the element's label, and on macOS its index and line.
    On(&'a str),
}

#[derive(Debug)]
pub struct Tree<'a> {
    pub text: &'a str,
    /// In document order. The first is the window.
    pub elements: Vec<Element<'a>>,
    pub focus: Focus<'a>,
}

impl<'a> Tree<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (body, focus) = if let Some((body, _)) = text.split_once(SELECTION) {
            (body, Focus::Selection)
        } else if let Some((body, label)) = text.rsplit_once(FOCUS) {
            (body, Focus::On(label.strip_suffix('.').unwrap_or(label)))
        } else {
            (text, Focus::Unknown)
        };
        let body = FOOTNOTES.iter().fold(body, |body, note| {
            body.rsplit_once(note).map_or(body, |it| it.0)
        });
        // A name may hold line breaks, so an element runs until the next one begins.
        let mut starts: Vec<_> = memchr::memchr_iter(b'\n', body.as_bytes())
            .filter(|&at| begins_element(&body[at + 1..]))
            .collect();
        starts.push(body.len());
        let elements = starts
            .windows(2)
            .filter_map(|span| Element::parse(&body[span[0] + 1..span[1]]))
            .collect();
        Self {
            text,
            elements,
            focus,
        }
    }

    pub fn window(&self) -> Option<&Element<'a>> {
        self.elements.first()
    }

    pub fn element(&self, index: usize) -> Option<&Element<'a>> {
        self.elements.iter().find(|it| it.index == index)
    }

    /// The elements that hold this one, innermost first.
    pub fn ancestors(&self, element: &Element) -> impl Iterator<Item = &Element<'a>> {
        let mut depth = element.depth;
        let before = &self.elements[..self.position(element)];
        before.iter().rev().filter(move |it| {
            let is_ancestor = it.depth < depth;
            depth = depth.min(it.depth);
            is_ancestor
        })
    }

    /// The part of an element that is inside its window and has not been scrolled away.
    pub fn visible_part(&self, element: &Element) -> Option<Rect> {
        let clips = |it: &&Element| it.index == 0 || it.is("scroll pane") || it.is("viewport");
        self.ancestors(element)
            .filter(clips)
            .filter_map(|it| it.frame)
            .try_fold(element.frame?, |part, clip| part.intersection(&clip))
    }

    /// The innermost element that shows at a point.
    pub fn at(&self, point: Point) -> Option<&Element<'a>> {
        let holds = |frame: Option<Rect>| frame.is_some_and(|it| it.contains(point));
        self.elements
            .iter()
            .filter(|it| holds(it.frame) && holds(self.visible_part(it)))
            .max_by_key(|it| it.depth)
    }

    /// Where an element of an `earlier` tree is in this one: at the same place among as many look-alikes.
    pub fn find(&self, earlier: &Tree, element: &Element) -> Option<&Element<'a>> {
        if element.index == 0 {
            return self.window();
        }
        let (before, now) = (earlier.look_alikes(element), self.look_alikes(element));
        let place = before.iter().position(|it| it.index == element.index)?;
        (before.len() == now.len()).then(|| now[place])
    }

    /// The index here of the element that had `index` in an `earlier` tree.
    pub fn index_of(&self, earlier: &Tree, index: usize) -> Option<usize> {
        Some(self.find(earlier, earlier.element(index)?)?.index)
    }

    /// As [`Self::find`], but one of several look-alikes must also have kept its neighbours: rows may have been sorted.
    pub fn find_surely(&self, earlier: &Tree, element: &Element) -> Option<&Element<'a>> {
        let found = self.find(earlier, element)?;
        let is_unique = self.look_alikes(found).len() == 1;
        (is_unique || self.neighbours(found) == earlier.neighbours(element)).then_some(found)
    }

    fn look_alikes(&self, element: &Element) -> Vec<&Element<'a>> {
        self.elements
            .iter()
            .filter(|it| it.looks_like(element))
            .collect()
    }

    /// The labels around an element. The window's is left out, since a title changes by itself.
    fn neighbours(&self, element: &Element) -> Vec<&'a str> {
        let at = self.position(element);
        let around = self.elements.iter().take(at + NEIGHBOURS + 1);
        around
            .skip(at.saturating_sub(NEIGHBOURS).max(1))
            .map(|it| it.label)
            .collect()
    }

    fn position(&self, element: &Element) -> usize {
        self.elements.partition_point(|it| it.index < element.index)
    }
}

/// An element's line is indented with tabs, but for the window's on macOS, and begins with its index.
fn begins_element(line: &str) -> bool {
    let unindented = line.trim_start_matches('\t');
    let after_index = unindented.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_indexed = after_index.len() < unindented.len() && after_index.starts_with(' ');
    is_indexed && (line.starts_with('\t') || line.starts_with("0 "))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const NOTES: &str = "App=notes (pid 42)\nWindow: \"Notes\", App: notes.\n\
        \t0 frame Notes Frame: {x: 0, y: 0, width: 300, height: 200}\n\
        \t\t1 label Two\n3 lines Frame: {x: 0, y: 0, width: 300, height: 20}\n\
        \t\t2 scroll pane  Frame: {x: 0, y: 20, width: 300, height: 100}\n\
        \t\t\t3 text  Value:  a, b  Secondary Actions: activate, SetFocus Frame: {x: 0, y: -80, width: 300, height: 120}\n\
        \t\t\t4 text Far Frame: {x: 0, y: 150, width: 300, height: 20}\n\
        \nThe focused UI element is text.";

    /// A list in which each order has a button like every other's.
    fn orders(numbers: &[u8]) -> String {
        let rows = numbers.iter().enumerate().map(|(row, number)| {
            let at = 2 * row + 1;
            format!(
                "\n\t\t{at} label Order {number}\n\t\t{} push button Pay",
                at + 1
            )
        });
        rows.fold(
            "App=shop (pid 1)\n\t0 frame Shop".into(),
            |tree: String, row| tree + &row,
        )
    }

    #[test]
    fn an_element_keeps_its_line_breaks_and_the_spaces_of_its_value() {
        let tree = Tree::parse(NOTES);
        assert_eq!(tree.elements.len(), 5);
        assert_eq!(tree.elements[1].label, "label Two\n3 lines");
        let field = tree.element(3).unwrap();
        assert_eq!((field.label, field.value), ("text", " a, b "));
        assert_eq!(field.action("setfocus"), Some("SetFocus"));
        assert_eq!(tree.focus, Focus::On("text"));
    }

    #[test]
    fn a_footnote_is_no_part_of_the_last_element() {
        let text = orders(&[1]) + "\n[Accessibility tree truncated: some nodes were omitted.]";
        assert_eq!(Tree::parse(&text).elements[2].label, "push button Pay");
    }

    #[test]
    fn what_is_scrolled_away_does_not_show() {
        let tree = Tree::parse(NOTES);
        let part = |index| tree.visible_part(tree.element(index).unwrap());
        assert_eq!(part(3).unwrap().middle(), (150.0, 30.0));
        assert_eq!(part(4), None);
        let at = |y| tree.at((5.0, y)).unwrap().index;
        assert_eq!([at(10.0), at(30.0), at(160.0)], [1, 3, 0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(18), ..ProptestConfig::default() })]

        #[test]
        fn a_button_that_is_found_again_belongs_to_the_same_row(
            later in Just(vec![1u8, 2, 3, 4]).prop_shuffle(),
            kept in 3..=4usize,
            row in 0..4usize,
        ) {
            let (before, after) = (orders(&[1, 2, 3, 4]), orders(&later[..kept]));
            let (before, after) = (Tree::parse(&before), Tree::parse(&after));
            let button = before.element(2 * row + 2).unwrap();
            prop_assert_eq!(before.find_surely(&before, button).unwrap().index, button.index);
            if let Some(found) = after.find_surely(&before, button) {
                let order = after.element(found.index - 1).unwrap();
                prop_assert_eq!(order.label, format!("label Order {}", row + 1));
            }
        }

        #[test]
        fn any_text_can_be_read(text in "([\t\n 0-9é]| Value: | Frame: \\{x: 1\\}|\n\t1 ){0,30}") {
            let tree = Tree::parse(&text);
            for element in &tree.elements {
                prop_assert!(text.contains(element.label));
                tree.find_surely(&tree, element);
            }
        }
    }
}
