//! Completes the entries of a tab's logs, when they are asked for, with what Chrome still holds.

mod bodies;
mod source_maps;

use std::time::Duration;

use anyhow::Result;
use aus_core::browser::launcher::logs::{Exchange, ExchangeDetail, Log, Message, Source};
use aus_core::browser::launcher::protocol::Extent;
use aus_core::browser::launcher::report::Faults;
use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::browser::Browser;
use crate::scripts;
use crate::state::{console, network};

/// How many failed requests, and how many errors, are reported unasked.
const MOST_FAULTS: usize = 3;

/// How long an entry may take to complete, if it was asked for and if not. After that it is given as it is.
const ASKED: Duration = Duration::from_secs(5);
const UNASKED: Duration = Duration::from_secs(1);

pub async fn console(browser: &Browser, extent: Extent, only_errors: bool) -> Result<Log<Message>> {
    let Log {
        entries,
        dropped,
        earlier,
    } = browser.with_driven_tab(|tab| tab.console.read(extent, tab.document, only_errors))?;
    Ok(Log {
        entries: completed(browser, entries, ASKED).await,
        dropped,
        earlier,
    })
}

pub fn requests(browser: &Browser, extent: Extent) -> Result<Log<Exchange>> {
    browser.with_driven_tab(|tab| tab.network.read(extent, tab.document))
}

pub async fn request_detail(browser: &Browser, number: u64) -> Option<ExchangeDetail> {
    let entry = browser
        .state
        .borrow()
        .own_tabs()
        .find_map(|tab| tab.network.numbered(number).cloned())?;
    let (request_body, response_body) = tokio::join!(
        bodies::of_request(browser, &entry, ASKED),
        bodies::of_response(browser, &entry, ASKED)
    );
    let after = |time: Option<f64>| time.map(|seconds| (seconds - entry.sent_at) * 1000.0);
    Some(ExchangeDetail {
        // The page may hear of a short answer only after the network has seen its end.
        answered_after: after(
            entry
                .answered_at
                .map(|at| at.min(entry.ended_at.unwrap_or(at))),
        ),
        ended_after: after(entry.ended_at),
        exchange: entry.exchange,
        request_headers: entry.request_headers,
        response_headers: entry.response_headers,
        request_body,
        response_body,
    })
}

/// What has gone wrong in the driven tab since this was last asked.
pub async fn take_faults(browser: &Browser) -> Faults {
    let (mut requests, mut errors) = browser
        .with_driven_tab(|tab| (tab.network.take_news(), tab.console.take_news()))
        .unwrap_or_default();
    let (all_requests, all_errors) = (requests.len(), errors.len());
    requests.truncate(MOST_FAULTS);
    // One `console.error` shows that there are some. Many pages log them as a matter of course.
    let graver = errors
        .iter()
        .filter(|entry| entry.message.source != Source::Console)
        .count();
    errors.truncate(MOST_FAULTS.min(graver + 1));
    let with_body = async |entry: network::Entry| {
        let body = bodies::start_of_response(browser, &entry, UNASKED).await;
        Exchange {
            body,
            ..entry.exchange
        }
    };
    let (requests, errors) = tokio::join!(
        join_all(requests.into_iter().map(with_body)),
        completed(browser, errors, UNASKED)
    );
    Faults {
        more_requests: all_requests - requests.len(),
        more_errors: all_errors - errors.len(),
        requests,
        errors,
        ..Faults::default()
    }
}

/// The messages with their objects written out and their stacks mapped.
async fn completed(
    browser: &Browser,
    mut entries: Vec<console::Entry>,
    most: Duration,
) -> Vec<Message> {
    let completion = async {
        join_all(
            entries
                .iter_mut()
                .map(|entry| write_out_objects(browser, entry)),
        )
        .await;
        source_maps::apply(
            browser,
            entries
                .iter_mut()
                .flat_map(|entry| &mut entry.message.stack)
                .collect(),
        )
        .await;
    };
    let _ = timeout(most, completion).await;
    entries.into_iter().map(|entry| entry.message).collect()
}

/// An object that has gone with its document keeps the little that was noted of it.
async fn write_out_objects(browser: &Browser, entry: &mut console::Entry) {
    for (place, object) in &entry.objects {
        let params =
            json!({"objectId": object, "functionDeclaration": *scripts::INSPECT, "silent": true});
        let written = browser
            .cdp
            .run(&entry.session, "Runtime.callFunctionOn", params);
        if let Some(Ok(Ok(Value::String(text)))) =
            browser.unless_stuck(&entry.session, written).await
        {
            entry.message.arguments[*place] = text;
        }
    }
}
