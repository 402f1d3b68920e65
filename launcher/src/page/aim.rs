//! Carries a point or a box from a frame out to the tab's viewport.

use anyhow::Result;
use aus_core::browser::launcher::report::FrameId;
use aus_core::browser::page::facts::{Bounds, Point};
use aus_core::browser::page::{Purpose, Query};
use serde::Deserialize;
use serde_json::{Value, json};

use super::links;
use super::model::{OwnQuery, PageModel};

#[derive(Deserialize)]
struct Aim {
    point: Point,
    scrolled: bool,
}

pub async fn at_element(
    model: &PageModel<'_>,
    frame: &FrameId,
    query: &Query,
    purpose: Purpose,
) -> Result<Point> {
    let point = carry_out(model, frame, model.ask(frame, query).await?, purpose).await?;
    if purpose == Purpose::Press {
        let action = &mut model.browser.state.borrow_mut().action;
        (action.press, action.press_follows) = (None, true);
    }
    Ok(point)
}

pub async fn for_wheel(model: &PageModel<'_>, frame: &FrameId, query: &Query) -> Result<Value> {
    let mut wheel: Value = model.ask(frame, query).await?;
    let aim = Aim {
        point: serde_json::from_value(wheel["point"].take())?,
        scrolled: false,
    };
    wheel["point"] = json!(carry_out(model, frame, aim, Purpose::Hover).await?);
    Ok(wheel)
}

async fn carry_out(
    model: &PageModel<'_>,
    frame: &FrameId,
    mut aim: Aim,
    purpose: Purpose,
) -> Result<Point> {
    let mut has_scrolled = aim.scrolled;
    for (frame, parent) in model.outwards(frame) {
        links::link_children(model, &parent).await;
        aim = model
            .ask(
                &parent,
                &OwnQuery::AimThrough {
                    frame: &frame,
                    point: aim.point,
                    purpose,
                },
            )
            .await?;
        has_scrolled |= aim.scrolled;
    }
    // Where frames have processes of their own, Chrome routes the pointer by the last picture that it drew.
    let has_other_process = model.browser.state.borrow().sessions_of(&model.tab).count() > 1;
    if has_scrolled && has_other_process {
        for _ in 0..3 {
            model
                .ask_plainly::<()>(&model.main_frame(), &OwnQuery::NextFrame)
                .await?;
        }
    }
    Ok(aim.point)
}

pub async fn bounds(model: &PageModel<'_>, frame: &FrameId, query: &Query) -> Result<Bounds> {
    let mut bounds = model.ask_plainly(frame, query).await?;
    for (frame, parent) in model.outwards(frame) {
        links::link_children(model, &parent).await;
        bounds = model
            .ask_plainly(
                &parent,
                &OwnQuery::BoundsThrough {
                    frame: &frame,
                    bounds,
                },
            )
            .await?;
    }
    Ok(bounds)
}
