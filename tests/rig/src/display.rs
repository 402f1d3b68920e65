//! A private X server with a window manager.

use std::io::{BufRead, BufReader};
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use aus_core::os::budget::Budget;
use aus_core::os::process::Process;
use aus_core::os::{command, ids};
use tempfile::TempDir;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, ConnectionExt, CreateWindowAux, EventMask,
};
use x11rb::protocol::{Event, xproto::WindowClass};
use x11rb::rust_connection::{DefaultStream, RustConnection};

use crate::{PATIENCE, tools};

const SCHEME: &str = "MIT-MAGIC-COOKIE-1";

#[derive(Debug, Clone, Copy)]
pub enum WindowManager {
    Openbox,
    Icewm,
}

pub struct Display {
    folder: TempDir,
    number: String,
    cookie: Vec<u8>,
    children: Vec<Child>,
}

impl Display {
    /// A 1600 x 1000 screen under openbox.
    pub fn start() -> Self {
        Self::with(WindowManager::Openbox, (1600, 1000))
    }

    pub fn with(manager: WindowManager, (width, height): (u32, u32)) -> Self {
        let folder = tempfile::Builder::new()
            .prefix("aus-display-")
            .tempdir()
            .unwrap();
        let cookie = ids::token().unwrap().as_bytes()[..16].to_vec();
        let mut display = Self {
            folder,
            number: String::new(),
            cookie,
            children: Vec::new(),
        };
        // The server reads only the cookie; clients also need the number, which is not known yet.
        display.write_authority();
        let mut server = display.command("Xvfb");
        server
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-auth"])
            .arg(display.authority());
        server
            .args(["-screen", "0", &format!("{width}x{height}x24")])
            .stdout(Stdio::piped());
        let announcement = display.spawn(&mut server).stdout.take().unwrap();
        Budget::of(PATIENCE)
            .readable(announcement.as_fd())
            .expect("Xvfb starts");
        display.number = BufReader::new(announcement)
            .lines()
            .next()
            .expect("Xvfb names its display")
            .unwrap();
        display.write_authority();

        let program = match manager {
            WindowManager::Openbox => "openbox",
            WindowManager::Icewm => "icewm",
        };
        display.spawn(display.command(program).stdout(Stdio::null()));
        display.wait_until_managed();
        display
    }

    /// The value for `DISPLAY`.
    pub fn name(&self) -> String {
        format!(":{}", self.number)
    }

    /// The value for `XAUTHORITY`.
    pub fn authority(&self) -> PathBuf {
        self.folder.path().join("authority")
    }

    /// A program of the operating system on this display, outside any sandbox.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(tools::system(program));
        command
            .env_clear()
            .env("HOME", self.folder.path())
            .env("PATH", "/usr/bin:/bin")
            .env("LANG", "C.UTF-8");
        command
            .env("DISPLAY", self.name())
            .env("XAUTHORITY", self.authority())
            .stdin(Stdio::null());
        command
    }

    /// Starts a program that ends with the display.
    pub fn spawn(&mut self, command: &mut Command) -> &mut Child {
        self.children
            .push(command.stderr(Stdio::null()).spawn().unwrap());
        self.children.last_mut().unwrap()
    }

    /// Runs a program that must succeed, and returns its trimmed output.
    #[track_caller]
    pub fn run(&self, program: &str, arguments: &[&str]) -> String {
        command::run(self.command(program).args(arguments), &Budget::of(PATIENCE))
            .unwrap()
            .trim()
            .to_owned()
    }

    #[track_caller]
    pub fn xdotool(&self, arguments: &[&str]) -> String {
        self.run("xdotool", arguments)
    }

    #[track_caller]
    pub fn wmctrl(&self, arguments: &[&str]) -> String {
        self.run("wmctrl", arguments)
    }

    /// A connection of the test's own.
    pub fn connect(&self) -> RustConnection {
        let socket =
            std::os::unix::net::UnixStream::connect(format!("/tmp/.X11-unix/X{}", self.number))
                .unwrap();
        let (stream, _) = DefaultStream::from_unix_stream(socket).unwrap();
        RustConnection::connect_to_stream_with_auth_info(
            stream,
            0,
            SCHEME.into(),
            self.cookie.clone(),
        )
        .unwrap()
    }

    fn write_authority(&self) {
        const ANY_HOST: [u8; 2] = [0xff, 0xff];
        let mut entry = ANY_HOST.to_vec();
        for field in [b"", self.number.as_bytes(), SCHEME.as_bytes(), &self.cookie] {
            entry.extend(u16::try_from(field.len()).unwrap().to_be_bytes());
            entry.extend(field);
        }
        std::fs::write(self.authority(), entry).unwrap();
    }

    /// A manager announces itself before it handles windows, so the proof is a window that it has taken on.
    fn wait_until_managed(&self) {
        let x = self.connect();
        let (root, window) = (x.setup().roots[0].root, x.generate_id().unwrap());
        let clients = x
            .intern_atom(false, b"_NET_CLIENT_LIST")
            .unwrap()
            .reply()
            .unwrap()
            .atom;
        x.change_window_attributes(
            root,
            &ChangeWindowAttributesAux::new().event_mask(EventMask::PROPERTY_CHANGE),
        )
        .unwrap();
        x.create_window(
            0,
            window,
            root,
            0,
            0,
            1,
            1,
            0,
            WindowClass::INPUT_OUTPUT,
            0,
            &CreateWindowAux::new(),
        )
        .unwrap();
        let budget = Budget::of(PATIENCE);
        let listed = || {
            let list = x
                .get_property(false, root, clients, AtomEnum::WINDOW, 0, 64)
                .unwrap()
                .reply()
                .unwrap();
            list.value32()
                .is_some_and(|mut ids| ids.any(|id| id == window))
        };
        let await_change = || {
            budget.check().expect("the window manager starts");
            if !matches!(x.poll_for_event().unwrap(), Some(Event::PropertyNotify(_))) {
                let _ = budget
                    .at_most(Duration::from_millis(100))
                    .readable(x.stream().as_fd());
            }
        };
        while !listed() {
            // Asked again each time, because a manager that is starting can drop the request.
            x.map_window(window).unwrap();
            x.flush().unwrap();
            await_change();
        }
        x.destroy_window(window).unwrap();
        while listed() {
            await_change();
        }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        for child in self.children.iter_mut().rev() {
            if let Some(process) = Process::of(child.id()) {
                process.end(Duration::from_secs(2));
            }
            let _ = child.wait();
        }
    }
}
