//! Process facts from `/proc` and `pidfd_open`.

use std::os::fd::{FromRawFd, OwnedFd, RawFd};

pub fn start_time(pid: u32) -> Option<u64> {
    field_after_state(pid, 18)
}

pub fn parent(pid: u32) -> Option<u32> {
    field_after_state(pid, 0)?.try_into().ok()
}

fn field_after_state(pid: u32, index: usize) -> Option<u64> {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    // The name in brackets may hold any byte, so fields are counted from its end.
    let mut fields = str::from_utf8(&stat[memchr::memrchr(b')', &stat)? + 1..])
        .ok()?
        .split_ascii_whitespace();
    fields.next().filter(|state| !matches!(*state, "Z" | "X"))?;
    fields.nth(index)?.parse().ok()
}

pub fn arguments(pid: u32) -> Option<Vec<u8>> {
    std::fs::read(format!("/proc/{pid}/cmdline")).ok()
}

#[expect(unsafe_code)]
pub fn exit_watch(pid: u32) -> Option<OwnedFd> {
    // SAFETY: the call takes two integers, and a result that is not negative is a new descriptor.
    unsafe {
        let fd = RawFd::try_from(libc::syscall(libc::SYS_pidfd_open, pid, 0)).ok()?;
        (fd >= 0).then(|| OwnedFd::from_raw_fd(fd))
    }
}
