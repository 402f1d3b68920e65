//! Every rule of the suite, written once. The server, the shims and the CLI only parse, call in here and print.
//!
//! The API is blocking, so that a shim needs no runtime. Whatever can wait takes a [`budget::Budget`].

pub mod audit;
pub mod browser;
pub mod budget;
pub mod channel;
pub mod command;
pub mod compress;
pub mod desktop;
pub mod env;
pub mod events;
pub mod files;
pub mod gate;
pub mod handoff;
pub mod home;
pub mod ids;
pub mod memory;
pub mod owner;
pub mod pager;
pub mod picture;
pub mod platform;
pub mod policy;
pub mod process;
pub mod setup;
pub mod solo;
pub mod tasks;
pub mod tool;
