//! What an action changed, in all of a tab's frames.

use anyhow::Result;
use aus_core::browser::launcher::report::FrameId;
use aus_core::browser::page::Query;
use aus_core::browser::page::facts::{Change, ChangedNode, Changes, Tree};
use tokio::time::timeout;

use super::model::PageModel;
use super::{FRAME_BUSY, links};

/// About how many bytes are read of a frame that has a new document.
const NEW_FRAME_ROOM: usize = 1500;

/// `None` if the tab has another document than when the watch began.
pub async fn since(model: &PageModel<'_>, watch: u64) -> Result<Option<Changes>> {
    let main = model.main_frame();
    let Some(mut changes) = model
        .ask::<Option<Changes>>(&main, &Query::Changes { watch })
        .await?
    else {
        return Ok(None);
    };
    for frame in model.frames_inside(&main) {
        if let Ok(Ok(inner)) = timeout(FRAME_BUSY, in_frame(model, &frame, watch)).await
            && !inner.is_empty()
            && links::is_shown(model, &frame).await
        {
            changes.append(inner);
        }
    }
    Ok(Some(changes))
}

async fn in_frame(model: &PageModel<'_>, frame: &FrameId, watch: u64) -> Result<Changes> {
    if model.with_model(frame, |it| it.watch) == Some(Some(watch)) {
        return Ok(model
            .ask::<Option<Changes>>(frame, &Query::Changes { watch })
            .await?
            .unwrap_or_default());
    }
    let whole = Query::Snapshot {
        within: None,
        room: NEW_FRAME_ROOM,
        controls_only: false,
        urls: false,
        grep: None,
    };
    let Tree { nodes, complete } = model.ask(frame, &whole).await?;
    let nodes = nodes.into_iter().map(|node| ChangedNode {
        change: Change::Added,
        urgent: false,
        node,
    });
    Ok(Changes {
        nodes: nodes.collect(),
        unlisted: usize::from(!complete),
        ..Changes::default()
    })
}
