//! The scripts that run in pages, and the setting up of each page that Chrome attaches.

mod link;

use std::sync::LazyLock;

use serde_json::json;

use crate::cdp::{Cdp, SessionId};

/// The isolated world of the page model, which a page can neither see nor alter.
pub const WORLD: &str = "aus";

/// The function through which the page model sends its signals.
pub const BINDING: &str = "ausSignal";

/// How much of the bodies of answers Chrome keeps for each tab, in all and of each.
const KEPT_BODIES: usize = 16 << 20;
const KEPT_BODY: usize = 2 << 20;
/// A longer body of a request is fetched only when it is asked for.
const EAGER_BODY: usize = 4096;

/// The scripts in a page's own world and in ours talk by events, whose names start with this. No page can guess it.
static CHANNEL: LazyLock<String> =
    LazyLock::new(|| json!(aus_core::os::ids::token().unwrap_or_default()).to_string());

static PAGE_WORLD: LazyLock<String> =
    LazyLock::new(|| format!("{}({})", link::entry("page-world.js"), *CHANNEL));

/// Starts the page model, unless it is there.
pub static MODEL: LazyLock<String> = LazyLock::new(|| {
    let model = link::entry("model.js");
    format!(
        "if (!Object.hasOwn(globalThis, 'aus')) {model}({}, (json) => {BINDING}(json))",
        *CHANNEL
    )
});

/// A function that writes out the value that it is called on.
pub static INSPECT: LazyLock<String> = LazyLock::new(|| {
    format!(
        "function () {{ return {}(this) }}",
        link::entry("inspect.js")
    )
});

/// Sets a target up before its first script runs, and lets it go.
pub fn start_in(cdp: &Cdp, session: &SessionId, is_page: bool) {
    let send = |method, params| cdp.send(Some(session), method, &params);
    if is_page {
        send("Page.enable", json!({}));
        send("Runtime.enable", json!({}));
        send("Log.enable", json!({}));
        let buffers = json!({"maxTotalBufferSize": KEPT_BODIES, "maxResourceBufferSize": KEPT_BODY, "maxPostDataSize": EAGER_BODY});
        send("Network.enable", buffers);
        send(
            "Runtime.addBinding",
            json!({"name": BINDING, "executionContextName": WORLD}),
        );
        let on_new_document = "Page.addScriptToEvaluateOnNewDocument";
        send(
            on_new_document,
            json!({"source": *PAGE_WORLD, "runImmediately": true}),
        );
        send(
            on_new_document,
            json!({"source": *MODEL, "worldName": WORLD, "runImmediately": true}),
        );
        // The window never has the keyboard, but a page must behave as one that does.
        send(
            "Emulation.setFocusEmulationEnabled",
            json!({"enabled": true}),
        );
        // Workers are made to wait too, whatever the filter says, and only one that is attached can be let go.
        let kinds = ["iframe", "worker", "worklet"].map(|kind| json!({"type": kind}));
        let children = json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": kinds});
        send("Target.setAutoAttach", children);
    }
    send("Runtime.runIfWaitingForDebugger", json!({}));
}
