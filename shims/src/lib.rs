//! What each harness sends and expects, and the frame that every per-event binary runs in.

pub mod adapter;
