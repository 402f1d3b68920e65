//! `aus-launcher`. Its code is a library, which Cargo can build while core is still being optimised.

fn main() -> anyhow::Result<()> {
    aus_launcher_lib::run()
}
