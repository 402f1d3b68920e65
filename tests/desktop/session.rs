//! A private desktop session: X, a session bus, the accessibility bus, and GTK apps.

use std::process::{Child, Stdio};

use aus_core::os::process::Process;
use aus_rig::{Display, Mcp, Sandbox, WindowManager, eventually, tools};
use serde_json::json;

use crate::{fixtures, lines, look, patient};

pub struct Session {
    pub sandbox: Sandbox,
    pub display: Display,
    children: Vec<Child>,
}

impl Session {
    pub fn start() -> Self {
        let display = Display::with(WindowManager::Openbox, (2800, 900));
        let sandbox = Sandbox::new().on(&display).with_session_bus();
        sandbox.policy(&patient());

        // The sidecar looks through the user's processes for a session, so where Linux allows it, it sees none.
        let wrapper = format!(
            "#!/bin/sh\nexport PYTHONPATH='{}' PYTHONDONTWRITEBYTECODE=1\n\
             apart='/usr/bin/unshare --pid --fork --mount-proc'\n$apart true || apart=\nexec $apart '{}' \"$@\"\n",
            fixtures().display(),
            tools::computer_use().display()
        );
        let sidecar = sandbox.script("computer-use", &wrapper);
        Self {
            sandbox: sandbox.env("AUS_COMPUTER_USE_PATH", sidecar),
            display,
            children: Vec::new(),
        }
    }

    pub fn open(&mut self, name: &str, width: u32) {
        self.run("app.py", name, width);
    }

    /// Starts an app of `fixtures`, and waits until it has the keyboard and the sidecar can see it.
    pub fn run(&mut self, fixture: &str, name: &str, width: u32) -> Process {
        let mut app = self.sandbox.command(tools::system("python3"));
        app.arg(fixtures().join(fixture))
            .arg(name)
            .arg(self.sandbox.root().join(name))
            .arg(width.to_string());
        let child = app.stderr(Stdio::null()).spawn().unwrap();
        let process = Process::of(child.id()).unwrap();
        self.children.push(child);
        self.wait_for(name, "active True");
        let mut mcp = Mcp::start(&self.sandbox);
        eventually("the app is listed", || {
            look(&mut mcp, "list_apps", &json!({})).text.contains(name)
        });
        process
    }

    /// The sidecar with no suite before it, to show that a fault which the suite guards against is real.
    pub fn sidecar_alone(&self) -> Mcp {
        let mut sidecar = self
            .sandbox
            .command(self.sandbox.bin().join("computer-use"));
        Mcp::spawn(sidecar.arg("mcp").env("PATH", "/usr/bin"))
    }

    /// What the app itself says was done to it.
    pub fn notes(&self, app: &str) -> Vec<String> {
        lines(&self.sandbox.root().join(app))
    }

    #[track_caller]
    pub fn wait_for(&self, app: &str, note: &str) {
        eventually(&format!("{app} notes {note:?}"), || {
            self.notes(app).iter().any(|line| line == note)
        });
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        for child in &mut self.children {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

/// The line of a tree that shows `label`.
#[track_caller]
pub fn line<'a>(tree: &'a str, label: &str) -> &'a str {
    tree.lines()
        .find(|line| line.starts_with('\t') && line.contains(label))
        .expect(tree)
        .trim()
}

#[track_caller]
pub fn index<'a>(tree: &'a str, label: &str) -> &'a str {
    line(tree, label).split(' ').next().unwrap()
}

/// The middle of an element, by the frame that the model was shown.
pub fn middle(tree: &str, label: &str) -> (u32, u32) {
    let frame = line(tree, label).split_once("Frame: ").unwrap().1;
    let numbers: Vec<u32> = frame
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|it| it.parse().ok())
        .collect();
    (numbers[0] + numbers[2] / 2, numbers[1] + numbers[3] / 2)
}
