//! Every verb, with its usage and how its arguments are read. Its class is in `config/policy.json`.

use anyhow::Result;

use super::arguments::Arguments;
use super::keys::Chord;
use super::{
    Act, Capture, Command, Condition, DialogCommand, Input, Inspection, Navigation, Property, Read,
    Setting, TabCommand, parse,
};
use crate::browser::daemon::{ColorScheme, StorageArea};
use crate::browser::page::Locator;

pub struct Verb {
    pub name: &'static str,
    /// Its arguments, as `help` shows them.
    pub usage: &'static str,
    pub read: fn(&mut Arguments) -> Result<Command>,
}

const fn verb(
    name: &'static str,
    usage: &'static str,
    read: fn(&mut Arguments) -> Result<Command>,
) -> Verb {
    Verb { name, usage, read }
}

const FIND: &str = "TEXT [ACTION] [--exact]";
const LOG: &str = "[--all] [--clear]";

#[rustfmt::skip]
pub const VERBS: &[Verb] = &[
    verb("help", "", |_| Ok(Command::Help)),
    verb("close", "", |_| Ok(Command::Close)),

    verb("open", "[URL]", |it| Ok(Command::Navigate(Navigation::Open(parse::address(it)?)))),
    verb("back", "", |_| Ok(Command::Navigate(Navigation::Back))),
    verb("forward", "", |_| Ok(Command::Navigate(Navigation::Forward))),
    verb("reload", "", |_| Ok(Command::Navigate(Navigation::Reload))),
    verb("tab", "[ID]", parse::tab),
    verb("tab list", "", |_| Ok(Command::Tab(TabCommand::List))),
    verb("tab new", "[URL] [--label LABEL]", parse::new_tab),
    verb("tab close", "[ID]", |it| Ok(Command::Tab(TabCommand::Close(it.optional_word()?)))),
    verb("frame", "SELECTOR", |it| Ok(Command::Frame(Some(it.target()?)))),
    verb("frame main", "", |_| Ok(Command::Frame(None))),
    verb("dialog accept", "[TEXT]", |it| Ok(Command::Dialog(DialogCommand::Accept(it.optional(|it| it.rest("text"))?)))),
    verb("dialog dismiss", "", |_| Ok(Command::Dialog(DialogCommand::Dismiss))),
    verb("dialog status", "", |_| Ok(Command::Dialog(DialogCommand::Status))),

    verb("click", "SELECTOR [--button left|right|middle]", parse::click),
    verb("dblclick", "SELECTOR", |it| parse::act(it, Act::DoubleClick)),
    verb("hover", "SELECTOR", |it| parse::act(it, Act::Hover)),
    verb("focus", "SELECTOR", |it| parse::act(it, Act::Focus)),
    verb("check", "SELECTOR", |it| parse::act(it, Act::Check(true))),
    verb("uncheck", "SELECTOR", |it| parse::act(it, Act::Check(false))),
    verb("fill", "SELECTOR TEXT", |it| Ok(Command::Act(it.target()?, Act::Fill(it.rest("text to enter")?)))),
    verb("type", "SELECTOR TEXT", |it| Ok(Command::Act(it.target()?, Act::Type(it.rest("text to enter")?)))),
    verb("select", "SELECTOR OPTIONS...", |it| Ok(Command::Act(it.target()?, Act::Select(it.list("option")?)))),
    verb("drag", "SOURCE TARGET", |it| Ok(Command::Act(it.target()?, Act::DragTo(it.target()?)))),
    verb("upload", "SELECTOR FILES...", parse::upload),
    verb("download", "SELECTOR [PATH]", parse::download),
    verb("scroll", "[down|up|left|right] [PIXELS] [--selector SELECTOR]", parse::scroll),
    verb("scrollintoview", "SELECTOR", |it| parse::act(it, Act::ScrollIntoView)),
    verb("press", "KEY", |it| Ok(Command::Input(Input::Press(Chord::parse(&it.text("key")?)?)))),
    verb("keyboard type", "TEXT", |it| Ok(Command::Input(Input::Type(it.rest("text")?)))),
    verb("keyboard inserttext", "TEXT", |it| Ok(Command::Input(Input::InsertText(it.rest("text")?)))),
    verb("mouse move", "X Y", parse::move_mouse),
    verb("mouse down", "[left|right|middle]", |it| Ok(Command::Input(Input::PressMouse(parse::button(it)?)))),
    verb("mouse up", "[left|right|middle]", |it| Ok(Command::Input(Input::ReleaseMouse(parse::button(it)?)))),
    verb("mouse wheel", "DOWN [RIGHT]", parse::wheel),

    verb("find role", "ROLE [ACTION] [--name NAME] [--exact]", parse::find_role),
    verb("find text", FIND, |it| parse::find(it, |text| Locator::Text { text })),
    verb("find label", FIND, |it| parse::find(it, |text| Locator::Label { text })),
    verb("find placeholder", FIND, |it| parse::find_attribute(it, "placeholder")),
    verb("find alt", FIND, |it| parse::find_attribute(it, "alt")),
    verb("find title", FIND, |it| parse::find_attribute(it, "title")),
    verb("find testid", "ID [ACTION]", parse::find_test_id),
    verb("find first", "SELECTOR [ACTION]", |it| parse::find_nth(it, 0)),
    verb("find last", "SELECTOR [ACTION]", |it| parse::find_nth(it, -1)),
    verb("find nth", "INDEX SELECTOR [ACTION]", |it| it.number("index").and_then(|index| parse::find_nth(it, index))),

    verb("snapshot", "[--interactive] [--urls] [--selector SELECTOR] [--depth N]", parse::snapshot),
    verb("get text", "[SELECTOR]", |it| parse::read(it, |it| it.optional(Arguments::target).map(Read::Text))),
    verb("get html", "[SELECTOR]", |it| parse::read(it, |it| it.optional(Arguments::target).map(Read::Html))),
    verb("get title", "", |it| parse::read(it, |_| Ok(Read::Title))),
    verb("get url", "", |it| parse::read(it, |_| Ok(Read::Url))),
    verb("get count", "SELECTOR", |it| parse::read(it, |it| it.word("selector").map(Read::Count))),
    verb("get value", "SELECTOR", |it| parse::property(it, Property::Value)),
    verb("get attr", "SELECTOR ATTRIBUTE", parse::attribute),
    verb("get box", "SELECTOR", |it| parse::property(it, Property::Bounds)),
    verb("get styles", "SELECTOR", |it| parse::property(it, Property::Styles)),
    verb("is visible", "SELECTOR", |it| parse::property(it, Property::Visible)),
    verb("is enabled", "SELECTOR", |it| parse::property(it, Property::Enabled)),
    verb("is checked", "SELECTOR", |it| parse::property(it, Property::Checked)),

    verb("console", LOG, |it| parse::inspect(it, |it| Ok(Inspection::Console(parse::extent(it))))),
    verb("errors", LOG, |it| parse::inspect(it, |it| Ok(Inspection::Errors(parse::extent(it))))),
    verb("network requests", "[--all] [--clear] [--type TYPES] [--method METHOD] [--status 4xx]", |it| parse::inspect(it, parse::requests)),
    verb("network request", "N|PART_OF_URL", |it| parse::inspect(it, parse::request)),
    verb("a11y", "[--tags TAGS] [--selector SELECTOR]", |it| parse::inspect(it, parse::accessibility)),
    verb("vitals", "", |it| parse::inspect(it, |_| Ok(Inspection::Vitals))),
    verb("screenshot", "[SELECTOR] [PATH] [--full] [--annotate]", parse::screenshot),
    verb("pdf", "[PATH]", parse::pdf),

    verb("wait", "MS|SELECTOR [--state visible|hidden|attached|detached]", |it| parse::wait(it, parse::pause_or_element)),
    verb("wait --text", "TEXT", |it| parse::wait(it, |it| it.text("text").map(Condition::Text))),
    verb("wait --url", "PATTERN", |it| parse::wait(it, |it| it.word("URL").map(Condition::Url))),
    verb("wait --load", "", |it| parse::wait(it, parse::load)),
    verb("wait --download", "", |it| parse::wait(it, |_| Ok(Condition::Download))),
    verb("wait --fn", "SCRIPT", |it| parse::wait(it, |it| it.text("script").map(Condition::Script))),

    verb("set viewport", "WIDTH HEIGHT", parse::viewport),
    verb("set device", "NAME", |it| Ok(Command::Set(Setting::Device(it.rest("device")?)))),
    verb("set media", "dark|light", |it| {
        let scheme = it.choice("scheme", &[("dark", ColorScheme::Dark), ("light", ColorScheme::Light)])?;
        Ok(Command::Set(Setting::ColorScheme(scheme)))
    }),
    verb("set offline", "on|off", |it| Ok(Command::Set(Setting::Offline(it.choice("state", &[("on", true), ("off", false)])?)))),
    verb("network route", "PATTERN [--abort] [--body TEXT] [--status N] [--resource-type TYPES]", parse::route),
    verb("network unroute", "[PATTERN]", |it| Ok(Command::Set(Setting::Unroute(it.optional_word()?)))),

    verb("eval", "SCRIPT", |it| it.rest("script").map(Command::Eval)),
    verb("cookies", "", parse::cookies),
    verb("cookies set", "NAME VALUE [--url URL] [--domain DOMAIN] [--path PATH]", parse::set_cookie),
    verb("cookies clear", "", |_| Ok(Command::Set(Setting::ClearCookies))),
    verb("storage local", "[KEY]", |it| parse::read_storage(it, StorageArea::Local)),
    verb("storage local get", "[KEY]", |it| parse::read_storage(it, StorageArea::Local)),
    verb("storage local set", "KEY VALUE", |it| parse::set_storage(it, StorageArea::Local)),
    verb("storage local clear", "", |_| Ok(Command::Set(Setting::ClearStorage(StorageArea::Local)))),
    verb("storage session", "[KEY]", |it| parse::read_storage(it, StorageArea::Session)),
    verb("storage session get", "[KEY]", |it| parse::read_storage(it, StorageArea::Session)),
    verb("storage session set", "KEY VALUE", |it| parse::set_storage(it, StorageArea::Session)),
    verb("storage session clear", "", |_| Ok(Command::Set(Setting::ClearStorage(StorageArea::Session)))),
    verb("state save", "PATH", |it| Ok(Command::Capture(Capture::State(parse::in_downloads(it)?)))),
    verb("state load", "PATH", |it| Ok(Command::Set(Setting::LoadState(it.word("path")?.into())))),
];
