//! Starts Chrome and agent-browser's daemon side by side, and ends them.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use aus_core::browser::daemon::{Action, Daemon};
use aus_core::browser::lifecycle::switches::{self, Window};
use aus_core::browser::lifecycle::{self, Ending, Paths, Plan, RunningBrowser, history, profile};
use aus_core::os::budget::Budget;
use aus_core::os::files::{self, Lock};
use aus_core::os::process::{Process, Signal};
use aus_core::os::{command, env, platform};
use aus_core::state::home::Place;
use aus_focus::FilteredDisplay;
use nix::sys::stat::{Mode, umask};
use nix::unistd::Pid;
use serde_json::json;

use crate::browser::Browser;
use crate::domains;

/// Where a parent's death cannot end the daemon, it leaves when it hears nothing for a while. On Linux that would
/// only end one whose launcher was stopped, so there the wait is a week.
const HEARTBEAT: Duration = Duration::from_secs(20);
const DAEMON_IDLE_MILLIS: &str = if cfg!(target_os = "linux") {
    "604800000"
} else {
    "120000"
};

pub struct Pipes {
    pub to_chrome: PipeWriter,
    pub from_chrome: PipeReader,
    pub stderr: PipeReader,
}

/// Dropping it kills what is left of both, and then frees the profile.
pub struct Children {
    groups: Vec<Child>,
    profile: PathBuf,
    scratch: PathBuf,
    _display: Option<FilteredDisplay>,
    _profile_lock: Lock,
}

impl Children {
    pub fn spawn(
        plan: Plan,
        paths: &Paths,
        address: &str,
    ) -> Result<(Self, RunningBrowser, Pipes)> {
        let (profile, lock) = profile::take(&plan.profiles)?;
        let window = Window::of(&plan);
        profile::prepare(&profile, window)?;
        let scratch = lifecycle::scratch(&plan.home, &plan.owner);
        files::private_dir(&scratch)?;
        let display = plan
            .has_x_filter()
            .then(|| FilteredDisplay::start(&scratch))
            .transpose()?;

        let mut chrome = command::clean(&plan.chrome, env::NETWORK);
        chrome.args(switches::all(
            &plan,
            &profile,
            window,
            platform::translate::ensure(&plan.chrome, &plan.home.join(Place::TranslatePolicy)),
        ));
        // Chrome's own socket goes in TMPDIR, and its crash database in the person's Chrome's folder.
        chrome
            .env("TMPDIR", &scratch)
            .env("MAC_CHROMIUM_TMPDIR", &scratch)
            .env("CHROME_CONFIG_HOME", &scratch)
            .env("BREAKPAD_DUMP_LOCATION", &scratch);
        if cfg!(target_os = "linux") {
            use_utf8(&mut chrome);
        }
        if let Some(display) = &display {
            chrome
                .args(display.switches())
                .envs(display.env().iter().cloned());
        }
        let pipes = attach_pipes(&mut chrome)?;
        let mut children = Self {
            groups: Vec::new(),
            profile: profile.clone(),
            scratch,
            _display: display,
            _profile_lock: lock,
        };
        // A Chrome that has ended already is explained once its stderr has been read.
        let chrome = children.adopt(chrome)?;
        let daemon = children.adopt(daemon(&plan, paths, address, &children.scratch)?)?;
        Ok((
            children,
            RunningBrowser {
                plan,
                profile,
                launcher: Process::current()?,
                chrome,
                daemon,
            },
            pipes,
        ))
    }

    fn adopt(&mut self, mut command: Command) -> Result<Process> {
        let spawned = command.process_group(0).stdout(Stdio::null()).spawn();
        let child =
            spawned.with_context(|| format!("cannot run {}", command.get_program().display()))?;
        let pid = child.id();
        self.groups.push(child);
        Ok(Process::of(pid).unwrap_or(Process { pid, start: 0 }))
    }
}

impl Drop for Children {
    fn drop(&mut self) {
        for child in &mut self.groups {
            // The child has not been reaped, so its number still names our group and no other.
            let _ =
                nix::sys::signal::killpg(Pid::from_raw(child.id().cast_signed()), Signal::SIGKILL);
            let _ = child.wait();
        }
        history::clear(&self.profile);
        let _ = std::fs::remove_dir_all(&self.scratch);
    }
}

/// Chrome spells file names in its locale's encoding, and gives up a name that does not fit. A locale that is not
/// installed counts as ASCII, so only this one is sure. The language of pages and fonts stays the person's.
fn use_utf8(chrome: &mut Command) {
    let first_set = |names: &[&str]| names.iter().find_map(|name| env::text(name));
    let language = first_set(&["LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"]);
    let fonts = first_set(&["LC_ALL", "LC_CTYPE", "LANG"]);
    chrome
        .env("LC_ALL", "C.UTF-8")
        .envs(language.map(|it| ("LANGUAGE", it)))
        .envs(fonts.map(|it| ("FC_LANG", it)));
}

