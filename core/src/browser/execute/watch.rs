//! What the actions that end a call have changed in the page.

use super::Run;
use crate::browser::launcher::PROMPTLY;
use crate::browser::page::facts::{Change, ChangedNode, Changes};
use crate::browser::page::{Query, Ref};
use crate::browser::reply::Event;

/// The actions that end a call, whose changes the reply is to show.
pub(super) struct Watch {
    pub number: u64,
    /// Whether any of them got as far as the page.
    pub has_begun: bool,
    /// The fields that they set, each with the value or state that it got. The model need not be told those.
    entered: Vec<(Ref, String)>,
}

impl Run<'_> {
    /// The answer to a dialog goes on with the watch of the action that opened it.
    pub(super) fn begin_watch(&mut self) {
        if self.watch.is_none() {
            self.session.watches += 1;
            let number = self.view.held_watch.take().unwrap_or(self.session.watches);
            self.watch = Some(Watch {
                number,
                has_begun: false,
                entered: Vec::new(),
            });
        }
    }

    /// Notes what a step has put into a field, as a snapshot would show it.
    pub(super) fn note_entered(&mut self, element: Ref, shown: &str) {
        if let Some(watch) = &mut self.watch {
            watch.entered.push((element, shown.to_owned()));
        }
    }

    /// After a failure, only a change is news.
    pub(super) fn report_changes(&mut self, has_failed: bool) {
        let Some(watch) = self.watch.take() else {
            return;
        };
        if self.view.dialog.is_some() {
            self.view.held_watch = Some(watch.number);
        }
        if !(watch.has_begun && self.has_seen && self.page_answers()) {
            return;
        }
        self.budget = self.budget.at_most(PROMPTLY);
        match self.try_query::<Option<Changes>>(Query::Changes {
            watch: watch.number,
        }) {
            Ok(Ok(Some(mut changes))) => {
                changes.nodes.retain(|changed| !watch.is_echo(changed));
                if !(has_failed && changes.is_empty()) {
                    self.report(Event::Changes {
                        changes,
                        has_entered: !watch.entered.is_empty(),
                    });
                }
            }
            Ok(Ok(None) | Err(_)) => {}
            Err(error) => self.report(Event::Notice(format!(
                "What changed could not be read: {error:#}"
            ))),
        }
    }
}

impl Watch {
    /// Whether a change says only that a field holds what was entered.
    fn is_echo(
        &self,
        ChangedNode {
            change,
            urgent,
            node,
        }: &ChangedNode,
    ) -> bool {
        let shows = |entered: &String| {
            let states = [&node.states.checked, &node.states.pressed];
            node.secret
                || node.value.as_ref() == Some(entered)
                || states.contains(&&Some(entered.clone()))
        };
        let is_entered = self
            .entered
            .iter()
            .any(|(element, entered)| node.element == Some(*element) && shows(entered));
        let is_option_of_list = node.role == "option" && node.element.is_none();
        let says_more = node.states.invalid.is_some() || (*urgent && node.element.is_none());
        *change == Change::Changed && (is_entered || is_option_of_list) && !says_more
    }
}
