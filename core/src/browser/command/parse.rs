//! Reads the arguments of the verbs that need more than a line of the table.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::arguments::{self, Arguments};
use super::paths::{self, DOWNLOADS, SCREENSHOTS};
use super::{
    Act, Capture, Command, Condition, Destination, Input, Inspection, Presence, Property, Read,
    RequestFilter, Screenshot, Setting, Snapshot, TabCommand, Target, WhichRequest,
};
use crate::browser::daemon::{Button, Cookie, PictureFormat, Route, StorageArea};
use crate::browser::launcher::protocol::Extent;
use crate::browser::page::facts::Point;
use crate::browser::page::{Direction, Locator};
use crate::browser::url::Address;

const BUTTONS: &[(&str, Button)] = &[
    ("left", Button::Left),
    ("right", Button::Right),
    ("middle", Button::Middle),
];

/// How far `scroll` goes, in pixels, unless it is told.
const SCROLL_STEP: i32 = 300;

pub fn address(arguments: &mut Arguments) -> Result<Address> {
    Address::parse(
        arguments
            .optional_word()?
            .as_deref()
            .unwrap_or("about:blank"),
    )
}

pub fn tab(arguments: &mut Arguments) -> Result<Command> {
    let named = arguments.optional_word()?;
    Ok(Command::Tab(
        named.map_or(TabCommand::List, TabCommand::Switch),
    ))
}

pub fn new_tab(arguments: &mut Arguments) -> Result<Command> {
    let label = arguments.option(&["--label"])?;
    let address = address(arguments)?;
    Ok(Command::Tab(TabCommand::New { address, label }))
}

pub fn act(arguments: &mut Arguments, act: Act) -> Result<Command> {
    Ok(Command::Act(arguments.target()?, act))
}

pub fn click(arguments: &mut Arguments) -> Result<Command> {
    let click = clicked(arguments)?;
    act(arguments, click)
}

pub fn button(arguments: &mut Arguments) -> Result<Button> {
    let named = arguments.optional(|arguments| arguments.choice("button", BUTTONS))?;
    Ok(named.unwrap_or(Button::Left))
}

pub fn move_mouse(arguments: &mut Arguments) -> Result<Command> {
    let x: i32 = arguments.number("x")?;
    let y: i32 = arguments.number("y")?;
    Ok(Command::Input(Input::MoveMouse(Point {
        x: x.into(),
        y: y.into(),
    })))
}

pub fn wheel(arguments: &mut Arguments) -> Result<Command> {
    let down = arguments.number("distance")?;
    let right = arguments.optional(|arguments| arguments.number("distance"))?;
    Ok(Command::Input(Input::Wheel {
        right: right.unwrap_or(0),
        down,
    }))
}

pub fn scroll(arguments: &mut Arguments) -> Result<Command> {
    const DIRECTIONS: &[(&str, Direction)] = &[
        ("down", Direction::Down),
        ("up", Direction::Up),
        ("left", Direction::Left),
        ("right", Direction::Right),
    ];
    let within = arguments.option(&["--selector", "-s"])?;
    let direction = arguments.optional(|arguments| arguments.choice("direction", DIRECTIONS))?;
    let direction = direction.unwrap_or(Direction::Down);
    let amount = arguments.optional(|arguments| arguments.number("amount"))?;
    let amount = amount.unwrap_or(SCROLL_STEP);
    Ok(match within {
        Some(selector) => {
            Command::Act(arguments::target(&selector), Act::Scroll(direction, amount))
        }
        None => Command::Input(Input::Scroll(direction, amount)),
    })
}

pub fn upload(arguments: &mut Arguments) -> Result<Command> {
    let target = arguments.target()?;
    let names = arguments.list("file")?;
    let files = names
        .iter()
        .map(|name| arguments.folders.project.join(name));
    Ok(Command::Act(target, Act::Upload(files.collect())))
}

pub fn download(arguments: &mut Arguments) -> Result<Command> {
    let target = arguments.target()?;
    Ok(Command::Act(
        target,
        Act::Download(arguments.optional(in_downloads)?),
    ))
}

pub fn in_downloads(arguments: &mut Arguments) -> Result<Destination> {
    let name = arguments.word("path")?;
    arguments.folders.destination(DOWNLOADS, &name)
}

/// A `find` by some words.
pub fn find(arguments: &mut Arguments, locator: impl FnOnce(String) -> Locator) -> Result<Command> {
    let only_exact = arguments.flag(&["--exact"]);
    let locator = locator(arguments.text("text")?);
    found(
        arguments,
        Target::Best {
            locator,
            only_exact,
        },
    )
}

pub fn find_role(arguments: &mut Arguments) -> Result<Command> {
    let name = arguments.option(&["--name"])?;
    find(arguments, |role| Locator::Role {
        role: role.trim().to_lowercase(),
        name,
    })
}

