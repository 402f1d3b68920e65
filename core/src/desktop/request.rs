//! What the model asked for: its shape, its class, and its description for the model and for the person.

use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

use super::app::App;
use super::geometry::Point;
use super::{ACT, LOOK};
use crate::policy::{Class, Policy};
use crate::tools::client::Tool;

/// The suite's own tool, which describes the sidecar's.
pub const HELP: &str = "help";
/// The tool that reads an app and numbers its elements.
pub const STATE: &str = "get_app_state";
pub const LIST: &str = "list_apps";
/// The arguments that are points of a screenshot.
const POINTS: [(&str, &str); 3] = [("x", "y"), ("from_x", "from_y"), ("to_x", "to_y")];
/// The arguments of [`STATE`] that bound its tree.
const LIMITS: [&str; 3] = ["text_limit", "max_tree_nodes", "max_tree_depth"];

#[derive(Debug)]
pub struct Request {
    pub tool: String,
    /// The sidecar's arguments, without the suite's own `grep` and `page`.
    pub arguments: Map<String, Value>,
    pub grep: Option<String>,
    pub page: usize,
}

impl Request {
    pub fn parse(input: &Value) -> Result<Self> {
        const SHAPE: &str =
            r#"Send {"tool": NAME, "arguments": {...}}. The tool "help" lists the names."#;
        let tool = input["tool"]
            .as_str()
            .context(SHAPE)?
            .trim()
            .to_ascii_lowercase();
        let keys = input.as_object().into_iter().flat_map(Map::keys);
        if let Some(key) = keys
            .into_iter()
            .find(|key| !matches!(key.as_str(), "tool" | "arguments"))
        {
            bail!("{key:.40} belongs inside \"arguments\". {SHAPE}");
        }
        let mut arguments = match &input["arguments"] {
            Value::Null => Map::new(),
            other => other.as_object().context(SHAPE)?.clone(),
        };
        arguments.retain(|_, value| !value.is_null());
        let grep = arguments
            .shift_remove("grep")
            .map(serde_json::from_value)
            .transpose();
        let page = arguments
            .shift_remove("page")
            .map(serde_json::from_value::<std::num::NonZeroUsize>)
            .transpose();
        // The sidecar wants these as text. It would take a number for an empty text, and so clear a field.
        for name in ["element_index", "value", "text", "key"] {
            match arguments.get_mut(name) {
                Some(scalar @ (Value::Number(_) | Value::Bool(_))) => {
                    *scalar = scalar.to_string().into();
                }
                other => ensure!(
                    other.is_none_or(|it| it.is_string()),
                    "\"{name}\" must be text."
                ),
            }
        }
        let is_name = |app: &Value| app.as_str().is_some_and(|name| !name.trim().is_empty());
        ensure!(
            arguments.get("app").is_none_or(is_name),
            "\"app\" must be text: a name from {LIST}."
        );
        Ok(Self {
            tool,
            arguments,
            grep: grep.ok().context("\"grep\" must be text.")?,
            page: page
                .ok()
                .context("\"page\" must be a whole number from 1.")?
                .map_or(1, usize::from),
        })
    }

    pub fn text(&self, argument: &str) -> Option<&str> {
        self.arguments
            .get(argument)?
            .as_str()
            .map(str::trim)
            .filter(|text| !text.is_empty())
    }

    /// A text argument with its spaces; empty if it was not given.
    pub fn exact(&self, argument: &str) -> &str {
        self.arguments
            .get(argument)
            .and_then(Value::as_str)
            .unwrap_or_default()
    }

    pub fn index(&self) -> Result<Option<usize>> {
        let index = self.text("element_index").map(str::parse).transpose();
        index
            .ok()
            .context("\"element_index\" must be the number that begins an element's line.")
    }

    pub fn points(&self) -> Vec<Point> {
        let number = |name| self.arguments.get(name).and_then(Value::as_f64);
        POINTS
            .into_iter()
            .filter_map(|(x, y)| number(x).zip(number(y)))
            .collect()
    }

    pub fn limits(&self) -> Map<String, Value> {
        let mut limits = self.arguments.clone();
        limits.retain(|name, _| LIMITS.contains(&name.as_str()));
        limits
    }

    pub fn is_left_button(&self) -> bool {
        self.text("mouse_button")
            .is_none_or(|it| it.eq_ignore_ascii_case("left"))
    }

    pub fn is_single_click(&self) -> bool {
        self.arguments
            .get("click_count")
            .and_then(Value::as_f64)
            .is_none_or(|it| it < 2.0)
    }

    /// Whether the sidecar carries this out with keys, or by the focus that only an active window has.
    pub fn needs_keyboard(&self) -> bool {
        matches!(self.tool.as_str(), "type_text" | "press_key" | "scroll")
    }

    /// Turns the model's points into the sidecar's, and its name for the app into one that means only that app.
    pub fn aim_at(&mut self, app: &App) -> Result<()> {
        for name in POINTS.into_iter().flat_map(<[&str; 2]>::from) {
            if let Some(value) = self.arguments.get_mut(name) {
                *value = (value
                    .as_f64()
                    .with_context(|| format!("\"{name}\" must be a number."))?
                    * app.scale)
                    .into();
            }
        }
        // On Linux a name also matches window titles, so by now it may mean a terminal.
        if cfg!(target_os = "linux") {
            let pid = app
                .pid
                .context("Open Computer Use did not say which process that app is. Nothing ran.")?;
            self.arguments.insert("app".into(), pid.to_string().into());
        }
        Ok(())
    }

