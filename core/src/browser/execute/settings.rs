//! Steps that change what the page runs on: its screen, its network and what it has stored.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Run;
use super::observe::Cause;
use crate::browser::command::{DOWNLOADS, Setting};
use crate::browser::daemon::Action;
use crate::browser::daemon::answers::Device;
use crate::browser::launcher::protocol::{self, Request};
use crate::browser::reply::{Event, Refusal};

impl Run<'_> {
    pub(super) fn set(&mut self, setting: &Setting) -> Result<()> {
        match setting {
            Setting::Viewport { width, height } => {
                self.ask::<()>(Request::EmulateTouch(false))?;
                self.go(&Action::SetViewport {
                    width: *width,
                    height: *height,
                })
            }
            Setting::Device(name) => self.emulate(name),
            Setting::ColorScheme(scheme) => self.go(&Action::SetColorScheme(*scheme)),
            Setting::Offline(offline) => self.go(&Action::SetOffline(*offline)),
            Setting::Route(route) => self.go(&Action::Route(route)),
            Setting::Unroute(pattern) => self.go(&Action::Unroute(pattern.as_deref())),
            Setting::Cookie(cookie) => self.go(&Action::SetCookie(cookie)),
            Setting::ClearCookies => self.go(&Action::ClearCookies),
            Setting::Storage { area, key, value } => self.go(&Action::SetStorage {
                area: *area,
                key,
                value,
            }),
            Setting::ClearStorage(area) => self.go(&Action::ClearStorage(*area)),
            Setting::LoadState(name) => self.go(&Action::LoadState(&self.state_file(name)?)),
        }
    }

    fn emulate(&mut self, name: &str) -> Result<()> {
        self.turn_daemon()?;
        self.arm(protocol::ActionKind::Browser)?;
        let device: Device = serde_json::from_value(self.send(&Action::SetDevice(name))?)?;
        self.ask::<()>(Request::EmulateTouch(device.mobile))?;
        self.report(Event::Emulating(device));
        self.observe(self.settle(), Cause::Expected).map(drop)
    }

    fn state_file(&self, name: &Path) -> Result<PathBuf> {
        let saved = self
            .call
            .task
            .folder(self.call.home)
            .join(DOWNLOADS)
            .join(name);
        let path = if saved.exists() {
            saved
        } else {
            self.call.project.join(name)
        };
        ensure!(
            path.is_file(),
            Refusal::NotAFile(path.to_string_lossy().into_owned())
        );
        Ok(path)
    }
}
