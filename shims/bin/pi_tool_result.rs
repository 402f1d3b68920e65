//! Pi's `tool_result`: replaces a large result with a smaller one.

/// Where Pi cuts the output of its own tools.
const LIMIT: usize = 51_200;

fn main() {
    aus_shims::run(|home, event| aus_shims::adapter::tool_result(home, &event, LIMIT));
}
