//! The person's keyboard and mouse, as X shows them.

use std::time::{Duration, Instant};

use anyhow::Result;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xinput::{ConnectionExt, Device, EventMask, XIEventMask};

use super::Front;
use super::desktop::Desktop;

/// The buttons that X gives a wheel.
const WHEEL: std::ops::RangeInclusive<u32> = 4..=7;
/// Presses that have waited unread for longer than this are from before anyone was watching.
const STALE: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub struct Seat {
    desktop: Desktop,
    last_click: Option<Instant>,
    last_read: Instant,
}

impl Seat {
    pub fn open() -> Result<Self> {
        let desktop = Desktop::open()?;
        let x = &desktop.connection;
        // From version 2.1, raw events arrive even while a window manager has grabbed the button.
        x.xinput_xi_query_version(2, 1)?.reply()?;
        let presses = EventMask {
            deviceid: Device::ALL_MASTER.into(),
            mask: vec![XIEventMask::RAW_BUTTON_PRESS],
        };
        x.xinput_xi_select_events(desktop.root, &[presses])?
            .check()?;
        Ok(Self {
            desktop,
            last_click: None,
            last_read: Instant::now(),
        })
    }

    pub fn front(&self) -> Option<Front> {
        Front::of(&self.desktop)
    }

    pub fn activate(&self, front: Front) -> Result<()> {
        self.desktop.activate(front.window)
    }

    /// X's clock is not ours, so a press is dated to the call that reads it.
    pub fn last_click(&mut self) -> Option<Instant> {
        let now = Instant::now();
        let is_fresh = now - std::mem::replace(&mut self.last_read, now) < STALE;
        while let Ok(Some(event)) = self.desktop.connection.poll_for_event() {
            if let Event::XinputRawButtonPress(press) = event
                && is_fresh
                && !WHEEL.contains(&press.detail)
            {
                self.last_click = Some(now);
            }
        }
        self.last_click
    }
}