pub fn find_attribute(arguments: &mut Arguments, attribute: &str) -> Result<Command> {
    find(arguments, |text| Locator::Attribute {
        attribute: attribute.to_owned(),
        text,
    })
}

/// A test id is a name in the code, so a part of one means nothing.
pub fn find_test_id(arguments: &mut Arguments) -> Result<Command> {
    let locator = Locator::Attribute {
        attribute: "data-testid".to_owned(),
        text: arguments.text("id")?,
    };
    found(
        arguments,
        Target::Best {
            locator,
            only_exact: true,
        },
    )
}

pub fn find_nth(arguments: &mut Arguments, index: i32) -> Result<Command> {
    let selector = arguments.word("selector")?;
    found(arguments, Target::Nth { selector, index })
}

/// What a `find` does with the element.
fn found(arguments: &mut Arguments, target: Target) -> Result<Command> {
    let action = arguments
        .optional_word()?
        .unwrap_or_else(|| "click".to_owned());
    let act = match action.trim().to_lowercase().as_str() {
        "text" => return Ok(Command::Read(Read::Text(Some(target)), arguments.window()?)),
        "click" => clicked(arguments)?,
        "dblclick" => Act::DoubleClick,
        "hover" => Act::Hover,
        "focus" => Act::Focus,
        "check" => Act::Check(true),
        "uncheck" => Act::Check(false),
        "fill" => Act::Fill(arguments.rest("text to enter")?),
        "type" => Act::Type(arguments.rest("text to enter")?),
        "select" => Act::Select(arguments.list("option")?),
        _ => bail!(
            "The action must be click|dblclick|hover|focus|check|uncheck|fill|type|select|text."
        ),
    };
    Ok(Command::Act(target, act))
}

fn clicked(arguments: &mut Arguments) -> Result<Act> {
    let button = arguments.option(&["--button"])?;
    arguments::choice(button.as_deref().unwrap_or("left"), "button", BUTTONS).map(Act::Click)
}

pub fn snapshot(arguments: &mut Arguments) -> Result<Command> {
    let window = arguments.window()?;
    let snapshot = Snapshot {
        within: arguments
            .option(&["--selector", "-s"])?
            .as_deref()
            .map(arguments::target),
        deepest: arguments.number_option(&["--depth", "-d"])?,
        controls_only: arguments.flag(&["--interactive", "-i"]),
        urls: arguments.flag(&["--urls", "-u"]),
    };
    // Every snapshot is compact.
    arguments.flag(&["--compact", "-c"]);
    Ok(Command::Read(Read::Snapshot(snapshot), window))
}

pub fn read(
    arguments: &mut Arguments,
    read: impl FnOnce(&mut Arguments) -> Result<Read>,
) -> Result<Command> {
    let window = arguments.window()?;
    Ok(Command::Read(read(arguments)?, window))
}

pub fn property(arguments: &mut Arguments, property: Property) -> Result<Command> {
    read(arguments, |arguments| {
        Ok(Read::Property(arguments.target()?, property))
    })
}

pub fn attribute(arguments: &mut Arguments) -> Result<Command> {
    read(arguments, |arguments| {
        let target = arguments.target()?;
        Ok(Read::Property(
            target,
            Property::Attribute(arguments.word("attribute")?),
        ))
    })
}

pub fn inspect(
    arguments: &mut Arguments,
    inspection: impl FnOnce(&mut Arguments) -> Result<Inspection>,
) -> Result<Command> {
    let window = arguments.window()?;
    Ok(Command::Inspect(inspection(arguments)?, window))
}

pub fn extent(arguments: &mut Arguments) -> Extent {
    match (arguments.flag(&["--clear"]), arguments.flag(&["--all"])) {
        (true, _) => Extent::Clear,
        (false, true) => Extent::AllDocuments,
        (false, false) => Extent::ThisDocument,
    }
}

pub fn request(arguments: &mut Arguments) -> Result<Inspection> {
    let word = arguments.word("request's number")?;
    Ok(Inspection::Request(match word.trim().parse() {
        Ok(number) => WhichRequest::Numbered(number),
        Err(_) => WhichRequest::LastTo(word.trim().to_owned()),
    }))
}

pub fn requests(arguments: &mut Arguments) -> Result<Inspection> {
    let filter = RequestFilter {
        kinds: arguments.option(&["--type"])?,
        method: arguments.option(&["--method"])?,
        status: arguments.option(&["--status"])?,
    };
    Ok(Inspection::Requests(extent(arguments), filter))
}

pub fn accessibility(arguments: &mut Arguments) -> Result<Inspection> {
    Ok(Inspection::Accessibility {
        tags: arguments.option(&["--tags"])?,
        within: arguments
            .option(&["--selector", "-s"])?
            .as_deref()
            .map(arguments::target),
    })
}

