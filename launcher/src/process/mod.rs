//! Chrome and agent-browser's daemon as processes: their start, their life and their end.

pub mod children;
pub mod extension;
pub mod last_words;
pub mod lifetime;
pub mod wind_down;
