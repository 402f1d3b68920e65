//! The thread that holds an owner's output files. It sleeps until a folder changes or a shim calls.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::time::{Duration, Instant};

use anyhow::Result;
use nix::poll::PollFlags;

use super::outputs::{self, Miss, Outputs};
use super::{Claim, Claimed, status};
use crate::os::budget::Budget;
use crate::os::files;
use crate::os::watch::Watch;
use crate::state::home::Home;
use crate::state::owner::Owner;

const MAX_CLAIM_BYTES: u64 = 1 << 20;
const IDLE: Duration = Duration::from_hours(24);

/// Holds the owner's outputs for as long as this process lives.
pub fn start(home: &Home, owner: &Owner) -> Result<()> {
    files::private_dir(&owner.folder(home))?;
    let mut server = Server {
        home: home.clone(),
        owner: owner.clone(),
        watch: Watch::new()?,
        listener: listen(home, owner)?,
        outputs: Outputs::default(),
        has_held: false,
    };
    std::thread::spawn(move || {
        loop {
            server.look();
            if server.wait()
                && let Err(error) = server.answer()
            {
                tracing::warn!("a claim to a command's output was not answered: {error:#}");
            }
        }
    });
    Ok(())
}

fn listen(home: &Home, owner: &Owner) -> Result<UnixListener> {
    owner.private_sockets(home)?;
    let socket = super::socket(home, owner);
    files::if_present(fs_err::remove_file(&socket))?;
    Ok(UnixListener::bind(socket)?)
}

struct Server {
    home: Home,
    owner: Owner,
    watch: Watch,
    listener: UnixListener,
    outputs: Outputs,
    has_held: bool,
}

impl Server {
    /// Each folder is watched before it is read, so no change goes unseen. One that is missing is watched for.
    fn look(&mut self) {
        let Self {
            home, owner, watch, ..
        } = self;
        watch.clear();
        let _ = watch.add(&owner.folder(home));
        let folders = super::folders(home, owner);
        for folder in folders
            .iter()
            .flat_map(|it| it.parent().into_iter().chain([it.as_path()]))
        {
            let _ = watch.add(folder);
        }
        let listed = folders
            .iter()
            .flat_map(|folder| files::entries(folder))
            .filter(|path| path.extension().is_some_and(|it| it == "output"));
        if self.outputs.update(listed.collect(), Instant::now()) {
            self.expect_claim();
        }
    }

    fn expect_claim(&mut self) {
        if !std::mem::replace(&mut self.has_held, true) {
            status::record_holding(&self.home);
        }
        // A cleaner of `/tmp` may have taken the socket.
        if !super::socket(&self.home, &self.owner).exists() {
            match listen(&self.home, &self.owner) {
                Ok(listener) => self.listener = listener,
                Err(error) => tracing::warn!("commands' outputs cannot be claimed: {error:#}"),
            }
        }
    }

    /// Returns whether a shim calls. A change to a folder comes first, since the call may be about it.
    fn wait(&self) -> bool {
        let expiry = self.outputs.next_expiry();
        let time = expiry.map_or(IDLE, |at| at.saturating_duration_since(Instant::now()));
        let ready = [self.watch.as_fd(), self.listener.as_fd()].map(|fd| (fd, PollFlags::POLLIN));
        Budget::of(time).wait(&ready) == Ok(1)
    }

    fn answer(&mut self) -> Result<()> {
        let (stream, _) = self.listener.accept()?;
        // macOS refuses this once the caller has gone, and then no read can block.
        let _ = super::be_patient(&stream);
        let mut line = String::new();
        BufReader::new((&stream).take(MAX_CLAIM_BYTES)).read_line(&mut line)?;
        // The parser's own words could quote the output, which must stay out of the log.
        let claim: Claim =
            serde_json::from_str(&line).map_err(|_| io::Error::from(io::ErrorKind::InvalidData))?;
        let claimed = self.outputs.claim(&claim.excerpt);
        if claim.wants_output {
            // The next command's file may appear while a large output is on its way.
            std::thread::spawn(move || send(stream, claimed));
        }
        Ok(())
    }
}

fn send(mut stream: UnixStream, claimed: Result<File, Miss>) -> io::Result<()> {
    let answer: Claimed = claimed.as_ref().map(outputs::length).map_err(|miss| *miss);
    writeln!(stream, "{}", serde_json::to_string(&answer)?)?;
    if let (Ok(file), Ok(length)) = (claimed, answer) {
        io::copy(&mut file.take(length), &mut stream)?;
    }
    Ok(())
}
