//! The loop from the command line: `aus compress`, `aus retrieve` and `aus stats`.

use std::io::{self, ErrorKind, Read};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use aus_core::compress;
use aus_core::compress::stats::{self, Counts};
use aus_core::compress::{retrieve, sidecar};
use aus_core::state::home::Home;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Shorten standard input as a tool result would be, and keep the original
    Compress {
        /// The shell command that printed it, which tells a file or a search from a log
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        command: Option<String>,
    },
    /// Print the original of a shortened result, byte for byte
    Retrieve {
        /// What follows `retrieve id=` in the result
        id: String,
        /// Only the lines that match this text or regular expression, numbered
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        grep: Option<String>,
        /// The first line, from 1
        #[arg(long, value_name = "LINE")]
        offset: Option<usize>,
        /// The most lines
        #[arg(long, value_name = "LINES")]
        limit: Option<usize>,
    },
    /// Show what compression has saved
    Stats {
        /// Print JSON, with every day
        #[arg(long)]
        json: bool,
    },
    #[command(name = sidecar::SUBCOMMAND, hide = true)]
    Sidecar { program: PathBuf },
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Compress { command } => filter(command.as_deref())?,
            Self::Retrieve {
                id,
                grep,
                offset,
                limit,
            } => {
                let request = retrieve::Request {
                    id,
                    grep,
                    offset,
                    limit,
                };
                let text = retrieve::part(&Home::from_env()?, &request, usize::MAX)?;
                anyhow::ensure!(!text.is_empty(), "No line matches.");
                print(&*text)?;
            }
            Self::Stats { json } => {
                print(report(&stats::load(&Home::from_env()?), json)?.as_bytes())?;
            }
            Self::Sidecar { program } => sidecar::supervise(&Home::from_env()?, &program)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn filter(command: Option<&str>) -> io::Result<()> {
    let mut input = Vec::new();
    io::stdin()
        .take(compress::MAX_BYTES as u64 + 1)
        .read_to_end(&mut input)?;
    let home = Home::from_env().inspect_err(|error| eprintln!("aus: left as it was. {error}"));
    match home
        .ok()
        .and_then(|home| compress::filter(&home, command, &input))
    {
        Some(shorter) => print(&*shorter),
        None if input.len() > compress::MAX_BYTES => print(input.chain(io::stdin())),
        None => print(&*input),
    }
}

/// A reader that has seen enough, such as `head`, is no error.
fn print(mut text: impl Read) -> io::Result<()> {
    match io::copy(&mut text, &mut io::stdout().lock()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error),
        _ => Ok(()),
    }
}

fn report(stats: &stats::Stats, json: bool) -> Result<String> {
    if json {
        let mut report = serde_json::to_value(stats)?;
        report["total"]["bytes_saved"] = stats.total.saved().into();
        return Ok(format!("{report:#}\n"));
    }
    if stats.days.is_empty() {
        return Ok("No result has been shortened yet.\n".into());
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
    Ok([&head, &days, &row("Total", &stats.total), note].concat())
}
