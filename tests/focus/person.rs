//! A person at work in a window of their own, who notices each loss of focus and each key that does not arrive.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use aus_rig::{Display, eventually};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ConnectionExt, CreateWindowAux, EventMask, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

const WORD: &str = "keyboard";

#[derive(Debug, Default, Clone, Copy)]
pub struct Tally {
    pub focus_losses: usize,
    pub typed: usize,
    pub arrived: usize,
}

pub struct Person<'a> {
    display: &'a Display,
    x: RustConnection,
    pub window: Window,
    tally: Mutex<Tally>,
}

impl<'a> Person<'a> {
    /// Opens a window that is `width` wide and as high as the screen, and gives it the keyboard.
    pub fn sit_down(display: &'a Display, width: u16) -> Self {
        let x = display.connect();
        let (screen, window) = (&x.setup().roots[0], x.generate_id().unwrap());
        let looks = CreateWindowAux::new()
            .background_pixel(0)
            .event_mask(EventMask::KEY_PRESS | EventMask::FOCUS_CHANGE);
        let (root, height) = (screen.root, screen.height_in_pixels);
        x.create_window(
            0,
            window,
            root,
            0,
            0,
            width,
            height,
            0,
            WindowClass::INPUT_OUTPUT,
            0,
            &looks,
        )
        .unwrap();
        x.map_window(window).unwrap().check().unwrap();
        let person = Self {
            display,
            x,
            window,
            tally: Mutex::default(),
        };
        eventually("the person's window has the keyboard", || {
            person.has_keyboard()
        });
        person
    }

    /// Switches back to their window without the mouse.
    pub fn take_keyboard(&self) {
        self.display.wmctrl(&["-ia", &self.window.to_string()]);
        eventually("the person is back", || self.has_keyboard());
    }

    #[track_caller]
    pub fn wait_for_loss_and_return(&self) {
        eventually("the keyboard is taken", || self.tally().focus_losses > 0);
        eventually("the keyboard is back", || self.has_keyboard());
    }

    pub fn has_keyboard(&self) -> bool {
        self.x.get_input_focus().unwrap().reply().unwrap().focus == self.window
            && self.active() == self.window
    }

    pub fn active(&self) -> Window {
        self.numbers(self.x.setup().roots[0].root, "_NET_ACTIVE_WINDOW")
            .first()
            .copied()
            .unwrap_or_default()
    }

    /// The windows that belong to a program, from the bottom up: the person's, and Chrome's with their titles.
    pub fn stack(&self) -> Vec<(Window, String)> {
        let title = |window| {
            let reply = self
                .x
                .get_property(
                    false,
                    window,
                    self.atom("_NET_WM_NAME"),
                    AtomEnum::ANY,
                    0,
                    99,
                )
                .unwrap()
                .reply();
            String::from_utf8_lossy(&reply.map(|reply| reply.value).unwrap_or_default())
                .into_owned()
        };
        let windows = self
            .numbers(self.x.setup().roots[0].root, "_NET_CLIENT_LIST_STACKING")
            .into_iter();
        windows
            .map(|window| (window, title(window)))
            .filter(|(id, name)| *id == self.window || name.contains("Chrom"))
            .collect()
    }

    /// Waits for the Chrome window whose selected tab has this title.
    #[track_caller]
    pub fn sees(&self, title: &str) -> Window {
        let find = || {
            Some(
                self.stack()
                    .into_iter()
                    .find(|(_, name)| name.starts_with(title))?
                    .0,
            )
        };
        aus_rig::eventually_some(&format!("a window shows {title}"), find)
    }

    /// Types without a pause for as long as `work` takes.
    pub fn types_during(&self, work: impl FnOnce()) -> Tally {
        struct Stop<'a>(&'a AtomicBool);
        impl Drop for Stop<'_> {
            fn drop(&mut self) {
                self.0.store(true, Ordering::Relaxed);
            }
        }
        self.tally();
        *self.tally.lock().unwrap() = Tally::default();
        let stopped = AtomicBool::new(false);
        let typed = std::thread::scope(|scope| {
            let typist = scope.spawn(|| {
                let words = std::iter::repeat_with(|| {
                    self.display.xdotool(&["type", "--delay", "20", WORD])
                });
                (words
                    .take_while(|_| !stopped.load(Ordering::Relaxed))
                    .count()
                    + 1)
                    * WORD.len()
            });
            let stop = Stop(&stopped);
            work();
            drop(stop);
            typist.join().unwrap()
        });
        Tally {
            typed,
            ..self.tally()
        }
    }

    /// What has happened to the window since typing last began.
    fn tally(&self) -> Tally {
        self.x.sync().unwrap();
        let mut tally = self.tally.lock().unwrap();
        while let Some(event) = self.x.poll_for_event().unwrap() {
            tally.arrived += usize::from(matches!(event, Event::KeyPress(_)));
            tally.focus_losses += usize::from(matches!(event, Event::FocusOut(_)));
        }
        *tally
    }

    fn atom(&self, name: &str) -> u32 {
        self.x
            .intern_atom(false, name.as_bytes())
            .unwrap()
            .reply()
            .unwrap()
            .atom
    }

    fn numbers(&self, window: Window, property: &str) -> Vec<u32> {
        let reply = self
            .x
            .get_property(false, window, self.atom(property), AtomEnum::ANY, 0, 99)
            .unwrap()
            .reply()
            .unwrap();
        reply.value32().into_iter().flatten().collect()
    }
}
