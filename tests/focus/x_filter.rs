//! What the X filter must let through, and what it must not leave behind.

use std::fs;
use std::io::IoSlice;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::Path;
use std::time::Instant;

use aus_core::os::platform::display::XDisplay;
use aus_core::os::process::Signal;
use aus_rig::{Display, Sandbox, eventually, tools};
use serde_json::json;
use x11rb::connection::{Connection, RequestConnection};
use x11rb::errors::ConnectError;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, CreateGCAux, ImageFormat, PropMode};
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
    let click = |y| {
        display.xdotool(&[
            "mousemove",
            "--window",
            &chrome.to_string(),
            "500",
            y,
            "click",
            "1",
        ])
    };

    // Chrome ignores clicks on a page that it has not drawn yet.
    agent.run(&["screenshot"]);
    click("300");
    eventually("Chrome has the keyboard", || person.active() == chrome);
    agent.run(&["screenshot"]);
    display.xdotool(&["type", "mine"]);
    agent.site.wait_for("/typed/mine");
    assert_eq!(person.active(), chrome);

    click("650");
    let popup = person.sees("Page popup");
    eventually("the popup is in front", || {
        person.active() == popup && person.stack().pop().unwrap().0 == popup
    });

    person.take_keyboard();
    let tally = person.types_during(|| {
        agent.run(&["tab", "t2"]);
        agent.run(&["click", "#frame"]);
    });
    assert_eq!((tally.focus_losses, tally.arrived), (0, tally.typed));
}

fn connect(socket: &str, cookie: &[u8]) -> Result<RustConnection, ConnectError> {
    let socket = UnixStream::connect_addr(&SocketAddr::from_abstract_name(socket)?)?;
    let (stream, _) = DefaultStream::from_unix_stream(socket)?;
    RustConnection::connect_to_stream_with_auth_info(
        stream,
        0,
        b"MIT-MAGIC-COOKIE-1".to_vec(),
        cookie.to_vec(),
    )
}

/// A running browser, and the socket and cookie that its Chrome was given.
fn browse(display: &Display) -> (Sandbox, Agent, String, [u8; 32]) {
    let mut sandbox = Sandbox::new().with_browser().on(display);
    let chromium = tools::chromium().display().to_string();
    let wrapper = format!(
        "#!/bin/sh\nprintf '%s\\n' \"$DISPLAY\" \"$XAUTHORITY\" >\"$0.env\"\nexec {chromium} \"$@\"\n"
    );
    let wrapper = sandbox.script("chrome", &wrapper);
    sandbox.set_env("AUS_CHROME_PATH", &wrapper);
    let mut agent = Agent::start(&sandbox);
    agent.open("/");
    let given = fs::read_to_string(wrapper.with_extension("env")).unwrap();
    let (name, authority) = given.trim().split_once('\n').unwrap();
    let socket = XDisplay::socket(XDisplay::parse(name).unwrap().number);
    (
        sandbox,
        agent,
        socket,
        *fs::read(authority).unwrap().last_chunk().unwrap(),
    )
}

#[test]
fn chromes_display_is_private_carries_shared_memory_and_goes_with_the_launcher() {
    let display = Display::start();
    let (sandbox, _agent, socket, cookie) = browse(&display);
    assert!(matches!(
        connect(&socket, &[0; 32]),
        Err(ConnectError::SetupFailed(_))
    ));
    let x = connect(&socket, &cookie).unwrap();

    // MIT-SHM's AttachFd, which fails unless the descriptor reaches the server.
    let memory = tempfile::tempfile().unwrap();
    memory.set_len(4096).unwrap();
    let opcode = x
        .extension_information("MIT-SHM")
        .unwrap()
        .unwrap()
        .major_opcode;
    let attach = [
        [opcode, 6, 3, 0],
        x.generate_id().unwrap().to_le_bytes(),
        [0; 4],
    ]
    .concat();
    x.send_request_without_reply(&[IoSlice::new(&attach)], vec![memory.into()])
        .unwrap()
        .check()
        .unwrap();

    let (root, big) = (
        x.setup().roots[0].root,
        (0..=250).cycle().take(2 << 20).collect::<Vec<u8>>(),
    );
    x.change_property8(
        PropMode::REPLACE,
        root,
        AtomEnum::CUT_BUFFER0,
        AtomEnum::STRING,
        &big,
    )
    .unwrap();
    let read = x
        .get_property(
            true,
            root,
            AtomEnum::CUT_BUFFER0,
            AtomEnum::STRING,
            0,
            1 << 20,
        )
        .unwrap();
    assert!(read.reply().unwrap().value == big);

    let launchers = sandbox.processes_with("aus-launcher");
    assert!(
        launchers
            .iter()
            .filter(|launcher| launcher.signal(Signal::SIGKILL))
            .count()
            > 0
    );
    // Another test's filter may take the number over, but it would not know this cookie.
    eventually("the display has gone", || {
        connect(&socket, &cookie).is_err()
    });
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
        assert!(
            error.contains(cause) && error.contains("AUS_BROWSER_VISIBLE=0"),
            "{error}"
        );
    }
}

