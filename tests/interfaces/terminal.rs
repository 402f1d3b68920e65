//! A command in tmux, seen and typed into as a person would.

use aus_core::os::budget::Budget;
use aus_core::os::command;
use aus_rig::{PATIENCE, Sandbox, binary, tools};

pub struct Terminal<'a>(&'a Sandbox);

impl<'a> Terminal<'a> {
    pub fn run(sandbox: &'a Sandbox, arguments: &[&str]) -> Self {
        let (terminal, aus) = (Self(sandbox), binary("aus"));
        let start =
            "start-server ; set -g remain-on-exit on ; new-session -d -x 200 -y 120".split(' ');
        terminal.tmux(
            &start
                .chain([aus.to_str().unwrap()])
                .chain(arguments.iter().copied())
                .collect::<Vec<_>>(),
        );
        terminal
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        let mut tmux = self.0.command(tools::system("tmux"));
        tmux.args(["-u", "-f", "/dev/null", "-S"])
            .arg(self.0.root().join("tmux"))
            .args(arguments);
        command::run(&mut tmux, &Budget::of(PATIENCE)).unwrap()
    }

    /// Waits for a text, and returns the screen.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        let budget = Budget::of(PATIENCE);
        loop {
            let screen = self.tmux(&["capture-pane", "-p", "-J", "-S", "-"]);
            if screen.contains(text) {
                return screen;
            }
            let waited = budget.pause(std::time::Duration::from_millis(25));
            assert!(
                waited.is_ok() && !screen.contains("Pane is dead"),
                "no {text:?} in:\n{}",
                screen.trim()
            );
        }
    }

    /// Waits for a question and presses keys, named as tmux names them.
    #[track_caller]
    pub fn answer(&self, question: &str, keys: &str) {
        self.wait_for(question);
        self.tmux(
            &["send-keys"]
                .into_iter()
                .chain(keys.split(' '))
                .collect::<Vec<_>>(),
        );
    }
}
