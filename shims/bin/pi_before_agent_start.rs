//! Pi's `before_agent_start`, and input that the person sends during a run.

fn main() {
    aus_shims::run(|home, event| aus_shims::adapter::prompt(home, &event));
}
