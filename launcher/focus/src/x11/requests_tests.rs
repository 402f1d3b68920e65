//! The rule, on requests that x11rb encodes, however the stream is cut into reads.

use std::borrow::Cow;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use x11rb::protocol::xproto::{
    AtomEnum, ChangePropertyRequest, ClientMessageEvent, ConfigureWindowAux,
    ConfigureWindowRequest, CreateWindowAux, CreateWindowRequest, EventMask, GrabKeyboardRequest,
    GrabMode, GrabServerRequest, InputFocus, MapWindowRequest, PropMode, SendEventRequest,
    SetInputFocusRequest, StackMode, WindowClass,
};
use x11rb::x11_utils::Request;

use super::*;

const ROOT: Window = 1;
const TOP: Window = 2;
const CHILD: Window = 3;
const DECOY: Window = 4;
const ATOMS: Atoms = Atoms {
    _NET_ACTIVE_WINDOW: 101,
    _NET_CLIENT_LIST_STACKING: 102,
    _NET_RESTACK_WINDOW: 103,
    _NET_WM_PID: 104,
    _NET_WM_STATE: 105,
    _NET_WM_STATE_FULLSCREEN: 106,
    _NET_WM_USER_TIME: 107,
    _NET_WM_USER_TIME_WINDOW: 108,
    _NET_WM_STATE_MODAL: 109,
    _NET_SUPPORTED: 110,
};

fn encode(request: impl Request) -> Vec<u8> {
    request.serialize(0).0
}

fn create(wid: Window, parent: Window) -> Vec<u8> {
    let (class, value_list) = (
        WindowClass::INPUT_OUTPUT,
        Cow::Owned(CreateWindowAux::new()),
    );
    encode(CreateWindowRequest {
        depth: 0,
        wid,
        parent,
        x: 0,
        y: 0,
        width: 9,
        height: 9,
        border_width: 0,
        class,
        visual: 0,
        value_list,
    })
}

fn message(kind: u32, data: [u32; 5]) -> Vec<u8> {
    let event = Cow::Owned(ClientMessageEvent::new(32, TOP, kind, data).into());
    encode(SendEventRequest {
        propagate: false,
        destination: ROOT,
        event_mask: EventMask::SUBSTRUCTURE_REDIRECT,
        event,
    })
}

fn property(property: u32, data: &[u8]) -> Vec<u8> {
    let (data_len, data, type_) = (
        u32::try_from(data.len() / 4).unwrap(),
        data.into(),
        AtomEnum::CARDINAL.into(),
    );
    encode(ChangePropertyRequest {
        mode: PropMode::REPLACE,
        window: TOP,
        property,
        type_,
        format: 32,
        data_len,
        data,
    })
}

fn configure(window: Window, changes: ConfigureWindowAux) -> Vec<u8> {
    encode(ConfigureWindowRequest {
        window,
        value_list: Cow::Owned(changes),
    })
}

fn grab(time: u32) -> Vec<u8> {
    let mode = GrabMode::ASYNC;
    encode(GrabKeyboardRequest {
        owner_events: true,
        grab_window: TOP,
        time,
        pointer_mode: mode,
        keyboard_mode: mode,
    })
}

fn map(window: Window) -> Vec<u8> {
    encode(MapWindowRequest { window })
}

fn focus() -> Vec<u8> {
    encode(SetInputFocusRequest {
        revert_to: InputFocus::PARENT,
        focus: TOP,
        time: 0,
    })
}

/// Each request, and what the server should get in its place while the person is elsewhere.
fn cases() -> Vec<(Vec<u8>, Vec<u8>)> {
    let kept = |request: Vec<u8>| (request.clone(), request);
    let dropped = |request: Vec<u8>| {
        (
            request.clone(),
            [&[NO_OPERATION_REQUEST], &request[1..]].concat(),
        )
    };
    let raise = ConfigureWindowAux::new().stack_mode(StackMode::ABOVE);
    vec![
        dropped(focus()),
        dropped(message(ATOMS._NET_ACTIVE_WINDOW, [1, 5, 0, 0, 0])),
        dropped(message(ATOMS._NET_RESTACK_WINDOW, [1, 0, 0, 0, 0])),
        dropped(message(
            ATOMS._NET_WM_STATE,
            [1, ATOMS._NET_WM_STATE_FULLSCREEN, 0, 0, 0],
        )),
        dropped(configure(TOP, raise)),
        (map(TOP), map(DECOY)),
        kept(map(CHILD)),
        (grab(0), grab(1)),
        kept(message(
            ATOMS._NET_WM_STATE,
            [0, ATOMS._NET_WM_STATE_FULLSCREEN, 0, 0, 0],
        )),
        kept(message(ATOMS._NET_WM_STATE, [1, 999, 0, 0, 0])),
        kept(configure(CHILD, raise)),
        kept(configure(TOP, ConfigureWindowAux::new().width(5))),
        // Data that looks like requests is only data.
        kept(property(ATOMS._NET_WM_PID, &focus().repeat(40))),
    ]
}

