//! A harness's process, and its UI's protocol: Claude Code's stream-json, Pi's RPC mode and the API of `dsh web`.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;

use aus_core::os::ids;
use aus_core::os::process::{Process, Signal};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite;

use super::Harness;

#[derive(Default)]
pub(super) struct Seen {
    pub approve: bool,
    pub asked: Vec<String>,
    pub shown: String,
    pub output: String,
    /// How many turns have ended: by session in DSH, else under the empty name.
    turns: HashMap<String, usize>,
}

pub(super) struct Host {
    pub harness: Harness,
    project: PathBuf,
    child: OnceLock<(Mutex<Child>, Process)>,
    /// Where `dsh web` listens.
    address: OnceLock<String>,
    seen: Mutex<Seen>,
}

impl Host {
    pub fn new(harness: Harness, project: PathBuf) -> Arc<Self> {
        Arc::new(Self {
            harness,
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

    /// Waits for `dsh web` to listen, and follows its events.
    pub fn connect(self: &Arc<Self>) {
        let address = crate::eventually_some("dsh web listens", || {
            assert!(
                !self.has_exited(),
                "dsh web has exited: {}",
                self.seen().shown
            );
            let output = self.seen().output.clone();
            let port: String = output
                .split_once("http://127.0.0.1:")?
                .1
                .chars()
                .take_while(char::is_ascii_digit)
                .collect();
            Some(format!("127.0.0.1:{port}"))
        });
        for feed in ["mux", "host"] {
            let stream = TcpStream::connect(&address).unwrap();
            let (mut events, _) =
                tungstenite::client(format!("ws://{address}/api/events.{feed}"), stream).unwrap();
            let host = self.clone();
            thread::spawn(move || {
                while let Ok(frame) = events.read() {
                    host.observe(frame.to_text().unwrap_or_default());
                }
            });
        }
        self.address.set(address).unwrap();
    }

    pub fn create_session(&self, session: &str) {
        self.request(
            "session.create",
            &json!({"sessionId": session, "cwd": self.project}),
        );
    }

    /// Sends the person's words: as a prompt, or to `steer` the turn that is running.
    pub fn prompt(&self, session: &str, text: &str, steer: bool) {
        match self.harness {
            Harness::Claude => {
                self.write(&json!({"type": "user", "message": {"role": "user", "content": text}}));
            }
            Harness::Pi if steer => {
                self.write(
                    &json!({"type": "prompt", "message": text, "streamingBehavior": "steer"}),
                );
            }
            Harness::Pi => self.write(&json!({"type": "prompt", "message": text})),
            _ => {
                let (mode, content) = (
                    if steer { "steer" } else { "queue" },
                    json!([{"type": "text", "text": text}]),
                );
                self.request(
                    "session.prompt",
                    &json!({"sessionId": session, "mode": mode, "content": content}),
                );
            }
        }
    }

    pub fn interrupt(&self, session: &str) {
        match self.harness {
            Harness::Claude => self.write(
                &json!({"type": "control_request", "request_id": ids::token().unwrap(), "request": {"subtype": "interrupt"}}),
            ),
            Harness::Pi => self.write(&json!({"type": "abort"})),
            _ => self.request("session.cancel", &json!({"sessionId": session})),
        }
    }

    pub fn quit(&self) {
        if self.address.get().is_some() {
            self.process().signal(Signal::SIGTERM);
        }
        self.child().stdin = None;
    }

    pub fn write(&self, message: &Value) {
        self.child()
            .stdin
            .as_ref()
            .expect("stdin is open")
            .write_all(format!("{message}\n").as_bytes())
            .unwrap();
    }

    pub fn turns(&self, session: &str) -> usize {
        let key = if self.harness == Harness::Dsh {
            session
        } else {
            ""
        };
        self.seen().turns.get(key).copied().unwrap_or_default()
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

    fn observe(&self, line: &str) {
        self.seen().output.extend([line, "\n"]);
        let message: Value = serde_json::from_str(line).unwrap_or_default();
        match self.harness {
            Harness::Claude => self.observe_claude(&message),
            Harness::Pi => self.observe_pi(&message),
            _ => self.observe_dsh(&message),
        }
    }

    fn observe_claude(&self, message: &Value) {
        let request = &message["request"];
        if message["type"] == "result" {
            self.end_turn("");
        } else if message["type"] == "system" && message["content"].is_string() {
            self.show(word(&message["content"]));
        } else if request["subtype"] == "can_use_tool" {
            let response = if self.ask(format!(
                "{} {}",
                word(&request["tool_name"]),
                request["input"]
            )) {
                json!({"behavior": "allow", "updatedInput": request["input"]})
            } else {
                json!({"behavior": "deny", "message": "The user declined."})
            };
            let response = json!({"subtype": "success", "request_id": message["request_id"], "response": response});
            self.write(&json!({"type": "control_response", "response": response}));
        }
    }

    fn observe_pi(&self, message: &Value) {
        if message["type"] == "agent_settled" || message["command"] == "new_session" {
            self.end_turn("");
        } else if message["method"] == "notify" {
            self.show(word(&message["message"]));
        } else if message["type"] == "extension_error" {
            self.show(&message.to_string());
        } else if message["method"] == "confirm" {
            let confirmed = self.ask(format!(
                "{} {}",
                word(&message["title"]),
                word(&message["message"])
            ));
            self.write(&json!({"type": "extension_ui_response", "id": message["id"], "confirmed": confirmed}));
        }
    }

    fn observe_dsh(&self, message: &Value) {
        let frame = &message["payload"];
        let event = &frame["event"];
        if frame["type"] == "host/session-status" && frame["running"] == false {
            self.end_turn(word(&frame["sessionId"]));
        } else if event["type"] == "user/message" && event["data"]["source"]["form"] == "notice" {
            self.show(&format!(
                "notice: {}",
                word(&event["data"]["content"][0]["text"])
            ));
        } else if frame["type"] == "approval/requested" {
            let allowed = self.ask(format!(
                "{} {}",
                word(&frame["toolName"]),
                word(&frame["reason"])
            ));
            let outcome = if allowed { "allowed-once" } else { "rejected" };
            let value = json!({"sessionId": frame["sessionId"], "approvalId": frame["approvalId"], "outcome": outcome});
            let result = json!({"ok": true, "value": value});
            self.post(
                "respond",
                &json!({"type": "client-response", "rpcId": message["rpcId"], "result": result}),
            );
        }
    }

    fn end_turn(&self, session: &str) {
        *self.seen().turns.entry(session.to_owned()).or_default() += 1;
    }

    fn show(&self, line: &str) {
        self.seen().shown.extend([line, "\n"]);
    }

    fn ask(&self, question: String) -> bool {
        let mut seen = self.seen();
        seen.asked.push(question);
        seen.approve
    }

    fn request(&self, method: &str, payload: &Value) {
        let id = ids::token().unwrap();
        let reply = self.post(
            method,
            &json!({"type": "client-request", "rpcId": id, "method": method, "payload": payload}),
        );
        assert_eq!(reply["result"]["ok"], true, "{method}: {reply}");
    }

    fn post(&self, path: &str, body: &Value) -> Value {
        let url = format!(
            "http://{}/api/{path}",
            self.address.get().expect("this is dsh web")
        );
        let request = ureq::post(url)
            .config()
            .proxy(None)
            .timeout_global(Some(crate::PATIENCE))
            .build();
        let mut response = request
            .content_type("application/json")
            .send(body.to_string())
            .unwrap();
        serde_json::from_reader(response.body_mut().as_reader()).unwrap()
    }
}

fn word(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
