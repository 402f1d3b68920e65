//! The browser never takes the keyboard: the runtime patch, the X filter, and the macOS sequences.
#![allow(clippy::unwrap_used)]

#[cfg(target_os = "linux")]
mod doctor;
mod layouts;
mod macos;
mod patch;
#[cfg(target_os = "linux")]
mod person;
#[cfg(target_os = "linux")]
mod restore;
#[cfg(target_os = "linux")]
mod walk;
#[cfg(target_os = "linux")]
mod x_filter;
