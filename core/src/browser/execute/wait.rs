//! Steps that wait for something that the model names.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::Run;
use super::observe::Cause;
use crate::browser::command::{Condition, Presence, Target};
use crate::browser::launcher::protocol::{Next, Request};
use crate::browser::launcher::report::Page;
use crate::browser::page::facts::{Count, Group, Obstacle, Visibility};
use crate::browser::page::{Locator, Query};
use crate::browser::reply::{Event, Refusal, credentials};
use crate::os::budget::Budget;
use crate::os::channel;

/// How long to leave the page alone between two looks.
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);

/// What is kept of the call's time for the look that follows a wait.
const MARGIN: Duration = Duration::from_secs(2);

impl Run<'_> {
    pub(super) fn wait(&mut self, condition: &Condition, timeout: Option<Duration>) -> Result<()> {
        let most = self.budget.left().saturating_sub(MARGIN);
        let asked = if let Condition::Pause(time) = condition {
            Some(*time)
        } else {
            timeout
        };
        ensure!(asked <= Some(most), Refusal::WaitTooLong(most.as_secs()));
        let time =
            asked.unwrap_or(most.min(Duration::from_secs(self.call.policy.browser.settle_seconds)));
        let millis = time.as_millis().try_into()?;
        self.view.remembered = None;
        match condition {
            Condition::Pause(_) => {
                self.budget.pause(time).map_err(channel::Error::from)?;
                self.observe(Request::Look(Next::Anything), Cause::Expected)
                    .map(drop)
            }
            Condition::Load => self
                .observe(
                    Request::Settle {
                        millis,
                        patient: true,
                        next: Next::Anything,
                    },
                    Cause::Expected,
                )
                .map(drop),
            Condition::Download => {
                let file = self.await_download(millis)?;
                self.report(Event::DownloadIsIn(file));
                Ok(())
            }
            Condition::Element(target, presence) => {
                self.wait_until(time, |run| run.is_present(target, *presence))
            }
            Condition::Text(text) => self.wait_until(time, |run| {
                Ok(run.try_query(Query::ShowsText { text: text.clone() })? == Ok(true))
            }),
            Condition::Url(pattern) => self.wait_until(time, |run| {
                let page: Option<Page> = run.ask(Request::Peek(None))?;
                // The masked URL, so that no wait can test a secret in it.
                let url = credentials::in_urls(&page.unwrap_or_default().url, &run.session.secrets);
                Ok(fits(&url, pattern))
            }),
            Condition::Script(script) => self.wait_until(time, |run| run.is_true(script)),
        }
    }

    fn wait_until(
        &mut self,
        time: Duration,
        mut holds: impl FnMut(&mut Self) -> Result<bool>,
    ) -> Result<()> {
        let allowed = Budget::of(time);
        let mut has_happened = holds(self)?;
        while !has_happened && allowed.check().is_ok() {
            self.budget
                .pause(BETWEEN_LOOKS)
                .map_err(channel::Error::from)?;
            has_happened = holds(self)?;
        }
        self.observe(Request::Look(Next::Anything), Cause::Expected)?;
        ensure!(has_happened, Refusal::WaitedInVain(time.as_millis()));
        // The page is now one that the model has described.
        self.surprise = None;
        Ok(())
    }

    fn is_present(&mut self, target: &Target, presence: Presence) -> Result<bool> {
        let found = match target {
            Target::Ref(element) => {
                let status = self.status(*element)?;
                Ok((
                    status.is_some(),
                    status.is_some_and(|status| status.visible),
                ))
            }
            Target::Best {
                locator: Locator::Selector { selector },
                ..
            }
            | Target::Nth { selector, .. } => {
                let count = self.try_query::<Count>(Query::Count {
                    selector: selector.clone(),
                })?;
                count.map(|count| (count.all > 0, count.visible > 0))
            }
            Target::Best { locator, .. } => {
                let groups = self.try_query::<Vec<Group>>(Query::Locate {
                    locator: locator.clone(),
                    index: None,
                })?;
                groups.map(|all| {
                    (
                        !all.is_empty(),
                        all.iter()
                            .any(|it| it.rank.visibility != Visibility::Hidden),
                    )
                })
            }
        };
        let (is_attached, is_visible) = match found {
            Ok(found) => found,
            Err(Obstacle::Interrupted) => return Ok(false),
            Err(obstacle) => return Err(self.refusal(obstacle)),
        };
        Ok(match presence {
            Presence::Visible => is_visible,
            Presence::Hidden => !is_visible,
            Presence::Attached => is_attached,
            Presence::Detached => !is_attached,
        })
    }

    /// A script that throws, or whose page goes, is not true yet. One that cannot be parsed never will be.
    fn is_true(&mut self, script: &str) -> Result<bool> {
        let expression = script.trim().trim_end_matches(';');
        let test = format!(
            "Promise.resolve(({expression}\n)).then(it => typeof it == 'function' ? it() : it).then(Boolean)"
        );
        match self.ask::<Result<Value, String>>(Request::Evaluate(test)) {
            Ok(Err(thrown)) if thrown.starts_with("SyntaxError") => bail!(Refusal::Threw(thrown)),
            Err(error) if error.is::<channel::Error>() => Err(error),
            answer => Ok(matches!(answer, Ok(Ok(Value::Bool(true))))),
        }
    }
}

/// A pattern with `*`, which stands for any text, is the whole URL's. One without is any part of it.
fn fits(url: &str, pattern: &str) -> bool {
    if !pattern.contains('*') {
        return url.contains(pattern);
    }
    let pieces: Vec<_> = pattern.split('*').map(regex::escape).collect();
    regex::Regex::new(&format!("^{}$", pieces.join(".*"))).is_ok_and(|glob| glob.is_match(url))
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn a_url_fits_a_glob_or_holds_a_text() {
        for (pattern, expected) in [
            ("**/end", true),
            ("*a.test*", true),
            ("/x/", true),
            ("**/x", false),
            ("/y", false),
        ] {
            assert_eq!(fits("http://a.test/x/end", pattern), expected, "{pattern}");
        }
    }
}
