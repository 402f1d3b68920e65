//! The desktop capability: two small tools in front of one Open Computer Use process per owner.

mod app;
mod approval;
mod connection;
mod geometry;
mod guard;
mod health;
mod input;
mod landing;
mod mac_app;
mod reply;
mod request;
mod screen;
mod session;
mod sidecar;
mod text;
mod tree;
mod turn;

use anyhow::Result;
use serde_json::{Value, json};

pub use self::health::{DesktopCheck, check};
use self::request::Request;
use self::session::{Progress, Session};
pub use self::turn::{end as turn_end, stop_all as stop_sidecars};
use crate::policy::audit::Outcome;
use crate::state::home::Home;
use crate::tools::{Call, Reply, Spec, Tools};

const LOOK: &str = "agent_desktop_look";
const ACT: &str = "agent_desktop_act";
const NO_DETOUR: &str = "It was not retried. Do not work around it through the browser or a shell.";

/// Gives the PIDs of every owner's Chrome, which the desktop must leave alone.
pub type Browsers = fn(&Home) -> Vec<u32>;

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

pub fn tools(browsers: Browsers) -> Box<dyn Tools> {
    Box::new(Desktop {
        browsers,
        session: None,
    })
}

struct Desktop {
    browsers: Browsers,
    session: Option<Session>,
}

impl Tools for Desktop {
    fn call(&mut self, tool: &str, arguments: &Value, call: &Call) -> Result<Reply> {
        let request = Request::parse(arguments)?;
        let action = call.audit(request.verb(call.policy), request.class(call.policy));
        let session = match &mut self.session {
            Some(session) => session,
            none => none.insert(Session::start(call, self.browsers)?),
        };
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
        if std::mem::take(&mut session.connection.restarted) {
            reply.text.insert_str(
                0,
                "[Open Computer Use was started afresh: earlier element indexes are void.]\n",
            );
        }
        let pictures: usize = reply.images.iter().map(|image| image.bytes.len()).sum();
        let outcome = if reply.is_error {
            progress.failure
        } else {
            Outcome::Done
        };
        action
            .class(progress.class)
            .sizes(arguments.to_string().len(), reply.text.len() + pictures)
            .finish(outcome);
        Ok(reply)
    }
}
