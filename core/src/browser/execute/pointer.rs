//! Clicks, hovers, drags and the wheel.

use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::Run;
use super::observe::Cause;
use crate::browser::daemon::{Action, Button};
use crate::browser::launcher::protocol::Request;
use crate::browser::page::facts::{ClickEffect, Obstacle, Point, Press, ScrollPosition, Wheel};
use crate::browser::page::{Direction, Node, Purpose, Query, Ref};
use crate::browser::reply::{Event, Refusal};
use crate::os::budget::Budget;
use crate::os::channel;

/// A press that would miss is kept from the page, so it can be aimed again.
const MOST_AIMS: usize = 3;

/// How long a cover that may be a loading screen gets to go away.
const VEIL_PATIENCE: Duration = Duration::from_millis(1500);
const BETWEEN_AIMS: Duration = Duration::from_millis(50);

/// How far the pointer goes before a drag is sure to have begun, in pixels.
const DRAG_START: [f64; 2] = [6.0, 12.0];
/// A sortable list follows the pointer through the places between.
const DRAG_STEPS: u8 = 12;

impl Run<'_> {
    /// `count` is 2 for a double click.
    pub(super) fn click(&mut self, element: Ref, button: Button, count: u8) -> Result<()> {
        let effect = self.query(Query::ClickEffect { element })?;
        let is_in_list = matches!(effect, ClickEffect::ListItem);
        let release = match effect {
            ClickEffect::Mail { address } if button != Button::Right => {
                bail!(Refusal::Mail(self.session.secrets.text(&address)))
            }
            // The system's list would take the person's keyboard.
            ClickEffect::DropDown {
                list,
                option: Some(option),
            } => {
                return self.query_as_input(
                    list,
                    Query::Choose {
                        element: list,
                        indexes: vec![option],
                    },
                );
            }
            ClickEffect::DropDown { list, option: None } => {
                self.query_as_input(list, Query::Focus { element: list })?;
                self.report(Event::DropDownFocused);
                return Ok(());
            }
            ClickEffect::ColourPicker => bail!(Refusal::ColourPicker),
            ClickEffect::Frame => bail!(Refusal::WholeFrame),
            // Chrome activates itself for a tab that opens in front.
            ClickEffect::NewTab if (button, count) == (Button::Left, 1) => {
                Action::ReleaseForBackgroundTab
            }
            _ => Action::ReleaseMouse { button, count: 1 },
        };
        // A middle click opens its tab in the background.
        let cause = if button == Button::Middle {
            Cause::Expected
        } else {
            Cause::Press
        };
        let given = self.give(Some(element), cause, |run| {
            // A list that opened under the resting pointer takes its next move, to anywhere, for a hover there.
            if let Some(Point { x, y }) = run.view.pointer.filter(|_| is_in_list) {
                run.point_to(Point { x: x + 1.0, y })?;
            }
            run.click_ending_with(element, button, count, &release)
        })?;
        ensure!(given.effect.press != Some(Press::Slipped), Refusal::Slipped);
        Ok(())
    }

    /// The input of a click, for a step that is being watched.
    pub(super) fn click_on(&mut self, element: Ref, button: Button, count: u8) -> Result<()> {
        self.click_ending_with(
            element,
            button,
            count,
            &Action::ReleaseMouse { button, count: 1 },
        )
    }

    /// `release` ends the first press.
    fn click_ending_with(
        &mut self,
        element: Ref,
        button: Button,
        count: u8,
        release: &Action,
    ) -> Result<()> {
        for _ in 0..MOST_AIMS {
            self.point_at(element, Purpose::Press)?;
            self.press_and_release(button, 1, release)?;
            if self.has_landed()? {
                return (2..=count).try_for_each(|count| {
                    self.press_and_release(button, count, &Action::ReleaseMouse { button, count })
                });
            }
        }
        bail!(Refusal::KeptMissing)
    }

    /// The release is sent even if a dialog holds up the press, so that the daemon does not keep the button down.
    fn press_and_release(&mut self, button: Button, count: u8, release: &Action) -> Result<()> {
        let pressed = self.send_last(&Action::PressMouse { button, count });
        let released = self.send(release);
        pressed.and(released.map(drop))
    }

    fn has_landed(&mut self) -> Result<bool> {
        let press: Option<Press> = self.ask(Request::Pressed)?;
        let has_landed = press.ok_or(Refusal::PressUnseen)? != Press::Missed;
        self.has_acted = has_landed;
        Ok(has_landed)
    }

    fn point_at(&mut self, element: Ref, purpose: Purpose) -> Result<Point> {
        let patience = Budget::of(VEIL_PATIENCE);
        let point = loop {
            match self.try_query(Query::Aim { element, purpose })? {
                Ok(point) => break point,
                Err(Obstacle::Covered { by }) if is_veil(&by) && patience.check().is_ok() => {
                    self.budget
                        .pause(BETWEEN_AIMS)
                        .map_err(channel::Error::from)?;
                }
                Err(obstacle) => return Err(self.refusal(obstacle)),
            }
        };
        self.point_to(point)?;
        Ok(point)
    }

    fn point_to(&mut self, point: Point) -> Result<()> {
        self.view.pointer = Some(point);
        self.send(&Action::MoveMouse(point)).map(drop)
    }

    pub(super) fn hover(&mut self, element: Ref) -> Result<()> {
        self.give(Some(element), Cause::Entry, |run| {
            run.point_at(element, Purpose::Hover)
        })
        .map(drop)
    }

    pub(super) fn move_mouse(&mut self, point: Point) -> Result<()> {
        let (width, height) = self.view.page.viewport;
        let is_inside = (0.0..f64::from(width)).contains(&point.x)
            && (0.0..f64::from(height)).contains(&point.y);
        ensure!(is_inside, Refusal::OutsideViewport(width, height));
        self.give(None, Cause::Entry, |run| run.point_to(point))
            .map(drop)
    }

    pub(super) fn drag(&mut self, source: Ref, target: Ref) -> Result<()> {
        let release = Action::ReleaseMouse {
            button: Button::Left,
            count: 1,
        };
        let steps = |run: &mut Self| {
            // Nothing is picked up that could not be put down.
            let toward = run.query(Query::Aim {
                element: target,
                purpose: Purpose::Drop,
            })?;
            for _ in 0..MOST_AIMS {
                let start = run.point_at(source, Purpose::Press)?;
                run.send(&Action::PressMouse {
                    button: Button::Left,
                    count: 1,
                })?;
                let has_landed = run.has_landed();
                run.has_acted = false;
                if matches!(has_landed, Ok(true)) {
                    let carried = run.carry(start, toward, target);
                    run.has_acted = carried.is_ok();
                    return carried.and(run.send(&release).map(drop));
                }
                run.send(&release)?;
                has_landed?;
            }
            bail!(Refusal::KeptMissing)
        };
        let given = self.give(Some(source), Cause::Press, steps)?;
        ensure!(
            given.effect.press != Some(Press::Dragging),
            Refusal::DropRefused
        );
        Ok(())
    }

    /// Moves the pressed pointer to the target, which is aimed at only once the drag has begun, since that may scroll.
    fn carry(&mut self, start: Point, toward: Point, target: Ref) -> Result<()> {
        let mut from = start;
        for distance in DRAG_START {
            from = step_toward(start, toward, distance);
            self.point_to(from)?;
        }
        let end: Point = self.query(Query::Aim {
            element: target,
            purpose: Purpose::Drop,
        })?;
        for step in 1..=DRAG_STEPS {
            let part = f64::from(step) / f64::from(DRAG_STEPS);
            self.point_to(Point {
                x: from.x + (end.x - from.x) * part,
                y: from.y + (end.y - from.y) * part,
            })?;
        }
        // A list gives way only once the pointer is past the middle of an item.
        self.point_to(step_toward(end, from, -3.0))
    }

    pub(super) fn scroll(
        &mut self,
        within: Option<Ref>,
        direction: Direction,
        amount: i32,
    ) -> Result<()> {
        let (right, down) = match direction {
            Direction::Up => (0, amount.saturating_neg()),
            Direction::Down => (0, amount),
            Direction::Left => (amount.saturating_neg(), 0),
            Direction::Right => (amount, 0),
        };
        let steps = |run: &mut Self| {
            let Wheel { point, position } = run.query(Query::WheelPoint { within, direction })?;
            run.view.pointer = Some(point);
            run.send_last(&Action::Wheel {
                at: point,
                right,
                down,
            })?;
            let after: Option<ScrollPosition> = run.query(Query::ScrollPosition { direction })?;
            Ok(Event::Scrolled {
                direction,
                position: after.or(position),
                has_moved: after.is_some(),
            })
        };
        let given = self.give(within, Cause::Entry, steps)?;
        self.events.splice(..0, given.result);
        Ok(())
    }

    /// Where the pointer is, or else in the middle of the viewport.
    pub(super) fn turn_wheel(&mut self, right: i32, down: i32) -> Result<()> {
        let (width, height) = self.view.page.viewport;
        let middle = Point {
            x: f64::from(width) / 2.0,
            y: f64::from(height) / 2.0,
        };
        let at = self.view.pointer.unwrap_or(middle);
        let steps = |run: &mut Self| {
            run.send_last(&Action::Wheel { at, right, down })?;
            // It answers when the scrolling is over.
            run.query::<Option<ScrollPosition>>(Query::ScrollPosition {
                direction: Direction::Down,
            })
        };
        self.give(None, Cause::Entry, steps).map(drop)
    }
}

/// A dialog or a control stays until it is dealt with. Anything else may go by itself.
fn is_veil(cover: &Node) -> bool {
    matches!(
        cover.role.as_str(),
        "generic" | "progressbar" | "status" | "alert" | "image"
    )
}

/// The point `distance` pixels from `from`, on the way to `to`.
fn step_toward(from: Point, to: Point, distance: f64) -> Point {
    let angle = (to.y - from.y).atan2(to.x - from.x);
    Point {
        x: from.x + distance * angle.cos(),
        y: from.y + distance * angle.sin(),
    }
}
