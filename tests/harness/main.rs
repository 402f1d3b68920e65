//! The suite inside the real harnesses: the server, the shims, the adapters and the policy.
#![allow(clippy::unwrap_used)]

/// Makes a test for each of the named harnesses of each function that takes one.
macro_rules! in_harnesses {
    ($harnesses:tt: $($test:ident),* $(,)?) => {$(in_harnesses!(@one $test $harnesses);)*};
    (@one $test:ident [$($name:ident),*]) => {
        mod $test {$(
            #[test]
            fn $name() {
                super::$test(stringify!($name).parse().unwrap());
            }
        )*}
    };
}

macro_rules! in_every_harness {
    ($($test:ident),* $(,)?) => {
        in_harnesses!([claude, pi, dsh, opencode, codex]: $($test),*);
    };
}

mod approvals;
mod browsing;
mod claude;
mod claude_modes;
mod claude_turns;
mod clients;
mod codex;
mod dsh;
mod faults;
mod logs;
mod opencode;
mod packages;
mod pi;
mod serve;
mod sessions;
mod shims;
mod subagents;
#[cfg(target_os = "linux")]
mod waking;
mod world;