/// Chrome reads commands from descriptor 3 and writes to 4.
#[expect(unsafe_code)]
fn attach_pipes(chrome: &mut Command) -> Result<Pipes> {
    let ((reads, to_chrome), (from_chrome, writes), (stderr, complains)) =
        (io::pipe()?, io::pipe()?, io::pipe()?);
    ensure!(
        reads.as_raw_fd() > 4 && writes.as_raw_fd() > 4,
        "descriptors 3 and 4 must be taken by now"
    );
    // A screenshot is megabytes, which a larger pipe moves in fewer turns.
    #[cfg(target_os = "linux")]
    let _ = nix::fcntl::fcntl(&writes, nix::fcntl::FcntlArg::F_SETPIPE_SZ(1 << 20));
    let in_child = move || {
        // SAFETY: `dup2` is async-signal-safe, and replaces only descriptors that close at exec anyway.
        let failed = unsafe {
            libc::dup2(reads.as_raw_fd(), 3) < 0 || libc::dup2(writes.as_raw_fd(), 4) < 0
        };
        if failed {
            Err(io::Error::last_os_error())
        } else {
            Ok(())
        }
    };
    // SAFETY: the closure neither allocates nor locks.
    unsafe { chrome.stderr(complains).pre_exec(in_child) };
    Ok(Pipes {
        to_chrome,
        from_chrome,
        stderr,
    })
}

/// The daemon gets no variable, config file or folder of the person's or the project's. It can reach one browser,
/// the relay's, and has no executable with which to start another.
fn daemon(plan: &Plan, paths: &Paths, address: &str, scratch: &Path) -> Result<Command> {
    files::if_present(fs_err::remove_file(&paths.daemon))?;
    let config = scratch.join("agent-browser.json");
    files::write_atomic(&config, b"{}")?;
    let mut daemon = Command::new(plan.runtime()?);
    daemon
        .env_clear()
        .env("HOME", scratch)
        .env("TMPDIR", scratch)
        .current_dir(scratch)
        .stdin(Stdio::null());
    daemon
        .env("AGENT_BROWSER_SOCKET_DIR", plan.owner.sockets(&plan.home))
        .env("AGENT_BROWSER_CONFIG", config);
    // It does one thing at a time, which on one thread is quicker and leaves less memory behind.
    daemon
        .env("TOKIO_WORKER_THREADS", "1")
        .env("MALLOC_ARENA_MAX", "1")
        .env("MALLOC_MMAP_THRESHOLD_", "262144");
    for (name, value) in [
        ("DAEMON", "1"),
        ("SESSION", &paths.session),
        ("CDP", address),
        ("EXECUTABLE_PATH", "/dev/null"),
        ("IDLE_TIMEOUT_MS", DAEMON_IDLE_MILLIS),
        ("NO_AUTO_DIALOG", "1"),
        ("NO_VERSION_CHECK", "1"),
        ("NO_WEBMCP", "1"),
    ] {
        daemon.env(format!("AGENT_BROWSER_{name}"), value);
    }
    let in_child = || {
        // It makes the socket folder again if that is deleted.
        umask(Mode::S_IRWXG | Mode::S_IRWXO);
        #[cfg(target_os = "linux")]
        nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?;
        Ok(())
    };
    #[expect(unsafe_code)]
    // SAFETY: `umask` and `prctl` are async-signal-safe.
    unsafe {
        daemon.pre_exec(in_child);
    }
    Ok(daemon)
}

/// Announces that both are up, or why not.
pub async fn await_both(browser: &'static Browser) {
    let (socket, process) = (browser.paths.daemon.clone(), browser.record.daemon);
    let (up, daemon) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || match greet(&socket, process) {
        Ok(mut daemon) => {
            let _ = up.send(Ok(()));
            loop {
                std::thread::sleep(HEARTBEAT);
                let _ = daemon.perform(&Action::Heartbeat, &Budget::of(HEARTBEAT));
            }
        }
        Err(error) => drop(up.send(Err(error))),
    });
    let chrome = async {
        let downloads = json!({"behavior": "allowAndName", "downloadPath": browser.state.borrow().downloads.folder, "eventsEnabled": true});
        browser
            .cdp
            .send(None, "Browser.setDownloadBehavior", &downloads);
        browser.cdp.send(
            None,
            "Target.setDiscoverTargets",
            &json!({"discover": true}),
        );
        // Each new tab waits until the launcher listens to it, so that nothing it does goes unseen.
        let tabs = json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{"type": "page"}]});
        browser
            .cdp
            .call(None, "Target.setAutoAttach", &tabs)
            .await?;
        domains::enforce(browser).await
    };
    let both = async { chrome.await.and(daemon.await?) };
    let result = both.await.map_err(|error| format!("{error:#}"));
    if result.is_err() {
        browser.end(Ending::Crashed);
    }
    browser
        .ready
        .send_modify(|ready| *ready = ready.take().or(Some(result)));
}

/// Waits for the daemon's socket, and shuts its stream server, a loopback port that would show the page to anyone.
fn greet(socket: &Path, process: Process) -> Result<Daemon> {
    let budget = Budget::seconds(30);
    let mut daemon = loop {
        if let Ok(daemon) = Daemon::connect(socket) {
            break daemon;
        }
        ensure!(
            process.is_alive(),
            "agent-browser ended as it started. Run `aus doctor`."
        );
        budget
            .pause(Duration::from_millis(3))
            .context("agent-browser did not start")?;
    };
    // An error says that there was no server to shut.
    let _ = daemon.perform(&Action::StopStreaming, &budget)?;
    Ok(daemon)
}
