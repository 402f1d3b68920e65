//! What an owner holds for a turn, and the three ways a turn ends: an event, idling, or the server's exit.

use std::os::fd::AsFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::sidecar::{self, Sidecar};
use super::{health, mac_app};
use crate::os::budget::{Budget, Cancel, Stopped};
use crate::os::env;
use crate::os::files::{self, Lock};
use crate::os::process::Process;
use crate::state::home::Home;
use crate::state::owner::{self, Owner};

/// A connection to this socket of the owner's ends the turn, and is closed when that is done.
const SOCKET: &str = "desktop.sock";
const CONTROLLER: &str = "controller.json";
const RECORD: &str = "desktop.json";
/// How long a shim waits for the turn to end. A hook at the end of a session has little more.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Debug, Default)]
pub struct Holdings {
    pub sidecar: Option<Sidecar>,
    control: Option<Lock>,
    /// When idling ends the turn; `None` between turns.
    pub until: Option<Instant>,
}

impl Holdings {
    /// Fails if another owner controls the desktop.
    pub fn may_control(&self, home: &Home) -> Result<()> {
        if self.control.is_some() {
            Ok(())
        } else {
            lock(home).map(drop)
        }
    }

    pub fn take_control(&mut self, home: &Home, owner: &Owner) -> Result<()> {
        if self.control.is_none() {
            let lock = lock(home)?;
            files::write_json(&shared(home)?.join(CONTROLLER), owner)?;
            self.control = Some(lock);
        }
        Ok(())
    }

    fn end_turn(&mut self) {
        if let (Some(_), Some(sidecar)) = (self.until.take(), &mut self.sidecar) {
            // A sidecar that cannot be told is found out by the next call.
            let _ = sidecar
                .client
                .notify("notifications/turn-ended", &Budget::of(PATIENCE));
        }
        self.control = None;
    }
}

impl Drop for Holdings {
    fn drop(&mut self) {
        self.end_turn();
    }
}

/// The private folder that all of this user's suite homes share for one desktop. It is named as the sockets of a home
/// would be. Where the environment names no desktop, only the agents of this home are known to share one.
fn shared(home: &Home) -> Result<PathBuf> {
    // `:0` and `:0.1` are screens with one keyboard.
    let x = || {
        Some(
            env::text("DISPLAY")?
                .rsplit(':')
                .next()?
                .split('.')
                .next()?
                .to_owned(),
        )
    };
    let desktop = if cfg!(target_os = "macos") {
        Some("aqua".into())
    } else {
        x().or_else(|| env::text("WAYLAND_DISPLAY"))
    };
    match desktop {
        Some(name) => Home::at(Path::new(&format!("/aus-desktop/{name}"))).private_sockets(),
        None => home.private_sockets(),
    }
}

fn lock(home: &Home) -> Result<Lock> {
    let folder = shared(home)?;
    let Some(lock) = Lock::try_take(&folder.join("desktop.lock"))? else {
        let who = files::read_json::<Owner>(&folder.join(CONTROLLER))
            .map_or("another agent".into(), |it| it.to_string());
        bail!(
            "The desktop is controlled by {who} until its turn ends. Nothing ran. You can still look."
        );
    };
    Ok(lock)
}

/// Shares what is held with a thread that waits for the end of each turn.
#[derive(Debug)]
pub struct TurnWatcher {
    holdings: Arc<Mutex<Holdings>>,
    stop: Cancel,
    socket: PathBuf,
}

impl TurnWatcher {
    pub fn start(home: &Home, owner: &Owner, idle: Duration) -> Result<Self> {
        let socket = owner.private_sockets(home)?.join(SOCKET);
        files::if_present(fs_err::remove_file(&socket))?;
        let listener = UnixListener::bind(&socket)?;
        listener.set_nonblocking(true)?;
        let watcher = Self {
            holdings: Arc::default(),
            stop: Cancel::new()?,
            socket,
        };
        let (holdings, stop) = (Arc::downgrade(&watcher.holdings), watcher.stop.clone());
        let idle = idle.max(Duration::from_secs(1));
        std::thread::Builder::new().spawn(move || watch(&listener, &holdings, &stop, idle))?;
        Ok(watcher)
    }

    pub fn holdings(&self) -> MutexGuard<'_, Holdings> {
        self.holdings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for TurnWatcher {
    fn drop(&mut self) {
        self.stop.cancel();
        let _ = fs_err::remove_file(&self.socket);
        *self.holdings() = Holdings::default();
    }
}

fn watch(listener: &UnixListener, holdings: &Weak<Mutex<Holdings>>, stop: &Cancel, idle: Duration) {
    let mut wait = idle;
    while stop.budget(wait).readable(listener.as_fd()) != Err(Stopped::Cancelled) {
        let (event, Some(holdings)) = (listener.accept(), holdings.upgrade()) else {
            return;
        };
        let mut holdings = holdings.lock().unwrap_or_else(PoisonError::into_inner);
        if event.is_ok() || holdings.until.is_some_and(|until| until <= Instant::now()) {
            holdings.end_turn();
        }
        // Between turns it wakes once per idle period, which is soon enough for any turn that begins meanwhile.
        wait = holdings.until.map_or(idle, |until| {
            until.saturating_duration_since(Instant::now())
        });
    }
}

#[derive(Serialize, Deserialize)]
struct SidecarRecord {
    server: Process,
    sidecar: Process,
}

/// Notes the sidecar, so that one which hangs while its server is killed can still be ended.
pub fn record(home: &Home, owner: &Owner, sidecar: Process) -> Result<()> {
    files::write_json(
        &owner.folder(home).join(RECORD),
        &SidecarRecord {
            server: Process::current()?,
            sidecar,
        },
    )
}

/// Tells the owner's sidecar that the turn has ended, and gives up the desktop. Any process may call it.
pub fn end(home: &Home, owner: &Owner) {
    if let Ok(server) = UnixStream::connect(owner.sockets(home).join(SOCKET)) {
        let _ = Budget::of(PATIENCE).readable(server.as_fd());
    } else if recorded(home, owner).is_some_and(|record| !record.server.is_alive()) {
        kill_sidecar(home, owner);
    }
}

/// Ends every sidecar of this home, even of owners that live on, and on macOS the apps behind them.
pub fn stop_all(home: &Home) {
    for owner::OwnerRecord { owner, .. } in owner::records(home) {
        end(home, &owner);
        kill_sidecar(home, &owner);
    }
    mac_app::end(&health::namespace(home));
    mac_app::end_shared(home.path());
}

/// The name that keeps an owner's sidecar apart from every other.
pub fn namespace(home: &Home, owner: &Owner) -> PathBuf {
    owner.sockets(home)
}

fn recorded(home: &Home, owner: &Owner) -> Option<SidecarRecord> {
    files::read_json(&owner.folder(home).join(RECORD))
}

fn kill_sidecar(home: &Home, owner: &Owner) {
    if let Some(SidecarRecord { sidecar, .. }) = recorded(home, owner) {
        if sidecar.is_alive() {
            sidecar::kill_group(sidecar.pid);
        }
        mac_app::end(&namespace(home, owner));
    }
}
