//! Resolves what a command names to exactly one element, or to a frame.

use anyhow::{Result, bail};

use super::Run;
use crate::browser::command::Target;
use crate::browser::launcher::protocol::Request;
use crate::browser::launcher::report::FrameId;
use crate::browser::page::facts::Group;
use crate::browser::page::{Locator, Query, Ref, choose};
use crate::browser::reply::{Event, Refusal};

impl Run<'_> {
    /// For an action: where several match equally well, none is guessed at.
    pub(super) fn resolve(&mut self, target: &Target) -> Result<Ref> {
        self.resolve_with(target, |run, group| {
            bail!(Refusal::ambiguous(group, &run.session.secrets))
        })
    }

    /// For a read, which does no harm: the first of the best, and the reply says so.
    pub(super) fn resolve_first(&mut self, target: &Target) -> Result<Ref> {
        self.resolve_with(target, |run, group| {
            run.report(Event::FirstOf(group.count));
            Ok(())
        })
    }

    /// Keeps selectors and reads to a frame, or else to the main one.
    pub(super) fn enter_frame(&mut self, target: Option<&Target>) -> Result<()> {
        let mut frame: Option<FrameId> = None;
        if let Some(target) = target {
            let element = self.resolve(target)?;
            frame = Some(self.query(Query::FrameOf { element })?);
        }
        self.view.remembered = None;
        self.ask(Request::ScopeTo(frame))
    }

    fn resolve_with(
        &mut self,
        target: &Target,
        if_several: impl FnOnce(&mut Self, &Group) -> Result<()>,
    ) -> Result<Ref> {
        let (locator, index, only_exact) = match target {
            Target::Ref(element) => return Ok(*element),
            Target::Best {
                locator,
                only_exact,
            } => (locator.clone(), None, *only_exact),
            Target::Nth { selector, index } => (
                Locator::Selector {
                    selector: selector.clone(),
                },
                Some(*index),
                false,
            ),
        };
        let no_match = || Refusal::no_match(&locator);
        let groups = self.query(Query::Locate {
            locator: locator.clone(),
            index,
        })?;
        let group = choose::best(groups, only_exact).ok_or_else(no_match)?;
        if group.count > 1 {
            if_several(self, &group)?;
        }
        let node = group.listed.into_iter().next().ok_or_else(no_match)?.node;
        let element = node.element.ok_or_else(no_match)?;
        if self.verb.starts_with("find") {
            self.report(Event::Chose(self.verb, Box::new(node)));
        }
        Ok(element)
    }
}
