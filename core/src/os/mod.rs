//! Processes, files, the environment, deadlines, and what differs by platform.

pub mod awake;
pub mod budget;
pub mod calendar;
pub mod channel;
pub mod command;
pub mod env;
pub mod files;
pub mod ids;
pub mod log;
pub mod memory;
pub mod platform;
pub mod process;
pub mod rotating;
pub mod text;
pub mod watch;
