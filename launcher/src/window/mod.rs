//! Chrome's window: which tab it shows, and how large its viewport is.

pub mod focus;
pub mod tabs;
pub mod viewport;
