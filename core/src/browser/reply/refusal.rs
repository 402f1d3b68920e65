//! Why a step was not done, or did not work, each with its cure. Text from a page is masked before it is put here.

use super::lines;
use super::mask::Secrets;
use crate::browser::launcher::report::Dialog;
use crate::browser::page::facts::{Group, Obstacle, Visibility};
use crate::browser::page::{Locator, Node};
use crate::browser::quote::quote;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("No page is open. Start with [\"open\", URL].")]
    NoPage,
    #[error("{0} Open a page again.")]
    BrowserGone(String),
    #[error("This tab has crashed. Open its URL again.")]
    Crashed,
    #[error(
        "The server of the next page has not answered yet. Go on waiting with \
         [\"wait\", \"--load\", \"--timeout\", \"50000\"], or open another page."
    )]
    Leaving,
    #[error(
        "This page is a local file that was not approved. Open it through agent_browser_privileged, or go back."
    )]
    FileNotApproved,
    #[error(
        "A dialog ({kind}) is open: {}. Nothing else works until [\"dialog\", \"accept\"] or [\"dialog\", \"dismiss\"].",
        quote(message, 500)
    )]
    DialogIsOpen { kind: String, message: String },
    #[error("No dialog is open.")]
    NoDialog,
    #[error(
        "This is no longer the page that you last saw, so nothing was sent to it. Look at it, and then go on."
    )]
    UnseenPage,
    #[error(
        "The page changed, or a dialog opened, before this was finished. Look at the page to see how far it got."
    )]
    Interrupted,
    #[error("Navigation failed: {}.", load_failure(.0))]
    Navigation(String),
    #[error("There is no page to go {0} to.")]
    NoHistory(&'static str),
    #[error("There is no tab {}. [\"tab\", \"list\"] shows yours.", quote(.0, 40))]
    NoSuchTab(String),
    #[error("The last tab cannot be closed. [\"close\"] closes the browser.")]
    LastTab,
    #[error("Another tab has the label {}.", quote(.0, 40))]
    LabelTaken(String),

    #[error("{}", in_the_way(.0))]
    Obstacle(Obstacle),
    #[error("That element is covered by {0}. Deal with that first.")]
    Covered(String),
    #[error(
        "No element matches {0}. Find it with [\"snapshot\", \"--grep\", TEXT] and use its ref."
    )]
    NoMatch(String),
    #[error("{count} elements match equally well{}, so none was chosen. Use a ref:\n{listed}", if *hidden { " and are not visible" } else { "" })]
    Ambiguous {
        count: usize,
        hidden: bool,
        listed: String,
    },
    #[error("That point is outside the viewport, which is {0}x{1}. Scroll first.")]
    OutsideViewport(u32, u32),
    #[error("That would open the person's mail program. It links to {}.", quote(.0, 200))]
    Mail(String),
    #[error("That would open the system's colour picker. Use `fill`, with a value like #ff8800.")]
    ColourPicker,
    #[error("That is a frame. Name an element inside it: [\"snapshot\"] shows their refs.")]
    WholeFrame,
    #[error("Another element came under the pointer at each try, so nothing was pressed.")]
    KeptMissing,
    #[error(
        "The element moved away, or was drawn anew, between the press and the release, so it was not clicked. Try again."
    )]
    Slipped,
    #[error("The page did not report the press, so it may not have landed. Look at the page.")]
    PressUnseen,
    #[error("It was dragged there, but the target did not take the drop.")]
    DropRefused,

    #[error("The value did not stick: the field holds {}.", quote(.0, 200))]
    ValueLost(String),
    #[error("It did not stick: the box is {0}.")]
    BoxUnchanged(&'static str),
    #[error("A radio button is unchecked by checking another.")]
    RadioStays,
    #[error("No option is {}. The options are: {offered}.", quote(wanted, 80))]
    NoOption { wanted: String, offered: String },
    #[error(
        "Several options are {}. Give the value of one: {values}.",
        quote(wanted, 80)
    )]
    AmbiguousOption { wanted: String, values: String },
    #[error("That list takes one option.")]
    OneOption,
    #[error("The choice did not stick: the list shows {}.", quote(.0, 200))]
    ChoiceLost(String),
    #[error("{} is not a file. A relative path starts from the project folder.", quote(.0, 300))]
    NotAFile(String),
    #[error("That takes one file.")]
    OneFile,
    #[error(
        "That element was clicked, but asked for no file. Name the file field, or the button that opens it."
    )]
    NoChooser,
    #[error("{} exists. Give another name.", quote(.0, 300))]
    Exists(String),
    #[error("No download has ended yet. [\"wait\", \"--download\"] waits longer.")]
    NoDownload,
    #[error("No file was saved.")]
    DownloadFailed,
    #[error("There is no request {0}. [\"network\", \"requests\"] gives the numbers.")]
    NoSuchRequest(u64),
    #[error(
        "No request of this document has that in its URL. [\"network\", \"requests\"] lists them."
    )]
    NoRequestTo,
    #[error("The script threw {}.", quote(.0, 600))]
    Threw(String),
    #[error("This call has {0} s left. Wait less, or over several calls.")]
    WaitTooLong(u64),
    #[error("It did not happen within {0} ms. [\"snapshot\"] shows what is there.")]
    WaitedInVain(u128),
}

impl Refusal {
    pub fn dialog_is_open(dialog: &Dialog, secrets: &Secrets) -> Self {
        Self::DialogIsOpen {
            kind: dialog.kind.clone(),
            message: secrets.text(&dialog.message),
        }
    }

