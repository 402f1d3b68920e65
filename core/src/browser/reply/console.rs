//! Console messages and errors as lines.

use std::fmt::Write;

use super::credentials;
use super::mask::Secrets;
use crate::browser::launcher::logs::{Level, Message, Source, StackFrame};
use crate::browser::url;

/// How many of the application's own frames are shown under a message.
const MOST_FRAMES: usize = 4;

/// Each message on a line, with its stack under it. URLs are given as the page at `base` would write them.
pub fn list(messages: &[Message], base: &str, secrets: &Secrets) -> String {
    let mut lines = String::new();
    for message in messages {
        let label = match (message.source, message.level) {
            (Source::Uncaught, _) => "uncaught",
            (_, Level::Debug) => "debug",
            (_, Level::Log) => "log",
            (_, Level::Info) => "info",
            (_, Level::Warning) => "warning",
            (_, Level::Error) => "error",
        };
        let _ = write!(
            lines,
            "[{label}] {}",
            text(message, secrets).trim_end().replace('\n', "\n ")
        );
        if message.count > 1 {
            let _ = write!(lines, " (x{})", message.count);
        }
        lines.push('\n');
        let frames: Vec<_> = telling_frames(message).take(MOST_FRAMES).collect();
        for frame in &frames {
            let _ = writeln!(lines, " at {}", place(frame, base, secrets));
        }
        let others = message.stack.len() - frames.len();
        if others > 0 && !frames.is_empty() {
            let whose = if frames.len() < MOST_FRAMES {
                "library"
            } else {
                "more"
            };
            let _ = writeln!(lines, " and {others} {whose} frames");
        }
    }
    lines
}

/// The application's frames. An exception that has none shows where the library threw it.
pub fn telling_frames(message: &Message) -> impl Iterator<Item = &StackFrame> {
    let own = message.stack.iter().filter(|frame| !frame.library);
    let has_none = own.clone().next().is_none();
    own.chain(
        message
            .stack
            .first()
            .filter(|_| has_none && message.source == Source::Uncaught),
    )
}

pub fn place(frame: &StackFrame, base: &str, secrets: &Secrets) -> String {
    let file = credentials::in_urls(&url::relative(&url::bare(&frame.url), base), secrets);
    let place = format!("{file}:{}:{}", frame.line, frame.column);
    if frame.function.is_empty() {
        place
    } else {
        format!("{} ({place})", frame.function)
    }
}

/// What the console would print, masked.
pub fn text(message: &Message, secrets: &Secrets) -> String {
    let mut arguments = message
        .arguments
        .iter()
        .map(|argument| secrets.field(argument));
    let format = arguments.next().unwrap_or_default();
    let mut text = String::new();
    let mut rest = format.as_str();
    while let Some((before, after)) = rest.split_once('%').filter(|_| message.arguments.len() > 1) {
        text.push_str(before);
        let replacement = match after.bytes().next() {
            Some(b'%') => Some("%".to_owned()),
            Some(b's' | b'd' | b'i' | b'f' | b'o' | b'O') => arguments.next(),
            // Its argument is a style.
            Some(b'c') => arguments.next().map(|_| String::new()),
            _ => None,
        };
        rest = if replacement.is_some() {
            &after[1..]
        } else {
            after
        };
        text.push_str(replacement.as_deref().unwrap_or("%"));
    }
    text.push_str(rest);
    for argument in arguments {
        let _ = write!(text, " {argument}");
    }
    credentials::in_urls(&text, secrets)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn logged(arguments: &[&str]) -> Message {
        let arguments = arguments.iter().map(ToString::to_string).collect();
        Message {
            source: Source::Console,
            level: Level::Log,
            arguments,
            stack: Vec::new(),
            count: 1,
        }
    }

    #[test]
    fn a_format_takes_its_arguments() {
        for (arguments, printed) in [
            (&["%s is %d", "age", "3", "more"][..], "age is 3 more"),
            (&["%cBold%c 5%% %s", "font-weight:bold", ""], "Bold 5% %s"),
            (&["100%s"], "100%s"),
            (&["50% é", "1"], "50% é 1"),
        ] {
            assert_eq!(text(&logged(arguments), &Secrets::default()), printed);
        }
    }

    #[test]
    fn the_applications_frames_come_first_and_the_rest_are_counted() {
        let frame = |url: &str, library| StackFrame {
            function: "add".to_owned(),
            url: format!("http://a.test{url}"),
            line: 7,
            column: 2,
            library,
        };
        let stack = vec![
            frame("/react.js", true),
            frame("/Shop.jsx?t=1", false),
            frame("/react.js", true),
        ];
        let error = Message {
            source: Source::Uncaught,
            stack,
            ..logged(&["TypeError: no"])
        };
        let expected = "[uncaught] TypeError: no\n at add (/Shop.jsx:7:2)\n and 2 library frames\n";
        assert_eq!(
            list(&[error], "http://a.test/", &Secrets::default()),
            expected
        );
    }
}
