//! The scripts that the launcher runs in pages, and the setting up of each page that Chrome attaches.

use std::sync::LazyLock;

use serde_json::json;

use crate::cdp::Cdp;

/// The isolated world of the probe, which a page can neither see nor alter.
pub const WORLD: &str = "aus";

/// The function through which the probe reports a secret as it is typed.
pub const SECRET: &str = "ausSecret";

/// The one through which it reports that a download has been asked for.
pub const DOWNLOAD: &str = "ausDownload";

/// What kind of target a session is on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Tab,
    Frame,
    Other,
}

/// Each script is a module whose default export is one function; this gives that function as an expression.
fn function(module: &str) -> String {
    format!("({})", module.replacen("export default ", "", 1))
}

pub static VET: LazyLock<String> = LazyLock::new(|| function(include_str!("page/vet.js")));

/// The script for the page's own world and the one for ours. They talk by events, whose name a page cannot guess.
static ON_NEW_DOCUMENT: LazyLock<(String, String)> = LazyLock::new(|| {
    let channel = json!(aus_core::os::ids::token().unwrap_or_default());
    let (timers, probe, login) = (
        include_str!("page/timers.js"),
        include_str!("page/probe.js"),
        include_str!("page/login.js"),
    );
    (
        format!("{}({channel})", function(timers)),
        format!(
            "globalThis.aus={}({channel},value=>{SECRET}(value),value=>{DOWNLOAD}(value),{})",
            function(probe),
            function(login)
        ),
    )
});

/// Runs before the target's first script.
pub fn prepare(cdp: &Cdp, session: &str, kind: Kind) {
    let send = |method, params| cdp.send(Some(session), method, &params);
    if kind != Kind::Other {
        let (timers, probe) = &*ON_NEW_DOCUMENT;
        send("Page.enable", json!({}));
        send("Runtime.enable", json!({}));
        send(
            "Network.enable",
            json!({"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 4096}),
        );
        for binding in [SECRET, DOWNLOAD] {
            send(
                "Runtime.addBinding",
                json!({"name": binding, "executionContextName": WORLD}),
            );
        }
        if kind == Kind::Tab {
            send(
                "Page.addScriptToEvaluateOnNewDocument",
                json!({"source": timers, "runImmediately": true}),
            );
            // The window never has the keyboard, but a page must behave as one that does.
            send(
                "Emulation.setFocusEmulationEnabled",
                json!({"enabled": true}),
            );
        }
        send(
            "Page.addScriptToEvaluateOnNewDocument",
            json!({"source": probe, "worldName": WORLD, "runImmediately": true}),
        );
        let frames = json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{"type": "iframe"}]});
        send("Target.setAutoAttach", frames);
    }
    send("Runtime.runIfWaitingForDebugger", json!({}));
}
