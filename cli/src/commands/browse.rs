//! `aus browse` and `aus auth open`: the browser without a harness.

use std::process::ExitCode;

use anyhow::Result;
use aus_core::browser::handoff;
use aus_core::os::env;
use aus_core::policy;
use aus_core::standalone::Standalone;
use aus_core::state::home::Home;
use aus_core::state::setup::Setup;
use serde_json::json;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Open a page, print its snapshot and close the browser
    Browse {
        url: String,
        /// Print only the nodes that hold this text
        #[arg(long, value_name = "TEXT")]
        grep: Option<String>,
        /// Print this page of a long snapshot
        #[arg(long, value_name = "N", default_value_t = 1)]
        page: u32,
    },
    /// Login handoff
    #[command(subcommand)]
    Auth(Auth),
}

#[derive(clap::Subcommand)]
pub enum Auth {
    /// Bring the browser that is waiting for you to the front
    Open,
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        let home = Home::from_env()?;
        match self {
            Self::Browse { url, grep, page } => {
                let mut snapshot =
                    vec!["snapshot".to_owned(), "--page".to_owned(), page.to_string()];
                snapshot.extend(
                    grep.into_iter()
                        .flat_map(|text| ["--grep".to_owned(), text]),
                );
                let named = env::text("AUS_TASK_ID");
                let mut browser = Standalone::begin(
                    &home,
                    Setup::load(&home),
                    policy::overrides::load(&home),
                    named.as_deref(),
                )?;
                println!("{}", browser.browse(&json!([["open", url], snapshot]))?);
                browser.end()?;
            }
            Self::Auth(Auth::Open) => println!("{}", handoff::open_for_person(&home)?),
        }
        Ok(ExitCode::SUCCESS)
    }
}
