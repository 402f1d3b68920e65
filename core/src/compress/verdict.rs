//! What became of a text, and why. None of these words quote the text, so they may go in the log.

use super::log::Read;

#[derive(Debug)]
pub enum Verdict {
    Shortened(Vec<u8>, Method),
    Unchanged(Reason),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Method {
    #[error("its noise was folded")]
    Folded,
    #[error(
        "it was over the limit, so its lines were ranked; {left_out} protected lines did not fit"
    )]
    Ranked { left_out: usize },
    #[error("it is JSON, and lost its white space")]
    Minified,
    #[error("it is JSON, and Headroom wrote its records as tables")]
    Tabled,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    #[error(
        "the tool or the command reads a file, searches or compares, so its output stays exact"
    )]
    Exact,
    #[error("the tool or the command lists or queries, so only JSON is made shorter")]
    Listing,
    #[error("it is under loop.threshold_bytes, which is {0}")]
    Small(usize),
    #[error("it is over 30 MiB or 3 million lines")]
    Huge,
    #[error("it has been shortened already")]
    Shortened,
    #[error("it looks like {0}")]
    Read(Read),
    #[error("nothing in it is known to be noise")]
    NoNoise,
    #[error("less than a fifth of it would go")]
    SmallGain,
    #[error("what must stay of it is over the limit")]
    OverLimit,
    #[error("{0}")]
    Failed(String),
}
