//! The log: where `tracing`'s warnings go from every binary, so that a quiet failure can be explained later.
//!
//! A warning says what failed and why, and never carries a page, a tool result or typed text. Because an error from
//! a library may quote its input, quotations and URLs are also cut from every line here.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tracing::{Level, Metadata};
use tracing_subscriber::fmt::MakeWriter;

use crate::os::env;
use crate::os::rotating::RotatingFile;

const MAX_BYTES: u64 = 256 << 10;
const MAX_LINE_BYTES: usize = 500;

/// Sends warnings and panics to the file that `log` names, and every event to the file that `AUS_LOG` names.
/// Nothing is looked up, created or opened before the first event.
pub fn init(log: impl Fn() -> Option<PathBuf> + Send + Sync + 'static) {
    let trace = env::path("AUS_LOG");
    let level = if trace.is_some() {
        Level::DEBUG
    } else {
        Level::WARN
    };
    // Only a second call fails, and then the first has done the work.
    let _ = tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(Destinations { log, trace })
        .try_init();
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        // The place alone: a panic's message often quotes the text that was being cut.
        if let Some(place) = panic.location() {
            tracing::error!("panicked at {place}");
        }
        print(panic);
    }));
}

/// The last `count` warnings in a log, oldest first.
pub fn last_warnings(log: &Path, count: usize) -> Vec<String> {
    let mut lines = rotating(log).last_lines();
    lines.split_off(lines.len().saturating_sub(count))
}

fn rotating(log: &Path) -> RotatingFile {
    RotatingFile {
        path: log.to_owned(),
        max_bytes: MAX_BYTES,
    }
}

struct Destinations<F> {
    log: F,
    trace: Option<PathBuf>,
}

impl<F: Fn() -> Option<PathBuf>> MakeWriter<'_> for Destinations<F> {
    type Writer = EventWriter;

    fn make_writer(&self) -> EventWriter {
        let trace = self.trace.clone().map(|path| RotatingFile {
            path,
            max_bytes: u64::MAX,
        });
        EventWriter(trace.into_iter().collect())
    }

    fn make_writer_for(&self, event: &Metadata) -> EventWriter {
        let mut writer = self.make_writer();
        if *event.level() <= Level::WARN {
            writer.0.extend((self.log)().as_deref().map(rotating));
        }
        writer
    }
}

/// Takes one formatted event in one write.
struct EventWriter(Vec<RotatingFile>);

impl Write for EventWriter {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let line = redact(&String::from_utf8_lossy(event));
        for file in &self.0 {
            // A log that cannot be written has nowhere to say so.
            let _ = file.append(&line);
        }
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The first line of an event, bounded, without what it quotes and without the URLs in it.
fn redact(event: &str) -> String {
    let line = without_quotation(event.lines().next().unwrap_or_default());
    let words: Vec<_> = line
        .split_whitespace()
        .map(|word| if is_url(word) { "[URL]" } else { word })
        .collect();
    let mut line = words.join(" ");
    line.truncate(line.floor_char_boundary(MAX_LINE_BYTES));
    line
}

/// Cuts from the first quotation mark to the end, since quoted text may itself hold any mark.
fn without_quotation(line: &str) -> String {
    match line.split_once(['"', '`']) {
        // serde takes a missing field's name from our types, not from its input.
        Some((before, _)) if !before.ends_with("missing field ") => format!("{before}[…]"),
        _ => line.to_owned(),
    }
}

fn is_url(word: &str) -> bool {
    word.contains("://") || word.contains("data:")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_plain_warning_is_kept_whole() {
        let warning = "WARN aus: cannot write /home/a/x.json: No space left (os error 28)";
        assert_eq!(redact(&format!("{warning}\n")), warning);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(13), ..ProptestConfig::default() })]

        #[test]
        fn what_an_error_quotes_never_reaches_the_log(before in "\\PC{0,20}", after in "\\PC{0,20}") {
            let secret = format!("{before}hunter2{after}");
            let input = serde_json::json!(secret).to_string();
            let wrong_type = serde_json::from_str::<u8>(&input).unwrap_err();
            let unknown = serde_json::from_str::<Result<(), ()>>(&input).unwrap_err();
            for cause in [
                wrong_type.to_string(),
                unknown.to_string(),
                "no answer from https://a.test/reset?code=hunter2 in time".to_owned(),
                format!("it said:\n{secret}"),
            ] {
                prop_assert!(cause.contains("hunter2"));
                let line = redact(&format!("WARN failed: {cause}"));
                prop_assert!(line.starts_with("WARN failed: ") && !line.contains("hunter2"), "{line}");
            }
        }
    }
}
