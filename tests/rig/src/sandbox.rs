//! A throwaway user: a HOME, a project, an environment made from nothing, and the processes that run in them.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use aus_core::os::budget::Budget;
use aus_core::os::command::{self, Output};
use aus_core::os::files;
use aus_core::os::log;
use aus_core::os::process::Process;
use aus_core::state::home::Home;
use aus_core::state::home::Place;
use memchr::memmem;
use tempfile::TempDir;

use crate::{Display, PATIENCE, tools};

const QUIET: &[(&str, &str)] = &[
    ("DO_NOT_TRACK", "1"),
    ("DISABLE_TELEMETRY", "1"),
    ("DISABLE_AUTOUPDATER", "1"),
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    ("HEADROOM_TELEMETRY", "off"),
    ("npm_config_update_notifier", "false"),
];

/// One of the suite's binaries, from the build that made the running test.
pub fn binary(name: &str) -> PathBuf {
    let path = std::env::current_exe()
        .unwrap()
        .parent()
        .unwrap()
        .with_file_name(name);
    assert!(
        path.exists(),
        "{} is missing. Run `cargo build`.",
        path.display()
    );
    path
}

pub struct Sandbox {
    root: TempDir,
    home: PathBuf,
    env: BTreeMap<String, OsString>,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self::named("my home")
    }

    /// HOME and TMPDIR are each too long for a socket's path.
    pub fn with_long_home() -> Self {
        let sandbox = Self::named(&" long home".repeat(15)[1..]);
        let tmp = sandbox.root().join("t".repeat(150));
        fs::create_dir(&tmp).unwrap();
        sandbox.env("TMPDIR", tmp)
    }

    fn named(home: &str) -> Self {
        let root = tempfile::Builder::new()
            .prefix("aus-test-")
            .tempdir_in("/tmp")
            .unwrap();
        let folder = |name: &str| {
            let path = root.path().join(name);
            files::private_dir(&path).unwrap();
            path
        };
        let (home, bin, tmp, _) = (
            folder(home),
            folder("bin"),
            folder("tmp"),
            folder("project"),
        );
        let env = QUIET
            .iter()
            .map(|&(name, value)| (name.to_owned(), value.into()))
            .collect();
        Self {
            root,
            home: home.clone(),
            env,
        }
        .env("HOME", home)
        .env("PATH", bin)
        .env("TMPDIR", tmp)
        .env("LANG", "C.UTF-8")
    }

    #[must_use]
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.set_env(name, value);
        self
    }

    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.env.insert(name.to_owned(), value.as_ref().to_owned());
    }

    pub fn unset_env(&mut self, name: &str) {
        self.env.remove(name);
    }

    /// Sets the overrides for Chromium and the pinned agent-browser. Add [`Self::on`] or [`Self::headless`].
    #[must_use]
    pub fn with_browser(self) -> Self {
        self.env("AUS_CHROME_PATH", tools::chromium())
            .env("AUS_AGENT_BROWSER_PATH", tools::agent_browser())
    }

    #[must_use]
    pub fn headless(self) -> Self {
        self.env("AUS_BROWSER_VISIBLE", "0")
    }

    #[must_use]
    pub fn with_headroom(self) -> Self {
        self.env("AUS_HEADROOM_PATH", tools::headroom())
    }

    #[must_use]
    pub fn with_desktop(self) -> Self {
        self.env("AUS_COMPUTER_USE_PATH", tools::computer_use())
    }

    #[must_use]
    pub fn on(self, display: &Display) -> Self {
        self.env("DISPLAY", display.name())
            .env("XAUTHORITY", display.authority())
    }

    /// Starts a session bus of its own, which ends with the sandbox.
    #[must_use]
    pub fn with_session_bus(self) -> Self {
        let runtime = self.root().join("run");
        files::private_dir(&runtime).unwrap();
        let sandbox = self.env("XDG_RUNTIME_DIR", &runtime);
        let mut bus = sandbox.command(tools::system("dbus-daemon"));
        bus.args(["--session", "--fork", "--print-address"])
            .arg(format!("--address=unix:path={}/bus", runtime.display()))
            .env("PATH", "/usr/bin");
        let address = command::run(&mut bus, &Budget::of(PATIENCE)).unwrap();
        sandbox.env("DBUS_SESSION_BUS_ADDRESS", address.trim())
    }

    /// Puts programs of the operating system on the `PATH`.
    #[must_use]
    pub fn with_programs(self, names: &[&str]) -> Self {
        for name in names {
            self.link(name, tools::system(name));
        }
        self
    }

    /// Puts `target` on the `PATH` as `name`, and returns the link.
    pub fn link(&self, name: &str, target: impl AsRef<Path>) -> PathBuf {
        let link = self.bin().join(name);
        files::if_present(fs::remove_file(&link)).unwrap();
        std::os::unix::fs::symlink(target, &link).unwrap();
        link
    }

    /// Puts an executable with this text, `#!` line included, on the `PATH`.
    pub fn script(&self, name: &str, text: &str) -> PathBuf {
        let (draft, path) = (self.root().join("script-draft"), self.bin().join(name));
        fs::write(&draft, text).unwrap();
        fs::set_permissions(&draft, fs::Permissions::from_mode(0o755)).unwrap();
        // Copied by another process: a file that we had open while another thread forked could not be run (ETXTBSY).
        files::if_present(fs::remove_file(&path)).unwrap();
        let mut copy = Command::new(tools::system("cp"));
        command::run(copy.args([&draft, &path]), &Budget::of(PATIENCE)).unwrap();
        path
    }

    /// Holds everything else, and has room for a test's own files.
    pub fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Where commands start.
    pub fn project(&self) -> PathBuf {
        self.root().join("project")
    }

    /// The only folder on the `PATH`.
    pub fn bin(&self) -> PathBuf {
        self.root().join("bin")
    }

    pub fn suite_home(&self) -> Home {
        let chosen = self.env.get("AGENT_UPGRADE_HOME").map(PathBuf::from);
        Home::at(&chosen.unwrap_or_else(|| self.home.join(".agent-upgrade-suite")))
    }

    /// Writes the user's overrides of the policy.
    pub fn policy(&self, overrides: &serde_json::Value) {
        files::write_json(&self.suite_home().user_policy(), overrides).unwrap();
    }

    pub fn environment(&self) -> &BTreeMap<String, OsString> {
        &self.env
    }

    /// A command in the project folder, with the sandbox's environment and no input.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(&self.env)
            .current_dir(self.project())
            .stdin(Stdio::null());
        command
    }

    /// The built `aus` with these arguments.
    pub fn aus(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(binary("aus"));
        command.args(arguments);
        command
    }

    /// Runs `aus` to its end, whatever its status.
    pub fn run(&self, arguments: &[&str]) -> Output {
        command::output(&mut self.aus(arguments), &Budget::of(PATIENCE)).unwrap()
    }

    /// The live processes whose environment, arguments or folder name this sandbox, with their command lines.
    pub fn processes(&self) -> Vec<(Process, String)> {
        let root = self.root().as_os_str().as_bytes();
        let belongs = |entry: &PathBuf| {
            let names = |file| {
                fs::read(entry.join(file)).is_ok_and(|bytes| memmem::find(&bytes, root).is_some())
            };
            names("environ")
                || names("cmdline")
                || fs::read_link(entry.join("cwd"))
                    .is_ok_and(|folder| folder.starts_with(self.root()))
        };
        files::entries(Path::new("/proc"))
            .filter_map(|entry| {
                Some((
                    Process::of(entry.file_name()?.to_str()?.parse().ok()?)?,
                    entry,
                ))
            })
            .filter(|(process, entry)| process.pid != std::process::id() && belongs(entry))
            .filter_map(|(process, _)| Some((process, process.command_line()?)))
            .collect()
    }

    /// Those of [`Self::processes`] whose command line contains `text`.
    pub fn processes_with(&self, text: &str) -> Vec<Process> {
        self.processes()
            .into_iter()
            .filter(|(_, line)| line.contains(text))
            .map(|(process, _)| process)
            .collect()
    }

    #[track_caller]
    pub fn wait_no_processes(&self) {
        self.wait_none_with("");
    }

    /// Waits until no process of the sandbox has `text` in its command line.
    #[track_caller]
    pub fn wait_none_with(&self, text: &str) {
        let gone = crate::poll(|| self.processes_with(text).is_empty().then_some(()));
        assert!(gone.is_some(), "still running: {:#?}", self.processes());
    }

    /// The files in the sandbox and in the suite's socket folder that contain `sentinel`. Links are not followed.
    pub fn files_containing(&self, sentinel: &str) -> Vec<PathBuf> {
        let (mut found, mut pending) = (
            Vec::new(),
            vec![self.root().to_owned(), self.suite_home().sockets()],
        );
        while let Some(path) = pending.pop() {
            let Ok(kind) = path.symlink_metadata() else {
                continue;
            };
            if kind.is_dir() {
                pending.extend(files::entries(&path));
            } else if kind.is_file()
                && fs::read(&path).is_ok_and(|it| memmem::find(&it, sentinel.as_bytes()).is_some())
            {
                found.push(path);
            }
        }
        found
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        #[expect(clippy::print_stderr, reason = "it explains a test that has failed")]
        if std::thread::panicking() {
            let warnings = log::last_warnings(&self.suite_home().join(Place::Log), 10);
            eprintln!("--- the suite's last warnings:\n{}", warnings.join("\n"));
        }
        // A process may start another while it is being ended.
        crate::poll(|| {
            let left = self.processes();
            for (process, _) in &left {
                process.end(Duration::ZERO);
            }
            left.is_empty().then_some(())
        });
        let _ = fs::remove_dir_all(self.suite_home().sockets());
    }
}
