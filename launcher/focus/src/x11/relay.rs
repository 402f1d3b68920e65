//! Copies one direction of a connection, with the descriptors that GPU and shared-memory drawing pass along it.

use std::io::{IoSlice, IoSliceMut};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};

use nix::errno::Errno;
use nix::sys::socket::{ControlMessage, ControlMessageOwned, MsgFlags, recvmsg, sendmsg};

/// Only the pages that traffic reaches become resident, and a frame goes through in a few reads.
const BUFFER: usize = 256 << 10;
/// The most descriptors that Linux carries in one message.
const MAX_DESCRIPTORS: usize = 253;

/// Runs until either side closes. `edit` may change the bytes read, and returns how many of them are ready to go.
/// Once those are sent it is shown the rest, until it wants to see more.
pub fn copy(
    from: BorrowedFd,
    to: BorrowedFd,
    mut edit: impl FnMut(&mut [u8]) -> usize,
) -> nix::Result<()> {
    let mut buffer = vec![0; BUFFER];
    let mut control = nix::cmsg_space!([RawFd; MAX_DESCRIPTORS]);
    let mut descriptors = Vec::new();
    let mut filled = 0;
    loop {
        match receive(from, &mut buffer[filled..], &mut control, &mut descriptors) {
            Ok(0) => return Ok(()),
            Err(Errno::EINTR) => continue,
            read => filled += read?,
        }
        let mut sent = 0;
        while let ready @ 1.. = edit(&mut buffer[sent..filled]) {
            send(to, &buffer[sent..sent + ready], &mut descriptors)?;
            sent += ready;
        }
        buffer.copy_within(sent..filled, 0);
        filled -= sent;
    }
}

#[expect(unsafe_code)]
fn receive(
    from: BorrowedFd,
    into: &mut [u8],
    control: &mut [u8],
    descriptors: &mut Vec<OwnedFd>,
) -> nix::Result<usize> {
    let mut slices = [IoSliceMut::new(into)];
    let message = recvmsg::<()>(
        from.as_raw_fd(),
        &mut slices,
        Some(control),
        MsgFlags::MSG_CMSG_CLOEXEC,
    )?;
    for part in message.cmsgs()? {
        if let ControlMessageOwned::ScmRights(received) = part {
            // SAFETY: the kernel has just made these descriptors for this process, and nothing else knows them.
            descriptors.extend(
                received
                    .into_iter()
                    .map(|fd| unsafe { OwnedFd::from_raw_fd(fd) }),
            );
        }
    }
    Ok(message.bytes)
}

/// The descriptors go with the first byte: X queues them, so they may come before their request but never after it.
fn send(to: BorrowedFd, mut bytes: &[u8], descriptors: &mut Vec<OwnedFd>) -> nix::Result<()> {
    while !bytes.is_empty() {
        let raw: Vec<_> = descriptors.iter().map(AsRawFd::as_raw_fd).collect();
        let rights = (!raw.is_empty()).then_some(ControlMessage::ScmRights(&raw));
        match sendmsg::<()>(
            to.as_raw_fd(),
            &[IoSlice::new(bytes)],
            rights.as_slice(),
            MsgFlags::MSG_NOSIGNAL,
            None,
        ) {
            Err(Errno::EINTR) => continue,
            sent => bytes = &bytes[sent?..],
        }
        descriptors.clear();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::os::fd::AsFd;
    use std::os::unix::net::UnixStream;

    use super::*;

    #[test]
    fn a_descriptor_waits_with_held_bytes_and_a_frame_arrives_whole() {
        let ((mut client, inner), (outer, mut server)) =
            (UnixStream::pair().unwrap(), UnixStream::pair().unwrap());
        let (mut pipe, writer) = std::io::pipe().unwrap();
        let frame: Vec<_> = (0..=250).cycle().take(3 * BUFFER - 1).collect();
        let mut received = Vec::new();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                copy(inner.as_fd(), outer.as_fd(), |bytes| bytes.len() / 4 * 4).unwrap();
            });
            send(client.as_fd(), b"x", &mut vec![writer.into()]).unwrap();
            let frame = &frame;
            scope.spawn(move || client.write_all(frame).unwrap());

            let (mut first, mut descriptors) = ([0], Vec::new());
            receive(
                server.as_fd(),
                &mut first,
                &mut nix::cmsg_space!(RawFd),
                &mut descriptors,
            )
            .unwrap();
            std::fs::File::from(descriptors.remove(0))
                .write_all(&first)
                .unwrap();
            server.read_to_end(&mut received).unwrap();
        });
        assert!(received == frame);
        // The pipe ends only if the relay closed its own copy.
        assert_eq!(std::io::read_to_string(&mut pipe).unwrap(), "x");
    }
}
