//! `aus`: the tool server, the installer and the commands that people type.

fn main() -> std::process::ExitCode {
    aus_cli::run()
}
