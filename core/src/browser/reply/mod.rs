//! Turns what the steps of a call report into the reply. All of it is pure: no browser is asked.

mod changes;
pub mod console;
pub mod credentials;
mod draft;
mod event;
pub mod excerpt;
pub mod findings;
pub mod lines;
pub mod mask;
pub mod network;
mod refusal;
mod wording;

pub use self::draft::Draft;
pub use self::event::{Event, Fact};
pub use self::refusal::Refusal;
pub use self::wording::{news, word};