pub fn cookies(arguments: &mut Arguments) -> Result<Command> {
    arguments.flag(&["get"]);
    inspect(arguments, |_| Ok(Inspection::Cookies))
}

pub fn read_storage(arguments: &mut Arguments, area: StorageArea) -> Result<Command> {
    inspect(arguments, |arguments| {
        Ok(Inspection::Storage(area, arguments.optional_word()?))
    })
}

pub fn set_storage(arguments: &mut Arguments, area: StorageArea) -> Result<Command> {
    let (key, value) = (arguments.word("key")?, arguments.text("value")?);
    Ok(Command::Set(Setting::Storage { area, key, value }))
}

pub fn set_cookie(arguments: &mut Arguments) -> Result<Command> {
    Ok(Command::Set(Setting::Cookie(Cookie {
        url: arguments.option(&["--url"])?,
        domain: arguments.option(&["--domain"])?,
        path: arguments.option(&["--path"])?,
        name: arguments.word("name")?,
        value: arguments.text("value")?,
    })))
}

pub fn route(arguments: &mut Arguments) -> Result<Command> {
    let route = Route {
        body: arguments.option(&["--body"])?,
        status: arguments.number_option(&["--status"])?,
        resource_types: arguments.option(&["--resource-type", "--resource-types"])?,
        abort: arguments.flag(&["--abort"]),
        pattern: arguments.word("URL pattern")?,
    };
    let answers = route.body.is_some() || route.status.is_some();
    ensure!(
        route.abort != answers,
        "Give either --abort, or --body or --status."
    );
    Ok(Command::Set(Setting::Route(route)))
}

pub fn viewport(arguments: &mut Arguments) -> Result<Command> {
    let (width, height) = (arguments.number("width")?, arguments.number("height")?);
    let fits = |side| (100..=8000).contains(&side);
    ensure!(
        fits(width) && fits(height),
        "A viewport's sides are 100 to 8000 pixels."
    );
    Ok(Command::Set(Setting::Viewport { width, height }))
}

pub fn screenshot(arguments: &mut Arguments) -> Result<Command> {
    let whole_page = arguments.flag(&["--full", "-f"]);
    let annotate = arguments.flag(&["--annotate"]);
    let (selector, name) = match (arguments.optional_word()?, arguments.optional_word()?) {
        (Some(only), None) if picture_format(&only).is_some() => (None, Some(only)),
        both => both,
    };
    let name = name.map_or_else(|| paths::fresh_name("png"), Ok)?;
    Ok(Command::Capture(Capture::Screenshot(Screenshot {
        of: selector.as_deref().map(arguments::target),
        to: arguments.folders.destination(SCREENSHOTS, &name)?,
        format: picture_format(&name).unwrap_or(PictureFormat::Jpeg),
        whole_page,
        annotate,
    })))
}

fn picture_format(name: &str) -> Option<PictureFormat> {
    match Path::new(name).extension()?.to_ascii_lowercase().to_str()? {
        "png" => Some(PictureFormat::Png),
        "jpg" | "jpeg" => Some(PictureFormat::Jpeg),
        _ => None,
    }
}

pub fn pdf(arguments: &mut Arguments) -> Result<Command> {
    let name = arguments
        .optional_word()?
        .map_or_else(|| paths::fresh_name("pdf"), Ok)?;
    Ok(Command::Capture(Capture::Pdf(
        arguments.folders.destination(DOWNLOADS, &name)?,
    )))
}

pub fn wait(
    arguments: &mut Arguments,
    condition: impl FnOnce(&mut Arguments) -> Result<Condition>,
) -> Result<Command> {
    let timeout = arguments
        .number_option(&["--timeout"])?
        .map(Duration::from_millis);
    Ok(Command::Wait(condition(arguments)?, timeout))
}

pub fn pause_or_element(arguments: &mut Arguments) -> Result<Condition> {
    const STATES: &[(&str, Presence)] = &[
        ("visible", Presence::Visible),
        ("hidden", Presence::Hidden),
        ("attached", Presence::Attached),
        ("detached", Presence::Detached),
    ];
    let state = arguments.option(&["--state"])?;
    let presence = arguments::choice(state.as_deref().unwrap_or("visible"), "state", STATES)?;
    let word = arguments.word("selector")?;
    Ok(match word.trim().parse() {
        Ok(millis) => Condition::Pause(Duration::from_millis(millis)),
        Err(_) => Condition::Element(arguments::target(&word), presence),
    })
}

/// One wait covers all of agent-browser's states of loading.
pub fn load(arguments: &mut Arguments) -> Result<Condition> {
    const STATES: &[(&str, ())] = &[("load", ()), ("domcontentloaded", ()), ("networkidle", ())];
    arguments.optional(|arguments| arguments.choice("state", STATES))?;
    Ok(Condition::Load)
}
