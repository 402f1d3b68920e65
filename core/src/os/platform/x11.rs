//! Connecting to an X server as the person. `x11rb::connect` tries only the socket file, which may be another server's.

use anyhow::{Context, Result};
use x11rb::reexports::x11rb_protocol::xauth::get_auth;
use x11rb::rust_connection::{DefaultStream, RustConnection};

use super::display::{XDisplay, XSocket};

/// A new connection, not yet greeted, with the name and data of the person's credentials for it.
pub fn dial(display: &XDisplay) -> Result<(DefaultStream, Vec<u8>, Vec<u8>)> {
    let socket = display.connect().context("the X server does not answer")?;
    let (stream, (family, address)) = match socket {
        XSocket::Local(socket) => DefaultStream::from_unix_stream(socket)?,
        XSocket::Remote(socket) => socket
            .set_nodelay(true)
            .and_then(|()| DefaultStream::from_tcp_stream(socket))?,
    };
    // A server that admits its local user needs no authority file.
    let (name, data) = get_auth(family, &address, display.number)
        .ok()
        .flatten()
        .unwrap_or_default();
    Ok((stream, name, data))
}

/// Connects to the display of this name.
pub fn open(name: &str) -> Result<(RustConnection, XDisplay)> {
    let display = XDisplay::parse(name).context("that is no display name")?;
    let (stream, name, data) = dial(&display)?;
    let connection =
        RustConnection::connect_to_stream_with_auth_info(stream, display.screen, name, data)?;
    Ok((connection, display))
}
