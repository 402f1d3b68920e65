//! Keeps a long-lived process small after one large message.

/// glibc raises its threshold for mapping a block whenever it frees a mapped one, and from then on keeps such
/// blocks for good. Setting the threshold stops that. One arena stops each thread from keeping its own.
#[cfg_attr(all(target_os = "linux", target_env = "gnu"), expect(unsafe_code))]
pub fn return_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: each takes two integers.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}
