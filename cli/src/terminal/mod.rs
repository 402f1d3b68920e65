//! The installer as a person sees it in a terminal.

pub mod progress;
pub mod report;
mod style;
pub mod wizard;
