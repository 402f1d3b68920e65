//! The page model as core knows it: the questions that it answers, and the facts that it gives.
//!
//! The scripts in `launcher/src/scripts` are the other half. They hold no wording and no policy.

pub mod choose;
pub mod facts;
pub mod login;
mod node;
mod query;

pub use self::node::{Node, Ref, States};
pub use self::query::{Direction, Locator, Purpose, Query};
