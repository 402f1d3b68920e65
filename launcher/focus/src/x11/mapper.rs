//! Shows a new Chrome window unfocused and behind the person's, in Chrome's stead.
//!
//! That takes several requests, and adding any to Chrome's connection would shift its sequence numbers. So Chrome's
//! `MapWindow` is aimed at a decoy. When the decoy appears, the server has done all that Chrome asked before it, and
//! the real window is mapped from the suite's own connection.

use std::os::fd::AsFd;

use anyhow::Result;
use aus_core::os::budget::Budget;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ConnectionExt, CreateWindowAux, EventMask, PropMode, Window, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

use super::desktop::Desktop;

pub struct WindowMapper<'a> {
    desktop: &'a Desktop,
    pub decoy: Window,
}

impl<'a> WindowMapper<'a> {
    pub fn new(desktop: &'a Desktop) -> Result<Self> {
        let x = &desktop.connection;
        let decoy = x.generate_id()?;
        let unmanaged = CreateWindowAux::new()
            .override_redirect(1)
            .event_mask(EventMask::STRUCTURE_NOTIFY);
        x.create_window(
            0,
            decoy,
            desktop.root,
            -9,
            -9,
            1,
            1,
            0,
            WindowClass::INPUT_ONLY,
            0,
            &unmanaged,
        )?
        .check()?;
        Ok(Self { desktop, decoy })
    }

    /// Returns once the server has the window's map request, so that Chrome's later requests follow it.
    pub fn show(&self, window: Window) -> Result<()> {
        let (x, atoms) = (&self.desktop.connection, self.desktop.atoms);
        self.await_decoy()?;
        x.unmap_window(self.decoy)?;
        // A user time of zero asks not to be focused. GTK's dialogs keep theirs on a second window.
        for holder in self
            .desktop
            .numbers(window, atoms._NET_WM_USER_TIME_WINDOW)
            .into_iter()
            .chain([window])
        {
            x.change_property32(
                PropMode::REPLACE,
                holder,
                atoms._NET_WM_USER_TIME,
                AtomEnum::CARDINAL,
                &[0],
            )?;
        }
        // xfwm4 focuses a modal dialog whatever its user time says.
        let mut state = self.desktop.numbers(window, atoms._NET_WM_STATE);
        if state.contains(&atoms._NET_WM_STATE_MODAL) {
            state.retain(|atom| *atom != atoms._NET_WM_STATE_MODAL);
            x.change_property32(
                PropMode::REPLACE,
                window,
                atoms._NET_WM_STATE,
                AtomEnum::ATOM,
                &state,
            )?;
        }
        let persons = self.desktop.active();
        x.map_window(window)?;
        match persons {
            Some(persons) => self.desktop.put_below(window, persons),
            None => Ok(x.sync()?),
        }
    }

    fn await_decoy(&self) -> Result<()> {
        let (x, budget) = (&self.desktop.connection, Budget::seconds(5));
        loop {
            match x.poll_for_event()? {
                Some(Event::MapNotify(_)) => return Ok(()),
                None if budget.readable(x.stream().as_fd()).is_err() => return Ok(()),
                _ => {}
            }
        }
    }
}
