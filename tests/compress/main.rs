//! The loop, end to end: through `aus`, the real Headroom and the real Claude Code.
#![allow(clippy::unwrap_used)]

mod exact;
mod failed;
mod fold;
mod harm;
mod headroom;
mod hosts;
mod limit;
mod retrieve;

use std::ops::Range;

use aus_rig::{PATIENCE, Sandbox};

/// Runs `aus` on `input`, and returns the bytes that it prints.
fn aus(sandbox: &Sandbox, arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let mut command = assert_cmd::Command::from_std(sandbox.aus(arguments));
    let output = command
        .write_stdin(input)
        .timeout(PATIENCE)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

fn compress(sandbox: &Sandbox, text: &str) -> String {
    String::from_utf8(aus(sandbox, &["compress"], text.as_bytes())).unwrap()
}

fn id_in(shortened: &str) -> &str {
    &shortened
        .split_once("retrieve id=")
        .unwrap_or_else(|| panic!("not shortened: {shortened:.600}"))
        .1[..12]
}

fn stats(sandbox: &Sandbox) -> serde_json::Value {
    serde_json::from_slice::<serde_json::Value>(&aus(sandbox, &["stats", "--json"], b"")).unwrap()["total"].take()
}

fn lines(numbers: Range<usize>, line: impl Fn(usize) -> String) -> String {
    numbers.map(|n| line(n) + "\n").collect()
}

/// Lines that are neither noise nor like each other, and that say nothing of a failure.
fn prose(numbers: Range<usize>) -> String {
    lines(numbers, |n| {
        let mut random = fastrand::Rng::with_seed(n as u64);
        let words = (0..4 + n % 5).map(|_| (0..7).map(|_| random.lowercase()).collect::<String>());
        words.collect::<Vec<_>>().join(" ")
    })
}

const ERROR: &str = "2030-01-01 10:00:00 ERROR db.py:41 the disk is full";

fn served(n: usize) -> String {
    format!(
        "2030-01-01 10:{:02}:{:02} INFO served order {n} in {} ms",
        n / 60 % 60,
        n % 60,
        10 + n % 37
    )
}

/// A service's log with [`ERROR`] in the middle.
fn log(count: usize) -> String {
    lines(0..count, |n| {
        if n == count / 2 {
            ERROR.into()
        } else {
            served(n)
        }
    })
}
