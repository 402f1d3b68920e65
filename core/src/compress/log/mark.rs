//! How much a line matters.

/// From least to most. A line marked [`Mark::Place`] or more is protected.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mark {
    None,
    /// A negation or another word that often comes with bad news.
    Doubt,
    Warning,
    /// The first mention of a `file:line`.
    Place,
    /// A total, an exit code of 0, or a ref.
    Fact,
    /// An expected or actual value.
    Value,
    /// A word for failure, somewhere in a sentence.
    Mention,
    /// An error's level, class or heading.
    Error,
    /// The verdict that a test or a step failed.
    Failure,
    /// An exit code other than 0.
    Exit,
    /// A match of the user's.
    Pinned,
}

impl Mark {
    pub const COUNT: usize = Self::Pinned as usize + 1;
}
