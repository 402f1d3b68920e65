//! Whether there is a screen to show the browser on, and a true explanation when there is none.

use std::net::{TcpStream, ToSocketAddrs};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::os::env;

const CURE: &str =
    "Start from a graphical session, or set AUS_BROWSER_VISIBLE=0 to browse without a window.";
const UNSET: &str = "neither DISPLAY nor WAYLAND_DISPLAY is set. The MCP client that started `aus serve` may have removed \
                     them: have it pass DISPLAY and XAUTHORITY, and on Wayland also WAYLAND_DISPLAY and XDG_RUNTIME_DIR";
const X_PORT: u16 = 6000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Display {
    MacOs,
    /// An X server, which may be a Wayland desktop's XWayland.
    X11,
    /// A Wayland desktop with no X server.
    Wayland,
}

impl Display {
    /// What cannot be promised here, for the person to read.
    pub fn caveat(self) -> Option<&'static str> {
        (self == Self::Wayland).then_some(
            "This Wayland desktop has no XWayland, so its compositor alone decides whether a new browser window takes \
             the keyboard, and the window cannot be brought to the front on request. Enable XWayland to get both.",
        )
    }
}

/// The display that Chrome will use. It costs one connection to a local socket.
pub fn check() -> Result<Display> {
    if cfg!(target_os = "macos") {
        return Ok(Display::MacOs);
    }
    let x11 = env::text("DISPLAY").map(|name| {
        (
            XDisplay::parse(&name).and_then(|it| it.connect()).is_some(),
            name,
        )
    });
    let wayland = env::text("WAYLAND_DISPLAY").map(|name| (wayland_answers(&name), name));
    choose(x11, wayland)
}

/// Each variable that is set comes as whether its server answers, and its value.
fn choose(x11: Option<(bool, String)>, wayland: Option<(bool, String)>) -> Result<Display> {
    let cause = match (x11, wayland) {
        (Some((true, _)), _) => return Ok(Display::X11),
        (_, Some((true, _))) => return Ok(Display::Wayland),
        (None, None) => UNSET.to_owned(),
        (Some((_, x11)), None) => {
            format!("DISPLAY is {x11:?}, but no X server answers there (has that session ended?)")
        }
        (None, Some((_, wayland))) => {
            format!("WAYLAND_DISPLAY is {wayland:?}, but no compositor answers there")
        }
        (Some((_, x11)), Some((_, wayland))) => {
            format!("nothing answers at DISPLAY {x11:?} or at WAYLAND_DISPLAY {wayland:?}")
        }
    };
    bail!("There is no screen to show the browser on: {cause}. {CURE}")
}

/// An X display, as `DISPLAY` names it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct XDisplay {
    place: Place,
    pub number: u16,
    pub screen: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Place {
    /// This machine's display of that number.
    Local,
    Socket(String),
    Host(String),
}

#[derive(Debug)]
pub enum XSocket {
    Local(UnixStream),
    Remote(TcpStream),
}

impl XDisplay {
    /// Reads `[protocol/][host]:number[.screen]`, or the path of a socket.
    pub fn parse(name: &str) -> Option<Self> {
        let path = name.trim_start_matches("unix:");
        if path.starts_with('/') {
            let number = path.rsplit('X').next()?.parse().unwrap_or(0);
            return Some(Self {
                place: Place::Socket(path.to_owned()),
                number,
                screen: 0,
            });
        }
        let (host, numbers) = name.rsplit('/').next()?.rsplit_once(':')?;
        let (number, screen) = numbers.split_once('.').unwrap_or((numbers, "0"));
        let (number, screen) = (number.parse().ok()?, screen.parse().ok()?);
        let place = if matches!(host, "" | "unix") || name.starts_with("unix/") {
            Place::Local
        } else {
            Place::Host(host.trim_matches(['[', ']']).to_owned())
        };
        Some(Self {
            place,
            number,
            screen,
        })
    }

