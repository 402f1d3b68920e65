//! The true end of a response: Pi's `agent_settled`, and a DSH agent going idle.

use aus_core::events;
use aus_shims::adapter::{self, Event};

fn main() {
    aus_shims::run(|home, event: Event| {
        let (owner, _) = event.identify()?;
        Ok(Some(adapter::answer(&aus_shims::heard(events::turn_end(
            home, &owner,
        )))))
    });
}
