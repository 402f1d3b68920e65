//! `aus browse`: the browser without a harness.

use anyhow::Result;
use aus_core::os::env;
use aus_core::policy;
use aus_core::standalone::Standalone;
use aus_core::state::home::Home;
use aus_core::state::setup::Setup;
use serde_json::json;

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    url: String,
    /// Print only the nodes that hold this text
    #[arg(long, value_name = "TEXT")]
    grep: Option<String>,
    /// Print this page of a long snapshot
    #[arg(long, value_name = "N", default_value_t = 1)]
    page: u32,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let home = Home::from_env()?;
        let mut snapshot = vec![
            "snapshot".to_owned(),
            "--page".to_owned(),
            self.page.to_string(),
        ];
        if let Some(text) = self.grep {
            snapshot.extend(["--grep".to_owned(), text]);
        }
        let named = env::text("AUS_TASK_ID");
        let mut browser = Standalone::begin(
            &home,
            Setup::load(&home),
            policy::overrides::load(&home),
            named.as_deref(),
        )?;
        output::line(browser.browse(&json!([["open", self.url], snapshot]))?)?;
        browser.end()
    }
}
