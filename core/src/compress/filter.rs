//! The loop for output that no harness ran. Here no host stands behind it, so a limit is kept whatever the text is.

use std::io::Read;

use anyhow::Result;

use super::pipeline::Pipeline;
use super::{Input, MAX_BYTES, Reason, Verdict, marker};
use crate::os::ids;
use crate::policy::overrides;
use crate::state::home::Home;
use crate::tools::pager;

/// The most bytes that the marker and the gap of a text's first page take.
const NOTES_BYTES: usize = 200;

pub struct Filtered {
    pub text: Vec<u8>,
    /// Why it was or was not shortened.
    pub explanation: String,
}

/// Without a limit, it stops reading a stream that is too large to shorten, and the rest is the caller's to copy.
pub fn filter(
    mut stream: impl Read,
    command: Option<&str>,
    limit: Option<usize>,
) -> Result<Filtered> {
    let mut output = Vec::new();
    let mut read_more = |output: &mut Vec<u8>| {
        stream
            .by_ref()
            .take(MAX_BYTES as u64 + 1)
            .read_to_end(output)
    };
    read_more(&mut output)?;
    let input = Input {
        command,
        shown_bytes: output.len().min(limit.unwrap_or(usize::MAX)),
        limit: limit.filter(|&limit| output.len() > limit || output.len() > MAX_BYTES),
        ..Input::default()
    };
    let reason = match shorten(&input, &output) {
        Verdict::Shortened(text, method) => {
            let explanation = format!(
                "shortened from {} to {} bytes: {method}",
                output.len(),
                text.len()
            );
            return Ok(Filtered { text, explanation });
        }
        Verdict::Unchanged(reason) => reason,
    };
    let Some(limit) = input.limit else {
        return Ok(Filtered {
            text: output,
            explanation: format!("left as it was: {reason}"),
        });
    };
    if let Some(text) = first_page(&output, limit) {
        return Ok(Filtered {
            text,
            explanation: format!("cut to its start, not ranked: {reason}"),
        });
    }
    loop {
        output.drain(..output.len().saturating_sub(limit));
        if read_more(&mut output)? == 0 {
            let explanation = format!("cut to its end, and not kept: {reason}");
            return Ok(Filtered {
                text: ending(&output, limit),
                explanation,
            });
        }
    }
}

fn shorten(input: &Input, output: &[u8]) -> Verdict {
    let attempt = || -> Result<Verdict> {
        let (owner, task) = super::command_line()?;
        Ok(super::shorten(
            &Home::from_env()?,
            &owner,
            &task,
            input,
            output,
        ))
    };
    attempt().unwrap_or_else(|error| Verdict::Unchanged(Reason::Failed(format!("{error:#}"))))
}

/// The start of a text that must stay exact, and the way to the rest. `None` if that cannot be kept.
fn first_page(output: &[u8], limit: usize) -> Option<Vec<u8>> {
    let room = limit
        .checked_sub(NOTES_BYTES)
        .filter(|&room| room >= 4 && output.len() <= MAX_BYTES)?;
    let (home, id) = (Home::from_env().ok()?, ids::digest(&[output]));
    let pipeline = Pipeline {
        home: &home,
        task: &super::command_line().ok()?.1,
        policy: &overrides::load(&home).compress,
    };
    pipeline.keep(&id, output).ok()?;
    let page = pager::first_page(output, room);
    // A line that the page ends within is left out in part, so the gap starts with it.
    let (line_end, cut_lines) = if page.ends_with(b"\n") {
        ("", 0)
    } else {
        ("\n", 1)
    };
    let shown = pager::lines(page).count() - cut_lines;
    let gap = format!(
        "{line_end}[… {} lines from {}]\n",
        pager::lines(output).count() - shown,
        shown + 1
    );
    Some(
        [
            marker::line("where marked […]", &id).as_bytes(),
            page,
            gap.as_bytes(),
        ]
        .concat(),
    )
}

/// The end of a text that has no stored original, after a note if there is room for one.
fn ending(output: &[u8], limit: usize) -> Vec<u8> {
    let note = Some("[Cut by aus; the start is lost]\n")
        .filter(|note| note.len() * 2 <= limit)
        .unwrap_or_default();
    let end = &output[output.len().saturating_sub(limit - note.len())..];
    let partial = end
        .iter()
        .take(3)
        .take_while(|&&byte| byte & 0xc0 == 0x80)
        .count();
    [note.as_bytes(), &end[partial..]].concat()
}
