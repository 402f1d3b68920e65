//! The rule of the filter: which of a client's requests would take the keyboard, and how each is made harmless.
//!
//! Every edit is in place and keeps the request's length and its reply, so the server's answers need no translation.

use std::collections::HashSet;

use x11rb::protocol::xproto::{
    CLIENT_MESSAGE_EVENT, CONFIGURE_WINDOW_REQUEST, CREATE_WINDOW_REQUEST, ConfigWindow,
    DESTROY_WINDOW_REQUEST, GRAB_KEYBOARD_REQUEST, GRAB_SERVER_REQUEST, MAP_WINDOW_REQUEST,
    NO_OPERATION_REQUEST, SEND_EVENT_REQUEST, SET_INPUT_FOCUS_REQUEST, UNGRAB_SERVER_REQUEST,
    Window,
};

use super::desktop::Atoms;

/// The longest request that the rule reads whole, in words: `SendEvent`. The rest of a longer one streams through.
const HEAD: usize = 11;
const REMOVE_STATE: u32 = 0;

enum Edit {
    /// Make it a `NoOperation`.
    Drop,
    /// Give a keyboard grab a time long past, so that the server declines it. It has a reply, so it cannot be dropped.
    Backdate,
    /// Map the decoy instead of this window.
    Divert(Window),
}

/// One connection's requests, after its greeting.
pub struct Requests {
    atoms: Atoms,
    root: Window,
    decoy: Window,
    diverted: Option<Window>,
    top_levels: HashSet<Window>,
    /// While this client holds the server, a question on another connection would never be answered.
    holds_server: bool,
    /// How much of the current request is still to come.
    unseen: usize,
}

impl Requests {
    pub fn new(atoms: Atoms, root: Window, decoy: Window) -> Self {
        Self {
            atoms,
            root,
            decoy,
            diverted: None,
            top_levels: HashSet::new(),
            holds_server: false,
            unseen: 0,
        }
    }

    /// The window whose map request ended the last [`Self::edit`]. The caller must now show it.
    pub fn take_diverted(&mut self) -> Option<Window> {
        self.diverted.take()
    }

    /// Edits the next bytes of the stream, and returns how many are settled: up to an unfinished head, or to the end
    /// of a diverted map request.
    /// Nothing is edited while the person is in Chrome, so that its popups and menus work as they always do.
    pub fn edit(
        &mut self,
        bytes: &mut [u8],
        mut person_is_in_chrome: impl FnMut() -> bool,
    ) -> usize {
        let mut at = 0;
        loop {
            let passed = self.unseen.min(bytes.len() - at);
            (at, self.unseen) = (at + passed, self.unseen - passed);
            let (words, _) = bytes[at..].as_chunks_mut::<4>();
            let Some((header, body_length)) = lengths(words) else {
                return at;
            };
            let Some(head) = words.get_mut(..header + body_length.min(HEAD - 1)) else {
                return at;
            };
            self.unseen = 4 * (header + body_length);
            let opcode = head[0][0];
            let word = |index: usize| head.get(header + index).copied().map(u32::from_le_bytes);
            match self
                .judge(opcode, word)
                .filter(|_| self.holds_server || !person_is_in_chrome())
            {
                Some(Edit::Drop) => head[0][0] = NO_OPERATION_REQUEST,
                Some(Edit::Backdate) => head[header + 1] = 1_u32.to_le_bytes(),
                Some(Edit::Divert(window)) => {
                    head[header] = self.decoy.to_le_bytes();
                    self.diverted = Some(window);
                    self.unseen -= 4 * head.len();
                    return at + 4 * head.len();
                }
                None => {}
            }
        }
    }

    /// `word` reads the body. A request too short for its opcode is left for the server to refuse.
    fn judge(&mut self, opcode: u8, word: impl Fn(usize) -> Option<u32>) -> Option<Edit> {
        match opcode {
            SET_INPUT_FOCUS_REQUEST => return Some(Edit::Drop),
            GRAB_KEYBOARD_REQUEST => return word(1).map(|_| Edit::Backdate),
            MAP_WINDOW_REQUEST if self.top_levels.contains(&word(0)?) && !self.holds_server => {
                return word(0).map(Edit::Divert);
            }
            SEND_EVENT_REQUEST if word(2)? & 0x7f == u32::from(CLIENT_MESSAGE_EVENT) => {
                let (kind, fullscreen) = (word(4)?, self.atoms._NET_WM_STATE_FULLSCREEN);
                let fills_screen = kind == self.atoms._NET_WM_STATE
                    && word(5)? != REMOVE_STATE
                    && [word(6)?, word(7)?].contains(&fullscreen);
                let comes_forward = [
                    self.atoms._NET_ACTIVE_WINDOW,
                    self.atoms._NET_RESTACK_WINDOW,
                ]
                .contains(&kind);
                return (fills_screen || comes_forward).then_some(Edit::Drop);
            }
            CONFIGURE_WINDOW_REQUEST if self.top_levels.contains(&word(0)?) => {
                let changes = word(1)? & 0xffff & !u32::from(ConfigWindow::SIBLING);
                return (changes == u32::from(ConfigWindow::STACK_MODE)).then_some(Edit::Drop);
            }
            CREATE_WINDOW_REQUEST if word(1)? == self.root => {
                self.top_levels.insert(word(0)?);
            }
            DESTROY_WINDOW_REQUEST => drop(self.top_levels.remove(&word(0)?)),
            GRAB_SERVER_REQUEST => self.holds_server = true,
            UNGRAB_SERVER_REQUEST => self.holds_server = false,
            _ => {}
        }
        None
    }
}

/// The words in the next request's header and in its body. A big request has its length in a second header word.
fn lengths(words: &[[u8; 4]]) -> Option<(usize, usize)> {
    match u32::from_le_bytes(*words.first()?) as usize >> 16 {
        0 => Some((
            2,
            (u32::from_le_bytes(*words.get(1)?) as usize).saturating_sub(2),
        )),
        length => Some((1, length - 1)),
    }
}

#[cfg(test)]
#[path = "requests_tests.rs"]
mod tests;
