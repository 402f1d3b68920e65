//! The browser: one Chrome per owner, driven by agent-browser through `aus-launcher`.

mod check;
mod grammar;
pub mod lifecycle;
pub mod link;
pub mod mask;
pub mod profile;
mod refs;
pub(crate) mod reply;
mod run;
mod snapshot;
pub mod switches;
mod tool;
pub mod url;
mod vet;
pub mod wire;

pub use check::{Checked, check, check_with_consent};
pub use lifecycle::{Status, close, status};
pub(crate) use tool::open_tool;
pub use tool::{specs, tools};
