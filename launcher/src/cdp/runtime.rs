//! A page's values, exceptions and stacks, as Chrome describes them.

use serde::Deserialize;
use serde_json::Value;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RemoteObject {
    #[serde(rename = "type")]
    pub kind: String,
    pub subtype: Option<String>,
    pub value: Value,
    pub description: Option<String>,
    pub object_id: Option<String>,
    pub preview: Option<Preview>,
}

impl RemoteObject {
    /// As `String(value)` would give it, and an error with its stack.
    pub fn text(&self) -> String {
        match (&self.value, &self.description) {
            (Value::String(text), _) | (_, Some(text)) => text.clone(),
            _ if self.kind == "undefined" => self.kind.clone(),
            (value, None) => value.to_string(),
        }
    }
}

/// An object's first members, one level deep, as they were when it was logged.
#[derive(Debug, Deserialize)]
pub struct Preview {
    pub overflow: bool,
    pub properties: Vec<PreviewProperty>,
}

#[derive(Debug, Deserialize)]
pub struct PreviewProperty {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub value: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ExceptionDetails {
    pub text: String,
    #[serde(default)]
    pub url: String,
    pub line_number: i64,
    pub column_number: i64,
    pub exception: Option<RemoteObject>,
    pub stack_trace: Option<StackTrace>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StackTrace {
    pub call_frames: Vec<CallFrame>,
}

/// Its line and column count from 0.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CallFrame {
    pub function_name: String,
    pub url: String,
    pub line_number: i64,
    pub column_number: i64,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluated {
    pub result: RemoteObject,
    exception_details: Option<ExceptionDetails>,
}

impl Evaluated {
    /// The error is what was thrown.
    pub fn into_value(self) -> Result<Value, String> {
        match self.exception_details {
            Some(thrown) => Err(thrown.exception.map_or(thrown.text, |it| it.text())),
            // JSON has no `NaN` and no big integers.
            None if self.result.value.is_null() => Ok(self.result.description.into()),
            None => Ok(self.result.value),
        }
    }
}
