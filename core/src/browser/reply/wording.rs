//! The words for each event.

use super::draft::Part;
use super::event::{Event, Fact};
use super::excerpt::Position;
use super::mask::Secrets;
use super::refusal::{Refusal, load_failure};
use super::{changes, console, credentials, lines, network};
use crate::browser::command;
use crate::browser::launcher::logs::{Message, Source};
use crate::browser::launcher::report::{DownloadFailure, Faults, Health, News, Page};
use crate::browser::page::Direction;
use crate::browser::page::facts::{Bounds, Changes, ScrollPosition};
use crate::browser::quote::{cut, quote};
use crate::policy::Class;
use crate::policy::domains::Ban;

const LONGEST_ERROR: usize = 1500;

#[expect(clippy::too_many_lines, reason = "one arm for each event")]
pub fn word(event: Event, secrets: &Secrets) -> Vec<Part> {
    let line = match event {
        Event::Text {
            verb,
            text,
            position,
        } => return paged(verb, text, position),
        Event::Changes {
            changes,
            has_entered,
        } => return changed(&changes, has_entered, secrets),
        Event::Faults(faults, base) => return gone_wrong(&faults, &base, secrets),
        Event::Picture { image, shrunk } => {
            let note = format!("The picture is {shrunk:.2} times smaller than the page.");
            let note = (shrunk > 1.0).then_some(Part::Line(note));
            return note.into_iter().chain([Part::Image(image)]).collect();
        }

        Event::Done(verb) => format!("{verb}: ok"),
        Event::Failed {
            verb,
            error,
            step,
            steps,
        } => {
            let why = cut(&secrets.text(&format!("{error:#}")), LONGEST_ERROR);
            format!("{verb} failed: {why}{}", which_ran(step, steps))
        }
        Event::Notice(sentence) => sentence,
        Event::Help => help(),
        Event::Closed => "The browser is closed.".to_owned(),
        Event::KeptOpen => {
            "The browser stays open, because it waits for the person. Tell them and end your turn, \
                            or give up with agent_browser_auth cancel."
                .to_owned()
        }
        Event::Restarted(why) => format!("{why} This is a new one."),
        Event::OwnProfile { of_project } => format!(
            "Another agent has this {}'s profile open, so this browser has its own, without those logins.",
            if of_project { "project" } else { "task" }
        ),

        Event::Navigated(page) => format!("Navigated to {}", describe(&page, secrets)),
        Event::SwitchedTo(page) => format!("Now in tab {}: {}", page.tab, describe(&page, secrets)),
        Event::Became(Health::Crashed) => "The tab has crashed.".to_owned(),
        Event::Became(Health::Busy) => "The page is busy and does not answer.".to_owned(),
        Event::Became(Health::Responding | Health::Leaving) => return Vec::new(),
        Event::TabOpened { tab, url: None } => format!("A popup or new tab opened as {tab}"),
        Event::TabOpened {
            tab,
            url: Some(url),
        } => format!(
            "A popup or new tab opened as {tab}: {} . Commands stay on this page until [\"tab\", \"{tab}\"].",
            address(&url, secrets)
        ),
        Event::TabClosed(tab) => format!("Tab {tab} closed."),
        Event::TabListed {
            page,
            label,
            is_current,
        } => {
            let label = label.map(|label| format!(" [{label}]")).unwrap_or_default();
            let mark = if is_current { " (current)" } else { "" };
            format!("{}{label}{mark} {}", page.tab, describe(&page, secrets))
        }
        Event::Dialog(Some(dialog)) => Refusal::dialog_is_open(&dialog, secrets).to_string(),
        Event::Dialog(None) => Refusal::NoDialog.to_string(),
        Event::News(item) => news(&item, secrets),
        Event::Unfinished(what) => {
            let what = quote(&credentials::in_urls(&what, secrets), 200);
            format!("Still in progress: {what}. [\"wait\", \"--load\"] waits for it.")
        }

        Event::Chose(verb, node) => format!("{verb} chose {}", lines::line(&node, secrets)),
        Event::FirstOf(count) => format!("{count} elements match; this is the first."),
        Event::Reformatted(verb, value) => {
            format!("{verb}: ok; the page made the value {}", quote(&value, 200))
        }
        Event::DropDownFocused => {
            "That drop-down list has the focus. Choose from it with [\"select\", REF, OPTION]."
                .to_owned()
        }
        Event::Scrolled {
            direction,
            position,
            has_moved,
        } => scrolled(direction, position, has_moved),
        Event::Emulating(device) => format!(
            "set device: {}x{} at a pixel ratio of {}, with touch. [\"reload\"] gives the page its new user agent.",
            device.width, device.height, device.device_scale_factor
        ),

        Event::Empty(verb) => format!("{verb}: (empty)"),
        Event::NothingMatches { needle, complete } => format!(
            "Nothing matches {}{}. The search is for text or a regular expression, in any case.",
            quote(&needle, 80),
            if complete {
                ""
            } else {
                " in the first 16 MB; plain words are looked for in all"
            }
        ),
        Event::Fact(verb, fact) => format!("{verb}: {}", stated(fact)),
        Event::LogOmits { dropped, earlier } => return omitted(dropped, earlier),
        Event::NoFindings(verb) => format!("{verb}: nothing found."),

        Event::Saved(path) => format!("Saved {}", path.display()),
        Event::MovedTo(path) => format!("Moved it to {}", path.display()),
        Event::DownloadIsIn(path) => format!("The download is in {}", path.display()),
    };
    vec![Part::Line(line)]
}

