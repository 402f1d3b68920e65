//! The rig of the end-to-end tests. Its API blocks, and whatever goes wrong in it fails the test.
#![allow(clippy::unwrap_used)]

mod display;
pub mod harness;
mod mcp;
mod sandbox;
pub mod site;
pub mod tools;

use std::time::{Duration, Instant};

pub use display::{Display, WindowManager};
pub use mcp::{Mcp, Reply};
pub use sandbox::{Sandbox, binary};
pub use site::Site;

/// How long anything may take. Only a failing test waits this long, so it allows for a very busy machine.
pub const PATIENCE: Duration = Duration::from_mins(2);

/// Waits for a state that has no event.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    eventually_some(what, || holds().then_some(()));
}

/// Waits for a value that has no event.
#[track_caller]
pub fn eventually_some<T>(what: &str, find: impl FnMut() -> Option<T>) -> T {
    let Some(found) = poll(find) else {
        panic!("gave up waiting until {what}")
    };
    found
}

fn poll<T>(mut find: impl FnMut() -> Option<T>) -> Option<T> {
    let began = Instant::now();
    loop {
        let found = find();
        if found.is_some() || began.elapsed() > PATIENCE {
            return found;
        }
        // Often at first, so that a benchmark that waits this way is out by a twentieth at most.
        std::thread::sleep(
            (began.elapsed() / 20).clamp(Duration::from_millis(1), Duration::from_millis(25)),
        );
    }
}
