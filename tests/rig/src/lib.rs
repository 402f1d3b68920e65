//! The rig of the end-to-end tests.

pub mod harness;
