//! What the daemon can be told to do, and the request for each.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use crate::browser::launcher::report::TargetId;
use crate::browser::page::facts::Point;

/// Command on macOS and Ctrl elsewhere, as DevTools numbers them.
const BACKGROUND_TAB_KEY: u8 = if cfg!(target_os = "macos") { 4 } else { 2 };

#[derive(Debug)]
pub enum Action<'a> {
    /// Does nothing but answer, once it has a tab.
    Ping,
    /// Does nothing but answer, and opens no tab.
    Heartbeat,
    /// Shuts the loopback port that would show the page to anyone.
    StopStreaming,

    Navigate(&'a str),
    Back,
    Forward,
    Reload,
    NewTab,
    SwitchTab(&'a TargetId),
    CloseTab(&'a TargetId),
    AcceptDialog {
        text: Option<&'a str>,
    },
    DismissDialog,

    MoveMouse(Point),
    /// Where the pointer is. `count` is 2 for the second press of a double click.
    PressMouse {
        button: Button,
        count: u8,
    },
    ReleaseMouse {
        button: Button,
        count: u8,
    },
    /// Releases the left button with the key held that opens a link in a background tab.
    ReleaseForBackgroundTab,
    Wheel {
        at: Point,
        right: i32,
        down: i32,
    },
    /// A key of the American keyboard, with its modifiers, such as `Control+a`.
    PressKey(&'a str),
    /// The two halves of a stroke of a key that only some other keyboard has.
    CharacterDown(char),
    CharacterUp(char),
    InsertText(&'a str),

    Screenshot {
        path: &'a Path,
        format: PictureFormat,
        whole_page: bool,
    },
    Pdf(&'a Path),
    Audit {
        tags: Option<&'a str>,
        selector: Option<&'a str>,
    },

    SetViewport {
        width: u32,
        height: u32,
    },
    SetDevice(&'a str),
    SetColorScheme(ColorScheme),
    SetOffline(bool),
    Route(&'a Route),
    Unroute(Option<&'a str>),

    ReadCookies,
    SetCookie(&'a Cookie),
    ClearCookies,
    ReadStorage(StorageArea, Option<&'a str>),
    SetStorage {
        area: StorageArea,
        key: &'a str,
        value: &'a str,
    },
    ClearStorage(StorageArea),
    SaveState(&'a Path),
    LoadState(&'a Path),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    Left,
    Right,
    Middle,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PictureFormat {
    Png,
    Jpeg,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ColorScheme {
    Dark,
    Light,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StorageArea {
    Local,
    Session,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Cookie {
    pub name: String,
    pub value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

/// What to do with the requests whose URL fits a pattern.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route {
    pub pattern: String,
    pub abort: bool,
    pub body: Option<String>,
    pub status: Option<u16>,
    /// Separated by commas.
    pub resource_types: Option<String>,
}

impl Action<'_> {
    pub(super) fn request(&self) -> Value {
        let script = |script| json!({"action": "evaluate", "script": script});
        let mouse = |kind, button, count| json!({"action": "input_mouse", "type": kind, "button": button, "clickCount": count});
        let mut request = match self {
            Self::Ping => json!({"action": "tab_list"}),
            Self::Heartbeat => json!({"action": "stream_status"}),
            Self::StopStreaming => json!({"action": "stream_disable"}),

            // Its own waits are by the clock. The launcher's are by events.
            Self::Navigate(url) => json!({"action": "navigate", "url": url, "waitUntil": "none"}),
            Self::Back => script("history.back()"),
            Self::Forward => script("history.forward()"),
            Self::Reload => script("location.reload()"),
            Self::NewTab => json!({"action": "tab_new"}),
            Self::SwitchTab(target) => json!({"action": "tab_switch", "tabId": target}),
            Self::CloseTab(target) => json!({"action": "tab_close", "tabId": target}),
            Self::AcceptDialog { text } => {
                json!({"action": "dialog", "response": "accept", "promptText": text})
            }
            Self::DismissDialog => json!({"action": "dialog", "response": "dismiss"}),

            Self::MoveMouse(to) => {
                json!({"action": "input_mouse", "type": "mouseMoved", "x": to.x, "y": to.y})
            }
            Self::PressMouse { button, count } => mouse("mousePressed", button, count),
            Self::ReleaseMouse { button, count } => mouse("mouseReleased", button, count),
            Self::ReleaseForBackgroundTab => {
                let mut release = mouse("mouseReleased", &Button::Left, &1);
                release["modifiers"] = BACKGROUND_TAB_KEY.into();
                release
            }
            Self::Wheel { at, right, down } => json!({
                "action": "input_mouse", "type": "mouseWheel",
                "x": at.x, "y": at.y, "deltaX": right, "deltaY": down,
            }),
            Self::PressKey(chord) => json!({"action": "press", "key": chord}),
            Self::CharacterDown(key) => {
                json!({"action": "input_keyboard", "type": "keyDown", "key": key, "text": key})
            }
            Self::CharacterUp(key) => {
                json!({"action": "input_keyboard", "type": "keyUp", "key": key})
            }
            Self::InsertText(text) => {
                json!({"action": "keyboard", "subaction": "insertText", "text": text})
            }

            Self::Screenshot {
                path,
                format,
                whole_page,
            } => {
                json!({"action": "screenshot", "path": path, "format": format, "fullPage": whole_page})
            }
            Self::Pdf(path) => json!({"action": "pdf", "path": path}),
            Self::Audit { tags, selector } => {
                json!({"action": "a11y", "tags": tags, "selector": selector})
            }

            Self::SetViewport { width, height } => {
                json!({"action": "viewport", "width": width, "height": height})
            }
            Self::SetDevice(name) => json!({"action": "device", "device": name}),
            Self::SetColorScheme(scheme) => json!({"action": "set_media", "colorScheme": scheme}),
            Self::SetOffline(offline) => json!({"action": "offline", "offline": offline}),
            Self::Route(route) => route.request(),
            Self::Unroute(pattern) => json!({"action": "unroute", "url": pattern}),

            Self::ReadCookies => json!({"action": "cookies_get"}),
            Self::SetCookie(cookie) => json!({"action": "cookies_set", "cookies": [cookie]}),
            Self::ClearCookies => json!({"action": "cookies_clear"}),
            Self::ReadStorage(area, key) => {
                json!({"action": "storage_get", "type": area, "key": key})
            }
            Self::SetStorage { area, key, value } => {
                json!({"action": "storage_set", "type": area, "key": key, "value": value})
            }
            Self::ClearStorage(area) => json!({"action": "storage_clear", "type": area}),
            Self::SaveState(path) => json!({"action": "state_save", "path": path}),
            Self::LoadState(path) => json!({"action": "state_load", "path": path}),
        };
        if let Some(members) = request.as_object_mut() {
            members.retain(|_, value| !value.is_null());
        }
        request
    }
}

impl Route {
    fn request(&self) -> Value {
        let body = self.body.as_deref().unwrap_or_default();
        let is_json = serde_json::from_str::<Value>(body).is_ok();
        let response = (self.body.is_some() || self.status.is_some()).then(|| {
            json!({
                "status": self.status.unwrap_or(200),
                "body": body,
                "contentType": if is_json { "application/json" } else { "text/plain" },
            })
        });
        json!({
            "action": "route", "url": self.pattern, "abort": self.abort,
            "response": response, "resourceType": self.resource_types,
        })
    }
}
