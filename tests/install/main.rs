//! Install, doctor, upgrade and uninstall, on the real harnesses, npm, pip and curl.
#![allow(clippy::unwrap_used)]

mod chain;
mod codex;
mod cures;
mod doctor;
mod ledger;
mod lifecycle;
mod machine;
mod opencode;
mod package;
mod recovery;
mod runtimes;
mod settings;
mod upgrade;
