//! Steps that ask how the page works: its logs, its audits and what it has stored.

use anyhow::Result;
use serde_json::{Value, from_value};

use super::Run;
use crate::browser::command::{Inspection, WhichRequest, Window};
use crate::browser::daemon::Action;
use crate::browser::daemon::answers::{Audit, Cookies, Storage};
use crate::browser::launcher::logs::{Exchange, ExchangeDetail, Log, Message};
use crate::browser::launcher::protocol::{Extent, Request};
use crate::browser::page::Query;
use crate::browser::page::facts::Vital;
use crate::browser::reply::{Event, Refusal, console, credentials, findings, network};

impl Run<'_> {
    pub(super) fn inspect(&mut self, inspection: &Inspection, window: &Window) -> Result<()> {
        let text = match inspection {
            Inspection::Console(extent) => return self.console(*extent, false, window),
            Inspection::Errors(extent) => return self.console(*extent, true, window),
            Inspection::Requests(extent, filter) => {
                let log: Log<Exchange> = self.ask(Request::Requests(*extent))?;
                let text = network::list(
                    &log.entries,
                    filter,
                    window.grep.is_some(),
                    &self.session.secrets,
                );
                return self.show_log(text, &log, *extent, window);
            }
            Inspection::Request(which) => {
                let number = self.number_of(which)?;
                let detail: Option<ExchangeDetail> = self.ask(Request::RequestDetail(number))?;
                network::detail(
                    &detail.ok_or(Refusal::NoSuchRequest(number))?,
                    &self.session.secrets,
                )
            }
            Inspection::Accessibility { tags, within } => {
                // The daemon would run the model's own selector on the page with its secrets.
                let element = self.resolve_part(within.as_ref())?;
                let selector: Option<String> = element
                    .map(|element| self.query(Query::PathOf { element }))
                    .transpose()?;
                let action = Action::Audit {
                    tags: tags.as_deref(),
                    selector: selector.as_deref(),
                };
                let audit: Audit = from_value(self.perform(&action)?)?;
                if audit.violations.is_empty() {
                    self.report(Event::NoFindings(self.verb));
                    return Ok(());
                }
                findings::audit(audit, &self.session.secrets)
            }
            Inspection::Vitals => {
                let vitals: Vec<Vital> = self.query(Query::Vitals)?;
                findings::vitals(&vitals, &self.session.secrets)
            }
            Inspection::Cookies => {
                let Cookies { cookies } = from_value(self.perform(&Action::ReadCookies)?)?;
                let lines: Vec<_> = cookies.iter().map(Value::to_string).collect();
                self.session.secrets.text(&lines.join("\n"))
            }
            Inspection::Storage(area, key) => {
                let stored: Storage =
                    from_value(self.perform(&Action::ReadStorage(*area, key.as_deref()))?)?;
                self.session.secrets.text(&serde_json::to_string(&stored)?)
            }
        };
        self.show(text, window)
    }

    fn number_of(&mut self, request: &WhichRequest) -> Result<u64> {
        let part = match request {
            WhichRequest::Numbered(number) => return Ok(*number),
            WhichRequest::LastTo(part) => part,
        };
        let log: Log<Exchange> = self.ask(Request::Requests(Extent::ThisDocument))?;
        // The masked URL, so that no search can test a secret in it.
        let holds_part =
            |it: &&Exchange| credentials::in_urls(&it.url, &self.session.secrets).contains(part);
        let last = log
            .entries
            .iter()
            .filter(holds_part)
            .map(|it| it.number)
            .max();
        last.ok_or_else(|| Refusal::NoRequestTo.into())
    }

    fn console(&mut self, extent: Extent, only_errors: bool, window: &Window) -> Result<()> {
        let log: Log<Message> = self.ask(Request::Console {
            extent,
            only_errors,
        })?;
        let text = console::list(&log.entries, &self.view.page.url, &self.session.secrets);
        self.show_log(text, &log, extent, window)
    }

    fn show_log<T>(
        &mut self,
        text: String,
        log: &Log<T>,
        extent: Extent,
        window: &Window,
    ) -> Result<()> {
        if extent != Extent::Clear {
            self.show(text, window)?;
            self.report(Event::LogOmits {
                dropped: log.dropped,
                earlier: log.earlier,
            });
        }
        Ok(())
    }
}
