//! Headroom's HTTP interface on loopback.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

/// Headroom's time grows with its input, and work that we give up on still blocks it for everyone.
pub const MAX_INPUT: usize = 1 << 20;
const MAX_ANSWER: u64 = 32 << 20;

#[derive(Debug)]
pub struct Compressed {
    pub text: String,
    /// It left something out and offers a hash for it.
    pub has_hashes: bool,
    /// It says that it rewrote the lines, where it could have chosen among them.
    pub rewritten: bool,
}

#[derive(Debug)]
pub struct Client {
    agent: ureq::Agent,
    port: u16,
}

impl Client {
    pub fn new(port: u16, deadline: Duration) -> Self {
        let config = ureq::Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .timeout_global(Some(deadline));
        Self {
            agent: config.build().into(),
            port,
        }
    }

    pub fn compress(&self, text: &str) -> Result<Compressed> {
        // Any other mode drops text without saying so, and any other model makes it look for a tokenizer online.
        let message = json!({ "role": "tool", "tool_call_id": "result", "content": text });
        let request =
            json!({ "model": "gpt-4o", "config": { "mode": "ccr" }, "messages": [message] });
        let answer = self.post("compress", &request)?;
        ensure!(
            answer["compression_skipped"] != true,
            "Headroom is overloaded"
        );
        let text = answer["messages"][0]["content"]
            .as_str()
            .context("Headroom's answer has no text")?;
        let transforms = answer["transforms_applied"].to_string();
        Ok(Compressed {
            text: text.to_owned(),
            has_hashes: answer["ccr_hashes"].get(0).is_some(),
            rewritten: ["tabular", "search", "config", "mixed"]
                .iter()
                .any(|route| transforms.contains(route)),
        })
    }

    pub fn retrieve(&self, hash: &str) -> Result<String> {
        let answer = self.post("retrieve", &json!({ "hash": hash }))?;
        Ok(answer["original_content"]
            .as_str()
            .context("Headroom's answer has no original")?
            .to_owned())
    }

    fn post(&self, route: &str, request: &Value) -> Result<Value> {
        let url = format!("http://127.0.0.1:{}/v1/{route}", self.port);
        let mut response = self
            .agent
            .post(url)
            .content_type("application/json")
            .send(request.to_string())?;
        Ok(serde_json::from_slice(
            &response
                .body_mut()
                .with_config()
                .limit(MAX_ANSWER)
                .read_to_vec()?,
        )?)
    }
}
