//! Claude Code's `SessionEnd`, at exit and at `/clear`.

use aus_core::events;
use aus_shims::claude;
use serde::de::IgnoredAny;

fn main() {
    aus_shims::run(|home, _: IgnoredAny| events::shutdown(home, &claude::owner()?).map(|()| None));
}
