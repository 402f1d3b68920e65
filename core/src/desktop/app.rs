//! What the suite remembers of an app that the model has read.

use serde_json::{Map, Value};

/// An app as the model last saw it.
#[derive(Debug, Clone)]
pub struct App {
    pub name: String,
    pub pid: Option<u32>,
    pub tree: String,
    /// The arguments that bounded the tree. Reading again with them gives a tree that can be compared.
    pub limits: Map<String, Value>,
    /// The ids of its X windows, topmost first.
    pub windows: Vec<u32>,
    /// How many of the sidecar's pixels make one of the screenshot that the model has.
    pub scale: f64,
    /// The index of the field that the model's last action clicked or typed in.
    pub field: Option<usize>,
}

impl App {
    pub fn new(name: &str, pid: Option<u32>) -> Self {
        Self {
            name: name.to_owned(),
            pid,
            tree: String::new(),
            limits: Map::new(),
            windows: Vec::new(),
            scale: 1.0,
            field: None,
        }
    }
}
