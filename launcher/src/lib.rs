//! `aus-launcher`: runs Chrome on a debugging pipe and agent-browser's daemon beside it, and stays between the two.
//!
//! It sees; agent-browser does the driving. It ends both when their owner, or that owner's server, does.
//! Core starts it with a plan on stdin, gets the record back there, and then talks on the control socket.

mod browser;
mod cdp;
mod control;
mod domains;
mod logs;
mod page;
mod process;
mod relay;
mod scripts;
mod state;
mod window;

use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::AsFd;

use anyhow::{Context, Result};
use aus_core::browser::lifecycle::{Paths, Plan};
use aus_core::os::budget::Budget;
use aus_core::os::channel::Channel;
use aus_core::os::{files, ids, log};
use aus_core::state::home::Place;
use tokio::task::{LocalSet, spawn_local};

use crate::browser::Browser;
use crate::cdp::Cdp;
use crate::process::children::{self, Children};
use crate::process::lifetime;

pub fn run() -> Result<()> {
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
    let paths = Paths::of(&plan.home, &plan.owner);
    let control = control::bind(&plan, &paths)?;
    files::if_present(fs_err::remove_file(&paths.let_go))?;
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let secret = format!("/devtools/browser/{}", ids::token()?);
    let address = format!("ws://{}{secret}", port.local_addr()?);
    let (children, record, pipes) = Children::spawn(plan, &paths, &address)?;
    files::write_json(&paths.record, &record)?;

    let browser = &*Box::leak(Box::new(Browser::new(
        record,
        paths,
        Cdp::new(pipes.to_chrome)?,
    )));
    spawn_local(relay::from_chrome(browser, pipes.from_chrome, pipes.stderr));
    spawn_local(relay::socket::serve(browser, port, secret));
    spawn_local(control::listen(browser, control));
    spawn_local(children::await_both(browser));
    Ok((browser, children))
}
