//! A step that only reads: its answer becomes marked, masked and paged text.

use anyhow::Result;
use serde_json::{Value, json};

use super::Run;
use crate::browser::grammar::Command;
use crate::browser::reply::Window;
use crate::browser::snapshot;
use crate::browser::wire::Request;

impl Run<'_> {
    pub(super) fn read(&mut self, command: &Command) -> Result<()> {
        let mut fields = command.fields.clone();
        let page = fields
            .remove("page")
            .and_then(|page| page.as_u64()?.try_into().ok());
        // The daemon's own compact form drops visible text; ours is the default.
        fields.retain(|field, _| !matches!(field.as_str(), "grep" | "compact"));
        let request = json!([command.name, fields]);
        if let Some((_, text)) = self
            .live()?
            .paged
            .take_if(|(last, _)| *last == request && page > Some(1))
        {
            return self.show_text(command, request, text, page);
        }
        let data = match command.action() {
            "requests" => {
                json!({"requests": self.ask::<Vec<String>>(Request::Requests { clear: fields.contains_key("clear") })?})
            }
            "url" | "title" => {
                json!({"url": self.session.page.url, "title": self.session.page.title})
            }
            action => self.drive(action, fields)?,
        };
        let text = self.text_of(command, &data);
        self.show_text(command, request, text, Some(page.unwrap_or(1)))
    }

    pub(super) fn show(
        &mut self,
        command: &Command,
        data: &Value,
        page: Option<usize>,
    ) -> Result<()> {
        let text = self.text_of(command, data);
        self.show_text(command, Value::Null, text, page)
    }

    fn show_text(
        &mut self,
        command: &Command,
        request: Value,
        text: String,
        page: Option<usize>,
    ) -> Result<()> {
        let shown = if text.trim().is_empty() {
            self.draft.line(format!("{}: (empty)", command.name));
            Ok(())
        } else if matches!(
            command.action(),
            "count" | "isvisible" | "isenabled" | "ischecked" | "boundingbox"
        ) {
            self.draft.line(format!("{}: {text}", command.name));
            Ok(())
        } else {
            self.draft.page_text(
                &text,
                &Window {
                    verb: command.name,
                    grep: command.text("grep"),
                    page,
                },
            )
        };
        if text.len() > self.call.policy.reply_bytes / 2 {
            self.live()?.paged = Some((request, text));
        }
        shown
    }

    fn text_of(&mut self, command: &Command, data: &Value) -> String {
        let super::Session {
            refs,
            secrets,
            page,
            ..
        } = &mut *self.session;
        let shows = command.verb.shows.as_deref().unwrap_or("*");
        let text = match (shows, &data[shows]) {
            ("snapshot", Value::String(tree)) => {
                // The versions that keep an element's number also report the numbers that have gone.
                refs.begin(page, data.get("removedRefs").is_none().then_some(tree));
                snapshot::slim(tree, refs, secrets)
            }
            ("*", _) => {
                let members = data
                    .as_object()
                    .into_iter()
                    .flatten()
                    .filter(|(name, _)| *name != "origin");
                Value::Object(
                    members
                        .map(|(name, value)| (name.clone(), value.clone()))
                        .collect(),
                )
                .to_string()
            }
            ("value" | "result", Value::String(value)) => secrets.field(value).to_owned(),
            (_, Value::String(text)) => text.clone(),
            ("messages" | "errors" | "requests" | "cookies", Value::Array(items)) => {
                items.iter().map(entry).collect::<Vec<_>>().join("\n")
            }
            ("result", value) => value.to_string(),
            (_, Value::Null) => String::new(),
            (_, value) => value.to_string(),
        };
        secrets.text(&text)
    }
}

/// One console message, error, request or cookie.
fn entry(item: &Value) -> String {
    match (
        item.as_str().or(item["text"].as_str()),
        item["type"].as_str(),
    ) {
        (Some(text), Some(level)) => format!("[{level}] {text}"),
        (Some(text), None) => text.to_owned(),
        (None, _) => item.to_string(),
    }
}