#[test]
fn a_handoff_only_notifies_and_the_request_to_open_activates_that_very_chrome() {
    let display = Display::start();
    let person = Person::sit_down(&display, 500);
    let [ours, other] = [(); 2].map(|()| Sandbox::new().with_browser().on(&display));
    let notifier = ours.script(
        "notify-send",
        "#!/bin/sh\nprintf '%s\\n' \"$@\" >\"$0.log\"; exit 1\n",
    );
    let (mut agent, mut bystander) = (Agent::start(&ours), Agent::start(&other));
    agent.open("/?ours");
    bystander.open("/?other");

    let start = json!({"action": "start", "goal": "secret goal"});
    let tally = person.types_during(|| drop(agent.mcp.call("agent_browser_auth", start).ok()));
    assert_eq!((tally.focus_losses, tally.arrived), (0, tally.typed));
    assert_eq!(
        fs::read_to_string(notifier.with_extension("log")).unwrap(),
        "--app-name\nCodexification\nCodexification\nYour agent is waiting for you in its browser window.\n"
    );

    let opened = ours.run(&["auth", "open"]);
    assert!(opened.status.success(), "{opened:?}");
    assert_eq!(person.active(), person.sees("Page ours"));
}

#[test]
#[ignore = "a benchmark"]
fn cost_of_the_filter() {
    let display = Display::start();
    let (_sandbox, _agent, socket, cookie) = browse(&display);
    let median = |work: &dyn Fn()| {
        let time = |_| {
            let start = Instant::now();
            work();
            start.elapsed()
        };
        let mut times: Vec<_> = (0..301).map(time).collect();
        *times.select_nth_unstable(150).1
    };
    println!(
        "\n| Connection | Round trip | A 1024 x 700 frame with no shared memory |\n|---|---|---|"
    );
    for (name, x) in [
        ("Direct", display.connect()),
        ("Filtered", connect(&socket, &cookie).unwrap()),
    ] {
        let (root, pen, frame) = (
            x.setup().roots[0].root,
            x.generate_id().unwrap(),
            vec![0x80; 1024 * 700 * 4],
        );
        x.create_gc(pen, root, &CreateGCAux::new()).unwrap();
        let draw = || {
            x.put_image(
                ImageFormat::Z_PIXMAP,
                root,
                pen,
                1024,
                700,
                0,
                0,
                0,
                24,
                &frame,
            )
            .unwrap()
            .check()
            .unwrap();
        };
        println!(
            "| {name} | {:.0?} | {:.1?} |",
            median(&|| x.sync().unwrap()),
            median(&draw)
        );
    }
}

#[test]
fn another_servers_socket_file_under_the_displays_name_is_never_reached() {
    let display = Display::start();
    let file = XDisplay::socket(XDisplay::parse(&display.name()).unwrap().number);
    fs::remove_file(&file).unwrap();
    let other = UnixListener::bind(&file).unwrap();
    other.set_nonblocking(true).unwrap();
    let _browsing = browse(&display);
    eventually("the window is on the display", || {
        !display.wmctrl(&["-l"]).is_empty()
    });
    assert!(other.accept().is_err());
}
