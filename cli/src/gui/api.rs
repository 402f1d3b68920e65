//! What the page may ask for. It sends only [`Choices`], which cannot name a program.
//!
//! Each answer is lines of JSON: any number of `{"progress"}`, then one `{"result"}` or `{"error"}`.

use std::convert::Infallible;

use anyhow::{Result, ensure};
use aus_core::compress::stats;
use aus_core::state::home::Home;
use axum::body::Body;
use axum::routing::post;
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::mpsc::unbounded_channel;

use super::access::Busy;
use crate::install::{self, CAPABILITIES, Choices, create_install_plan, scan_system};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Order {
    choices: Choices,
    /// The plan that the person saw. It is only compared, never run.
    shown: Value,
}

pub fn routes() -> Router {
    Router::new()
        .route("/scan", post(|busy| async { answer(busy, |_| scan()) }))
        .route(
            "/plan",
            post(|busy, Json(choices)| async { answer(busy, move |_| plan(&choices)) }),
        )
        .route(
            "/install",
            post(|busy, Json(order)| async { answer(busy, move |report| install(&order, report)) }),
        )
        .route("/doctor", post(|busy| async { answer(busy, doctor) }))
        .route("/status", post(|busy| async { answer(busy, |_| status()) }))
}

fn scan() -> Result<Value> {
    let system = scan_system()?;
    Ok(json!({"suggested": system.suggested(), "system": system, "capabilities": CAPABILITIES}))
}

fn plan(choices: &Choices) -> Result<Value> {
    Ok(json!(create_install_plan(&scan_system()?, choices)?))
}

fn install(order: &Order, report: &dyn Fn(Value)) -> Result<Value> {
    let system = scan_system()?;
    let plan = create_install_plan(&system, &order.choices)?;
    ensure!(
        json!(plan) == order.shown,
        "This machine has changed since that plan was shown. Nothing was done."
    );
    Ok(json!(install::execute(&system, &plan, &mut |progress| {
        report(json!(progress));
    })?))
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
fn answer(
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
