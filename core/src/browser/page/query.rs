//! The questions that core can put to a page. Each names the type of its answer, from [`super::facts`].

use serde::{Deserialize, Serialize};

use super::Ref;

/// A query about an element goes to that element's frame. Any other goes to the frame that is in scope.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "query", rename_all = "camelCase")]
pub enum Query {
    /// The tree, through frames, until about `room` bytes of lines are full: `Tree`.
    /// With `grep`, only the parts that may hold one of those texts.
    Snapshot {
        within: Option<Ref>,
        room: usize,
        controls_only: bool,
        urls: bool,
        grep: Option<Vec<String>>,
    },
    /// What has changed since the action that began this watch: `Option<Changes>`.
    Changes {
        watch: u64,
    },
    /// The elements that match, or the one at `index`, which counts from the end if negative: `Vec<Group>`.
    Locate {
        locator: Locator,
        index: Option<i32>,
    },
    /// `Count`.
    Count {
        selector: String,
    },
    /// Whether any frame shows this text: `bool`.
    ShowsText {
        text: String,
    },

    /// `Text`.
    ReadText {
        within: Option<Ref>,
        room: usize,
        grep: Option<Vec<String>>,
    },
    /// `Text`.
    ReadHtml {
        within: Option<Ref>,
        room: usize,
    },
    /// `Option<String>`.
    ReadAttribute {
        element: Ref,
        name: String,
    },
    /// Each property with its value: `Vec<(String, String)>`.
    ReadStyles {
        element: Ref,
    },
    /// `ElementStatus`.
    ReadStatus {
        element: Ref,
    },
    /// Its place in the tab's viewport: `Bounds`.
    ReadBounds {
        element: Ref,
    },
    /// `Held`.
    ReadField {
        element: Ref,
    },
    /// The same, once an editor has drawn what it was given: `Held`.
    ReadEditor {
        element: Ref,
    },
    /// `CheckBox`.
    ReadBox {
        element: Ref,
    },
    /// `List`.
    ReadList {
        element: Ref,
    },
    /// The id of the frame in this element: `FrameId`.
    FrameOf {
        element: Ref,
    },
    /// A selector for it that compares no value: `String`.
    PathOf {
        element: Ref,
    },
    /// `Option<FileField>`.
    FileField {
        element: Ref,
    },
    /// `ClickEffect`.
    ClickEffect {
        element: Ref,
    },
    /// `Viewport`.
    Viewport,
    /// `Vec<Vital>`.
    Vitals,

    /// Waits until it is at rest, scrolls to it, and finds where the pointer reaches it: `Point`.
    Aim {
        element: Ref,
        purpose: Purpose,
    },
    /// Where to turn the wheel: `Wheel`.
    WheelPoint {
        within: Option<Ref>,
        direction: Direction,
    },
    /// Where the thing that the wheel moved now stands: `Option<ScrollPosition>`.
    ScrollPosition {
        direction: Direction,
    },
    /// `()`.
    ScrollIntoView {
        element: Ref,
    },
    /// `()`.
    Focus {
        element: Ref,
    },
    /// Focuses a field, with the caret after its text: `Field`.
    PrepareField {
        element: Ref,
    },
    /// Focuses a field and selects its text. A plain one gets `text` too, if the page cannot tell that from a
    /// keyboard's input: `Field`.
    Fill {
        element: Ref,
        text: String,
    },
    /// Sets a field that takes no typing; the value in its standard form: `String`.
    SetValue {
        element: Ref,
        value: String,
    },
    /// Has a field say that it has changed, as it does when it is left: `()`.
    Commit {
        element: Ref,
    },
    /// Offers an editor text as a paste; whether it took it: `bool`.
    Paste {
        element: Ref,
        text: String,
    },
    /// What an editor would copy: `Option<String>`.
    Copy {
        element: Ref,
    },
    /// Selects these options of a list, and no others: `()`.
    Choose {
        element: Ref,
        indexes: Vec<usize>,
    },
    /// Draws refs over the controls: `Vec<Node>`.
    DrawMarks {
        whole_page: bool,
    },
    /// `()`.
    ClearMarks,
    /// Draws the secrets of every frame as dots, until `Unveil`: `()`.
    Veil,
    Unveil,
}

impl Query {
    /// The element that it is about.
    pub fn element(&self) -> Option<Ref> {
        match *self {
            Self::Snapshot { within, .. }
            | Self::ReadText { within, .. }
            | Self::ReadHtml { within, .. }
            | Self::WheelPoint { within, .. } => within,
            Self::ReadAttribute { element, .. }
            | Self::ReadStyles { element }
            | Self::ReadStatus { element }
            | Self::ReadBounds { element }
            | Self::ReadField { element }
            | Self::ReadEditor { element }
            | Self::ReadBox { element }
            | Self::ReadList { element }
            | Self::FrameOf { element }
            | Self::PathOf { element }
            | Self::FileField { element }
            | Self::ClickEffect { element }
            | Self::Aim { element, .. }
            | Self::ScrollIntoView { element }
            | Self::Focus { element }
            | Self::PrepareField { element }
            | Self::Fill { element, .. }
            | Self::SetValue { element, .. }
            | Self::Commit { element }
            | Self::Paste { element, .. }
            | Self::Copy { element }
            | Self::Choose { element, .. } => Some(element),
            Self::Changes { .. }
            | Self::Locate { .. }
            | Self::Count { .. }
            | Self::ShowsText { .. }
            | Self::Viewport
            | Self::Vitals
            | Self::ScrollPosition { .. }
            | Self::DrawMarks { .. }
            | Self::ClearMarks
            | Self::Veil
            | Self::Unveil => None,
        }
    }
}

/// A description of elements.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "by", rename_all = "snake_case")]
pub enum Locator {
    /// CSS, or `xpath=` and an expression.
    Selector {
        selector: String,
    },
    Text {
        text: String,
    },
    Label {
        text: String,
    },
    Role {
        role: String,
        name: Option<String>,
    },
    Attribute {
        attribute: String,
        text: String,
    },
}

/// Why the pointer goes to an element.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Press,
    Hover,
    Drop,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}
