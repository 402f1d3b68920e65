//! What the X filter must let through, and what it must not leave behind.

use std::fs;
use std::io::IoSlice;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::path::Path;

use aus_core::platform::display::XDisplay;
use aus_core::process::Signal;
use aus_rig::{Display, Sandbox, eventually, tools};
use x11rb::connection::{Connection, RequestConnection};
use x11rb::errors::ConnectError;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, PropMode};
use x11rb::rust_connection::{DefaultStream, RustConnection};
use x11rb::wrapper::ConnectionExt as _;

use crate::person::Person;
use crate::walk::Agent;

/// A field at the top, and under it a button that fills the page.
const LOGIN: &str = r#"<title>Form</title><input autofocus oninput="fetch('/typed/' + this.value)" style="width:100%;height:40vh">
<button onclick="open('/?popup', 'popup', 'width=500,height=300')" style="width:100%;height:55vh">go</button>"#;

#[test]
fn the_person_can_click_into_chrome_type_there_and_open_a_popup() {
    let display = Display::start();
    let sandbox = Sandbox::new().with_browser().on(&display);
    let (person, mut agent) = (Person::sit_down(&display, 60), Agent::start(&sandbox));
    agent.site.page("/form", LOGIN);
    agent.open("/form");
    let chrome = person.sees("Form");
    let click = |y| display.xdotool(&["mousemove", "--window", &chrome.to_string(), "500", y, "click", "1"]);

    click("300");
    eventually("Chrome has the keyboard", || person.active() == chrome);
    agent.run(&["screenshot"]);
    display.xdotool(&["type", "mine"]);
    agent.site.wait_for("/typed/mine");
    assert_eq!(person.active(), chrome);

    click("650");
    let popup = person.sees("Page popup");
    eventually("the popup is in front", || person.active() == popup && person.stack().pop().unwrap().0 == popup);

    display.wmctrl(&["-ia", &person.window.to_string()]);
    eventually("the person is back", || person.has_keyboard());
    let tally = person.types_during(|| drop(agent.run(&["click", "#frame"])));
    assert_eq!((tally.focus_losses, tally.arrived), (0, tally.typed));
}

fn connect(socket: &str, cookie: &[u8]) -> Result<RustConnection, ConnectError> {
    let socket = UnixStream::connect_addr(&SocketAddr::from_abstract_name(socket)?)?;
    let (stream, _) = DefaultStream::from_unix_stream(socket)?;
    RustConnection::connect_to_stream_with_auth_info(stream, 0, b"MIT-MAGIC-COOKIE-1".to_vec(), cookie.to_vec())
}

#[test]
fn chromes_display_is_private_carries_shared_memory_and_goes_with_the_launcher() {
    let display = Display::start();
    let mut sandbox = Sandbox::new().with_browser().on(&display);
    let chromium = tools::chromium().display().to_string();
    let wrapper =
        format!("#!/bin/sh\nprintf '%s\\n' \"$DISPLAY\" \"$XAUTHORITY\" >\"$0.env\"\nexec {chromium} \"$@\"\n");
    let wrapper = sandbox.script("chrome", &wrapper);
    sandbox.set_env("AUS_CHROME_PATH", &wrapper);
    let mut agent = Agent::start(&sandbox);
    agent.open("/");
    let given = fs::read_to_string(wrapper.with_extension("env")).unwrap();
    let (name, authority) = given.trim().split_once('\n').unwrap();
    let (socket, authority) = (XDisplay::socket(XDisplay::parse(name).unwrap().number), fs::read(authority).unwrap());
    let cookie = authority.last_chunk::<32>().unwrap();

    assert!(matches!(connect(&socket, &[0; 32]), Err(ConnectError::SetupFailed(_))));
    let x = connect(&socket, cookie).unwrap();

    // MIT-SHM's AttachFd, which fails unless the descriptor reaches the server.
    let memory = tempfile::tempfile().unwrap();
    memory.set_len(4096).unwrap();
    let opcode = x.extension_information("MIT-SHM").unwrap().unwrap().major_opcode;
    let attach = [[opcode, 6, 3, 0], x.generate_id().unwrap().to_le_bytes(), [0; 4]].concat();
    x.send_request_without_reply(&[IoSlice::new(&attach)], vec![memory.into()]).unwrap().check().unwrap();

    let (root, big) = (x.setup().roots[0].root, (0..=250).cycle().take(2 << 20).collect::<Vec<u8>>());
    x.change_property8(PropMode::REPLACE, root, AtomEnum::CUT_BUFFER0, AtomEnum::STRING, &big).unwrap();
    let read = x.get_property(true, root, AtomEnum::CUT_BUFFER0, AtomEnum::STRING, 0, 1 << 20).unwrap();
    assert!(read.reply().unwrap().value == big);

    let launchers = sandbox.processes_with("aus-launcher");
    assert!(launchers.iter().filter(|launcher| launcher.signal(Signal::SIGKILL)).count() > 0);
    // Another test's filter may take the number over, but it would not know this cookie.
    eventually("the display has gone", || connect(&socket, cookie).is_err());
    assert!(!Path::new(&socket).exists());
}

#[test]
fn a_missing_screen_is_explained_truly() {
    for (variable, value, cause) in [
        ("DISPLAY", "", "neither DISPLAY nor WAYLAND_DISPLAY"),
        ("DISPLAY", ":19999", "no X server answers"),
        ("WAYLAND_DISPLAY", "wayland-9", "no compositor answers"),
    ] {
        let sandbox = Sandbox::new().with_browser().env(variable, value);
        let mut agent = Agent::start(&sandbox);
        let error = agent.attempt(&["open", &agent.site.url("/")]).error();
        assert!(error.contains(cause) && error.contains("AUS_BROWSER_VISIBLE=0"), "{error}");
    }
}
