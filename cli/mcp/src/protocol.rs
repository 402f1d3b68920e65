//! The revisions of MCP that are served, and what differs between them.

use aus_core::tools::Spec;
use serde_json::{Value, json};

use super::rpc::Failure;

/// Newest first. 2025-03-26 is not among them, because it alone requires batches.
const REVISIONS: &[&str] = &[STATELESS, "2025-11-25", "2025-06-18", "2024-11-05"];
/// Has no `initialize`: each request describes the client, and the server sends no requests.
const STATELESS: &str = "2026-07-28";
/// Those that `initialize` can agree on.
const GREETED: &[&str] = REVISIONS.split_at(1).1;

const REVISION: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
const SERVER: &str = "io.modelcontextprotocol/serverInfo";

/// The client, as far as it matters to one request.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Peer {
    pub is_stateless: bool,
    /// Whether it can put a question to the person.
    pub elicits: bool,
}

impl Peer {
    pub fn from_initialize(params: &Value) -> Self {
        Self {
            is_stateless: false,
            elicits: elicits(&params["capabilities"]),
        }
    }

    /// The client as a stateless request describes it. For any other request it is this one.
    pub fn for_request(self, params: &Value) -> Result<Self, Failure> {
        let meta = &params["_meta"];
        match &meta[REVISION] {
            Value::Null => Ok(self),
            revision if revision == STATELESS => Ok(Self {
                is_stateless: true,
                elicits: elicits(&meta[CAPABILITIES]),
            }),
            revision if GREETED.iter().any(|it| revision == it) => Ok(self),
            revision => Err(Failure::Revision {
                requested: revision.clone(),
                supported: REVISIONS,
            }),
        }
    }

    /// A final result, as this client's revision marks one.
    pub fn complete(self, mut result: Value) -> Value {
        if self.is_stateless {
            result["resultType"] = "complete".into();
            result["_meta"] = json!({SERVER: server()});
        }
        result
    }

    pub fn tool_list(self, specs: &[Spec]) -> Value {
        let tool = |spec: &Spec| {
            let mut tool = json!({"name": spec.name, "description": spec.description, "inputSchema": spec.schema});
            if spec.read_only {
                tool["annotations"] = json!({"readOnlyHint": true});
            }
            tool
        };
        self.uncached(json!({"tools": specs.iter().map(tool).collect::<Value>()}))
    }

    /// A result that the next install may change.
    fn uncached(self, mut result: Value) -> Value {
        if self.is_stateless {
            result["ttlMs"] = 0.into();
            result["cacheScope"] = "private".into();
        }
        self.complete(result)
    }
}

/// Whether these capabilities include forms. An empty `elicitation` means forms, and `url` alone does not.
fn elicits(capabilities: &Value) -> bool {
    capabilities["elicitation"]
        .as_object()
        .is_some_and(|modes| modes.is_empty() || modes.contains_key("form"))
}

fn server() -> Value {
    json!({"name": "aus", "version": env!("CARGO_PKG_VERSION")})
}

pub fn initialized(params: &Value) -> Value {
    let revision = agreed(params["protocolVersion"].as_str().unwrap_or_default());
    json!({"protocolVersion": revision, "capabilities": {"tools": {}}, "serverInfo": server()})
}

/// The newest revision that is no newer than the client's, since a client knows only those before its own.
fn agreed(asked: &str) -> &'static str {
    let known = GREETED.iter().find(|served| **served <= asked);
    known.unwrap_or(&GREETED[0])
}

pub fn discovered() -> Value {
    let peer = Peer {
        is_stateless: true,
        ..Peer::default()
    };
    peer.uncached(json!({"supportedVersions": REVISIONS, "capabilities": {"tools": {}}}))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_form_can_carry_a_question() {
        for (elicitation, offered) in [
            (json!({}), true),
            (json!({"form": {}, "url": {}}), true),
            (json!({"url": {}}), false),
            (json!(true), false),
            (Value::Null, false),
        ] {
            let capabilities = json!({"elicitation": elicitation});
            assert_eq!(elicits(&capabilities), offered, "{capabilities}");
        }
    }
}
