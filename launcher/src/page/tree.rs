//! A snapshot, with each frame's own tree under the element that holds it.

use anyhow::Result;
use aus_core::browser::launcher::report::FrameId;
use aus_core::browser::page::Query;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use super::model::PageModel;
use super::{BUSY, links};

#[derive(Serialize, Deserialize)]
struct Tree {
    nodes: Vec<Node>,
    complete: bool,
}

/// Of a node's facts, only these two matter here.
#[derive(Serialize, Deserialize)]
struct Node {
    depth: usize,
    #[serde(skip_serializing)]
    frame: Option<FrameId>,
    #[serde(flatten)]
    facts: Map<String, Value>,
}

impl Node {
    /// No more than the bytes of its line.
    fn size(&self) -> usize {
        let texts = ["name", "value"]
            .iter()
            .filter_map(|fact| self.facts.get(*fact)?.as_str());
        texts.map(str::len).sum::<usize>() + 4
    }
}

pub async fn snapshot(
    model: &PageModel<'_>,
    frame: &FrameId,
    query: &Query,
) -> Result<Box<RawValue>> {
    if model.frames_inside(frame).is_empty() {
        return model.ask(frame, query).await;
    }
    Ok(to_raw_value(&through_frames(model, frame, query).await?)?)
}

async fn through_frames(model: &PageModel<'_>, frame: &FrameId, query: &Query) -> Result<Tree> {
    links::link_children(model, frame).await;
    let Tree {
        nodes: own,
        complete,
    } = model.ask(frame, query).await?;
    let mut nodes: Vec<Node> = Vec::new();
    let mut size = 0;
    for mut node in own {
        size += node.size();
        let Some(child) = node.frame.take() else {
            nodes.push(node);
            continue;
        };
        let Some(query) = for_child(query, size) else {
            return Ok(Tree {
                nodes,
                complete: false,
            });
        };
        links::reveal_closed_roots(model, &child).await;
        let Ok(Ok(inner)) = timeout(BUSY, Box::pin(through_frames(model, &child, &query))).await
        else {
            node.facts
                .insert("states".to_owned(), json!({"busy": true}));
            nodes.push(node);
            continue;
        };
        let depth = node.depth + 1;
        nodes.push(node);
        for mut node in inner.nodes {
            node.depth += depth;
            size += node.size();
            nodes.push(node);
        }
        if !inner.complete {
            return Ok(Tree {
                nodes,
                complete: false,
            });
        }
    }
    Ok(Tree { nodes, complete })
}

/// The same question for a whole child frame, unless the room has been used up.
fn for_child(query: &Query, used: usize) -> Option<Query> {
    let mut query = query.clone();
    if let Query::Snapshot { within, room, .. } = &mut query {
        *within = None;
        *room = room.checked_sub(used)?;
    }
    Some(query)
}
