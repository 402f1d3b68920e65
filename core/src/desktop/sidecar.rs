//! Open Computer Use as a child process.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::Result;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use super::mac_app;
use crate::os::budget::Budget;
use crate::os::process::Process;
use crate::os::{command, env};
use crate::tools::client::Client;

/// How long a sidecar has to put windows back and exit.
const GRACE: Duration = Duration::from_millis(250);

#[derive(Debug)]
pub struct Sidecar {
    // Dropped in this order: the end of its input asks the sidecar to exit, and then the group is ended.
    pub client: Client,
    group: Group,
}

/// The sidecar with the environment that it needs, and without the switch that lets it move the real pointer.
pub fn command(program: &Path, namespace: &Path) -> Command {
    let mut command = command::clean(program, &["AT_SPI_BUS_ADDRESS"]);
    command.env("OPEN_COMPUTER_USE_ALLOW_GLOBAL_POINTER_FALLBACKS", "0");
    command.env(mac_app::NAMESPACE, namespace);
    if cfg!(target_os = "linux") {
        // It runs the first `python3` it finds, and only the system's has the accessibility bindings.
        command.env(
            "PATH",
            format!(
                "/usr/bin:{}",
                env::text("PATH").as_deref().unwrap_or("/bin")
            ),
        );
    }
    command
}

impl Sidecar {
    /// `namespace` is a name that no other sidecar has.
    pub fn start(program: &Path, namespace: &Path, budget: &Budget) -> Result<Self> {
        let mut command = command(program, namespace);
        // Its stderr would land in a harness's log, and may quote a window.
        command
            .arg("mcp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut group = Group {
            leader: command::detach(&mut command)?,
            namespace: namespace.to_owned(),
        };
        let client = Client::connect(&mut group.leader, budget)?;
        Ok(Self { client, group })
    }

    /// `None` once it has ended.
    pub fn process(&self) -> Option<Process> {
        Process::of(self.group.leader.id())
    }
}

/// The sidecar and the helpers that it starts.
#[derive(Debug)]
struct Group {
    leader: Child,
    namespace: PathBuf,
}

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(process) = Process::of(self.leader.id()) {
            let _ = process.wait_exit(&Budget::of(GRACE));
        }
        // Until the child is reaped, its PID cannot name another group.
        kill_group(self.leader.id());
        let _ = self.leader.wait();
        mac_app::end(&self.namespace);
    }
}

pub fn kill_group(leader: u32) {
    if let Ok(leader @ 2..) = i32::try_from(leader) {
        let _ = killpg(Pid::from_raw(leader), Signal::SIGKILL);
    }
}
