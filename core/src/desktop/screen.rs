//! The windows of an X display, as their manager stacks them.

use std::cell::Cell;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::Result;
use x11rb::connection::Connection;
use x11rb::cookie::Cookie;
use x11rb::protocol::xproto::{Atom, AtomEnum, ConnectionExt, GetPropertyReply, MapState};
use x11rb::rust_connection::RustConnection;

use super::geometry::Rect;
use crate::os::env;
use crate::os::platform::x11;

const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy)]
pub struct Window {
    pub id: u32,
    pub pid: Option<u32>,
    /// On the screen, with its decoration.
    pub outer: Rect,
    /// The same without its decoration.
    pub inner: Rect,
    pub has_keyboard: bool,
}

#[cfg(test)]
impl Window {
    /// A bare square of 100 pixels at the top of the screen.
    pub fn sample(id: u32, pid: u32, x: f64) -> Self {
        let rect = Rect {
            x,
            y: 0.0,
            width: 100.0,
            height: 100.0,
        };
        Self {
            id,
            pid: Some(pid),
            outer: rect,
            inner: rect,
            has_keyboard: false,
        }
    }
}

/// Keeps its connection from one look to the next, unless that fails.
#[derive(Default)]
pub struct Screen(Cell<Option<Display>>);

impl Screen {
    /// The visible windows, topmost first. None are known where X cannot be asked.
    pub fn windows(&self) -> Vec<Window> {
        if !cfg!(target_os = "linux") || crate::os::env::text("DISPLAY").is_none() {
            return Vec::new();
        }
        // On a thread, because the X library has no deadline.
        let (kept, (answer, answered)) = (self.0.take(), mpsc::channel());
        std::thread::spawn(move || {
            let display = kept.map_or_else(Display::connect, Ok).ok()?;
            answer.send((display.windows().ok()?, display)).ok()
        });
        let Ok((windows, display)) = answered.recv_timeout(PATIENCE) else {
            return Vec::new();
        };
        self.0.set(Some(display));
        windows
    }
}

struct Display {
    x: RustConnection,
    root: u32,
    active: Atom,
    stack: Atom,
    border: Atom,
    pid: Atom,
}

impl Display {
    fn connect() -> Result<Self> {
        let (x, display) = x11::open(&env::text("DISPLAY").unwrap_or_default())?;
        let atom = |name: &str| anyhow::Ok(x.intern_atom(false, name.as_bytes())?.reply()?.atom);
        Ok(Self {
            root: x.setup().roots[display.screen].root,
            active: atom("_NET_ACTIVE_WINDOW")?,
            stack: atom("_NET_CLIENT_LIST_STACKING")?,
            border: atom("_NET_FRAME_EXTENTS")?,
            pid: atom("_NET_WM_PID")?,
            x,
        })
    }

    /// Every question is sent before any answer is awaited, so many windows take no more round trips than one.
    fn windows(&self) -> Result<Vec<Window>> {
        let Self { x, root, .. } = self;
        let property = |window, name| x.get_property(false, window, name, AtomEnum::ANY, 0, 4096);
        let (active, stack) = (property(*root, self.active)?, property(*root, self.stack)?);
        let (active, stack) = (numbers(active)?.first().copied(), numbers(stack)?);
        let ask = |window| {
            let (size, at) = (
                x.get_geometry(window)?,
                x.translate_coordinates(window, *root, 0, 0)?,
            );
            let (border, pid) = (property(window, self.border)?, property(window, self.pid)?);
            let state = x.get_window_attributes(window)?;
            anyhow::Ok(move || {
                let (size, at) = (size.reply()?, at.reply()?);
                let [left, right, top, bottom] = <[u32; 4]>::try_from(numbers(border)?)
                    .unwrap_or_default()
                    .map(f64::from);
                let inner = Rect {
                    x: at.dst_x.into(),
                    y: at.dst_y.into(),
                    width: size.width.into(),
                    height: size.height.into(),
                };
                let outer = Rect {
                    x: inner.x - left,
                    y: inner.y - top,
                    width: inner.width + left + right,
                    height: inner.height + top + bottom,
                };
                let window = Window {
                    id: window,
                    pid: numbers(pid)?.pop(),
                    outer,
                    inner,
                    has_keyboard: active == Some(window),
                };
                anyhow::Ok((state.reply()?.map_state == MapState::VIEWABLE).then_some(window))
            })
        };
        let asked = stack
            .into_iter()
            .rev()
            .map(ask)
            .collect::<Result<Vec<_>>>()?;
        // A window that closes meanwhile gives an error, and is left out.
        Ok(asked
            .into_iter()
            .filter_map(|answer| answer().ok()?)
            .collect())
    }
}

fn numbers(property: Cookie<RustConnection, GetPropertyReply>) -> Result<Vec<u32>> {
    Ok(property.reply()?.value32().into_iter().flatten().collect())
}
