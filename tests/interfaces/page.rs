//! `aus gui`, and its page in headless Chromium.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};

use aus_core::os::budget::Budget;
use aus_core::os::command;
use aus_rig::{PATIENCE, Sandbox, eventually, tools};
use serde_json::Value;

pub struct Gui {
    pub server: Child,
    pub link: String,
}

impl Gui {
    pub fn start(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        Self::start_in(sandbox, &sandbox.project(), arguments)
    }

    fn start_in(sandbox: &Sandbox, folder: &Path, arguments: &[&str]) -> Self {
        let mut server = sandbox
            .aus(&["gui"])
            .current_dir(folder)
            .args(arguments)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let link = BufReader::new(server.stdout.as_mut().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self { server, link }
    }
}

impl Drop for Gui {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

pub struct Page {
    pub gui: Gui,
    /// The browser's own, so that nothing of it is in the HOME under test.
    browser: Sandbox,
}

impl Page {
    pub fn open(sandbox: &Sandbox) -> Self {
        Self::open_in(sandbox, &sandbox.project())
    }

    pub fn open_in(sandbox: &Sandbox, folder: &Path) -> Self {
        let browser = Sandbox::new()
            .env("AGENT_BROWSER_EXECUTABLE_PATH", tools::chromium())
            .env(
                "AGENT_BROWSER_DEFAULT_TIMEOUT",
                PATIENCE.as_millis().to_string(),
            );
        let page = Self {
            gui: Gui::start_in(sandbox, folder, &["--no-open"]),
            browser,
        };
        page.run(&["open", &page.gui.link]);
        page.run(&["set", "viewport", "1200", "780"]);
        page.wait_for_plan();
        page
    }

    /// One of agent-browser's commands.
    #[track_caller]
    pub fn run(&self, words: &[&str]) -> String {
        command::run(
            self.browser.command(tools::agent_browser()).args(words),
            &Budget::of(PATIENCE),
        )
        .unwrap()
    }

    #[track_caller]
    pub fn eval(&self, script: &str) -> Value {
        serde_json::from_str(&self.run(&["eval", script])).unwrap()
    }

    #[track_caller]
    pub fn wait_for_plan(&self) {
        eventually("the plan is shown", || {
            self.eval("document.getElementById('plan').ariaBusy") == "false"
        });
    }

    #[track_caller]
    pub fn reload(&self) {
        self.run(&["reload"]);
        self.wait_for_plan();
    }

    /// Clicks what changes the plan, and returns the new plan's text.
    #[track_caller]
    pub fn change(&self, selector: &str) -> String {
        self.run(&["scrollintoview", selector]);
        self.run(&["click", selector]);
        self.wait_for_plan();
        self.run(&["get", "text", "#plan"])
    }

    /// Applies the plan, and returns all that is visible once `text` is.
    #[track_caller]
    pub fn apply(&self, text: &str) -> String {
        self.run(&["click", "#apply"]);
        self.wait_for(text)
    }

    /// The harnesses and capabilities that are ticked.
    pub fn ticked(&self) -> Value {
        self.eval("[...document.querySelectorAll('.card :checked')].map(it => it.value)")
    }

    /// Waits for a visible text, and returns all that is visible.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        let budget = Budget::of(PATIENCE);
        loop {
            let visible = self
                .eval("document.body.innerText")
                .as_str()
                .unwrap()
                .to_owned();
            if visible.contains(text) {
                return visible;
            }
            assert!(
                budget.pause(std::time::Duration::from_millis(50)).is_ok(),
                "no {text:?} in:\n{visible}"
            );
        }
    }

    /// Presses Tab until `selector` has the keyboard, and then `key`.
    #[track_caller]
    pub fn reach_and_press(&self, selector: &str, key: &str) {
        let reached = (0..40).any(|_| {
            self.run(&["press", "Tab"]);
            self.eval(&format!("document.activeElement.matches({selector:?})")) == true
        });
        assert!(reached, "the keyboard cannot reach {selector}");
        self.run(&["press", key]);
    }

    /// Saves a picture in Cargo's folder for test output, and returns its mean brightness.
    pub fn screenshot(&self, name: &str) -> usize {
        let path = format!("{}/gui-{name}.png", env!("CARGO_TARGET_TMPDIR"));
        self.run(&["screenshot", &path]);
        let pixels = image::open(&path).unwrap().into_luma8().into_raw();
        pixels.iter().map(|&it| usize::from(it)).sum::<usize>() / pixels.len()
    }
}
