//! Shows the person that a page waits for them, and brings it forward only when they ask.

use anyhow::{Context, Result, bail, ensure};

use super::connect;
use super::lease::{self, Lease};
use crate::browser::launcher::protocol::Request;
use crate::browser::launcher::report::{Page, TargetId};
use crate::browser::launcher::{Launcher, PROMPTLY};
use crate::os::budget::Budget;
use crate::os::env;
use crate::os::platform::notify::{self, Notice};
use crate::state::home::{Home, Place};
use crate::state::owner::{self, Owner};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Presentation {
    Notify,
    Foreground,
    Silent,
}

impl Presentation {
    pub fn from_env() -> Result<Self> {
        match env::text("AUS_AUTH_PRESENTATION")
            .map(|value| value.to_lowercase())
            .as_deref()
        {
            None | Some("notify" | "notification" | "background") => Ok(Self::Notify),
            Some("foreground") => Ok(Self::Foreground),
            Some("silent") => Ok(Self::Silent),
            Some(other) => {
                bail!("AUS_AUTH_PRESENTATION is {other:?}. Set it to notify, foreground or silent.")
            }
        }
    }
}

/// Stores a waiting lease and presents it, once. Returns the line for the harness's own UI.
pub(super) fn present(home: &Home, owner: &Owner, mut lease: Lease) -> Result<String> {
    let is_first = lease.nonce.take().is_some();
    lease.write(home, owner)?;
    let (mut launcher, budget) = (connect(home, owner, &lease)?, Budget::of(PROMPTLY));
    let _ = launcher.ask::<()>(Request::Handoff, &budget);
    let presentation = Presentation::from_env();
    if is_first {
        select(&mut launcher, &lease.target);
        let shown = match presentation.as_ref().unwrap_or(&Presentation::Notify) {
            Presentation::Notify => {
                notify::post(Notice::Handoff, &home.join(Place::Notifier)).map(drop)
            }
            Presentation::Foreground => launcher
                .ask::<bool>(Request::Activate, &Budget::of(PROMPTLY))
                .map(drop),
            Presentation::Silent => Ok(()),
        };
        if let Err(error) = shown {
            tracing::warn!("the handoff was not announced: {error:#}");
        }
    }
    Ok(format!(
        "The browser is waiting for you at {}. Switch to its window (or run `aus auth open`), sign in or finish there, \
         then reply here. It stays open for {} min.{}",
        lease.origin,
        lease.minutes_left(),
        presentation
            .err()
            .map(|mistake| format!(" {mistake}"))
            .unwrap_or_default()
    ))
}

/// A tab that could not be shown is no reason to end a handoff.
pub(super) fn select(launcher: &mut Launcher, target: &TargetId) {
    if let Err(error) = launcher.ask::<()>(Request::Show(target.clone()), &Budget::of(PROMPTLY)) {
        tracing::warn!("the waiting tab was not selected: {error:#}");
    }
}

/// The open tool. The agent has no say of its own in what is frontmost.
pub fn open_for_agent(home: &Home, owner: &Owner) -> Result<String> {
    let lease = lease::waiting(home, owner).context("No handoff is waiting.")?;
    let why = if owner.tells_of_prompts(home) {
        "The person has not asked"
    } else {
        "This client does not say when the person has asked"
    };
    ensure!(
        lease.prompted,
        "{why}, so the browser stays where it is. They can switch to it, or run `aus auth open`."
    );
    open(home, owner, &lease)
}

/// `aus auth open`: the handoff that began last.
pub fn open_for_person(home: &Home) -> Result<String> {
    let waiting = owner::records(home)
        .filter_map(|record| Some((lease::waiting(home, &record.owner)?, record.owner)));
    let (lease, owner) = waiting
        .max_by_key(|(lease, _)| lease.began)
        .context("No browser is waiting for you.")?;
    open(home, &owner, &lease)
}

fn open(home: &Home, owner: &Owner, lease: &Lease) -> Result<String> {
    let (mut launcher, budget) = (connect(home, owner, lease)?, Budget::of(PROMPTLY));
    let page: Option<Page> = launcher.ask(Request::Peek(Some(lease.target.clone())), &budget)?;
    let page = page.context("The browser window was closed.")?;
    select(&mut launcher, &page.target);
    ensure!(
        launcher.ask::<bool>(Request::Activate, &budget)?,
        "The browser was asked to come to the front, but it is not there. The person must switch to it by hand."
    );
    let note = if page.target == lease.target {
        ""
    } else {
        " The tab that was waiting has closed."
    };
    Ok(format!("The browser is in front.{note}"))
}
