//! Codex's `SessionEnd`.

use aus_core::events;
use aus_shims::codex::Event;

fn main() {
    aus_shims::run(|home, event: Event| events::shutdown(home, &event.owner()?).map(|()| None));
}
