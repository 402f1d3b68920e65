//! Asks pages what they are, without getting stuck on one that cannot answer.

use aus_core::browser::launcher::protocol::Next;
use aus_core::browser::launcher::report::{FrameId, Health, Page, Report, Tab, TargetId};
use aus_core::browser::page::facts::Held;
use aus_core::browser::page::login::{self, Facts, Signal};
use futures_util::future::join_all;
use serde::Deserialize;
use tokio::time::timeout;

use super::model::{Blocked, OwnQuery, PageModel};
use super::{BUSY, FRAME_BUSY, links};
use crate::browser::Browser;
use crate::state::Stage;
use crate::{domains, logs};

/// What the page model says of one frame.
#[derive(Debug, Default, Deserialize)]
pub struct Look {
    url: String,
    title: String,
    status: u16,
    viewport: (u32, u32),
    secrets: Vec<String>,
    field: Option<Held>,
    /// Only a whole look has them.
    facts: Option<Facts>,
}

/// What all the frames of a tab say.
pub struct Description {
    pub page: Page,
    /// Those that stand in its fields.
    secrets: Vec<String>,
    field: Option<Held>,
}

/// The driven page, and all the agent's news. `seen` is what its main frame has just said, if anything.
pub async fn report(browser: &Browser, next: Next, seen: Option<Look>) -> Report {
    let driven = browser.state.borrow().driven.clone();
    let description = match &driven {
        Some(target) => describe(browser, target, next, seen).await,
        None => None,
    };
    let (page, mut secrets, field) = match description {
        Some(it) => (Some(it.page), it.secrets, it.field),
        None => Default::default(),
    };
    let mut faults = logs::take_faults(browser).await;
    faults.blocked = domains::take_blocked(browser).await;
    let mut state = browser.state.borrow_mut();
    secrets.append(&mut state.typed_secrets);
    let tabs = state.own_tabs().map(|tab| Tab {
        target: tab.target.clone(),
        number: tab.number,
        url: tab.url.clone(),
        opener: tab.opener.clone(),
    });
    Report {
        page: page.filter(|page| state.tab(&page.target).is_some()),
        tabs: tabs.collect(),
        tab_changes: state.tab_changes,
        dialog: state.dialog().map(|(_, dialog)| dialog.clone()),
        press: state.action.press,
        news: state.take_news(),
        has_filled: state.action.has_filled,
        field,
        secrets,
        faults,
        unfinished: None,
    }
}

async fn look(model: &PageModel<'_>, frame: &FrameId, next: Next) -> Option<Look> {
    let query = match next {
        Next::Action => OwnQuery::Glance,
        Next::Anything => OwnQuery::Look,
    };
    let looked = model.ask_plainly(frame, &query).await;
    if looked.is_ok() && next == Next::Anything {
        model.with_model(frame, |it| it.is_acting = false);
    }
    if looked.as_ref().is_err_and(|error| !error.is::<Blocked>()) {
        tracing::warn!("the page model could not look at a frame");
    }
    looked.ok()
}

pub async fn describe(
    browser: &Browser,
    target: &TargetId,
    next: Next,
    seen: Option<Look>,
) -> Option<Description> {
    let model = PageModel::of(browser, target.clone());
    let loading = browser.with_tab(target, |tab| tab.stage)?;
    let was_leaving = loading == Stage::Started;
    let main_frame = model.main_frame();
    let main = timeout(if was_leaving { FRAME_BUSY } else { BUSY }, async {
        match seen {
            None => look(&model, &main_frame, next).await,
            seen => seen,
        }
    });
    let inside = model.frames_inside(&main_frame);
    let inside = join_all(
        inside
            .iter()
            .map(|frame| timeout(FRAME_BUSY, describe_frame(&model, frame, next))),
    );
    // Beside the look it costs no time, and the first snapshot is spared it.
    let closed_roots = async {
        if loading == Stage::Done {
            links::reveal_closed_roots(&model, &main_frame).await;
        }
    };
    let (main, inside, ()) = tokio::join!(main, inside, closed_roots);

    let state = browser.state.borrow();
    let tab = state.tab(target)?;
    let health = match main {
        _ if tab.crashed => Health::Crashed,
        _ if tab.stage == Stage::Started => Health::Leaving,
        Err(_) if !was_leaving => Health::Busy,
        _ => Health::Responding,
    };
    let known = || Look {
        url: tab.url.clone(),
        title: tab.title.clone(),
        ..Look::default()
    };
    let mut main = main.ok().flatten().unwrap_or_else(known);
    // Chrome's error page has an address and a title of its own.
    if main.url.starts_with("chrome-error:") {
        (main.url, main.title) = (tab.url.clone(), String::new());
    }
    // HTTP authentication asks in a dialog of Chrome's own, over an error page.
    let mut facts = main.facts.unwrap_or_default();
    facts.password |= tab.failure.as_deref() == Some("net::ERR_INVALID_AUTH_CREDENTIALS");
    let mut login = login::signal(&main.url, facts);
    for (signal, mut inner) in inside.into_iter().flatten().flatten() {
        login = login.into_iter().chain(signal).min();
        main.secrets.append(&mut inner.secrets);
        main.field = main.field.or(inner.field);
    }
    let page = Page {
        target: target.clone(),
        tab: tab.number,
        document: tab.document,
        url: main.url,
        title: main.title,
        status: main.status,
        failure: tab.failure.clone(),
        own_certificate: tab.has_own_certificate(),
        health,
        viewport: main.viewport,
        login,
    };
    Some(Description {
        page,
        secrets: main.secrets,
        field: main.field,
    })
}

async fn describe_frame(
    model: &PageModel<'_>,
    frame: &FrameId,
    next: Next,
) -> Option<(Option<Signal>, Look)> {
    let mut look = look(model, frame, next).await?;
    // A frame's address says little: "Sign in with" buttons are frames on pages that are no logins.
    let signal = look.facts.take().and_then(|facts| login::signal("", facts));
    let is_shown = signal.is_some() && links::is_shown(model, frame).await;
    Some((signal.filter(|_| is_shown), look))
}