pub fn news(news: &News, secrets: &Secrets) -> String {
    match news {
        News::Downloaded(path) => format!("Downloaded {}", path.display()),
        News::DownloadFailed(name, failure) => {
            let why = match failure {
                DownloadFailure::Interrupted => "it was cancelled, or its server broke off",
                DownloadFailure::DiskFull => "the disk is full. Make room, then download it again",
                DownloadFailure::TooSlow => {
                    "it went on for longer than browser.download_seconds after the turn"
                }
                DownloadFailure::BrowserEnded => "the browser closed first",
            };
            format!(
                "The download of {} failed: {why}.",
                quote(&secrets.text(name), 100)
            )
        }
        News::FileChooser => {
            "That asks for a file. Use `upload` in agent_browser_privileged.".to_owned()
        }
    }
}

/// A line for each of the policy's two lists that has blocked something.
fn blocked(hosts: &[(String, Ban)], secrets: &Secrets) -> impl Iterator<Item = String> {
    const MOST_NAMED: usize = 5;
    [Ban::Blocked, Ban::NotAllowed]
        .into_iter()
        .filter_map(move |ban| {
            let mut hosts = hosts.iter().filter(|(_, why)| *why == ban);
            let named = hosts.by_ref().take(MOST_NAMED);
            let named: Vec<_> = named
                .map(|(host, _)| quote(&secrets.text(host), 100))
                .collect();
            let more = match hosts.count() {
                0 => String::new(),
                count => format!(" and {count} more"),
            };
            (!named.is_empty()).then(|| {
                format!(
                    "Blocked by the person's policy, as {ban}: {}{more}.",
                    named.join(", ")
                )
            })
        })
}

fn which_ran(failed: usize, steps: usize) -> String {
    let span = |from, to| {
        if from == to {
            format!("step {from}")
        } else {
            format!("steps {from}-{to}")
        }
    };
    if steps == 1 {
        return String::new();
    }
    let ran = (failed > 1).then(|| format!("; {} ran", span(1, failed - 1)));
    let skipped = (failed < steps).then(|| format!("; {} did not run", span(failed + 1, steps)));
    format!(
        "\nStopped at step {failed} of {steps}{}{}.",
        ran.unwrap_or_default(),
        skipped.unwrap_or_default()
    )
}

fn help() -> String {
    format!(
        "Each command is a list of words. SELECTOR is a ref (e3), CSS, or xpath=...; CSS enters shadow DOM, and refs \
         and `find` enter frames too. ACTION is click, dblclick, hover, focus, check, uncheck, fill TEXT, type TEXT, \
         select OPTION or text. What reads takes --grep TEXT and --page N, and what waits takes --timeout MS. \
         A relative PATH is in the task's folder.\n{}\n\
         Only in agent_browser_privileged, as are file: and data: URLs, other PATHs and clipboard keys:\n{}",
        command::usages(&[Class::Observe, Class::Interact]),
        command::usages(&[Class::Privileged])
    )
}

fn address(url: &str, secrets: &Secrets) -> String {
    cut(&credentials::in_urls(url, secrets), 300)
}

fn describe(page: &Page, secrets: &Secrets) -> String {
    let title = (!page.title.is_empty())
        .then(|| quote(&credentials::in_urls(&page.title, secrets), 120) + " ");
    let trouble = match (&page.failure, page.status) {
        (_, 401) => " (HTTP 401: the server wants a login)".to_owned(),
        (_, status @ 400..) => format!(" (HTTP {status})"),
        (Some(reason), _) => format!(" (did not load: {})", load_failure(reason)),
        _ if page.own_certificate => {
            " (its certificate is not a trusted one, and was accepted because the server is on this machine)".to_owned()
        }
        _ => String::new(),
    };
    format!(
        "{}{}{trouble}",
        title.unwrap_or_default(),
        address(&page.url, secrets)
    )
}

