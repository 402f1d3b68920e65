//! The browser: one Chrome per owner. `aus-launcher` sees it, agent-browser acts on it, and this module decides.
//!
//! A call goes from `tool` through `command` to `execute`, which asks `launcher` and tells `daemon`. What it finds
//! is worded by `reply`.

mod command;
pub mod daemon;
mod execute;
pub mod handoff;
pub mod launcher;
pub mod lifecycle;
mod names;
pub mod page;
pub mod quote;
mod reply;
mod status;
mod tool;
mod turn;
pub mod url;

pub use self::lifecycle::close;
pub use self::status::{Status, status};
pub use self::tool::{specs, tools};
pub(crate) use self::turn::{end as turn_end, untold_downloads};

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::with_cases(1000)
    }
}
