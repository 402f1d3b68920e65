//! What the model is shown of the sidecar's answer: one page of its text, and a screenshot that fits.

use std::fmt::Write;

use anyhow::Result;

use super::app::App;
use super::input::ReadBack;
use super::request::{LIST, Request, STATE};
use super::screen::Window;
use super::{guard, landing, text};
use crate::tools::client::ToolResult;
use crate::tools::{Call, Reply, pager, picture};

/// An answer that is no app's tree. `chromes` are the PIDs of the suite's browsers.
pub fn plain(answer: ToolResult, request: &Request, call: &Call, chromes: &[u32]) -> Result<Reply> {
    let mut text = answer.text;
    if request.tool == LIST {
        let is_shown =
            |line: &&str| guard::not_our_chrome(line, text::listed_pid(line), chromes).is_ok();
        text = text.lines().filter(is_shown).collect::<Vec<_>>().join("\n");
    }
    let picture = answer.image.and_then(|bytes| picture::fit(bytes).ok());
    Ok(Reply {
        images: picture.map(|(image, _)| image).into_iter().collect(),
        ..Reply::text(paged(&text, request, &request.tool, call)?)
    })
}

/// An app's tree and screenshot. `app` becomes what was shown, even if the page asked for does not exist.
pub fn of_app(
    app: &mut App,
    answer: ToolResult,
    request: &Request,
    call: &Call,
    windows: &[Window],
    chromes: &[u32],
) -> Result<Reply> {
    let picture = answer.image.map(picture::fit);
    if let Some(Ok((_, scale))) = &picture {
        app.scale = *scale;
    }
    app.tree = answer.text;
    app.limits = request.limits();
    app.windows = landing::ids_of(app.pid, windows);

    let tree = text::shrink_frames(&app.tree, app.scale);
    let mut reply = Reply::text(paged(&tree, request, STATE, call)?);
    match picture.filter(|_| request.grep.is_none() && request.page == 1) {
        None => {}
        Some(Err(error)) => write!(reply.text, "\n[The screenshot is left out: {error}.]")?,
        Some(Ok(_)) if guard::is_under_chrome(app.pid, windows, chromes) => {
            reply.text += "\n[The screenshot is left out: the suite's browser covers this window.]";
        }
        Some(Ok((image, _))) => reply.images.push(image),
    }
    Ok(reply)
}

pub fn with_remark(mut reply: Reply, remark: Option<&str>) -> Reply {
    if let Some(remark) = remark {
        reply.text.insert_str(0, &format!("[{remark}]\n"));
    }
    reply
}

/// Heads the reply with what reading a field back has shown, unless all is well.
pub fn with_read_back(mut reply: Reply, read_back: Option<ReadBack>) -> Reply {
    let note = match read_back {
        None | Some(ReadBack::Right) => return reply,
        Some(ReadBack::Unchecked(why)) => {
            format!("[The text was sent but not confirmed: {why}.]\n")
        }
        Some(ReadBack::Wrong(shown)) => {
            reply.is_error = true;
            format!(
                "The field does not hold what was sent: it shows \"{shown:.200}\". The app refused or changed the text.\n"
            )
        }
    };
    reply.text.insert_str(0, &note);
    reply
}

/// The part of `text` that the request asks for. `again` is the tool that gives the other parts.
pub fn paged(text: &str, request: &Request, again: &str, call: &Call) -> Result<String> {
    let found = request
        .grep
        .as_deref()
        .map(|needle| pager::grep(text, needle));
    let page = pager::page(
        found.as_ref().map_or(text, |found| &found.text),
        request.page,
        call.policy.reply_bytes,
    )?;
    let mut shown = page.text.trim_end().to_owned();
    if let Some(found) = &found {
        write!(shown, "\n[Matching lines: {}.]", found.matches)?;
    }
    if page.count > 1 {
        let (number, count) = (request.page, page.count);
        write!(
            shown,
            "\n[Page {number} of {count}. For the rest, run {again} with \"page\": N or \"grep\": TEXT.]"
        )?;
    }
    Ok(shown)
}