fn paged(verb: &'static str, text: String, position: Position) -> Vec<Part> {
    let Position {
        page,
        pages,
        other_bytes,
        complete,
    } = position;
    let at_least = if complete { "" } else { "at least " };
    let more = match verb {
        // Running it again, to get another page, would act again.
        "eval" => format!("{other_bytes} more bytes are left out. Ask for less."),
        _ => format!(
            "Page {page} of {at_least}{pages}; {at_least}{other_bytes} bytes are on the others. \
             Run the same `{verb}` with --page N, or --grep TEXT."
        ),
    };
    let more = (pages > 1 || !complete).then_some(Part::Line(more));
    [Part::PageText { text, verb }]
        .into_iter()
        .chain(more)
        .collect()
}

fn changed(changes: &Changes, has_entered: bool, secrets: &Secrets) -> Vec<Part> {
    if changes.is_empty() {
        let line = if has_entered {
            "Nothing else changed."
        } else {
            "Nothing changed in the page's text or controls."
        };
        return vec![Part::Line(line.to_owned())];
    }
    let summary = changes::summary(changes, secrets);
    let rest = match (summary.left_out, summary.more_removed) {
        (0, 0) => None,
        (0, removed) => Some(format!("{removed} more lines have gone.")),
        (others, 0) => Some(format!(
            "{others} more lines changed; [\"snapshot\"] shows them."
        )),
        (others, removed) => Some(format!(
            "{others} more lines changed and {removed} have gone; [\"snapshot\"] shows the page."
        )),
    };
    let text = summary.lines.trim_end().to_owned();
    [Part::PageText {
        text,
        verb: "snapshot",
    }]
    .into_iter()
    .chain(rest.map(Part::Line))
    .collect()
}

fn gone_wrong(faults: &Faults, base: &str, secrets: &Secrets) -> Vec<Part> {
    let failures = faults
        .requests
        .iter()
        .map(|it| network::failure(it, base, secrets));
    let mut lines: Vec<_> = blocked(&faults.blocked, secrets).chain(failures).collect();
    if faults.more_requests > 0 {
        lines.push(format!(
            "{} more failed; see [\"network\", \"requests\"].",
            faults.more_requests
        ));
    }
    lines.extend(
        faults
            .errors
            .iter()
            .map(|error| page_error(error, base, secrets)),
    );
    if faults.more_errors > 0 {
        lines.push(format!(
            "{} more errors; see [\"errors\"].",
            faults.more_errors
        ));
    }
    lines.into_iter().map(Part::Line).collect()
}

fn page_error(error: &Message, base: &str, secrets: &Secrets) -> String {
    let text = console::text(error, secrets);
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    let (who, most) = match error.source {
        Source::Uncaught => ("Page error", 200),
        Source::Console => ("Console error", 200),
        Source::Chrome | Source::Network => ("Chrome says", 320),
    };
    let frame = console::telling_frames(error).next();
    let place =
        frame.map(|frame| format!(" at {}", quote(&console::place(frame, base, secrets), 120)));
    format!(
        "{who}: {}{}",
        quote(first_line, most),
        place.unwrap_or_default()
    )
}

fn scrolled(direction: Direction, position: Option<ScrollPosition>, has_moved: bool) -> String {
    let Some(ScrollPosition { offset, most }) = position else {
        return "scroll: the wheel was turned, and no scroll bar moved.".to_owned();
    };
    let (edge, is_at_edge) = match direction {
        Direction::Up => ("top", offset == 0),
        Direction::Left => ("left end", offset == 0),
        Direction::Down => ("end", offset + 1 >= most),
        Direction::Right => ("right end", offset + 1 >= most),
    };
    match (has_moved, is_at_edge) {
        (true, true) => format!("scroll: at {offset} of {most} px, which is the {edge}."),
        (true, false) => format!("scroll: at {offset} of {most} px."),
        (false, true) => format!("scroll: nothing moved; it is at the {edge} already."),
        (false, false) => {
            format!("scroll: nothing moved; the page kept it at {offset} of {most} px.")
        }
    }
}

fn stated(fact: Fact) -> String {
    match fact {
        Fact::Truth(truth) => truth.to_string(),
        Fact::Count(count) => count.to_string(),
        Fact::Bounds(Bounds {
            x,
            y,
            width,
            height,
        }) => {
            let [x, y, width, height] =
                [x, y, width, height].map(|pixels| (pixels * 100.0).round() / 100.0);
            format!(r#"{{"x":{x},"y":{y},"width":{width},"height":{height}}}"#)
        }
    }
}

fn omitted(dropped: usize, earlier: usize) -> Vec<Part> {
    let dropped =
        (dropped > 0).then(|| format!("{dropped} older entries were dropped to make room."));
    let earlier = (earlier > 0).then(|| format!("--all adds {earlier} from earlier pages."));
    dropped.into_iter().chain(earlier).map(Part::Line).collect()
}
