//! The subcommands of `aus`.

pub mod browse;
pub mod compress;
pub mod interfaces;
mod licenses;
pub mod status;
