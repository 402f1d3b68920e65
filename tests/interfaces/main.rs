//! The wizard in a real terminal, the GUI in real Chromium, and what a package carries.
#![allow(clippy::unwrap_used)]

mod access;
mod gui;
mod mirror;
mod package;
mod page;
mod setup;
mod terminal;
mod wizard;

use aus_rig::Sandbox;
use aus_rig::harness::{ALL, put_on_path};
use serde_json::Value;

/// A machine with all three harnesses and no runtime. Its `PATH` has nothing to download with.
fn machine() -> Sandbox {
    let sandbox = Sandbox::new();
    for harness in ALL {
        put_on_path(harness, &sandbox);
    }
    sandbox
}

/// What `aus` prints for these words and `--json`.
fn report(sandbox: &Sandbox, words: &str) -> Value {
    let output = sandbox.run(&words.split(' ').chain(["--json"]).collect::<Vec<_>>());
    serde_json::from_str(&output.stdout).expect(&output.stderr)
}