    /// Where the local display of this number listens, as a file and as an abstract name.
    pub fn socket(number: u16) -> String {
        format!("/tmp/.X11-unix/X{number}")
    }

    pub fn is_remote(&self) -> bool {
        matches!(self.place, Place::Host(_))
    }

    pub fn connect(&self) -> Option<XSocket> {
        match &self.place {
            // In libxcb's order. Where `/tmp` is shared and the network is not, the file can be another server's.
            Place::Local => {
                let name = Self::socket(self.number);
                connect_abstract(&name)
                    .or_else(|| UnixStream::connect(&name).ok())
                    .map(XSocket::Local)
            }
            Place::Socket(path) => UnixStream::connect(path).ok().map(XSocket::Local),
            Place::Host(host) => (host.as_str(), X_PORT.checked_add(self.number)?)
                .to_socket_addrs()
                .ok()?
                .find_map(|at| TcpStream::connect_timeout(&at, Duration::from_secs(1)).ok())
                .map(XSocket::Remote),
        }
    }
}

#[cfg(target_os = "linux")]
fn connect_abstract(name: &str) -> Option<UnixStream> {
    use std::os::linux::net::SocketAddrExt;
    std::os::unix::net::SocketAddr::from_abstract_name(name)
        .and_then(|at| UnixStream::connect_addr(&at))
        .ok()
}

#[cfg(not(target_os = "linux"))]
fn connect_abstract(_: &str) -> Option<UnixStream> {
    None
}

fn wayland_answers(name: &str) -> bool {
    let socket = env::path("XDG_RUNTIME_DIR").unwrap_or_default().join(name);
    socket.is_absolute() && UnixStream::connect(socket).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn display_names_parse() {
        let local = |number, screen| {
            Some(XDisplay {
                place: Place::Local,
                number,
                screen,
            })
        };
        let remote = |host: &str, number| {
            Some(XDisplay {
                place: Place::Host(host.to_owned()),
                number,
                screen: 0,
            })
        };
        for (name, parsed) in [
            (":0", local(0, 0)),
            (":12.1", local(12, 1)),
            ("unix:3", local(3, 0)),
            ("unix/box:3", local(3, 0)),
            (
                "unix:/tmp/.X11-unix/X4",
                Some(XDisplay {
                    place: Place::Socket(XDisplay::socket(4)),
                    number: 4,
                    screen: 0,
                }),
            ),
            ("localhost:10.0", remote("localhost", 10)),
            ("tcp/[::1]:2", remote("::1", 2)),
            ("nonsense", None),
            (":99999", None),
        ] {
            assert_eq!(XDisplay::parse(name), parsed, "{name}");
        }
    }

    #[test]
    fn x11_is_preferred_and_wayland_comes_with_its_caveat() {
        let (live, stale) = (
            || Some((true, "a".to_owned())),
            || Some((false, "b".to_owned())),
        );
        assert_eq!(choose(live(), live()).unwrap(), Display::X11);
        assert_eq!(choose(None, live()).unwrap(), Display::Wayland);
        assert!(choose(stale(), live()).unwrap().caveat().is_some());
        assert!(choose(live(), stale()).unwrap().caveat().is_none());
    }

    #[test]
    fn each_missing_screen_is_explained_with_the_cure() {
        let stale = |name: &str| Some((false, name.to_owned()));
        for (x11, wayland, cause) in [
            (None, None, "neither DISPLAY nor WAYLAND_DISPLAY is set"),
            (stale(":7"), None, "DISPLAY is \":7\", but no X server"),
            (
                None,
                stale("wayland-1"),
                "WAYLAND_DISPLAY is \"wayland-1\", but no compositor",
            ),
            (stale(":7"), stale("wayland-1"), "nothing answers"),
        ] {
            let error = choose(x11, wayland).unwrap_err().to_string();
            assert!(
                error.contains(cause) && error.contains("AUS_BROWSER_VISIBLE=0"),
                "{error}"
            );
        }
    }
}
