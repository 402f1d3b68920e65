//! Process facts from `proc_pidinfo`, `sysctl` and `kqueue`.
#![expect(unsafe_code)]

use std::os::fd::{AsFd, OwnedFd};

use nix::sys::event::{EvFlags, EventFilter, FilterFlag, KEvent, Kqueue};

/// The short form, because the full one is refused for root's `login`, which stands between a terminal and its shell.
pub fn parent(pid: u32) -> Option<u32> {
    let size = i32::try_from(size_of::<libc::proc_bsdshortinfo>()).ok()?;
    // SAFETY: the structure is plain data, and the kernel writes at most `size` bytes into it.
    unsafe {
        let mut info: libc::proc_bsdshortinfo = std::mem::zeroed();
        let buffer = (&raw mut info).cast();
        let written = libc::proc_pidinfo(
            pid.try_into().ok()?,
            libc::PROC_PIDT_SHORTBSDINFO,
            0,
            buffer,
            size,
        );
        (written == size).then_some(info.pbsi_ppid)
    }
}

pub fn start_time(pid: u32) -> Option<u64> {
    let size = i32::try_from(size_of::<libc::proc_bsdinfo>()).ok()?;
    // SAFETY: the structure is plain data, and the kernel writes at most `size` bytes into it.
    let (written, info) = unsafe {
        let mut info: libc::proc_bsdinfo = std::mem::zeroed();
        (
            libc::proc_pidinfo(
                pid.try_into().ok()?,
                libc::PROC_PIDTBSDINFO,
                0,
                (&raw mut info).cast(),
                size,
            ),
            info,
        )
    };
    (written == size && info.pbi_status != libc::SZOMB)
        .then(|| info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec)
}

pub fn arguments(pid: u32) -> Option<Vec<u8>> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.try_into().ok()?];
    let mut buffer = vec![0_u8; 1 << 20];
    let mut size = buffer.len();
    // SAFETY: the kernel writes at most `size` bytes into the buffer.
    let status = unsafe {
        libc::sysctl(
            name.as_mut_ptr(),
            3,
            buffer.as_mut_ptr().cast(),
            &raw mut size,
            std::ptr::null_mut(),
            0,
        )
    };
    if status != 0 {
        return None;
    }
    // The count, the executable's path, padding, the arguments, and then the environment, which must stay unread.
    let (count, strings) = buffer[..size].split_first_chunk()?;
    let count = usize::try_from(i32::from_ne_bytes(*count)).ok()?;
    let arguments = strings
        .split(|byte| *byte == 0)
        .skip(1)
        .skip_while(|part| part.is_empty())
        .take(count);
    Some(arguments.collect::<Vec<_>>().join(&0))
}

pub fn exit_watch(pid: u32) -> Option<OwnedFd> {
    let queue = Kqueue::new().ok()?;
    let exit = KEvent::new(
        pid as usize,
        EventFilter::EVFILT_PROC,
        EvFlags::EV_ADD,
        FilterFlag::NOTE_EXIT,
        0,
        0,
    );
    queue
        .kevent(
            &[exit],
            &mut [],
            Some(libc::timespec {
                tv_sec: 0,
                tv_nsec: 0,
            }),
        )
        .ok()?;
    queue.as_fd().try_clone_to_owned().ok()
}
