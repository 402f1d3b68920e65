//! Keeps Chrome to the policy's domains, through an extension's request rules.
//!
//! Those see the URL of every request and socket, of any frame or worker and at each redirect, before a proxy is
//! chosen. Rules for the resolver would miss all that goes through a proxy, and DevTools cannot hold a socket back.

use std::cell::OnceCell;
use std::time::Duration;

use anyhow::{Context, Result};
use aus_core::browser::lifecycle::Ending;
use aus_core::policy::domains::Ban;
use serde_json::json;
use tokio::time::timeout;

use crate::browser::Browser;
use crate::cdp::SessionId;
use crate::process::extension::Extension;

const EXTENSION: Extension = Extension {
    name: "domains",
    manifest: include_str!("manifest.json"),
    worker: include_str!("worker.js"),
    function: "restrict",
};

/// A peer connection goes to any address that a page names, and no rule sees it.
const NO_PEERS: &str =
    "delete globalThis.RTCPeerConnection; delete globalThis.webkitRTCPeerConnection";

const PATIENCE: Duration = Duration::from_secs(2);

/// The session on the extension's worker, once the rules hold. With both lists empty there is none.
#[derive(Default)]
pub struct Rules(OnceCell<SessionId>);

/// No page may open before this has ended.
pub async fn enforce(browser: &Browser) -> Result<()> {
    let domains = &browser.plan().policy.domains;
    if !domains.restrict_anything() {
        return Ok(());
    }
    let (allowed, blocked) = (json!(domains.allowed), json!(domains.blocked_spellings()));
    let restrict = async {
        let worker = EXTENSION.load(browser).await?;
        let call = format!("restrict({allowed}, {blocked})");
        browser.cdp.evaluate(&worker, &call).await?;
        anyhow::Ok(worker)
    };
    let worker = restrict.await.context(
        "This Chrome cannot keep to browser.allowed_domains and browser.blocked_domains, so it was closed",
    )?;
    browser.rules.0.get_or_init(|| worker);
    Ok(())
}

/// Sets up a page or a frame that has yet to run.
pub fn start_in(browser: &Browser, session: &SessionId) {
    if browser.rules.0.get().is_some() {
        let script = json!({"source": NO_PEERS, "runImmediately": true});
        browser.cdp.send(
            Some(session),
            "Page.addScriptToEvaluateOnNewDocument",
            &script,
        );
    }
}

/// The rules go with the extension's process, and no page may outlive them.
pub fn see(browser: &Browser, method: &str, session: Option<&SessionId>) {
    let has_gone = matches!(method, "Inspector.targetCrashed" | "Inspector.detached");
    if has_gone && session.is_some() && session == browser.rules.0.get() {
        browser.end(Ending::Crashed);
    }
}

/// The hosts that were blocked since the last report, except in other agents' tabs.
pub async fn take_blocked(browser: &Browser) -> Vec<(String, Ban)> {
    let Some(worker) = browser.rules.0.get() else {
        return Vec::new();
    };
    let call = {
        let state = browser.state.borrow();
        let others = state.tabs.iter().filter(|tab| tab.agent != state.agent);
        let others: Vec<_> = others.map(|tab| &tab.target).collect();
        format!("takeBlocked({})", json!(others))
    };
    let Ok(Ok(hosts)) = timeout(PATIENCE, browser.cdp.evaluate(worker, &call)).await else {
        return Vec::new();
    };
    let hosts: Vec<String> = serde_json::from_value(hosts).unwrap_or_default();
    let domains = &browser.plan().policy.domains;
    hosts
        .into_iter()
        .filter_map(|host| domains.ban(&host).map(|ban| (host, ban)))
        .collect()
}
