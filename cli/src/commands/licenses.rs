//! `aus licenses`: the licence and the notices, which every binary carries.

use anyhow::Result;
use serde_json::{Value, json};

use crate::output;

const LICENSE: &str = include_str!("../../../LICENSE");
const NOTICES: &str = include_str!("../../../NOTICES.md");

#[derive(clap::Args)]
pub struct Args {
    /// Add the text of every licence
    #[arg(long, conflicts_with = "json")]
    full: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        Ok(output::text(&self.report())?)
    }

    fn report(&self) -> String {
        if self.json {
            let license = env!("CARGO_PKG_LICENSE");
            format!(
                "{:#}\n",
                json!({"license": license, "runtimes": table("Runtimes"), "crates": table("Crates")})
            )
        } else if self.full {
            format!("{NOTICES}\n## The suite's licence\n\n{LICENSE}")
        } else {
            let summary = NOTICES.split("## Licence texts").next().unwrap_or_default();
            format!("{summary}`aus licenses --full` adds the text of every licence.\n")
        }
    }
}

/// The rows of the table under a heading of the notices.
fn table(heading: &str) -> Vec<Value> {
    let section = NOTICES
        .split("\n## ")
        .find(|section| section.starts_with(heading))
        .unwrap_or_default();
    let rows = section
        .lines()
        .filter_map(|line| line.strip_prefix('|'))
        .skip(2);
    let keyed = |row: &str| {
        ["name", "version", "license"]
            .into_iter()
            .zip(row.split('|').map(str::trim))
            .collect()
    };
    rows.map(keyed).collect()
}
