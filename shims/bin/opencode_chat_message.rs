//! OpenCode's `chat.message`, when it is the person's.

fn main() {
    aus_shims::run(|home, event| aus_shims::adapter::prompt(home, &event));
}
