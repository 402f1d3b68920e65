//! Runs Chrome and stays between it and agent-browser.

fn main() {}
