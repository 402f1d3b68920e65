//! `aus gui`: serves the page, and opens it.

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Result;
use aus_core::os::command;

use crate::{gui, output};

#[derive(clap::Args)]
pub struct Args {
    /// Print the link and open no browser
    #[arg(long)]
    no_open: bool,
    /// Exit when the page has asked for nothing this long
    #[arg(long, value_name = "SECONDS", default_value_t = 900, value_parser = clap::value_parser!(u32).range(1..))]
    idle: u32,
}

impl Args {
    pub fn run(self) -> Result<()> {
        gui::serve(Duration::from_secs(self.idle.into()), |link| {
            output::line(format!(
                "{link}\nThe link works once. Press Ctrl+C to stop."
            ))?;
            if !self.no_open && open(link).is_err() {
                output::line("No browser could be started, so open the link yourself.")?;
            }
            Ok(())
        })?;
        Ok(output::line("Stopped: the page was idle.")?)
    }
}

/// Opens the person's own browser, which gets their whole environment and outlives a Ctrl+C here.
fn open(link: &str) -> Result<()> {
    let mut opener = Command::new(if cfg!(target_os = "macos") {
        "/usr/bin/open"
    } else {
        "xdg-open"
    });
    command::detach(
        opener
            .arg(link)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null()),
    )
    .map(drop)
}
