//! The frame round every input: it is watched, given once, and waited for.

use anyhow::{Result, bail};

use super::Run;
use super::observe::{Cause, InputResult};
use crate::browser::command::{Act, Input, Target};
use crate::browser::daemon::{self, Button};
use crate::browser::launcher::protocol::{ActionKind, Next, Request};
use crate::browser::launcher::report::Health;
use crate::browser::page::{Query, Ref};
use crate::browser::reply::Refusal;
use crate::os::channel;

/// What an input's own steps gave, unless a dialog or a navigation that it caused cut them short.
pub(super) struct Given<T> {
    pub result: Option<T>,
    pub effect: InputResult,
}

impl Run<'_> {
    pub(super) fn act(&mut self, target: &Target, act: &Act) -> Result<()> {
        let element = self.resolve(target)?;
        match act {
            Act::Click(button) => self.click(element, *button, 1),
            Act::DoubleClick => self.click(element, Button::Left, 2),
            Act::Hover => self.hover(element),
            Act::Focus => self.query_as_input(element, Query::Focus { element }),
            Act::ScrollIntoView => self.query_as_input(element, Query::ScrollIntoView { element }),
            Act::Scroll(direction, amount) => self.scroll(Some(element), *direction, *amount),
            Act::DragTo(other) => {
                let other = self.resolve(other)?;
                self.drag(element, other)
            }
            Act::Check(wanted) => self.check(element, *wanted),
            Act::Fill(text) => self.fill(element, text),
            Act::Type(text) => self.type_into(element, text),
            Act::Select(options) => self.select(element, options),
            Act::Upload(files) => self.upload(element, files),
            Act::Download(to) => self.download(element, to.as_ref()),
        }
    }

    pub(super) fn input(&mut self, input: &Input) -> Result<()> {
        match *input {
            Input::Press(ref chord) => self.press_key(chord),
            Input::Type(ref text) => self
                .give(None, Cause::Entry, |run| run.type_keys(text))
                .map(drop),
            Input::InsertText(ref text) => {
                self.give_one(Cause::Entry, &daemon::Action::InsertText(text))
            }
            Input::Scroll(direction, amount) => self.scroll(None, direction, amount),
            Input::MoveMouse(point) => self.move_mouse(point),
            Input::PressMouse(button) => self.give_one(
                Cause::Press,
                &daemon::Action::PressMouse { button, count: 1 },
            ),
            Input::ReleaseMouse(button) => self.give_one(
                Cause::Press,
                &daemon::Action::ReleaseMouse { button, count: 1 },
            ),
            Input::Wheel { right, down } => self.turn_wheel(right, down),
        }
    }

    /// Runs `steps`, which give the page its input, and waits for what that causes.
    pub(super) fn give<T>(
        &mut self,
        element: Option<Ref>,
        cause: Cause,
        steps: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Given<T>> {
        let document = self.view.page.document;
        let watch = self.watch.as_ref().map(|watch| watch.number);
        self.turn_daemon()?;
        if !self.arm(ActionKind::Input {
            document,
            element,
            watch,
        })? {
            self.observe(Request::Look(Next::Anything), Cause::Nothing)?;
            bail!(Refusal::UnseenPage);
        }
        self.has_acted = false;
        let result = match steps(self) {
            Err(error) if error.is::<channel::Error>() => return Err(error),
            result => result,
        };
        let effect = self.observe(self.settle(), cause)?;
        let was_cut_short = self.view.dialog.is_some()
            || self.view.current.is_none()
            || self.view.page.document != document;
        match result {
            Ok(value) => Ok(Given {
                result: Some(value),
                effect,
            }),
            Err(_) if was_cut_short && (self.has_acted || effect.has_filled) => Ok(Given {
                result: None,
                effect,
            }),
            Err(error) if was_cut_short && !error.is::<Refusal>() => {
                Err(Refusal::Interrupted.into())
            }
            Err(error) => Err(error),
        }
    }

    pub(super) fn give_one(&mut self, cause: Cause, action: &daemon::Action) -> Result<()> {
        self.give(None, cause, |run| run.send_last(action))
            .map(drop)
    }

    /// Sends the input that does a step's work. Whatever interrupts the step from here on is its effect.
    pub(super) fn send_last(&mut self, action: &daemon::Action) -> Result<()> {
        self.has_acted = true;
        self.send(action).map(drop)
    }

    /// An input that the page model gives by itself.
    pub(super) fn query_as_input(&mut self, element: Ref, query: Query) -> Result<()> {
        let steps = |run: &mut Self| {
            run.has_acted = true;
            run.query::<()>(query)
        };
        self.give(Some(element), Cause::Expected, steps).map(drop)
    }

    /// Tells the launcher that an action follows. Returns false if the document that it is for has gone.
    pub(super) fn arm(&mut self, action: ActionKind) -> Result<bool> {
        self.view.remembered = None;
        if !matches!(action, ActionKind::Resume) {
            self.view.downloaded.clear();
            self.view.has_lost_download = false;
        }
        if let Some(watch) = &mut self.watch {
            watch.has_begun = true;
        }
        self.ask(Request::Arm(action))
    }

    /// Reads back what an input left in an element. `None` if the element has gone, or the page cannot be asked.
    pub(super) fn read_back<T: serde::de::DeserializeOwned>(
        &mut self,
        query: Query,
    ) -> Result<Option<T>> {
        if !self.page_answers() {
            return Ok(None);
        }
        Ok(self.try_query(query)?.ok())
    }

    pub(super) fn page_answers(&self) -> bool {
        self.view.current.is_some()
            && self.view.dialog.is_none()
            && self.view.page.health == Health::Responding
    }
}
