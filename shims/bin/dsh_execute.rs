//! DSH's `tools/execute` wrapper: computes the smaller text for a large result.

/// Where DSH moves a result to a file.
const LIMIT: usize = 50_000;

fn main() {
    aus_shims::run(|home, event| aus_shims::adapter::tool_result(home, &event, LIMIT));
}
