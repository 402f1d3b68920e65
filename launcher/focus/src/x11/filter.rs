//! The display that Chrome is given: it admits Chrome alone, and relays each connection to the real server.

use std::io::{self, ErrorKind, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use aus_core::os::files;
use aus_core::os::platform::display::XDisplay;
use aus_core::os::platform::x11;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::sys::socket::{Shutdown, getsockopt, shutdown, sockopt};

use super::desktop::Desktop;
use super::handshake::Credentials;
use super::mapper::WindowMapper;
use super::relay;
use super::requests::Requests;

/// Far above the numbers that X servers and SSH pick.
const NUMBERS: std::ops::Range<u16> = 20_000..21_000;
const GREETING: Duration = Duration::from_secs(10);

/// Takes connections until it is dropped. Those already made last until Chrome closes them.
#[derive(Debug)]
pub struct Filter {
    pub number: u16,
    pub authority: PathBuf,
    listener: UnixListener,
}

impl Filter {
    pub fn start(private_dir: &Path) -> Result<Self> {
        let (listener, number) = listen()?;
        let cookie = Credentials::random()?;
        let filter = Self {
            number,
            authority: private_dir.join("Xauthority"),
            listener: listener.try_clone()?,
        };
        files::write_atomic(&filter.authority, &cookie.authority(number)?)?;
        thread::Builder::new()
            .name("x-listener".into())
            .spawn(move || accept(&listener, &Arc::new(cookie)))?;
        Ok(filter)
    }
}

impl Drop for Filter {
    fn drop(&mut self) {
        hang_up(&self.listener);
        let _ = std::fs::remove_file(&self.authority);
    }
}

/// An abstract socket, which X clients try first. It is no file, so it goes with this process however that ends.
fn listen() -> Result<(UnixListener, u16)> {
    for number in NUMBERS.filter(|number| !Path::new(&XDisplay::socket(*number)).exists()) {
        match UnixListener::bind_addr(&SocketAddr::from_abstract_name(XDisplay::socket(number))?) {
            Err(error) if error.kind() == ErrorKind::AddrInUse => {}
            bound => {
                return Ok((
                    bound.context("cannot listen for Chrome's X connections")?,
                    number,
                ));
            }
        }
    }
    bail!("every X display number in {NUMBERS:?} is taken")
}

fn accept(listener: &UnixListener, cookie: &Arc<Credentials>) {
    for client in listener.incoming().map_while(io::Result::ok) {
        // An abstract socket has no file mode to keep other users out.
        let peer = getsockopt(&client, sockopt::PeerCredentials).ok();
        let Some(peer) = peer.filter(|peer| peer.uid() == nix::unistd::geteuid().as_raw()) else {
            continue;
        };
        let cookie = Arc::clone(cookie);
        let spawned = thread::Builder::new()
            .name("x-requests".into())
            .spawn(move || {
                if let Err(error) = serve(&client, peer.pid().cast_unsigned(), &cookie) {
                    tracing::debug!("an X connection ended: {error:#}");
                }
            });
        if let Err(error) = spawned {
            tracing::warn!("cannot serve an X connection: {error}");
        }
    }
}

fn serve(client: &UnixStream, pid: u32, cookie: &Credentials) -> Result<()> {
    client.set_read_timeout(Some(GREETING))?;
    cookie.admit(client)?;
    client.set_read_timeout(None)?;

    let desktop = Desktop::open()?;
    let (server, name, data) = x11::dial(&desktop.display)?;
    let server = std::fs::File::from(OwnedFd::from(server));
    fcntl(&server, FcntlArg::F_SETFL(OFlag::empty()))?;
    (&server).write_all(&Credentials { name, data }.greeting())?;

    let mapper = WindowMapper::new(&desktop)?;
    let mut requests = Requests::new(desktop.atoms, desktop.root, mapper.decoy);
    let person_is_in_chrome =
        || desktop.active().and_then(|window| desktop.pid(window)) == Some(pid);
    thread::scope(|scope| {
        thread::Builder::new()
            .name("x-replies".into())
            .spawn_scoped(scope, || {
                let _ = relay::copy(server.as_fd(), client.as_fd(), |replies| replies.len());
                hang_up(client);
            })?;
        let ended = relay::copy(client.as_fd(), server.as_fd(), |bytes| {
            if let Some(Err(error)) = requests.take_diverted().map(|window| mapper.show(window)) {
                tracing::warn!("cannot show a window: {error:#}");
            }
            requests.edit(bytes, person_is_in_chrome)
        });
        hang_up(&server);
        Ok(ended?)
    })
}

/// Wakes every thread that is blocked on the socket.
fn hang_up(socket: &impl AsRawFd) {
    let _ = shutdown(socket.as_raw_fd(), Shutdown::Both);
}
