//! `aus stats`: what compression has saved.

use anyhow::Result;
use aus_core::compress::stats::{self, Counts};
use aus_core::state::home::Home;

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON, with every day
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let stats = stats::load(&Home::from_env()?);
        if self.json {
            let mut report = serde_json::to_value(&stats)?;
            report["total"]["bytes_saved"] = stats.total.saved().into();
            return output::json(&report);
        }
        Ok(output::text(&table(&stats))?)
    }
}

fn table(stats: &stats::Stats) -> String {
    if stats.days.is_empty() {
        return "No result has been shortened yet.\n".into();
    }
    let line = |cells: [&dyn std::fmt::Display; 6]| {
        let [name, results, before, after, retrieved, saved] = cells;
        format!("{name:<10} {results:>8} {before:>12} {after:>12} {retrieved:>12} {saved:>12}\n")
    };
    let row = |name: &str, it: &Counts| {
        line([
            &name,
            &it.compressed,
            &it.bytes_before,
            &it.bytes_after,
            &it.bytes_retrieved,
            &it.saved(),
        ])
    };
    let head = line([
        &"Day (UTC)",
        &"Results",
        &"Before",
        &"After",
        &"Retrieved",
        &"Saved",
    ]);
    let recent = stats.days.iter().skip(stats.days.len().saturating_sub(14));
    let days: String = recent.map(|(day, counts)| row(day, counts)).collect();
    let note =
        "\nIn bytes. \"Before\" is what the harness would have shown, which may be a preview.\n";
    [&head, &days, &row("Total", &stats.total), note].concat()
}
