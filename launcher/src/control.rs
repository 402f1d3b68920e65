//! The control socket: core's requests, each answered from what the launcher sees.

use std::time::Duration;

use anyhow::Result;
use aus_core::browser::launcher::protocol::{Next, Numbered, Request};
use aus_core::browser::launcher::report::{Page, Report, TargetId};
use aus_core::browser::lifecycle::{Ending, Paths, Plan};
use aus_core::browser::page::Ref;
use aus_core::os::awake;
use aus_core::os::files::if_present;
use aus_core::state::owner::AgentId;
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value as raw};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::task::{spawn_blocking, spawn_local};
use tokio::time::timeout;

use crate::browser::Browser;
use crate::page::{action, files, report, settle};
use crate::process::{lifetime, wind_down};
use crate::window::{tabs, viewport};
use crate::{logs, page};

pub fn bind(plan: &Plan, paths: &Paths) -> Result<UnixListener> {
    plan.owner.private_sockets(&plan.home)?;
    if_present(fs_err::remove_file(&paths.control))?;
    Ok(UnixListener::bind(&paths.control)?)
}

/// A cleaner of `/tmp` may take the socket away. Without it, the end of a turn could not ask what is on the page.
pub async fn listen(browser: &'static Browser, mut socket: UnixListener) -> Result<()> {
    loop {
        if let Ok(accepted) = timeout(awake::TICK, socket.accept()).await {
            spawn_local(serve(browser, accepted?.0));
        } else if browser.ending.borrow().is_none() && !browser.paths.control.exists() {
            // The daemon's socket has gone with it, and that is not made again.
            lifetime::let_go(browser);
            socket = bind(browser.plan(), &browser.paths)?;
        }
    }
}

async fn serve(browser: &'static Browser, stream: UnixStream) {
    let (reader, mut writer) = stream.into_split();
    let mut lines = BufReader::new(reader).lines();
    let mut holds = false;
    let mut next = lines.next_line().await;
    while let Ok(Some(line)) = next
        && let Ok(Numbered(number, request)) = serde_json::from_str::<Numbered<Request>>(&line)
    {
        holds |= matches!(request, Request::Hold { .. });
        if holds {
            browser.last_used.set(awake::now());
            browser.in_call.set(!matches!(request, Request::Rest));
            if browser.in_call.get() {
                browser.wind_down.set(None);
            }
        }
        next = tokio::select! {
            biased;
            answer = answer(browser, request) => {
                let answer = Numbered(number, answer.map_err(|error| format!("{error:#}")));
                let line = serde_json::to_string(&answer).unwrap_or_default() + "\n";
                let _ = writer.write_all(line.as_bytes()).await;
                lines.next_line().await
            }
            line = lines.next_line() => line,
        };
    }
    if holds {
        lifetime::let_go(browser);
        wind_down::end_after_downloads(browser, Ending::Closed);
    }
}

