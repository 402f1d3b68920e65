//! What the suite keeps on disk: its home, the owners and their tasks, and what is installed.

pub mod agents;
pub mod home;
pub mod owner;
pub mod setup;
pub mod tasks;
