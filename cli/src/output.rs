//! Writing to stdout. A reader that has seen enough, such as `head`, is no error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Read, Write};

use anyhow::Result;
use serde::Serialize;

pub fn copy(mut bytes: impl Read) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match io::copy(&mut bytes, &mut stdout).and_then(|_| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

pub fn text(text: &str) -> io::Result<()> {
    copy(text.as_bytes())
}

pub fn line(line: impl Display) -> io::Result<()> {
    text(&format!("{line}\n"))
}

pub fn json(value: &impl Serialize) -> Result<()> {
    Ok(line(serde_json::to_string_pretty(value)?)?)
}
