//! The distribution plane. Every face goes the same way: [`scan_system`], [`Choices`], [`create_install_plan`], [`execute`].

mod choices;
mod commands;
mod doctor;
mod execute;
mod ledger;
pub mod manifest;
mod plan;
mod programs;
pub mod report;
mod restyle;
mod runtimes;
mod scan;
mod settings;
mod suite;
mod targets;

#[allow(unused_imports, reason = "for the faces")]
pub use self::{
    choices::{Choices, ClaudeScope, capability_name},
    commands::Command,
    doctor::{Check, Report, doctor},
    execute::{Executed, Outcome, Progress, Status, execute},
    plan::{Plan, Step, create_install_plan},
    scan::{System, scan_system},
};

const VERSION: &str = env!("CARGO_PKG_VERSION");