async fn answer(browser: &'static Browser, request: Request) -> Result<Box<RawValue>> {
    let chrome = browser.record.chrome.pid;
    Ok(match request {
        Request::Hold { first_ref } => raw(&hold(browser, first_ref).await?),
        Request::Drive { agent, tab } => raw(&drive(browser, agent, tab).await?),
        Request::ScopeTo(frame) => raw(&browser.with_driven_tab(|tab| tab.scope = frame)?),
        Request::Rest => {
            browser.focus.agent_rests();
            action::end_everywhere(browser);
            raw(&files::release_choosers(browser))
        }

        Request::Ask { query, secrets } => raw(&page::answer(browser, query, secrets).await?),
        Request::Evaluate(script) => raw(&page::evaluate(browser, &script).await?),

        Request::Arm(armed) => {
            browser.focus.agent_acts();
            raw(&action::arm(browser, armed).await?)
        }
        Request::Pressed => raw(&action::pressed(browser).await),
        Request::GiveFiles { field, files } => raw(&files::give(browser, field, &files).await?),
        Request::EmulateTouch(enabled) => raw(&viewport::emulate_touch(browser, enabled).await?),
        Request::Settle {
            millis,
            patient,
            next,
        } => raw(&settle::settle(browser, Duration::from_millis(millis), patient, next).await),
        Request::AwaitDownload { millis } => {
            raw(&settle::await_download(browser, Duration::from_millis(millis)).await)
        }
        Request::AwaitClosed(tab) => raw(&tabs::await_closed(browser, &tab).await?),
        Request::Look(next) => raw(&look(browser, next).await?),
        Request::Abort { keep_navigation } => raw(&action::abort(browser, keep_navigation).await?),

        Request::Console {
            extent,
            only_errors,
        } => raw(&logs::console(browser, extent, only_errors).await?),
        Request::Requests(extent) => raw(&logs::requests(browser, extent)?),
        Request::RequestDetail(number) => raw(&logs::request_detail(browser, number).await),

        Request::Peek(tab) => raw(&peek(browser, tab).await),
        Request::Show(tab) => {
            tabs::forget_shown(browser);
            raw(&tabs::show_once(browser, &tab).await?)
        }
        Request::CloseTabs(agent) => raw(&tabs::close_those_of(browser, agent.as_ref()).await?),
        Request::FinishDownloads => raw(&wind_down::if_downloading(browser, Ending::Closed)),
        Request::IsShared(agent) => raw(&browser
            .state
            .borrow()
            .tabs
            .iter()
            .any(|tab| tab.agent != agent)),
        Request::Tidy => {
            tabs::close_strays(browser).await?;
            raw(&viewport::fit(browser).await?)
        }
        Request::Handoff => {
            browser.state.borrow_mut().is_persons = true;
            browser.focus.person_takes_over();
            raw(&viewport::stop_emulating(browser))
        }
        Request::Activate => {
            browser.focus.person_takes_over();
            raw(&spawn_blocking(move || aus_focus::activate(chrome)).await??)
        }
        Request::Frontmost => {
            let is_visible = browser.plan().visible;
            raw(&is_visible.then(|| aus_focus::is_in_front(chrome)).flatten())
        }
    }?)
}

async fn hold(browser: &Browser, Ref(first_ref): Ref) -> Result<()> {
    browser.held.set(true);
    browser.state.borrow_mut().refs.next = first_ref;
    let _ = std::fs::remove_file(&browser.paths.ending);
    let _ = std::fs::remove_file(&browser.paths.last_words);
    browser.focus.agent_acts();
    browser
        .ready
        .subscribe()
        .wait_for(|ready| matches!(ready, Some(Ok(()))))
        .await?;
    Ok(())
}

async fn drive(browser: &Browser, agent: Option<AgentId>, tab: Option<TargetId>) -> Result<()> {
    if browser.state.borrow().is_persons {
        tabs::forget_shown(browser);
    }
    browser.state.borrow_mut().drive(agent, tab.clone());
    match tab {
        Some(tab) => tabs::show_once(browser, &tab).await,
        None => Ok(()),
    }
}

/// It also proves that Chrome itself still answers.
async fn look(browser: &Browser, next: Next) -> Result<Report> {
    // A step that was cut short never settled.
    browser.relay.borrow_mut().aborted = false;
    browser.state.borrow_mut().awaited.disarm();
    let (report, version) = tokio::join!(
        report::report(browser, next, None),
        browser.cdp.call(None, "Browser.getVersion", &json!({}))
    );
    version.map(|_| report)
}

async fn peek(browser: &Browser, tab: Option<TargetId>) -> Option<Page> {
    let target = {
        let state = browser.state.borrow();
        let named = tab.and_then(|tab| state.tab(&tab));
        named
            .or(state.driven_tab())
            .or(state.tabs.first())?
            .target
            .clone()
    };
    report::describe(browser, &target, Next::Anything, None)
        .await
        .map(|it| it.page)
}
