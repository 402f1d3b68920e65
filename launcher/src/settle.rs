//! Waits for what an action caused, by events.

use std::time::Duration;

use aus_core::browser::wire::{Health, News, Probed, Sight};
use tokio::time::{Instant, timeout_at};

use crate::observer::{Observer, Stage};
use crate::sight::{probe, report, until};
use crate::{Browser, vet};

/// How long a page gets for what it may well do for ever: late resources, timers, requests after it has loaded.
const AMBIENT: Duration = Duration::from_secs(2);

/// Each round follows one more link in a chain of causes, which a poll would extend for ever.
const ROUNDS: usize = 6;

/// Something that has begun and not ended.
struct Pending {
    label: String,
    /// Whether it is worth the whole cap, and not only [`AMBIENT`].
    caused: bool,
}

/// `requests` limits it to those requests.
fn pending(observer: &Observer, requests: Option<&[String]>) -> Vec<Pending> {
    let item = |label: &str, caused| Pending {
        label: label.to_owned(),
        caused,
    };
    let driven = observer.driven_tab().map(|tab| &tab.target);
    let tabs = observer
        .tabs
        .iter()
        .filter(|tab| Some(&tab.target) == driven || tab.document == 0);
    let loading = tabs.filter_map(|tab| match tab.stage {
        Stage::Started | Stage::Committed => Some(item("the page's navigation", true)),
        Stage::Requested => Some(item("", false)),
        Stage::Parsed => Some(item("the page's images or frames", false)),
        Stage::Done => {
            (!tab.loading_frames.is_empty()).then(|| item("a frame's navigation", false))
        }
    });
    let awaited = observer
        .network
        .awaited
        .iter()
        .filter(|(id, _)| requests.is_none_or(|ids| ids.contains(id)));
    let download = observer
        .downloading()
        .map(|name| item(&format!("the download of {name}"), true));
    let due = [
        (observer.tabs_due, ""),
        (observer.downloads_due, "a download"),
    ]
    .into_iter()
    .filter(|(due, _)| *due > 0);
    loading
        .chain(due.map(|(_, label)| item(label, false)))
        .chain(awaited.map(|(_, request)| item(&request.label, request.caused)))
        .chain(download)
        .collect()
}

pub async fn settle(browser: &Browser, most: Duration, patient: bool) -> Sight {
    let vetting = std::mem::take(&mut browser.relay.borrow_mut().vetting);
    let cap = Instant::now() + most;
    let ambient = |from: Instant| {
        if patient {
            cap
        } else {
            cap.min(from + AMBIENT)
        }
    };
    let mut soon = ambient(Instant::now());
    let mut probed = None;
    let mut unfinished = None;
    for _ in 0..ROUNDS {
        let requests: Vec<_> = browser
            .observer
            .borrow()
            .network
            .awaited
            .keys()
            .cloned()
            .collect();
        let left = |only_caused: bool| {
            let observer = browser.observer.borrow();
            let mut left = pending(&observer, Some(&requests))
                .into_iter()
                .filter(|_| observer.dialog().is_none());
            left.find(|item| item.caused || !only_caused)
        };
        if left(true).is_some() {
            until(browser, cap, || left(true).is_none().then_some(())).await;
            soon = ambient(Instant::now());
        }
        until(browser, soon, || {
            (left(false).is_none() || left(true).is_some()).then_some(())
        })
        .await;
        unfinished = left(true)
            .or_else(|| left(false))
            .map(|item| item.label)
            .filter(|label| !label.is_empty());
        if left(true).is_some() {
            probed = None;
            if Instant::now() >= cap {
                break;
            }
            continue;
        }
        let before = browser.observer.borrow().activity;
        let script = format!(
            "aus.settle({})",
            soon.saturating_duration_since(Instant::now()).as_millis()
        );
        probed = timeout_at(cap, probe_driven(browser, &script, before))
            .await
            .ok()
            .flatten();
        let observer = browser.observer.borrow();
        let is_quiet = observer.activity == before
            && (Instant::now() >= soon || pending(&observer, None).is_empty());
        if is_quiet || Instant::now() >= cap || observer.dialog().is_some() {
            break;
        }
        probed = None;
    }
    browser.observer.borrow_mut().network.disarm();
    let mut sight = report(browser, probed).await;
    sight.unfinished = unfinished;
    sight.verdict = vet::conclude(browser, vetting, sight.page.health == Health::Responding).await;
    sight
}

/// Runs the script in the driven page. It gives way to a navigation, during which Chrome holds back its answer.
async fn probe_driven(browser: &Browser, script: &str, activity: u64) -> Option<Probed> {
    let target = browser.observer.borrow().driven_tab()?.target.clone();
    let navigating = || {
        let observer = browser.observer.borrow();
        (observer.activity != activity
            && observer
                .tab(&target)
                .is_none_or(|tab| tab.stage == Stage::Started))
        .then_some(())
    };
    tokio::select! {
        probed = probe(browser, &target, &target, script) => probed,
        Some(()) = until(browser, Instant::now() + Duration::from_mins(2), navigating) => None,
    }
}

pub async fn await_download(browser: &Browser, most: Duration) -> Sight {
    let ended = || {
        browser
            .observer
            .borrow()
            .news
            .iter()
            .any(|news| matches!(news, News::Downloaded(_) | News::DownloadFailed(_)))
    };
    until(browser, Instant::now() + most, || ended().then_some(())).await;
    report(browser, None).await
}
