//! A model provider on loopback that holds each request until the test answers it. It speaks Anthropic's messages,
//! and OpenAI's chat completions and responses.

use std::fmt::Write;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak, mpsc};
use std::{io, slice, thread};

use serde_json::{Value, json};

use crate::Site;
use crate::site::{Request, Response};

/// One request to the model.
#[derive(Debug, Clone)]
pub struct Received {
    pub body: Value,
}

/// A tool's result as the model got it. Only Claude Code tells the model which results are errors.
#[derive(Debug)]
pub struct ToolResult {
    pub text: String,
    pub images: usize,
}

impl Received {
    /// The text of every message.
    pub fn text(&self) -> String {
        texts(self.messages())
    }

    /// The text of the messages since the model last spoke: a prompt with what was injected, or tool results.
    pub fn news(&self) -> String {
        texts(self.latest())
    }

    /// The names of the tools on offer.
    pub fn tools(&self) -> Vec<&str> {
        // For some models Codex lists them among the messages.
        let lists = std::iter::once(&self.body).chain(self.messages());
        lists
            .filter_map(|it| it["tools"].as_array())
            .flatten()
            .flat_map(|tool| {
                tool["tools"]
                    .as_array()
                    .map_or(slice::from_ref(tool), Vec::as_slice)
            })
            .filter_map(|tool| tool["name"].as_str().or(tool["function"]["name"].as_str()))
            .collect()
    }

    /// The result of the model's last call.
    pub(super) fn result(&self) -> ToolResult {
        let blocks = || {
            self.latest()
                .iter()
                .flat_map(|message| message["content"].as_array().into_iter().flatten())
        };
        let result = self.latest().iter().chain(blocks()).find(|it| {
            it["role"] == "tool" || it["type"] == "tool_result" || it.get("output").is_some()
        });
        let Some(result) = result else {
            panic!("the model got no tool result, but: {}", self.news())
        };
        let inner = ["content", "output"]
            .into_iter()
            .filter_map(|key| result[key].as_array())
            .flatten();
        let images = blocks()
            .chain(inner)
            .filter(|it| {
                matches!(
                    it["type"].as_str(),
                    Some("image" | "image_url" | "input_image")
                )
            })
            .count();
        ToolResult {
            text: text(result),
            images,
        }
    }

    /// The number in the last prompt's tag, which says whose turn this request is.
    fn turn(&self) -> Option<u64> {
        let mut prompts = self
            .messages()
            .iter()
            .rev()
            .filter(|message| message["role"] == "user");
        prompts.find_map(|message| {
            text(message)
                .rsplit_once("[turn ")?
                .1
                .split_once(']')?
                .0
                .parse()
                .ok()
        })
    }

    fn messages(&self) -> &[Value] {
        let messages = self.body.get("messages").unwrap_or(&self.body["input"]);
        messages.as_array().map_or(&[], Vec::as_slice)
    }

    fn latest(&self) -> &[Value] {
        self.messages()
            .rsplit(|message| {
                message["role"] == "assistant"
                    || message["type"]
                        .as_str()
                        .is_some_and(|it| it.ends_with("_call"))
            })
            .next()
            .unwrap_or_default()
    }
}

fn texts(values: &[Value]) -> String {
    values
        .iter()
        .map(text)
        .filter(|text| !text.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(values) => texts(values),
        Value::Object(block) => block
            .get("text")
            .or(block.get("content"))
            .or(block.get("output"))
            .map(text)
            .unwrap_or_default(),
        _ => String::new(),
    }
}

pub(super) enum Step {
    Say(String),
    Call { tool: String, arguments: Value },
    Refuse,
}

/// A request that waits for its answer.
pub(super) struct Held {
    pub received: Received,
    pub answer: mpsc::Sender<Step>,
}

pub(super) struct Model {
    pub url: String,
    held: Mutex<Vec<Held>>,
    all: Mutex<Vec<Received>>,
    unscripted: AtomicBool,
}

impl Model {
    pub fn start() -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let model = Arc::new(Self {
            url,
            held: Mutex::default(),
            all: Mutex::default(),
            unscripted: false.into(),
        });
        let weak = Arc::downgrade(&model);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let model = weak.clone();
                thread::spawn(move || serve(&client, &model));
            }
        });
        model
    }

    /// Makes the model answer every request at once, with a word.
    pub fn unscripted(&self, on: bool) {
        self.unscripted.store(on, Ordering::SeqCst);
    }

    pub fn take(&self, turn: u64) -> Option<Held> {
        let mut held = self.held.lock().unwrap();
        let at = held
            .iter()
            .position(|request| request.received.turn() == Some(turn))?;
        Some(held.remove(at))
    }

    pub fn all(&self) -> Vec<Received> {
        self.all.lock().unwrap().clone()
    }

    fn hold(&self, received: Received) -> mpsc::Receiver<Step> {
        let (answer, step) = mpsc::channel();
        self.all.lock().unwrap().push(received.clone());
        // A request with no tools is the harness's own, for a title or a summary.
        if received.tools().is_empty() || self.unscripted.load(Ordering::SeqCst) {
            answer.send(Step::Say("Noted.".into())).unwrap();
        } else {
            self.held.lock().unwrap().push(Held { received, answer });
        }
        step
    }
}

