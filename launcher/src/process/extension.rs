//! Loads an extension of ours into Chrome, for what DevTools cannot do. It lasts until Chrome closes.

use std::time::Duration;

use anyhow::Result;
use aus_core::browser::lifecycle;
use aus_core::os::files;
use serde_json::json;
use tokio::time::sleep;

use crate::browser::Browser;
use crate::cdp::SessionId;

/// What each manifest calls its service worker.
const WORKER: &str = "worker.js";

pub struct Extension {
    pub name: &'static str,
    pub manifest: &'static str,
    pub worker: &'static str,
    /// A function that the worker defines.
    pub function: &'static str,
}

impl Extension {
    /// Returns a session on the worker, which also keeps Chrome from stopping it. The caller sets the deadline.
    pub async fn load(&self, browser: &Browser) -> Result<SessionId> {
        let plan = browser.plan();
        let folder = lifecycle::scratch(&plan.home, &plan.owner).join(self.name);
        files::write_atomic(&folder.join("manifest.json"), self.manifest.as_bytes())?;
        files::write_atomic(&folder.join(WORKER), self.worker.as_bytes())?;
        let path = json!({"path": folder});
        let loaded = browser
            .cdp
            .call(None, "Extensions.loadUnpacked", &path)
            .await?;
        let id = loaded["id"].as_str().unwrap_or_default();
        let url = format!("chrome-extension://{id}/{WORKER}");
        let kind = format!("typeof {}", self.function);
        let mut session = None;
        loop {
            if session.is_none() {
                session = attach(browser, &url).await?;
            }
            // No event says that a worker's script has run.
            if let Some(session) = &session
                && browser.cdp.evaluate(session, &kind).await? == "function"
            {
                return Ok(session.clone());
            }
            sleep(Duration::from_millis(3)).await;
        }
    }
}

/// A session on the service worker at `url`, if it has started.
async fn attach(browser: &Browser, url: &str) -> Result<Option<SessionId>> {
    let filter = json!({"filter": [{"type": "service_worker"}]});
    let targets = browser.cdp.call(None, "Target.getTargets", &filter).await?;
    let mut workers = targets["targetInfos"].as_array().into_iter().flatten();
    let Some(worker) = workers.find(|info| info["url"] == url) else {
        return Ok(None);
    };
    let target = json!({"targetId": worker["targetId"], "flatten": true});
    let mut attached = browser
        .cdp
        .call(None, "Target.attachToTarget", &target)
        .await?;
    Ok(Some(serde_json::from_value(attached["sessionId"].take())?))
}
