//! The daemon's answers that hold anything.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Deserialize)]
pub struct Cookies {
    pub cookies: Vec<Value>,
}

/// All of a storage area, or one key with its value.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Storage {
    Whole { data: Value },
    One { key: String, value: Value },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Device {
    pub width: u32,
    pub height: u32,
    pub device_scale_factor: f64,
    pub mobile: bool,
}

/// What axe-core found.
#[derive(Debug, Deserialize)]
pub struct Audit {
    pub violations: Vec<Violation>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Violation {
    pub id: String,
    pub impact: Impact,
    pub help: String,
    pub node_count: usize,
    pub nodes: Vec<Culprit>,
}

/// The worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Impact {
    Critical,
    Serious,
    Moderate,
    #[serde(other)]
    Minor,
}

#[derive(Debug, Deserialize)]
pub struct Culprit {
    /// A selector, or a list of them that leads through frames and shadow roots.
    target: Value,
}

impl Culprit {
    /// The selector of the element itself.
    pub fn selector(&self) -> &str {
        let mut innermost = &self.target;
        while let Some(last) = innermost.as_array().and_then(|list| list.last()) {
            innermost = last;
        }
        innermost.as_str().unwrap_or_default()
    }
}
