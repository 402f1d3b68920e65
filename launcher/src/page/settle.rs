//! Waits for what an action caused, by events.

use std::time::Duration;

use aus_core::browser::launcher::protocol::Next;
use aus_core::browser::launcher::report::{FrameId, Report};
use tokio::time::{Instant, timeout_at};

use super::model::{OwnQuery, PageModel};
use super::report::{Look, report};
use crate::browser::{AGES, Browser};
use crate::state::awaited::Wait;
use crate::state::{Stage, State};

/// How long a page gets for what it may well do for ever: late resources, timers, requests after it has loaded.
const AMBIENT: Duration = Duration::from_secs(2);

/// Something that has begun and not ended.
struct Pending {
    /// None for what Chrome may never begin at all.
    label: Option<String>,
    /// Whether it is worth the whole cap, and not only [`AMBIENT`].
    is_caused: bool,
}

/// One such thing, a caused one if there is any. Nothing goes on while a dialog is open.
fn pending(state: &State) -> Option<Pending> {
    let item = |label: &str, is_caused| Pending {
        label: Some(label.to_owned()),
        is_caused,
    };
    let unsure = || Pending {
        label: None,
        is_caused: false,
    };
    let tabs = state
        .own_tabs()
        .filter(|tab| Some(&tab.target) == state.driven.as_ref() || tab.document == 0);
    let loading = tabs.filter_map(|tab| match tab.stage {
        Stage::Started | Stage::Committed => Some(item("the page's navigation", true)),
        Stage::Requested => Some(unsure()),
        Stage::Parsed => Some(item("the page's images or frames", false)),
        Stage::Done => {
            (!tab.loading_frames.is_empty()).then(|| item("a frame's navigation", false))
        }
    });
    let requests = state
        .awaited
        .requests()
        .map(|request| item(&request.label, request.wait == Wait::Fully));
    let download = state
        .downloads
        .awaited()
        .map(|name| item(&format!("the download of {name}"), true));
    let tab_due = (state.action.tabs_due > 0).then(unsure);
    let download_due = (state.action.downloads_due > 0).then(|| item("a download", false));
    let messages = state
        .awaited
        .messages_until()
        .map(|_| item("messages on a WebSocket", false));
    let all = loading
        .chain(requests)
        .chain(messages)
        .chain(download)
        .chain(download_due)
        .chain(tab_due);
    all.min_by_key(|item| !item.is_caused)
        .filter(|_| state.dialog().is_none())
}

fn has_caused_work(state: &State) -> bool {
    pending(state).is_some_and(|item| item.is_caused)
}

/// Each round follows one more link in a chain of causes: a request, then the timers of its answer, then their requests.
pub async fn settle(browser: &Browser, most: Duration, is_patient: bool, next: Next) -> Report {
    let cap = Instant::now() + most;
    let ambient = || {
        if is_patient {
            cap
        } else {
            cap.min(Instant::now() + AMBIENT)
        }
    };
    let mut soon = ambient();
    let mut seen = None;
    while Instant::now() < cap {
        if has_caused_work(&browser.state.borrow()) {
            browser
                .until(cap, |state| (!has_caused_work(state)).then_some(()))
                .await;
            soon = ambient();
        }
        // No event marks the pause that ends a socket's answer.
        let pause = browser.state.borrow().awaited.messages_until();
        browser
            .until(pause.map_or(soon, |at| soon.min(at.into())), |state| {
                pending(state)
                    .is_none_or(|item| item.is_caused)
                    .then_some(())
            })
            .await;
        if has_caused_work(&browser.state.borrow()) {
            continue;
        }
        let before = browser.state.borrow().activity;
        let glance = timeout_at(cap, await_timers(browser, soon, before, next)).await;
        let state = browser.state.borrow();
        let is_quiet = state.activity == before && pending(&state).is_none();
        seen = glance.ok().flatten().filter(|_| is_quiet);
        if is_quiet
            || state.dialog().is_some()
            || (Instant::now() >= soon && !has_caused_work(&state))
        {
            break;
        }
    }
    let unfinished = pending(&browser.state.borrow()).and_then(|item| item.label);
    browser.state.borrow_mut().awaited.disarm();
    Report {
        unfinished,
        ..report(browser, next, seen).await
    }
}

/// Waits for the page's own timers and transitions. It gives way to a navigation, during which Chrome holds back answers.
/// Returns a glance at the main frame, if that is all that the report will need.
async fn await_timers(
    browser: &Browser,
    deadline: Instant,
    activity: u64,
    next: Next,
) -> Option<Look> {
    let model = PageModel::of_driven_tab(browser).ok()?;
    let millis = deadline
        .saturating_duration_since(Instant::now())
        .as_millis();
    let settle = async |frame: &FrameId, then_glance| {
        let query = OwnQuery::Settle {
            millis,
            then_glance,
        };
        model.ask_plainly(frame, &query).await.ok().flatten()
    };
    let acted_in = browser
        .state
        .borrow()
        .action
        .frame
        .clone()
        .filter(|frame| *frame != model.main_frame());
    let settled = async {
        let main = model.main_frame();
        let Some(inner) = acted_in else {
            return settle(&main, next == Next::Action).await;
        };
        tokio::join!(settle(&main, false), settle(&inner, false));
        None
    };
    let is_leaving = |state: &State| {
        state.activity != activity
            && state
                .tab(&model.tab)
                .is_none_or(|tab| tab.stage == Stage::Started)
    };
    tokio::select! {
        glance = settled => glance,
        _ = browser.comes_true(AGES, is_leaving) => None,
    }
}

pub async fn await_download(browser: &Browser, most: Duration) -> Report {
    let has_ended = |state: &State| {
        state
            .news
            .iter()
            .any(|(agent, news)| *agent == state.agent && news.is_of_download())
    };
    browser.comes_true(most, has_ended).await;
    report(browser, Next::Anything, None).await
}
