//! The installer as a person sees it in a terminal.

pub mod report;
pub mod wizard;
