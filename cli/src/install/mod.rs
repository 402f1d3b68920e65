//! The installer. The command line, the wizard and the page all go the same way:
//! [`scan_system`], [`Choices`], [`create_install_plan`], [`execute()`].

pub mod choices;
pub mod doctor;
pub mod execute;
mod inventory;
mod ledger;
mod manifest;
pub mod plan;
mod programs;
mod purge;
mod runtimes;
mod scan;
mod settings;
mod suite;
mod targets;
mod undo;

use aus_core::state::setup::Capability;

pub use self::choices::{Choices, ClaudeScope};
pub use self::execute::execute;
pub use self::ledger::Action;
pub use self::plan::create_install_plan;
pub use self::scan::{System, scan_system};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Each capability with its title and what it gives.
pub const CAPABILITIES: [(Capability, &str, &str); 3] = [
    (
        Capability::Browser,
        "Browser",
        "A compact Chrome that stays in the background",
    ),
    (
        Capability::Loop,
        "Loop",
        "Smaller tool results, with the original one call away",
    ),
    (
        Capability::Desktop,
        "Desktop",
        "Reads native apps, and drives them with your approval",
    ),
];
