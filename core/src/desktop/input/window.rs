//! Finds what the model saw of a window in the window as it is now.

use anyhow::{Context, Result};

use crate::desktop::request::STATE;
use crate::desktop::tree::{Element, Tree};

/// An app's window at two moments.
pub struct Window<'a> {
    /// What the model was last shown.
    pub seen: Tree<'a>,
    /// What is there now. The sidecar's indexes are this tree's.
    pub now: Tree<'a>,
    /// The index, in `seen`, of the field that the model last clicked or typed in.
    pub field: Option<usize>,
}

impl Window<'_> {
    /// The element that the model means by `index`, as it is now.
    pub(super) fn element(&self, index: usize) -> Result<&Element<'_>> {
        let seen = self
            .seen
            .element(index)
            .with_context(|| format!("There is no element {index}. Nothing ran."))?;
        self.now.find_surely(&self.seen, seen).with_context(|| {
            format!("Element {index} has changed or gone since the app was read. Nothing ran. Run {STATE} again.")
        })
    }

    /// The field that the model last clicked or typed in, if it is still there.
    pub(super) fn last_field(&self) -> Option<&Element<'_>> {
        self.element(self.field?).ok()
    }
}
