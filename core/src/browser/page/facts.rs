//! What a page answers.

use serde::{Deserialize, Serialize};

use super::{Node, Ref};

/// A fact about the page that keeps a query from being met.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Obstacle {
    Stale,
    /// The ref is good, but its element is in a tab that is not the current one.
    OtherTab,
    Hidden,
    Disabled,
    Moving,
    Covered {
        by: Box<Node>,
    },
    BadSelector,
    TakesNoFocus,
    TakesNoText,
    ReadOnly,
    /// `control` is `select` or the type of an input.
    WrongControl {
        control: String,
    },
    BadFormat {
        control: String,
    },
    NotCheckable,
    NotAList,
    NotAFrame,
    /// The frame that was in scope has left the page.
    FrameGone,
    /// The document went, or a dialog stopped it, before it had answered.
    Interrupted,
}

#[derive(Debug, Deserialize)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// False if it stopped for lack of room.
    pub complete: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Text {
    pub text: String,
    /// False if it stopped for lack of room.
    pub complete: bool,
}

/// The elements that match a locator equally well.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Group {
    pub rank: Rank,
    pub count: usize,
    /// The first few.
    pub listed: Vec<Match>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Match {
    pub node: Node,
    /// The words round it, by which it can be told from the others.
    pub near: String,
}

/// How well an element matches. A greater one is better, and the fields count in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rank {
    pub visibility: Visibility,
    pub fit: Fit,
    pub control: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    Hidden,
    /// It is rendered, but behind a dialog, or too small or faint to be seen.
    Obscured,
    Visible,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    Partial,
    OtherCase,
    Exact,
}

#[derive(Debug, Deserialize)]
pub struct Count {
    pub all: usize,
    pub visible: usize,
}

#[derive(Debug, Deserialize)]
pub struct ElementStatus {
    pub visible: bool,
    pub enabled: bool,
}

/// In CSS pixels, from the top left of the viewport.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Debug, Deserialize)]
pub struct Viewport {
    /// Its place in the page.
    pub bounds: Bounds,
    pub page: Bounds,
    pub pixel_ratio: f64,
}

/// What became of a press, or of the drag that it began.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Press {
    Landed,
    /// It would have reached another element, and was kept from the page.
    Missed,
    /// It landed, but the element had moved away by the release.
    Slipped,
    Dragging,
    Dropped,
}

/// What a click would do that the page does not decide.
#[derive(Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ClickEffect {
    Press,
    /// It would follow a plain link into a new tab.
    NewTab,
    /// It would open the system's own list.
    DropDown {
        list: Ref,
        option: Option<usize>,
    },
    /// It would choose from a list of the page's, which may follow the pointer.
    ListItem,
    ColourPicker,
    /// It would go to whatever is in the middle of a frame.
    Frame,
    /// It would open the person's mail program.
    Mail {
        address: String,
    },
}

#[derive(Debug, Deserialize)]
pub struct Field {
    pub element: Ref,
    pub kind: FieldKind,
    pub held: Held,
    /// Whether it has been given its new text already.
    pub is_filled: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    Plain,
    /// A date, time, colour or range.
    Formatted,
    RichText,
    /// It takes its input through a field that does not hold its text.
    CodeEditor,
    /// It takes keys but holds no text.
    Other,
}

/// What a field holds.
#[derive(Debug, Serialize, Deserialize)]
pub struct Held {
    pub text: String,
    pub secret: bool,
    pub focused: bool,
}

#[derive(Debug, Deserialize)]
pub struct CheckBox {
    pub element: Ref,
    pub state: Checked,
    pub radio: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Checked {
    True,
    False,
    Mixed,
}

#[derive(Debug, Deserialize)]
pub struct List {
    pub multiple: bool,
    pub options: Vec<ListOption>,
}

#[derive(Debug, Deserialize)]
pub struct ListOption {
    pub label: String,
    pub value: String,
    pub selected: bool,
    pub disabled: bool,
}

#[derive(Debug, Deserialize)]
pub struct FileField {
    pub element: Ref,
    pub multiple: bool,
}

#[derive(Debug, Deserialize)]
pub struct Wheel {
    pub point: Point,
    /// Of what a wheel there would move, if that can be seen.
    pub position: Option<ScrollPosition>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub struct ScrollPosition {
    pub offset: u32,
    pub most: u32,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Changes {
    pub nodes: Vec<ChangedNode>,
    /// How many more came or changed, and how many more went, than are in `nodes`.
    pub unlisted: usize,
    pub unlisted_removed: usize,
    /// What alerts, toasts and status messages said, where `nodes` does not show it.
    pub announcements: Vec<String>,
    /// The fields that the browser's own validation refused.
    pub rejected: Vec<Rejection>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty() && self.announcements.is_empty() && self.rejected.is_empty()
    }

    pub fn append(&mut self, mut other: Self) {
        self.nodes.append(&mut other.nodes);
        self.unlisted += other.unlisted;
        self.unlisted_removed += other.unlisted_removed;
        self.announcements.append(&mut other.announcements);
        self.rejected.append(&mut other.rejected);
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ChangedNode {
    pub change: Change,
    /// It is in an alert or a dialog, or is invalid.
    pub urgent: bool,
    pub node: Node,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Added,
    Changed,
    Moved,
    Removed,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Rejection {
    pub field: Node,
    pub message: String,
}

#[derive(Debug, Deserialize)]
pub struct Vital {
    pub metric: Metric,
    pub value: f64,
    /// The element that the figure is due to.
    pub element: Option<Node>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    Ttfb,
    Fcp,
    Lcp,
    Cls,
    Inp,
}
