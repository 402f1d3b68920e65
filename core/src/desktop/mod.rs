//! The desktop capability: two small tools in front of one Open Computer Use process per owner.

mod guard;
mod health;
mod request;
mod screen;
mod session;
mod sidecar;
mod tree;
mod turn;

use std::time::Instant;

use anyhow::Result;
use serde_json::{Value, json};

pub use self::health::{Checked, check};
use self::request::Request;
use self::session::{Progress, Session};
pub use self::turn::{end as turn_end, stop as stop_sidecar};
use crate::policy::audit::{self, Action, Outcome};

use crate::tools::{Call, Reply, Spec, Tools};

const LOOK: &str = "agent_desktop_look";
const ACT: &str = "agent_desktop_act";

pub fn specs() -> Vec<Spec> {
    let properties = json!({"tool": {"type": "string"}, "arguments": {"type": "object"}});
    let schema = json!({"type": "object", "properties": properties, "required": ["tool"]});
    let look = "Read native desktop apps. Tools: list_apps; get_app_state {app, grep?, page?} gives indexed elements \
                and a screenshot; help {tool?} describes all tools.";
    let act = "Send input to an app after get_app_state. Tools, each with app: click {element_index | x,y}, \
               set_value {element_index,value}, type_text {text}, press_key {key}, scroll, drag. Not for terminals \
               or agent_browser's window.";
    vec![
        Spec {
            name: LOOK,
            description: look,
            schema: schema.clone(),
            read_only: true,
        },
        Spec {
            name: ACT,
            description: act,
            schema,
            read_only: false,
        },
    ]
}

pub fn tools() -> Box<dyn Tools> {
    Box::new(Desktop(None))
}

struct Desktop(Option<Session>);

impl Tools for Desktop {
    fn call(&mut self, tool: &str, arguments: &Value, call: &Call) -> Result<Reply> {
        let (started, request) = (Instant::now(), Request::parse(arguments)?);
        let session = match &mut self.0 {
            Some(session) => session,
            none => none.insert(Session::start(call)?),
        };
        let verb = request.verb(call.policy).to_owned();
        let mut progress = Progress {
            class: request.class(call.policy),
            failure: Outcome::Denied,
        };
        let mut reply = session
            .run(tool, request, call, &mut progress)
            .unwrap_or_else(|error| Reply {
                is_error: true,
                ..Reply::text(format!("{error:#}"))
            });
        if std::mem::take(&mut session.restarted) {
            reply.text.insert_str(
                0,
                "[Open Computer Use was started afresh: earlier element indexes are void.]\n",
            );
        }
        let action = Action {
            verb: &verb,
            class: progress.class,
            origin: None,
            duration: started.elapsed(),
            bytes_in: arguments.to_string().len(),
            bytes_out: reply.text.len()
                + reply
                    .images
                    .iter()
                    .map(|image| image.bytes.len())
                    .sum::<usize>(),
            outcome: if reply.is_error {
                progress.failure
            } else {
                Outcome::Done
            },
        };
        audit::record(call.home, call.owner, &action);
        Ok(reply)
    }
}
