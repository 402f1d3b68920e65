//! The suite's tools over MCP on stdio, one server per harness process.

mod approval;
mod calls;
mod client;
mod job;
mod origin;
mod outgoing;
mod protocol;
mod rpc;

use std::time::Duration;

use anyhow::Result;
use aus_core::compress;
use aus_core::os::budget::Budget;
use aus_core::os::process::Process;
use aus_core::state::home::Home;
use aus_core::state::owner::Harness;
use serde_json::{Value, json};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::oneshot;

use self::calls::Calls;
use self::client::Client;
use self::protocol::Peer;
use self::rpc::{Failure, Message};

/// How long the last replies may take to leave, when the client has stopped reading.
const FLUSH: Duration = Duration::from_secs(1);

/// Serves until the client leaves.
pub fn run(harness: Harness) -> Result<()> {
    aus_core::os::memory::return_large_blocks();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let served = runtime.block_on(serve(harness));
    // A read of stdin cannot be interrupted, so it is not waited for.
    runtime.shutdown_background();
    served
}

async fn serve(harness: Harness) -> Result<()> {
    let parent = Process::parent();
    let orphaned = exit_of(parent.as_ref().ok().copied());
    let process = if harness == Harness::Mcp {
        Process::current()?
    } else {
        parent?
    };
    let (client, messages) = Client::new();
    let writer = tokio::task::spawn_blocking(move || outgoing::write(messages));
    let home = Home::from_env()?;
    if harness == Harness::Claude {
        hold_outputs(&home, process);
    }
    let mut calls = Calls::new(home, harness, process, client.clone());
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    let read = async {
        let mut input = tokio::io::BufReader::new(tokio::io::stdin());
        let mut greeted = Peer::default();
        while let Some(message) = rpc::read(&mut input).await {
            dispatch(message, &mut greeted, &mut calls, &client);
        }
    };
    tokio::select! {
        () = read => {}
        () = orphaned => {}
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
        _ = hangup.recv() => {}
    }
    calls.shut_down().await;
    drop(client);
    let _ = tokio::time::timeout(FLUSH, writer).await;
    Ok(())
}

/// Claude Code deletes a failed command's output before a hook can read it.
fn hold_outputs(home: &Home, process: Process) {
    let owner = aus_shims::claude::owner_of(process);
    if compress::is_on(home)
        && let Err(error) = compress::held::start(home, &owner)
    {
        tracing::warn!("commands' outputs are not held: {error:#}");
    }
}

/// `greeted` is the client as it described itself in `initialize`.
fn dispatch(message: Message, greeted: &mut Peer, calls: &mut Calls, client: &Client) {
    match message {
        Message::Request { id, method, params } => {
            if let Some(result) = answer(&id, &method, params, greeted, calls).transpose() {
                client.reply(&id, result);
            }
        }
        Message::Notification { method, params } => match method.as_str() {
            "notifications/cancelled" => calls.cancel(&params["requestId"]),
            "aus/release" => calls.release(params),
            _ => {}
        },
        Message::Response { id, result } => client.answered(&id, result),
        Message::Invalid { id, failure } => client.reply(&id, Err(failure)),
    }
}

/// `None` for a tool call, which answers when it has run.
fn answer(
    id: &Value,
    method: &str,
    params: Value,
    greeted: &mut Peer,
    calls: &mut Calls,
) -> Result<Option<Value>, Failure> {
    let peer = greeted.for_request(&params)?;
    Ok(Some(match method {
        "initialize" => {
            *greeted = Peer::from_initialize(&params);
            protocol::initialized(&params)
        }
        "server/discover" => protocol::discovered(),
        "ping" => peer.complete(json!({})),
        "tools/list" => peer.tool_list(&calls.specs()),
        "tools/call" => return calls.start(id, params, peer).map(|()| None),
        _ => return Err(Failure::UnknownMethod),
    }))
}

/// Ends when the process does. The end of stdin is not enough, since the process's other children may hold the pipe.
async fn exit_of(process: Option<Process>) {
    const CENTURY: u64 = 100 * 365 * 86_400;
    let Some(process) = process else {
        return std::future::pending().await;
    };
    let (gone, heard) = oneshot::channel();
    std::thread::spawn(move || gone.send(process.wait_exit(&Budget::seconds(CENTURY))));
    let _ = heard.await;
}
