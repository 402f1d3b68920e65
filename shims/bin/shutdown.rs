//! The end of a session: Pi's `session_shutdown`, and the disposal of a DSH agent or of the bundle.

use aus_core::events;
use aus_shims::adapter::Event;

fn main() {
    aus_shims::run(|home, event: Event| {
        events::shutdown(home, &event.identify()?.0).map(|()| None)
    });
}
