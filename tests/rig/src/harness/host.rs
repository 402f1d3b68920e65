//! A harness's process, and what its user interface has been sent.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;

use aus_core::os::process::{Process, Signal};
use serde_json::{Value, json};

use super::Harness;
use super::drivers::{self, Driver};

#[derive(Default)]
pub(super) struct Seen {
    pub approve: bool,
    pub asked: Vec<String>,
    pub shown: String,
    pub output: String,
    /// Messages that a driver will come back for.
    pub kept: HashMap<String, Value>,
    /// How many turns have ended, by session. Where a process has one, that is under the empty name.
    turns: HashMap<String, usize>,
}

pub(super) struct Host {
    pub harness: Harness,
    pub driver: &'static dyn Driver,
    pub project: PathBuf,
    child: OnceLock<(Mutex<Child>, Process)>,
    /// Where it listens, if it is driven over HTTP.
    address: OnceLock<String>,
    seen: Mutex<Seen>,
}

impl Host {
    pub fn new(harness: Harness, project: PathBuf) -> Arc<Self> {
        Arc::new(Self {
            harness,
            driver: drivers::of(harness),
            project,
            child: OnceLock::new(),
            address: OnceLock::new(),
            seen: Mutex::default(),
        })
    }

    pub fn spawn(self: &Arc<Self>, command: &mut Command) {
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (stdout, stderr) = (child.stdout.take().unwrap(), child.stderr.take().unwrap());
        let process = Process::of(child.id()).expect("the harness starts");
        assert!(self.child.set((Mutex::new(child), process)).is_ok());
        self.each_line(stdout, Self::observe);
        self.each_line(stderr, Self::show);
    }

    /// Waits until it has printed where it listens.
    pub fn address(&self) -> &str {
        let printed = || {
            assert!(!self.has_exited(), "it has exited: {}", self.seen().shown);
            let seen = self.seen();
            let after = seen.output.split_once("http://127.0.0.1:")?.1;
            let port: String = after.chars().take_while(char::is_ascii_digit).collect();
            Some(format!("127.0.0.1:{port}"))
        };
        self.address
            .get_or_init(|| crate::eventually_some("the harness listens", printed))
    }

    pub fn quit(&self) {
        if self.address.get().is_some() {
            self.process().signal(Signal::SIGTERM);
        }
        self.child().stdin = None;
    }

    pub fn write(&self, message: &Value) {
        self.type_keys(&format!("{message}\n"));
    }

    pub fn type_keys(&self, keys: &str) {
        self.child()
            .stdin
            .as_ref()
            .expect("stdin is open")
            .write_all(keys.as_bytes())
            .unwrap();
    }

    pub fn turns(&self, session: &str) -> usize {
        let turns = &self.seen().turns;
        turns
            .get(session)
            .or(turns.get(""))
            .copied()
            .unwrap_or_default()
    }

    pub fn process(&self) -> Process {
        self.child
            .get()
            .expect("an unattended harness starts with its prompt")
            .1
    }

    pub fn has_exited(&self) -> bool {
        self.child().try_wait().unwrap().is_some()
    }

    #[track_caller]
    pub fn wait_exit(&self) -> ExitStatus {
        crate::eventually_some("the harness exits", || self.child().try_wait().unwrap())
    }

    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn child(&self) -> MutexGuard<'_, Child> {
        self.child
            .get()
            .expect("the harness has started")
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn each_line(self: &Arc<Self>, stream: impl Read + Send + 'static, handle: fn(&Self, &str)) {
        let host = self.clone();
        thread::spawn(move || {
            BufReader::new(stream)
                .lines()
                .map_while(Result::ok)
                .for_each(|it| handle(&host, &it));
        });
    }

    pub fn observe(&self, line: &str) {
        self.seen().output.extend([line, "\n"]);
        if let Ok(message) = serde_json::from_str(line) {
            self.driver.observe(self, &message);
        }
    }

    pub fn end_turn(&self, session: &str) {
        *self.seen().turns.entry(session.to_owned()).or_default() += 1;
    }

    pub fn show(&self, line: &str) {
        self.seen().shown.extend([line, "\n"]);
    }

    pub fn keep(&self, name: &str, message: &Value) {
        self.seen().kept.insert(name.to_owned(), message.clone());
    }

    /// Puts a question to the person, and returns their answer.
    pub fn ask(&self, question: String) -> bool {
        let mut seen = self.seen();
        seen.asked.push(question);
        seen.approve
    }

    /// As [`Self::ask`], with the answer as MCP writes it.
    pub fn elicit(&self, question: &str) -> Value {
        if self.ask(question.to_owned()) {
            json!({"action": "accept", "content": {}})
        } else {
            json!({"action": "decline"})
        }
    }

    /// The response is null if it has no body.
    pub fn post(&self, path: &str, body: &Value) -> Value {
        let request = ureq::post(format!("http://{}/{path}", self.address()))
            .config()
            .proxy(None)
            .timeout_global(Some(crate::PATIENCE))
            .build();
        let mut response = request
            .content_type("application/json")
            .send(body.to_string())
            .unwrap();
        serde_json::from_reader(response.body_mut().as_reader()).unwrap_or_default()
    }
}
