//! Puts questions to the page model in the right frames, and joins the answers of a tab's frames into one.

pub mod action;
mod aim;
mod changes;
pub mod files;
mod links;
mod model;
pub mod report;
pub mod settle;
mod tree;

use std::time::Duration;

use anyhow::{Result, bail};
use aus_core::browser::launcher::protocol::PageAnswer;
use aus_core::browser::launcher::report::FrameId;
use aus_core::browser::page::facts::{Fit, Group, Obstacle, Text, Visibility};
use aus_core::browser::page::{Locator, Query, Ref};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use tokio::time::timeout;

use self::model::{Blocked, PageModel};
use crate::browser::Browser;

/// A page that takes longer than this over a trivial question is busy.
pub const BUSY: Duration = Duration::from_secs(3);

/// The same for a frame, which may be a heavy advertisement.
const FRAME_BUSY: Duration = Duration::from_millis(500);

pub async fn answer(
    browser: &Browser,
    query: Query,
    secrets: Option<String>,
) -> Result<PageAnswer<Box<RawValue>>> {
    let answer = match route(browser, &query, secrets).await {
        Ok(answer) => Ok(answer),
        Err(error) => Err(error.downcast::<Blocked>()?.0),
    };
    Ok(PageAnswer {
        answer,
        next_ref: Ref(browser.state.borrow().refs.next),
    })
}

async fn route(browser: &Browser, query: &Query, secrets: Option<String>) -> Result<Box<RawValue>> {
    let model = PageModel::of_driven_tab(browser)?.concealing(secrets);
    let frame = match (query.element(), query) {
        (Some(element), _) => model.frame_of(element)?,
        (None, Query::Viewport | Query::Vitals | Query::Changes { .. }) => model.main_frame(),
        (None, _) => model.frame_in_scope()?,
    };
    if matches!(
        query,
        Query::Snapshot { .. }
            | Query::Locate { .. }
            | Query::ReadText { .. }
            | Query::Count { .. }
    ) {
        links::reveal_closed_roots(&model, &frame).await;
    }
    Ok(match query {
        Query::Snapshot { .. } => tree::snapshot(&model, &frame, query).await?,
        Query::Changes { watch } => to_raw_value(&changes::since(&model, *watch).await?)?,
        Query::Locate { locator, .. } => {
            to_raw_value(&locate(&model, &frame, query, locator).await?)?
        }
        Query::ReadText { within: None, .. } => to_raw_value(&text(&model, &frame, query).await?)?,
        Query::ShowsText { .. } => {
            to_raw_value(&in_any_frame(&model, &frame, query).await?.is_some())?
        }
        Query::ScrollPosition { .. } => to_raw_value(&in_any_frame(&model, &frame, query).await?)?,
        Query::Aim { purpose, .. } => {
            to_raw_value(&aim::at_element(&model, &frame, query, *purpose).await?)?
        }
        Query::WheelPoint { .. } => to_raw_value(&aim::for_wheel(&model, &frame, query).await?)?,
        Query::ReadBounds { .. } => to_raw_value(&aim::bounds(&model, &frame, query).await?)?,
        Query::DrawMarks { .. } => to_raw_value(&marks(&model, query).await?)?,
        Query::Veil | Query::Unveil | Query::ClearMarks => {
            to_raw_value(&in_every_frame(&model, query).await?)?
        }
        Query::FrameOf { .. } => {
            links::link_children(&model, &frame).await;
            model.ask(&frame, query).await?
        }
        _ => model.ask(&frame, query).await?,
    })
}

/// Words are looked for in frames too, as a snapshot shows them. A selector is about one document.
async fn locate(
    model: &PageModel<'_>,
    frame: &FrameId,
    query: &Query,
    locator: &Locator,
) -> Result<Vec<Group>> {
    let mut groups: Vec<Group> = model.ask(frame, query).await?;
    let is_certain = |group: &Group| {
        group.rank.visibility == Visibility::Visible && group.rank.fit == Fit::Exact
    };
    if matches!(locator, Locator::Selector { .. })
        || groups.iter().any(|it| is_certain(it) && it.rank.control)
    {
        return Ok(groups);
    }
    for inner in model.frames_inside(frame) {
        if let Ok(Ok(found)) = timeout(FRAME_BUSY, model.ask::<Vec<Group>>(&inner, query)).await
            && !found.is_empty()
            && links::is_shown(model, &inner).await
        {
            groups.extend(found);
        }
    }
    Ok(groups)
}

/// A document's text, and after it that of the frames that it shows.
async fn text(model: &PageModel<'_>, frame: &FrameId, query: &Query) -> Result<Text> {
    let mut all: Text = model.ask_plainly(frame, query).await?;
    for inner in model.frames_inside(frame) {
        if all.complete
            && let Ok(Ok(Text { text, complete })) =
                timeout(FRAME_BUSY, model.ask_plainly(&inner, query)).await
            && !text.is_empty()
            && links::is_shown(model, &inner).await
        {
            all = Text {
                text: all.text + &text,
                complete,
            };
        }
    }
    Ok(all)
}

/// The controls that have been marked in a page and in the frames that it shows.
async fn marks(model: &PageModel<'_>, query: &Query) -> Result<Vec<Box<RawValue>>> {
    let main = model.main_frame();
    let mut marked: Vec<_> = model.ask(&main, query).await?;
    for inner in model.frames_inside(&main) {
        if links::is_shown(model, &inner).await
            && let Ok(Ok(found)) = timeout(FRAME_BUSY, model.ask::<Vec<_>>(&inner, query)).await
        {
            marked.extend(found);
        }
    }
    Ok(marked)
}

/// A frame that is too busy to answer carries the query out before it next draws.
async fn in_every_frame(model: &PageModel<'_>, query: &Query) -> Result<()> {
    let main = model.main_frame();
    let inside = model.frames_inside(&main);
    let ask = |inner| timeout(FRAME_BUSY, model.ask_plainly::<()>(inner, query));
    futures_util::future::join_all(inside.iter().map(ask)).await;
    model.ask_plainly(&main, query).await
}

/// The first answer that is neither false nor null, from a frame or from one that is shown inside it.
async fn in_any_frame(
    model: &PageModel<'_>,
    frame: &FrameId,
    query: &Query,
) -> Result<Option<Value>> {
    let is_something = |answer: &Value| !matches!(answer, Value::Null | Value::Bool(false));
    let own: Value = model.ask_plainly(frame, query).await?;
    if is_something(&own) {
        return Ok(Some(own));
    }
    let inside = model.frames_inside(frame);
    let ask = async |inner: &FrameId| {
        let answer = timeout(FRAME_BUSY, model.ask_plainly(inner, query))
            .await
            .ok()?
            .ok()
            .filter(is_something)?;
        links::is_shown(model, inner).await.then_some(answer)
    };
    Ok(futures_util::future::join_all(inside.iter().map(ask))
        .await
        .into_iter()
        .flatten()
        .next())
}

/// Runs a script of the model's in the page's own world. The inner error is what it threw.
pub async fn evaluate(browser: &Browser, script: &str) -> Result<Result<Value, String>> {
    let model = PageModel::of_driven_tab(browser)?;
    let frame = model.frame_in_scope()?;
    let Some(context) = model.frame(&frame).and_then(|frame| frame.own_world) else {
        bail!("This page runs no scripts.");
    };
    let params = json!({"expression": script, "uniqueContextId": context.unique_id});
    let answer = browser
        .cdp
        .run(&context.session, "Runtime.evaluate", params);
    browser
        .unless_stuck(&context.session, answer)
        .await
        .ok_or(Blocked(Obstacle::Interrupted))?
}
