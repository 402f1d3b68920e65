//! The flags that `install`, `upgrade` and `uninstall` share.

use std::io::{IsTerminal, stdin, stdout};

use anyhow::{Result, ensure};
use aus_core::state::owner::Harness;
use aus_core::state::setup::Capability;
use serde_json::json;

use crate::install::choices::parse_capability;
use crate::install::plan::Plan;
use crate::install::{System, execute};
use crate::output;
use crate::terminal::{progress, report, wizard};

#[derive(clap::Args)]
pub struct Parts {
    /// claude, pi, dsh, opencode, codex
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub harness: Vec<Harness>,
    /// browser, loop, desktop
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_capability)]
    pub capability: Vec<Capability>,
    /// DSH profiles [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = |name: &str| anyhow::Ok(name.trim().to_owned()))]
    pub dsh_profile: Vec<String>,
    /// Claude Code's requests pass through Headroom's proxy
    #[arg(long)]
    pub provider_chain: bool,
}

#[derive(clap::Args)]
pub struct ConsentFlags {
    /// Go ahead without asking
    #[arg(short, long, overrides_with = "yes")]
    yes: bool,
    /// Show the plan and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl ConsentFlags {
    pub fn can_ask(&self) -> bool {
        !(self.yes || self.dry_run || self.json) && stdin().is_terminal() && stdout().is_terminal()
    }

    pub fn carry_out(&self, system: &System, plan: &Plan) -> Result<bool> {
        let only_shown = self.dry_run || plan.steps.is_empty();
        if self.json {
            let result = (self.yes && !only_shown)
                .then(|| execute(system, plan, &mut |_| {}))
                .transpose()?;
            output::json(&json!({ "plan": plan, "result": result }))?;
            return Ok(result.map_or(only_shown, |result| result.ok));
        }
        report::plan(plan);
        if only_shown {
            return Ok(true);
        }
        if self.can_ask() {
            wizard::confirm_plan(plan)?;
        } else {
            ensure!(
                self.yes,
                "Nothing was changed, as there is no terminal to ask in. Add --yes to go ahead."
            );
        }
        progress::run(system, plan)
    }
}
