//! Steps that read the document. The page is asked for little more than the reply can hold.

use std::fmt::Write;

use anyhow::Result;

use super::Run;
use crate::browser::command::{Property, Read, Snapshot, Target, Window};
use crate::browser::page::facts::{
    CheckBox, Checked, Count, ElementStatus, Held, Obstacle, Text, Tree,
};
use crate::browser::page::{Query, Ref};
use crate::browser::reply::excerpt::{self, Passage};
use crate::browser::reply::{Event, Fact, Refusal, credentials, lines};

/// How many pages of plain text are read beyond the one that is wanted, so that a few pages are counted exactly.
/// A snapshot costs more, so the page model reads ahead only where the page is small.
const PAGES_AHEAD: usize = 3;

/// The last lines that were read may be of a node that was cut short, so a page must end this far before them.
const MARGIN: usize = 1000;

/// The most bytes that are read of one text.
const MOST_ROOM: usize = 16 << 20;

/// A long text, with the command that gave it.
pub(super) struct Remembered {
    read: Read,
    grep: Option<String>,
    passage: Passage,
    room: usize,
}

impl Run<'_> {
    pub(super) fn read(&mut self, read: &Read, window: &Window) -> Result<()> {
        let secrets = &self.session.secrets;
        match read {
            Read::Title => self.show(secrets.text(&self.view.page.title), window),
            Read::Url => self.show(credentials::in_urls(&self.view.page.url, secrets), window),
            Read::Count(selector) => {
                let count: Count = self.query(Query::Count {
                    selector: selector.clone(),
                })?;
                self.report(Event::Fact(self.verb, Fact::Count(count.all)));
                Ok(())
            }
            Read::Property(target, property) => self.read_property(target, property, window),
            Read::Snapshot(snapshot) => {
                let within = self.resolve_part(snapshot.within.as_ref())?;
                self.read_long(read, window, |run, room, grep| {
                    run.snapshot(snapshot, within, room, grep)
                })
            }
            Read::Text(target) => {
                let within = self.resolve_part(target.as_ref())?;
                self.read_long(read, window, |run, room, grep| {
                    let Text { text, complete } =
                        run.query(Query::ReadText { within, room, grep })?;
                    Ok(Passage {
                        text: run.session.secrets.text(&text),
                        complete,
                    })
                })
            }
            Read::Html(target) => {
                let within = self.resolve_part(target.as_ref())?;
                self.read_long(read, window, |run, room, _| {
                    let Text { text, complete } = run.query(Query::ReadHtml { within, room })?;
                    Ok(Passage {
                        text: credentials::in_html(&text, &run.session.secrets),
                        complete,
                    })
                })
            }
        }
    }

    pub(super) fn resolve_part(&mut self, target: Option<&Target>) -> Result<Option<Ref>> {
        target.map(|target| self.resolve_first(target)).transpose()
    }

    fn snapshot(
        &mut self,
        &Snapshot {
            controls_only,
            urls,
            deepest,
            ..
        }: &Snapshot,
        within: Option<Ref>,
        room: usize,
        grep: Option<Vec<String>>,
    ) -> Result<Passage> {
        let Tree { nodes, complete } = self.query(Query::Snapshot {
            within,
            room,
            controls_only,
            urls,
            grep,
        })?;
        Ok(Passage {
            text: lines::tree(&nodes, deepest, &self.session.secrets),
            complete,
        })
    }

    /// `fetch` reads about so many bytes, of only the parts that may hold one of some texts if it is given any.
    fn read_long(
        &mut self,
        read: &Read,
        window: &Window,
        mut fetch: impl FnMut(&mut Self, usize, Option<Vec<String>>) -> Result<Passage>,
    ) -> Result<()> {
        let size = excerpt::page_size(self.call.policy.reply_bytes);
        let needed = size.saturating_mul(window.page).saturating_add(MARGIN);
        let ahead = if matches!(read, Read::Snapshot(_)) {
            MARGIN
        } else {
            size * PAGES_AHEAD
        };
        let is_enough = |passage: &Passage, room| {
            passage.complete || passage.text.len() > needed || room == MOST_ROOM
        };
        let is_same =
            |it: &Remembered| it.read == *read && it.grep == window.grep && window.page > 1;
        let grep = window.grep.as_deref();
        let mut alternatives =
            grep.map(|needle| needle.split('|').map(str::to_owned).collect::<Vec<_>>());

        let remembered = self.view.remembered.take().filter(is_same);
        let (mut passage, mut room) =
            remembered.map_or((None, 0), |it| (Some(it.passage), it.room));
        let passage = loop {
            if let Some(passage) = passage.take_if(|passage| is_enough(passage, room)) {
                break passage;
            }
            room = needed.saturating_add(ahead).max(room * 4).min(MOST_ROOM);
            let found = fetch(self, room, alternatives.clone())?.narrowed(grep);
            // The page can look only for words. An expression has to be tried on every line.
            if alternatives.is_some()
                && found.complete
                && grep.is_some_and(|it| is_expression(it, &found.text))
            {
                (alternatives, room) = (None, MOST_ROOM / 4);
            } else {
                passage = Some(found);
            }
        };
        let page = excerpt::page(self.verb, &passage, window, size);
        if passage.text.len() > size {
            self.view.remembered = Some(Remembered {
                read: read.clone(),
                grep: window.grep.clone(),
                passage,
                room,
            });
        }
        self.report(page?);
        Ok(())
    }

    fn read_property(
        &mut self,
        target: &Target,
        property: &Property,
        window: &Window,
    ) -> Result<()> {
        let element = match self.resolve_first(target) {
            Err(error)
                if *property == Property::Visible
                    && matches!(error.downcast_ref(), Some(Refusal::NoMatch(_))) =>
            {
                self.report(Event::Fact(self.verb, Fact::Truth(false)));
                return Ok(());
            }
            element => element?,
        };
        let fact = match property {
            Property::Value => {
                let held: Held = self.query(Query::ReadField { element })?;
                return self.show(self.masked(&held), window);
            }
            Property::Attribute(name) => {
                let value: Option<String> = self.query(Query::ReadAttribute {
                    element,
                    name: name.clone(),
                })?;
                let value = credentials::in_attribute(
                    name,
                    &value.unwrap_or_default(),
                    &self.session.secrets,
                );
                return self.show(value, window);
            }
            Property::Styles => {
                let styles: Vec<(String, String)> = self.query(Query::ReadStyles { element })?;
                let mut text = String::new();
                for (property, value) in styles {
                    let _ = writeln!(text, "{property}: {value}");
                }
                return self.show(self.session.secrets.text(&text), window);
            }
            Property::Bounds => Fact::Bounds(self.query(Query::ReadBounds { element })?),
            Property::Visible => {
                Fact::Truth(self.status(element)?.is_some_and(|status| status.visible))
            }
            Property::Enabled => Fact::Truth(
                self.query::<ElementStatus>(Query::ReadStatus { element })?
                    .enabled,
            ),
            Property::Checked => Fact::Truth(
                self.query::<CheckBox>(Query::ReadBox { element })?.state == Checked::True,
            ),
        };
        self.report(Event::Fact(self.verb, fact));
        Ok(())
    }

    /// `None` if the element has gone.
    pub(super) fn status(&mut self, element: Ref) -> Result<Option<ElementStatus>> {
        match self.try_query(Query::ReadStatus { element })? {
            Ok(status) => Ok(Some(status)),
            Err(Obstacle::Stale) => Ok(None),
            Err(obstacle) => Err(self.refusal(obstacle)),
        }
    }

    /// Reports the wanted part of a text that is whole and masked.
    pub(super) fn show(&mut self, text: String, window: &Window) -> Result<()> {
        let passage = Passage::whole(text).narrowed(window.grep.as_deref());
        let size = excerpt::page_size(self.call.policy.reply_bytes);
        self.report(excerpt::page(self.verb, &passage, window, size)?);
        Ok(())
    }
}

/// Whether a needle must be an expression: it has an expression's marks, and what was found does not hold it as text.
fn is_expression(needle: &str, found: &str) -> bool {
    needle.contains(|c| r".*+?()[]{}^$\".contains(c))
        && !found.to_lowercase().contains(&needle.to_lowercase())
}
