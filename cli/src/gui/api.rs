//! What the page may ask for. It sends only [`Choices`], which cannot name a program.
//!
//! Each answer is lines of JSON: any number of `{"progress"}`, then one `{"result"}` or `{"error"}`.

use std::convert::Infallible;
use std::sync::Arc;

use anyhow::{Result, ensure};
use aus_core::compress::stats;
use aus_core::state::home::Home;
use axum::body::Body;
use axum::extract::State;
use axum::routing::post;
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::mpsc::unbounded_channel;

use super::access::Busy;
use super::journal::Journal;
use crate::install::{self, CAPABILITIES, Choices, create_install_plan, scan_system};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct InstallRequest {
    choices: Choices,
    /// The plan that the person saw. It is only compared, never run.
    shown: Value,
}

pub fn routes() -> Router {
    Router::new()
        .route("/scan", post(scan))
        .route("/plan", post(plan))
        .route("/install", post(install))
        .route("/follow", post(follow))
        .route("/doctor", post(|busy| async { stream(busy, doctor) }))
        .route("/status", post(|busy| async { stream(busy, |_| status()) }))
        .with_state(Arc::default())
}

async fn scan(State(journal): State<Arc<Journal>>, busy: Extension<Busy>) -> Body {
    stream(busy, move |_| {
        let running = journal.running_plan();
        let system = scan_system()?;
        Ok(json!({
            "running": running,
            "suggested": system.suggested(),
            "system": system,
            "capabilities": CAPABILITIES,
        }))
    })
}

/// The recorded choices come with the plan, so that the page can tell when its form is out of date.
async fn plan(busy: Extension<Busy>, Json(choices): Json<Choices>) -> Body {
    stream(busy, move |_| {
        let system = scan_system()?;
        let plan = create_install_plan(&system, &choices)?;
        Ok(json!({"plan": plan, "installed": system.installed}))
    })
}

async fn install(
    State(journal): State<Arc<Journal>>,
    busy: Extension<Busy>,
    Json(request): Json<InstallRequest>,
) -> Body {
    stream(busy, move |report| {
        journal.keep(&request.shown, |keep| {
            carry_out(&request, &|progress| {
                keep(progress.clone());
                report(progress);
            })
        })
    })
}

async fn follow(State(journal): State<Arc<Journal>>, busy: Extension<Busy>) -> Body {
    stream(busy, move |report| journal.follow(report))
}

fn carry_out(request: &InstallRequest, report: &dyn Fn(Value)) -> Result<Value> {
    let system = scan_system()?;
    let plan = create_install_plan(&system, &request.choices)?;
    ensure!(
        json!(plan) == request.shown,
        "This machine has changed since that plan was shown. Nothing was done."
    );
    let executed = install::execute(&system, &plan, &mut |progress| report(json!(progress)))?;
    Ok(json!(executed))
}

fn doctor(report: &dyn Fn(Value)) -> Result<Value> {
    Ok(json!(install::doctor::run(&scan_system()?, &mut |check| {
        report(json!(check));
    })))
}

fn status() -> Result<Value> {
    let home = Home::from_env()?;
    let stats = stats::load(&home);
    let days: Map<_, _> = stats
        .days
        .iter()
        .map(|(day, counts)| (day.clone(), counts.saved().into()))
        .collect();
    let savings = json!({"saved": stats.total.saved(), "total": stats.total, "days": days});
    Ok(json!({"live": crate::status::report(&home), "savings": savings}))
}

/// Runs `work` on its own thread to its end, even if the tab is closed meanwhile.
fn stream(
    busy: Extension<Busy>,
    work: impl FnOnce(&dyn Fn(Value)) -> Result<Value> + Send + 'static,
) -> Body {
    let (lines, mut written) = unbounded_channel();
    std::thread::spawn(move || {
        let send = |line: Value| drop(lines.send(Ok::<_, Infallible>(format!("{line}\n"))));
        send(
            match work(&|progress| send(json!({"progress": progress}))) {
                Ok(result) => json!({"result": result}),
                Err(error) => json!({"error": format!("{error:#}")}),
            },
        );
        drop(busy);
    });
    Body::from_stream(futures_util::stream::poll_fn(move |context| {
        written.poll_recv(context)
    }))
}
