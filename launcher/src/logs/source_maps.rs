//! Takes the frames of a stack back to the sources that they were built from.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use aus_core::browser::launcher::logs::StackFrame;
use aus_core::browser::launcher::report::FrameId;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;
use sourcemap::DecodedMap;
use url::Url;

use super::bodies::Content;
use crate::browser::Browser;
use crate::cdp::SessionId;

const LARGEST_MAP: usize = 32 << 20;

/// What the address of a library's file holds, under the usual bundlers and development servers.
const LIBRARY_MARKS: [&str; 6] = [
    "/node_modules/",
    "/.vite/deps/",
    "/@vite/",
    "/@react-refresh",
    "/webpack/",
    ".min.js",
];

fn is_library(url: &str) -> bool {
    LIBRARY_MARKS.iter().any(|mark| url.contains(mark))
}

/// A frame whose script has no map stays as it is. One map is held at a time.
pub async fn apply(browser: &Browser, frames: Vec<&mut StackFrame>) {
    let mut by_script: BTreeMap<String, Vec<&mut StackFrame>> = BTreeMap::new();
    for frame in frames {
        frame.library = is_library(&frame.url);
        // An application's own bundle may be called `.min.js` too.
        if !frame.library || frame.url.contains(".min.js") {
            by_script.entry(frame.url.clone()).or_default().push(frame);
        }
    }
    for (script, frames) in by_script {
        if let Ok((map, base)) = map_of(browser, &script).await {
            for frame in frames {
                trace_back(frame, &map, &base);
            }
        }
    }
}

fn trace_back(frame: &mut StackFrame, map: &DecodedMap, base: &Url) {
    let (line, column) = (frame.line.saturating_sub(1), frame.column.saturating_sub(1));
    // The nearest token may be on an earlier line, if this one is the bundler's own.
    let token = map
        .lookup_token(line, column)
        .filter(|token| token.get_dst_line() == line);
    if let Some((token, source)) = token.and_then(|token| Some((token, token.get_source()?))) {
        frame.url = base
            .join(source)
            .map_or_else(|_| source.to_owned(), String::from);
        (frame.line, frame.column) = (token.get_src_line() + 1, token.get_src_col() + 1);
        frame.library = is_library(&frame.url);
    }
}

/// A script's map, and the URL that its sources are relative to.
async fn map_of(browser: &Browser, script: &str) -> Result<(DecodedMap, Url)> {
    let (session, frame, source) = source_of(browser, script)
        .await
        .context("the script is not at hand")?;
    let reference =
        sourcemap::locate_sourcemap_reference_slice(&source)?.context("it names no map")?;
    let script = Url::parse(script)?;
    if let Some((_, encoded)) = reference
        .get_url()
        .strip_prefix("data:")
        .and_then(|it| it.split_once("base64,"))
    {
        return Ok((
            sourcemap::decode_slice(&BASE64_STANDARD.decode(encoded)?)?,
            script,
        ));
    }
    let address = script.join(reference.get_url())?;
    // A script must not be able to send the browser anywhere else.
    ensure!(
        address.origin() == script.origin(),
        "its map is on another site"
    );
    Ok((
        sourcemap::decode_slice(&load(browser, &session, &frame, &address).await?)?,
        address,
    ))
}

/// The script as it was loaded, which the file may no longer be, from whichever frame loaded it.
async fn source_of(browser: &Browser, script: &str) -> Option<(SessionId, FrameId, Vec<u8>)> {
    let frames = browser.with_driven_tab(|tab| {
        let all = [tab.frames.main.clone()]
            .into_iter()
            .chain(tab.frames.descendants(&tab.frames.main));
        all.filter_map(|frame| Some((tab.frames.get(&frame)?.session.clone(), frame)))
            .collect::<Vec<_>>()
    });
    for (session, frame) in frames.ok()? {
        let params = json!({"frameId": frame, "url": script});
        let content =
            browser
                .cdp
                .call_for::<Content>(Some(&session), "Page.getResourceContent", &params);
        if let Ok(content) = browser.unless_stuck(&session, content).await? {
            return Some((session, frame, content.into_bytes()));
        }
    }
    None
}

async fn load(
    browser: &Browser,
    session: &SessionId,
    frame: &FrameId,
    address: &Url,
) -> Result<Vec<u8>> {
    let options = json!({"disableCache": false, "includeCredentials": true});
    let params = json!({"frameId": frame, "url": address.as_str(), "options": options});
    let loaded = browser
        .cdp
        .call(Some(session), "Network.loadNetworkResource", &params)
        .await?;
    let stream =
        json!({"handle": loaded["resource"]["stream"].as_str().context("the map did not load")?});
    let mut bytes = Vec::new();
    let mut has_ended = false;
    while !has_ended && bytes.len() <= LARGEST_MAP {
        let chunk: Content = browser
            .cdp
            .call_for(Some(session), "IO.read", &stream)
            .await?;
        has_ended = chunk.eof;
        bytes.append(&mut chunk.into_bytes());
    }
    browser.cdp.send(Some(session), "IO.close", &stream);
    Ok(bytes)
}
