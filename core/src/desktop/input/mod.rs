//! Turns the input that the model asked for into a call that does exactly that, or refuses it.
//!
//! Left alone, the sidecar can click, type or scroll somewhere else and still report success.

mod click;
mod keys;
pub mod linux;
pub mod macos;
mod read_back;
mod typing;
mod window;

use serde_json::{Map, Value};

pub use self::keys::not_garbled;
pub use self::read_back::{Expected, ReadBack};
pub use self::window::Window;
use super::geometry::Point;
use super::request::Request;

/// A call to the sidecar, and what must hold around it.
#[derive(Debug)]
pub struct Input {
    pub tool: String,
    pub arguments: Map<String, Value>,
    /// Where in the window the real pointer will go.
    pub pointer: Vec<Point>,
    /// The index of the field that is clicked or typed in.
    pub field: Option<usize>,
    pub expected: Option<Expected>,
    /// What the model must know about the way in which this is done.
    pub remark: Option<&'static str>,
}

impl Input {
    pub fn unchanged(request: &Request) -> Self {
        Self {
            tool: request.tool.clone(),
            arguments: request.arguments.clone(),
            pointer: Vec::new(),
            field: None,
            expected: None,
            remark: None,
        }
    }

    /// Another tool than the one asked for, in the same app.
    fn instead(request: &Request, tool: &str) -> Self {
        let mut input = Self::unchanged(request);
        input.tool = tool.into();
        input.arguments.retain(|name, _| name == "app");
        input
    }

    fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.arguments.insert(name.into(), value.into());
        self
    }

    fn on_element(self, index: usize) -> Self {
        self.with("element_index", index.to_string())
    }

    fn expecting(self, expected: Expected) -> Self {
        Self {
            expected: Some(expected),
            ..self
        }
    }
}
