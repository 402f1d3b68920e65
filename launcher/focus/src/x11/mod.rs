//! Linux: a filter on Chrome's X requests, and activation through the window manager.

mod desktop;
mod filter;
mod handshake;
mod mapper;
mod relay;
mod requests;
mod seat;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use aus_core::os::platform::display::{self, Display};
use aus_core::os::{env, files};
use desktop::Desktop;
pub use filter::Filter;
pub use seat::Seat;

use crate::FilteredDisplay;

/// The window that has the keyboard.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Front {
    window: u32,
    pid: Option<u32>,
}

impl Front {
    fn of(desktop: &Desktop) -> Option<Self> {
        let window = desktop.active()?;
        Some(Self {
            window,
            pid: desktop.pid(window),
        })
    }

    pub fn pid(self) -> Option<u32> {
        self.pid
    }
}

pub fn front() -> Option<Front> {
    Front::of(&Desktop::open().ok()?)
}

/// Returns whether the request was made: Wayland has no way to make it.
pub fn activate(pid: u32) -> Result<bool> {
    if display::check()? == Display::Wayland {
        return Ok(false);
    }
    let desktop = Desktop::open()?;
    let top = desktop
        .stack()
        .into_iter()
        .rfind(|window| desktop.pid(*window) == Some(pid));
    top.map_or(Ok(false), |window| desktop.activate(window).map(|()| true))
}

pub fn filtered_display(private_dir: &Path) -> Result<FilteredDisplay> {
    if display::check()? == Display::Wayland {
        return Ok(FilteredDisplay {
            env: Vec::new(),
            switches: vec!["--ozone-platform=wayland"],
            _filter: None,
        });
    }
    let real = Desktop::open()?.display;
    let filter = Filter::start(private_dir)?;
    let mut env: Vec<(_, OsString)> = vec![
        (
            "DISPLAY",
            format!(":{}.{}", filter.number, real.screen).into(),
        ),
        ("XAUTHORITY", (&filter.authority).into()),
    ];
    env.extend(ibus_address_file(real.number).map(|file| ("IBUS_ADDRESS_FILE", file.into())));
    if real.is_remote() {
        // The filter is local, so Chrome would offer shared memory to a server on another machine.
        env.push(("QT_X11_NO_MITSHM", "1".into()));
    }
    // On a Wayland desktop Chrome would otherwise go round the filter.
    Ok(FilteredDisplay {
        env,
        switches: vec!["--ozone-platform=x11"],
        _filter: Some(filter),
    })
}

/// An input method finds its daemon by display number, and Chrome is given another number than the desktop's.
fn ibus_address_file(number: u16) -> Option<PathBuf> {
    let config =
        env::path("XDG_CONFIG_HOME").or_else(|| Some(env::path("HOME")?.join(".config")))?;
    let ending = format!("-unix-{number}");
    files::entries(&config.join("ibus/bus"))
        .filter(|file| file.to_string_lossy().ends_with(&ending))
        .max_by_key(|file| file.metadata().and_then(|facts| facts.modified()).ok())
}
