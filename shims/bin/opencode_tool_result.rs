//! OpenCode's `tool.execute.after`: replaces a large result with a smaller one.

/// Where OpenCode cuts the output of a tool.
const LIMIT: usize = 51_200;

fn main() {
    aus_shims::run(|home, event| aus_shims::adapter::tool_result(home, &event, LIMIT));
}
