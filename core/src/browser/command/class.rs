//! An argument can raise a verb's class: a `file:` URL, a path outside the task's folder, a key that reaches the clipboard.

use super::{Act, Capture, Command, Input, Navigation, Screenshot, TabCommand};
use crate::policy::Class;

/// The class that a command's arguments call for.
pub fn of_arguments(command: &Command) -> Class {
    let is_privileged = match command {
        Command::Navigate(Navigation::Open(address))
        | Command::Tab(TabCommand::New { address, .. }) => address.is_privileged(),
        Command::Input(Input::Press(chord)) => chord.uses_clipboard(),
        Command::Act(_, Act::Download(Some(to)))
        | Command::Capture(
            Capture::Pdf(to) | Capture::State(to) | Capture::Screenshot(Screenshot { to, .. }),
        ) => !to.is_in_task,
        _ => false,
    };
    if is_privileged {
        Class::Privileged
    } else {
        Class::Observe
    }
}
