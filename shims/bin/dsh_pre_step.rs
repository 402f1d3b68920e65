//! DSH's `agent/pre-step`, when the step carries a message from the person.

fn main() {
    aus_shims::run(|home, event| aus_shims::adapter::prompt(home, &event));
}
