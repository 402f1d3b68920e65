//! The windows of an X display, as their manager stacks them.

use std::sync::mpsc;
use std::time::Duration;

use anyhow::Result;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, MapState};

use super::tree::Rect;

const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy)]
pub struct Window {
    pub pid: Option<u32>,
    /// On the screen, with its decoration.
    pub rect: Rect,
    pub has_keyboard: bool,
}

/// The visible windows, topmost first. None are known where X cannot be asked.
pub fn windows() -> Vec<Window> {
    if !cfg!(target_os = "linux") || crate::env::text("DISPLAY").is_none() {
        return Vec::new();
    }
    // On a thread, because the X library has no deadline.
    let (answer, answered) = mpsc::channel();
    std::thread::spawn(move || answer.send(ask().unwrap_or_default()));
    answered.recv_timeout(PATIENCE).unwrap_or_default()
}

fn ask() -> Result<Vec<Window>> {
    let (x, screen) = x11rb::connect(None)?;
    let root = x.setup().roots[screen].root;
    let names = ["_NET_ACTIVE_WINDOW", "_NET_CLIENT_LIST_STACKING", "_NET_FRAME_EXTENTS", "_NET_WM_PID"];
    let asked = names.map(|name| x.intern_atom(false, name.as_bytes()));
    let [active, stack, border, pid] = asked.map(|atom| anyhow::Ok(atom?.reply()?.atom));
    let (active, stack, border, pid) = (active?, stack?, border?, pid?);
    let numbers = |window, name| -> Result<Vec<u32>> {
        let property = x.get_property(false, window, name, AtomEnum::ANY, 0, 4096)?.reply()?;
        Ok(property.value32().into_iter().flatten().collect())
    };
    let active = numbers(root, active)?;
    let describe = |window| -> Result<Option<Window>> {
        let (size, at) = (x.get_geometry(window)?, x.translate_coordinates(window, root, 0, 0)?);
        let visible = x.get_window_attributes(window)?.reply()?.map_state == MapState::VIEWABLE;
        let (size, at) = (size.reply()?, at.reply()?);
        let border: [u32; 4] = numbers(window, border)?.try_into().unwrap_or_default();
        let [left, right, top, bottom] = border.map(f64::from);
        let rect = Rect {
            x: f64::from(at.dst_x) - left,
            y: f64::from(at.dst_y) - top,
            width: f64::from(size.width) + left + right,
            height: f64::from(size.height) + top + bottom,
        };
        let pid = numbers(window, pid)?.pop();
        Ok(visible.then_some(Window { pid, rect, has_keyboard: active.first() == Some(&window) }))
    };
    // A window that closes meanwhile gives an error, and is left out.
    let stack = numbers(root, stack)?;
    Ok(stack.into_iter().rev().filter_map(|window| describe(window).ok()?).collect())
}
