//! The suite inside the real Claude Code, Pi and DSH: the server, the shims, the adapters and the policy.
#![allow(clippy::unwrap_used)]

/// Makes a test for each harness of a function that takes one.
macro_rules! in_every_harness {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use aus_rig::harness::Harness;

            #[test]
            fn claude() {
                super::$test(Harness::Claude);
            }

            #[test]
            fn pi() {
                super::$test(Harness::Pi);
            }

            #[test]
            fn dsh() {
                super::$test(Harness::Dsh);
            }
        }
    )*};
}

mod approvals;
mod browsing;
mod claude;
mod dsh;
mod faults;
mod logs;
mod packages;
mod pi;
mod serve;
mod shims;
mod waking;
mod world;