fn as_big_request(request: &[u8]) -> Vec<u8> {
    let length = u32::try_from(request.len() / 4 + 1).unwrap();
    [&request[..2], &[0, 0], &length.to_le_bytes(), &request[4..]].concat()
}

/// Feeds a stream in reads of the given sizes; returns what was sent on, and what is still held.
fn filtered(stream: &[u8], reads: &[usize], person_is_in_chrome: bool) -> (Vec<u8>, Vec<u8>) {
    let mut requests = Requests::new(ATOMS, ROOT, DECOY);
    requests.edit(
        &mut [create(TOP, ROOT), create(CHILD, TOP)].concat(),
        || false,
    );
    let (mut sent, mut held, mut rest) = (Vec::new(), Vec::new(), stream);
    for size in reads.iter().cycle() {
        if rest.is_empty() {
            break;
        }
        held.extend(rest.split_off(..rest.len().min(*size)).unwrap());
        while let settled @ 1.. = requests.edit(&mut held, || person_is_in_chrome) {
            sent.extend(held.drain(..settled));
        }
        assert!(held.len() < 4 * (HEAD + 1));
    }
    (sent, held)
}

#[test]
fn nothing_is_asked_while_the_client_holds_the_server() {
    let mut stream = [
        create(TOP, ROOT),
        encode(GrabServerRequest),
        map(TOP),
        focus(),
    ]
    .concat();
    let unedited = stream.clone();
    Requests::new(ATOMS, ROOT, DECOY).edit(&mut stream, || panic!("this would wait for ever"));
    let last = stream.len() - focus().len();
    assert_eq!(
        (&stream[..last], stream[last]),
        (&unedited[..last], NO_OPERATION_REQUEST)
    );
}

#[test]
fn what_follows_a_diverted_map_waits_for_it() {
    let first = [create(TOP, ROOT), map(TOP)].concat();
    let mut requests = Requests::new(ATOMS, ROOT, DECOY);
    assert_eq!(
        requests.edit(&mut [first.clone(), map(CHILD)].concat(), || false),
        first.len()
    );
    assert_eq!(
        (requests.take_diverted(), requests.take_diverted()),
        (Some(TOP), None)
    );
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn only_requests_for_the_keyboard_are_edited(
        picks in prop::collection::vec((prop::sample::select(cases()), any::<bool>()), 1..20),
        reads in prop::collection::vec(1..200_usize, 1..8),
    ) {
        let (mut stream, mut expected) = (Vec::new(), Vec::new());
        for ((request, edited), big) in picks {
            stream.extend(if big { as_big_request(&request) } else { request });
            expected.extend(if big { as_big_request(&edited) } else { edited });
        }
        prop_assert_eq!(filtered(&stream, &reads, false), (expected, vec![]));
        prop_assert_eq!(filtered(&stream, &reads, true), (stream, vec![]));
    }

    #[test]
    fn garbage_loses_no_byte_and_does_not_depend_on_the_reads(
        words in prop::collection::vec((prop::sample::select(vec![0_u8, 1, 2, 4, 8, 12, 25, 31, 33, 42, 101, 107]), 0..13_u8), 0..200),
        reads in prop::collection::vec(1..60_usize, 1..8),
    ) {
        let stream: Vec<_> = words.into_iter().flat_map(|(low, length)| [low, 0, length.saturating_sub(3), 0]).collect();
        let (sent, held) = filtered(&stream, &reads, false);
        prop_assert_eq!(sent.len() + held.len(), stream.len());
        prop_assert_eq!((sent, held), filtered(&stream, &[usize::MAX], false));
    }
}