    pub fn of(obstacle: Obstacle, secrets: &Secrets) -> Self {
        match obstacle {
            Obstacle::Covered { by } => Self::Covered(lines::line(&by, secrets)),
            Obstacle::Interrupted => Self::Interrupted,
            other => Self::Obstacle(other),
        }
    }

    pub fn no_match(locator: &Locator) -> Self {
        Self::NoMatch(match locator {
            Locator::Selector { selector } => quote(selector, 200),
            Locator::Text { text } => format!("the text {}", quote(text, 100)),
            Locator::Label { text } => format!("the label {}", quote(text, 100)),
            Locator::Attribute { attribute, text } => {
                format!("the {attribute} {}", quote(text, 100))
            }
            Locator::Role { role, name: None } => format!("the role {}", quote(role, 40)),
            Locator::Role {
                role,
                name: Some(name),
            } => {
                format!(
                    "the role {} with the name {}",
                    quote(role, 40),
                    quote(name, 100)
                )
            }
        })
    }

    pub fn ambiguous(group: &Group, secrets: &Secrets) -> Self {
        let described = |node: &Node, near: &str| match near {
            "" => lines::line(node, secrets),
            _ => format!(
                "{} in {}",
                lines::line(node, secrets),
                quote(&secrets.text(near), 60)
            ),
        };
        let listed: Vec<_> = group
            .listed
            .iter()
            .map(|it| described(&it.node, &it.near))
            .collect();
        let hidden = group.rank.visibility == Visibility::Hidden;
        Self::Ambiguous {
            count: group.count,
            hidden,
            listed: listed.join("\n"),
        }
    }
}

fn in_the_way(obstacle: &Obstacle) -> &'static str {
    match obstacle {
        Obstacle::Stale => {
            "That ref is stale: its element is no longer on the page. Run [\"snapshot\"] and use a new ref."
        }
        Obstacle::OtherTab => {
            "That ref is of another tab, and stale in this one. Switch tabs, or run [\"snapshot\"]."
        }
        Obstacle::Hidden => {
            "That element is not visible: it is hidden. Open what holds it, or name another."
        }
        Obstacle::Disabled => "That element is disabled.",
        Obstacle::Moving => {
            "That element has not stopped moving in two seconds. Wait, and try again."
        }
        Obstacle::Covered { .. } => "That element is covered.",
        Obstacle::BadSelector => {
            "That is not a ref, CSS or XPath. To name an element by its words, use [\"find\", \"text\", TEXT, \"click\"]."
        }
        Obstacle::TakesNoFocus => {
            "That element does not take the focus. Click it, or name the field itself."
        }
        Obstacle::TakesNoText => {
            "That element takes no text. Name a field, or click it and use `keyboard type`."
        }
        Obstacle::ReadOnly => "That field is read-only. If it has a picker, click it.",
        Obstacle::WrongControl { control } => match control.as_str() {
            "select" => "That is a list, which takes no text. Use `select`.",
            "checkbox" | "radio" => "That is a box, which takes no text. Use `check`.",
            "file" => {
                "That is a file field, which takes no text. Use `upload` in agent_browser_privileged."
            }
            _ => "That is a button, which takes no text. Use `click`.",
        },
        Obstacle::BadFormat { control } => match control.as_str() {
            "date" => "That field takes a value like 2025-12-31.",
            "time" => "That field takes a value like 23:59.",
            "datetime-local" => "That field takes a value like 2025-12-31T23:59.",
            "month" => "That field takes a value like 2025-12.",
            "week" => "That field takes a value like 2025-W52.",
            "color" => "That field takes a value like #ff8800.",
            _ => "That field takes a number within its limits and on one of its steps.",
        },
        Obstacle::NotCheckable => "That is no checkbox, radio button or switch. Use `click`.",
        Obstacle::NotAList => {
            "That is not a native list. Click it to open it, and then click the option."
        }
        Obstacle::NotAFrame => "That element is not a frame.",
        Obstacle::FrameGone => {
            "The frame that you were in has left the page. Commands now go to the page itself."
        }
        Obstacle::Interrupted => "The page changed.",
    }
}

/// Chrome's reason for not loading a page, with what it means.
pub fn load_failure(reason: &str) -> String {
    let meaning = match reason.trim_start_matches("net::ERR_") {
        "INVALID_AUTH_CREDENTIALS" => "the server wants a login",
        "CERT_DATE_INVALID" => "the server's certificate has expired, or is not valid yet",
        "CERT_COMMON_NAME_INVALID" => "the server's certificate is for another name",
        "CERT_AUTHORITY_INVALID" => "no trusted authority signed the server's certificate",
        other if other.starts_with("CERT_") => "the server's certificate was refused",
        "SSL_PROTOCOL_ERROR" => "the server does not speak HTTPS there; try http://",
        "NAME_NOT_RESOLVED" => "no such host was found; check the URL",
        "UNSAFE_PORT" => "Chrome never connects to that port; serve on another",
        "TOO_MANY_REDIRECTS" => "the server redirects in a circle",
        "HTTP_RESPONSE_CODE_FAILURE" => "the server answered with an error and no page",
        "EMPTY_RESPONSE" => "the server closed the connection without an answer",
        "ABORTED" => "the server sent no page, or the navigation was cancelled",
        "INTERNET_DISCONNECTED" => "the browser is offline",
        "FILE_NOT_FOUND" => "there is no such file",
        "BLOCKED_BY_CLIENT" | "FAILED" => "the request was blocked or routed to fail",
        _ => "check the URL, and that its server is running",
    };
    format!("{reason}: {meaning}")
}
