//! Colours and marks, where the terminal takes them.

use std::io::{IsTerminal, stdout};

use aus_core::os::env;

use crate::install::execute::Status;
use crate::output;

pub fn is_terminal() -> bool {
    stdout().is_terminal() && env::text("TERM").as_deref() != Some("dumb")
}

/// Each is its code in the terminal's escape sequence.
#[derive(Debug, Clone, Copy)]
pub enum Style {
    Bold = 1,
    Dim = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
    Cyan = 36,
}

pub fn paint(style: Style, text: &str) -> String {
    if is_terminal() && env::text("NO_COLOR").is_none() {
        format!("\x1b[{}m{text}\x1b[0m", style as u8)
    } else {
        text.into()
    }
}

pub fn mark(status: Status) -> String {
    match status {
        Status::Ok => paint(Style::Green, "✓"),
        Status::Warning => paint(Style::Yellow, "!"),
        Status::Failed => paint(Style::Red, "✗"),
        Status::Skipped => paint(Style::Dim, "-"),
    }
}

/// Output that cannot be written must not end an install half way.
pub fn line(text: &str) {
    let _ = output::line(text.trim_end());
}
