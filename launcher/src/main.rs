//! `aus-launcher`: runs Chrome on a debugging pipe and agent-browser's daemon beside it, and stays between the two.
//!
//! It observes and filters; agent-browser does the driving. It ends both when their owner, or that owner's server,
//! does. Core starts it with a plan on stdin, gets the record back there, and then talks on the control socket.

mod cdp;
mod children;
mod control;
mod last_words;
mod lifetime;
mod observer;
mod page;
mod relay;
mod rewrite;
mod settle;
mod sight;
mod socket;
mod tabs;
mod vet;
mod viewport;

use std::cell::{Cell, RefCell};
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::AsFd;
use std::os::unix::net::UnixListener;
use std::time::Instant;

use anyhow::{Context, Result};
use aus_core::browser::lifecycle::{Paths, RunningBrowser};
use aus_core::browser::wire::{Ending, Plan};
use aus_core::os::budget::Budget;
use aus_core::os::channel::Channel;
use aus_core::os::{files, ids, log};
use aus_core::state::home::Place;
use tokio::sync::{Notify, watch};
use tokio::task::{LocalSet, spawn_local};

use crate::cdp::Cdp;
use crate::children::{Children, Pipes};
use crate::last_words::LastWords;
use crate::observer::Observer;
use crate::relay::Relay;

/// What the launcher's tasks share. They all run on one thread, and none holds a borrow across an `await`.
struct Browser {
    record: RunningBrowser,
    paths: Paths,
    cdp: Cdp,
    observer: RefCell<Observer>,
    /// Wakes those who wait for the observer to see something.
    changed: Notify,
    relay: RefCell<Relay>,
    tabs: tabs::Selector,
    /// Whether the viewport is emulated, because the window cannot have its size.
    emulated: Cell<bool>,
    /// `Some` once Chrome and the daemon are both up, or one of them has failed to come up.
    ready: watch::Sender<Option<Result<(), String>>>,
    ending: watch::Sender<Option<Ending>>,
    last_words: LastWords,
    held: Cell<bool>,
    last_used: Cell<Instant>,
    in_call: Cell<bool>,
    /// The session whose file choosers are intercepted.
    intercepting: Cell<Option<String>>,
    guard: Cell<Option<aus_focus::Guard>>,
}

impl Browser {
    fn plan(&self) -> &Plan {
        &self.record.plan
    }

    /// The first reason given is the one that counts.
    fn end(&self, why: Ending) {
        self.ending
            .send_modify(|ending| *ending = ending.or(Some(why)));
    }
}

fn main() -> Result<()> {
    aus_core::os::memory::return_large_blocks();
    let stdin = std::io::stdin().as_fd().try_clone_to_owned()?;
    let mut starter = Channel::over(stdin.into())?;
    let budget = Budget::seconds(30);
    let plan: Plan = starter
        .receive(&budget)
        .context("aus-launcher is started by the suite; try `aus browse URL`")?;
    let log = plan.home.join(Place::Log);
    log::init(move || Some(log.clone()));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    LocalSet::new().block_on(&runtime, async {
        let signals = lifetime::signals()?;
        let running =
            start(plan).inspect_err(|error| tracing::warn!("the browser did not start: {error:#}"));
        let answer = running
            .as_ref()
            .map(|(browser, _)| &browser.record)
            .map_err(|error| format!("{error:#}"));
        // The starter may have gone, which the lifelines deal with.
        let _ = starter.send(&answer, &budget);
        let (browser, children) = running?;
        lifetime::run(browser, children, signals).await;
        anyhow::Ok(())
    })?;
    runtime.shutdown_background();
    Ok(())
}

fn start(plan: Plan) -> Result<(&'static Browser, Children)> {
    plan.owner.private_sockets(&plan.home)?;
    let paths = Paths::of(&plan.home, &plan.owner);
    files::if_present(fs_err::remove_file(&paths.control))?;
    let control = UnixListener::bind(&paths.control)?;
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let secret = format!("/devtools/browser/{}", ids::token()?);
    let address = format!("ws://{}{secret}", port.local_addr()?);
    let (
        children,
        record,
        Pipes {
            to_chrome,
            from_chrome,
            stderr,
        },
    ) = Children::spawn(plan, &paths, &address)?;
    files::write_json(&paths.record, &record)?;

    let observer = Observer::new(record.plan.task.folder(&record.plan.home).join("downloads"));
    let browser = &*Box::leak(Box::new(Browser {
        record,
        paths,
        cdp: Cdp::new(to_chrome)?,
        observer: RefCell::new(observer),
        changed: Notify::new(),
        relay: RefCell::default(),
        tabs: tabs::Selector::default(),
        ready: watch::Sender::new(None),
        ending: watch::Sender::new(None),
        last_words: LastWords::default(),
        held: Cell::new(false),
        last_used: Cell::new(Instant::now()),
        in_call: Cell::new(false),
        intercepting: Cell::new(None),
        emulated: Cell::new(false),
        guard: Cell::new(None),
    }));
    spawn_local(relay::from_chrome(browser, from_chrome, stderr));
    spawn_local(socket::serve(browser, port, secret));
    spawn_local(control::listen(browser, control));
    spawn_local(children::await_both(browser));
    Ok((browser, children))
}
