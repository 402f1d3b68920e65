//! The true end of a response: Pi's `agent_settled`, and a DSH agent going idle.

fn main() {
    aus_shims::run(|home, event| aus_shims::adapter::turn_end(home, &event));
}
