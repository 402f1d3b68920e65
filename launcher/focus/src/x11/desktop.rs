//! The suite's own connection to the X server, and what it asks of the window manager there (EWMH).
#![expect(
    clippy::struct_field_names,
    reason = "the fields are named after their atoms"
)]

use anyhow::{Context, Result};
use aus_core::os::env;
use aus_core::os::platform::display::XDisplay;
use aus_core::os::platform::x11;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, CONFIGURE_REQUEST_EVENT, ClientMessageEvent, ConfigWindow,
    ConfigureRequestEvent, ConnectionExt, EventMask, StackMode, Window,
};
use x11rb::rust_connection::RustConnection;

/// Says that a request comes from the person, by way of a pager, so that a window manager does not second-guess it.
const FROM_PAGER: u32 = 2;

x11rb::atom_manager! {
    pub Atoms: AtomsCookie {
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST_STACKING,
        _NET_RESTACK_WINDOW,
        _NET_SUPPORTED,
        _NET_WM_PID,
        _NET_WM_STATE,
        _NET_WM_STATE_FULLSCREEN,
        _NET_WM_STATE_MODAL,
        _NET_WM_USER_TIME,
        _NET_WM_USER_TIME_WINDOW,
    }
}

#[derive(Debug)]
pub struct Desktop {
    pub display: XDisplay,
    pub root: Window,
    pub atoms: Atoms,
    pub connection: RustConnection,
}

impl Desktop {
    pub fn open() -> Result<Self> {
        let name = env::text("DISPLAY").context("DISPLAY is not set")?;
        Self::open_named(&name).with_context(|| {
            format!("Cannot use the X display {name:?}. Check DISPLAY and XAUTHORITY, or set AUS_BROWSER_VISIBLE=0")
        })
    }

    fn open_named(name: &str) -> Result<Self> {
        let (connection, display) = x11::open(name)?;
        let (root, atoms) = (
            connection.setup().roots[display.screen].root,
            Atoms::new(&connection)?.reply()?,
        );
        Ok(Self {
            display,
            root,
            atoms,
            connection,
        })
    }

    pub fn active(&self) -> Option<Window> {
        self.numbers(self.root, self.atoms._NET_ACTIVE_WINDOW)
            .first()
            .copied()
            .filter(|window| *window != x11rb::NONE)
    }

    pub fn pid(&self, window: Window) -> Option<u32> {
        self.numbers(window, self.atoms._NET_WM_PID)
            .first()
            .copied()
    }

    /// The managed windows, from the bottom up.
    pub fn stack(&self) -> Vec<Window> {
        self.numbers(self.root, self.atoms._NET_CLIENT_LIST_STACKING)
    }

    pub fn activate(&self, window: Window) -> Result<()> {
        let request = [FROM_PAGER, x11rb::CURRENT_TIME, 0, 0, 0];
        self.ask(ClientMessageEvent::new(
            32,
            window,
            self.atoms._NET_ACTIVE_WINDOW,
            request,
        ))
    }

    pub fn put_below(&self, window: Window, other: Window) -> Result<()> {
        let (restack, stack_mode) = (self.atoms._NET_RESTACK_WINDOW, StackMode::BELOW);
        if self
            .numbers(self.root, self.atoms._NET_SUPPORTED)
            .contains(&restack)
        {
            return self.ask(ClientMessageEvent::new(
                32,
                window,
                restack,
                [FROM_PAGER, other, stack_mode.into(), 0, 0],
            ));
        }
        // The older way (ICCCM), which is all that xfwm4 knows.
        self.ask(ConfigureRequestEvent {
            response_type: CONFIGURE_REQUEST_EVENT,
            parent: self.root,
            window,
            sibling: other,
            stack_mode,
            value_mask: ConfigWindow::SIBLING | ConfigWindow::STACK_MODE,
            ..ConfigureRequestEvent::default()
        })
    }

    fn ask(&self, event: impl Into<[u8; 32]>) -> Result<()> {
        let to_manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        Ok(self
            .connection
            .send_event(false, self.root, to_manager, event)?
            .check()?)
    }

    /// A property's values; none if it or its window has gone.
    pub fn numbers(&self, window: Window, property: Atom) -> Vec<u32> {
        let read = || {
            let reply = self
                .connection
                .get_property(false, window, property, AtomEnum::ANY, 0, 1 << 16)
                .ok()?
                .reply()
                .ok()?;
            Some(reply.value32()?.collect())
        };
        read().unwrap_or_default()
    }
}