/// Gives a connection a wiremock server of its own, because one that holds a request serves no other.
fn serve(client: &TcpStream, model: &Weak<Model>) -> io::Result<()> {
    let site = Site::start();
    for (path, events) in [
        ("/v1/messages", anthropic as fn(Step) -> String),
        ("/chat/completions", chat_completion),
        ("/responses", response),
    ] {
        let model = model.clone();
        site.route(path, move |request: &Request| {
            let step = model.upgrade().map(|model| model.hold(Received { body: request.body_json().unwrap() }));
            match step.and_then(|step| step.recv().ok()) {
                None | Some(Step::Refuse) => Response::new(400).set_body_json(
                    json!({"type": "error", "error": {"type": "invalid_request_error", "message": "No."}}),
                ),
                Some(step) => Response::new(200).set_body_raw(events(step), "text/event-stream"),
            }
        });
    }
    let server = TcpStream::connect(("127.0.0.1", site.port()))?;
    thread::scope(|scope| {
        for (mut from, mut to) in [(client, &server), (&server, client)] {
            scope.spawn(move || {
                let _ = io::copy(&mut from, &mut to);
                to.shutdown(Shutdown::Both)
            });
        }
    });
    Ok(())
}

fn fresh_id(prefix: &str) -> String {
    format!("{prefix}_{}", aus_core::os::ids::token().unwrap())
}

fn anthropic(step: Step) -> String {
    let (block, delta, reason) = match step {
        Step::Call { tool, arguments } => (
            json!({"type": "tool_use", "id": fresh_id("toolu"), "name": tool, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": arguments.to_string()}),
            "tool_use",
        ),
        Step::Say(text) => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": text}),
            "end_turn",
        ),
        Step::Refuse => unreachable!("a refusal has no events"),
    };
    let usage = json!({"input_tokens": 10, "output_tokens": 1});
    let message = json!({"id": fresh_id("msg"), "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage});
    let events = [
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}),
        json!({"type": "message_stop"}),
    ];
    named_events(&events)
}

/// A tool in a namespace is named `namespace/tool`. One whose arguments are a string takes free text.
fn response(step: Step) -> String {
    let item = match step {
        Step::Call { tool, arguments } if arguments.is_string() => {
            json!({"type": "custom_tool_call", "call_id": fresh_id("call"), "name": tool, "input": arguments})
        }
        Step::Call { tool, arguments } => {
            let (namespace, name) = tool.split_once('/').unzip();
            let name = name.unwrap_or(&tool);
            json!({"type": "function_call", "call_id": fresh_id("call"), "namespace": namespace, "name": name, "arguments": arguments.to_string()})
        }
        Step::Say(text) => {
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]})
        }
        Step::Refuse => unreachable!("a refusal has no events"),
    };
    let usage = json!({"input_tokens": 10, "output_tokens": 1, "total_tokens": 11});
    let response = json!({"id": fresh_id("resp"), "usage": usage});
    named_events(&[
        json!({"type": "response.created", "response": response}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": response}),
    ])
}

fn named_events(events: &[Value]) -> String {
    events.iter().fold(String::new(), |mut stream, event| {
        let _ = write!(
            stream,
            "event: {}\ndata: {event}\n\n",
            event["type"].as_str().unwrap()
        );
        stream
    })
}

fn chat_completion(step: Step) -> String {
    let (delta, finish) = match step {
        Step::Call { tool, arguments } => {
            let function = json!({"name": tool, "arguments": arguments.to_string()});
            let call = json!({"index": 0, "id": fresh_id("call"), "type": "function", "function": function});
            (
                json!({"role": "assistant", "tool_calls": [call]}),
                "tool_calls",
            )
        }
        Step::Say(text) => (json!({"role": "assistant", "content": text}), "stop"),
        Step::Refuse => unreachable!("a refusal has no events"),
    };
    let first = json!({"id": "mock", "choices": [{"index": 0, "delta": delta}]});
    let usage = json!({"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 11});
    let last = json!({"id": "mock", "choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage});
    format!("data: {first}\n\ndata: {last}\n\ndata: [DONE]\n\n")
}
