//! Messages for the client, and the thread that writes them.

use std::io::{self, BufWriter, Write};

use aus_core::tools::{Image, Reply};
use serde::ser::Error;
use serde::{Serialize, Serializer};
use serde_json::Value;
use tokio::sync::mpsc::UnboundedReceiver;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Outgoing {
    Json(Value),
    /// Kept as it is until it is written, so that a screenshot is not copied into a `Value` first.
    ToolResult {
        jsonrpc: &'static str,
        id: Value,
        result: ToolResult,
    },
}

/// It has no `structuredContent`, beside which Claude Code drops the text.
#[derive(Serialize)]
pub struct ToolResult {
    #[serde(rename = "content", serialize_with = "blocks")]
    pub reply: Reply,
    /// The result's other members.
    #[serde(flatten)]
    pub rest: Value,
}

pub fn write(mut messages: UnboundedReceiver<Outgoing>) -> io::Result<()> {
    let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout());
    while let Some(message) = messages.blocking_recv() {
        serde_json::to_writer(&mut stdout, &message)?;
        stdout.write_all(b"\n")?;
        stdout.flush()?;
    }
    Ok(())
}

#[derive(Serialize)]
#[serde(
    tag = "type",
    rename_all = "lowercase",
    rename_all_fields = "camelCase"
)]
enum Block<'a> {
    Text {
        text: &'a str,
    },
    Image {
        mime_type: &'a str,
        #[serde(serialize_with = "encoded")]
        data: &'a Image,
    },
}

fn blocks<S: Serializer>(reply: &Reply, serializer: S) -> Result<S::Ok, S::Error> {
    let images = reply.images.iter().map(|image| Block::Image {
        mime_type: image.mime,
        data: image,
    });
    serializer.collect_seq(std::iter::once(Block::Text { text: &reply.text }).chain(images))
}

fn encoded<S: Serializer>(image: &Image, serializer: S) -> Result<S::Ok, S::Error> {
    image
        .as_json()
        .map_err(S::Error::custom)?
        .serialize(serializer)
}