    /// The policy's table decides, never the sidecar's hints, which call even a click harmless.
    pub fn class(&self, policy: &Policy) -> Class {
        let is = |argument, value: &str| {
            self.text(argument)
                .map(|given| given.eq_ignore_ascii_case(value))
        };
        let listed = policy.desktop_tools.get(&self.tool).copied();
        if is("click_method", "global") == Some(true) {
            Class::Forbidden
        } else if self.tool == HELP {
            Class::Observe
        } else if is("window_placement", "keep") == Some(false) {
            listed.map_or(Class::Privileged, |class| class.max(Class::Privileged))
        } else {
            listed.unwrap_or(Class::Privileged)
        }
    }

    /// The name for the audit log, which takes no text of the model's.
    pub fn verb(&self, policy: &Policy) -> &str {
        if self.tool == HELP || policy.desktop_tools.contains_key(&self.tool) {
            &self.tool
        } else {
            "unknown"
        }
    }

    /// Refuses what the sidecar does not offer. It would ignore an unknown argument, and so do something else.
    pub fn check(&self, tools: &[Tool]) -> Result<()> {
        let tool = self.find_tool(tools)?;
        let unknown = self.arguments.keys().find(|name| !tool.takes(name));
        let missing = required(tool).find(|name| !self.arguments.contains_key(*name));
        match (unknown, missing) {
            (Some(name), _) => bail!(
                "{} has no argument {name:.40}. Use {}.",
                tool.name,
                signature(tool)
            ),
            (_, Some(name)) => bail!("{} needs {name}. Use {}.", tool.name, signature(tool)),
            _ => Ok(()),
        }
    }

    pub fn find_tool<'a>(&self, tools: &'a [Tool]) -> Result<&'a Tool> {
        find(tools, &self.tool)
    }

    /// What the person is asked to approve.
    pub fn question(&self) -> String {
        format!(
            "Desktop: {} {}",
            self.tool,
            Value::Object(self.arguments.clone())
        )
    }

    /// The answer to `help`: every tool in a line, or one in full.
    pub fn help(&self, tools: &[Tool], policy: &Policy) -> Result<String> {
        if let Some(name) = self.text("tool") {
            let tool = find(tools, name)?;
            return Ok(format!(
                "{}: {}\n{}",
                tool.name, tool.description, tool.schema
            ));
        }
        let mut text = String::new();
        for tool in tools {
            let through = match policy.desktop_tools.get(&tool.name) {
                Some(Class::Forbidden) => continue,
                Some(Class::Observe) => LOOK,
                _ => ACT,
            };
            writeln!(text, "{through}: {}", signature(tool))?;
        }
        Ok(text + r#"For one in full: help {"tool": NAME}."#)
    }
}

fn find<'a>(tools: &'a [Tool], name: &str) -> Result<&'a Tool> {
    tools
        .iter()
        .find(|tool| tool.name == name)
        .with_context(|| {
            let names: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
            format!(
                "The desktop has no tool {name:.40}. It has {HELP}, {}.",
                names.join(", ")
            )
        })
}

fn required(tool: &Tool) -> impl Iterator<Item = &str> {
    tool.schema["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

fn signature(tool: &Tool) -> String {
    let names = tool.schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(Map::keys);
    let marked = names.map(|name| {
        if required(tool).any(|it| it == name) {
            name.clone()
        } else {
            format!("{name}?")
        }
    });
    format!("{}({})", tool.name, marked.collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_class_comes_from_the_table_and_the_arguments() {
        for (tool, arguments, class) in [
            ("list_apps", json!(null), Class::Observe),
            (
                "get_app_state",
                json!({"window_placement": "keep"}),
                Class::Observe,
            ),
            (
                "get_app_state",
                json!({"window_placement": "agent_display"}),
                Class::Privileged,
            ),
            ("click", json!({}), Class::Privileged),
            (
                "click",
                json!({"click_method": " Global"}),
                Class::Forbidden,
            ),
            ("read_clipboard", json!({}), Class::Privileged),
            ("added_next_year", json!({}), Class::Privileged),
            (
                " JS",
                json!({"window_placement": "restore"}),
                Class::Forbidden,
            ),
        ] {
            let request = Request::parse(&json!({"tool": tool, "arguments": arguments})).unwrap();
            assert_eq!(
                request.class(&Policy::shipped()),
                class,
                "{tool} {arguments}"
            );
        }
    }

    #[test]
    fn a_bad_shape_is_named() {
        for (input, said) in [
            (json!([]), "Send {"),
            (json!({"tool": "click", "app": "x"}), "app belongs inside"),
            (json!({"tool": "click", "arguments": []}), "Send {"),
            (
                json!({"tool": "click", "arguments": {"app": 7}}),
                "must be text",
            ),
            (
                json!({"tool": "click", "arguments": {"app": " "}}),
                "a name from",
            ),
            (
                json!({"tool": "list_apps", "arguments": {"page": 0}}),
                "from 1",
            ),
        ] {
            assert!(
                Request::parse(&input)
                    .unwrap_err()
                    .to_string()
                    .contains(said),
                "{input}"
            );
        }
    }
}
