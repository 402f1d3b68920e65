//! Tells the page model what no script can find out: which element holds each frame, and the closed shadow roots
//! that are declared in markup.

use anyhow::Result;
use aus_core::browser::launcher::report::FrameId;
use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::model::{OwnQuery, PageModel};
use super::{BUSY, FRAME_BUSY};
use crate::state::frames::Context;

/// Calls a function of the page model's world on a node that Chrome names.
async fn call_on(
    model: &PageModel<'_>,
    context: &Context,
    node: &Value,
    function: &str,
) -> Result<()> {
    let (cdp, session) = (&model.browser.cdp, &context.session);
    let params = json!({"backendNodeId": node, "executionContextId": context.id});
    let handle = json!({"objectId": cdp.call(Some(session), "DOM.resolveNode", &params).await?["object"]["objectId"]});
    let params = json!({"objectId": handle["objectId"], "functionDeclaration": function});
    let called = cdp.call(Some(session), "Runtime.callFunctionOn", &params);
    cdp.send(Some(session), "Runtime.releaseObject", &handle);
    called.await.map(drop)
}

/// A frame that goes meanwhile stays unlinked, and has no content in a snapshot.
pub async fn link_children(model: &PageModel<'_>, parent: &FrameId) {
    let Some(context) = model.with_model(parent, |it| it.context.clone()) else {
        return;
    };
    let unlinked = model.browser.with_tab(&model.tab, |tab| {
        let unlinked = tab
            .frames
            .children(parent)
            .filter(|child| child.linked_in.as_ref() != Some(&context));
        unlinked.map(|child| child.id.clone()).collect::<Vec<_>>()
    });
    let link = async |child: FrameId| {
        let params = json!({"frameId": child});
        let owner = model
            .browser
            .cdp
            .call(Some(&context.session), "DOM.getFrameOwner", &params)
            .await?;
        let function = format!("function () {{ aus.linkFrame(this, {}) }}", json!(child));
        call_on(model, &context, &owner["backendNodeId"], &function).await?;
        model.browser.with_tab(&model.tab, |tab| {
            tab.frames
                .get_mut(&child)
                .map(|it| it.linked_in = Some(context.clone()))
        });
        anyhow::Ok(())
    };
    model
        .browser
        .unless_stuck(
            &context.session,
            join_all(unlinked.into_iter().flatten().map(link)),
        )
        .await;
}

/// A frame cannot see that its own element is hidden, or that of a frame round it.
pub async fn is_shown(model: &PageModel<'_>, frame: &FrameId) -> bool {
    let all_the_way_out = async {
        for (frame, parent) in model.outwards(frame) {
            link_children(model, &parent).await;
            if !model
                .ask_plainly(&parent, &OwnQuery::IsFrameShown { frame: &frame })
                .await
                .unwrap_or(false)
            {
                return false;
            }
        }
        true
    };
    timeout(FRAME_BUSY, all_the_way_out).await.unwrap_or(false)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DomNode {
    backend_node_id: u64,
    shadow_root_type: Option<String>,
    children: Vec<DomNode>,
    shadow_roots: Vec<DomNode>,
}

/// Once for each document. Chrome's own tree is costly, so it is read only if the markup declares such a root.
pub async fn reveal_closed_roots(model: &PageModel<'_>, frame: &FrameId) {
    let unsearched = model.with_model(frame, |it| {
        (!std::mem::replace(&mut it.is_searched, true)).then(|| it.context.clone())
    });
    let (Some(context), Some(frame)) = (unsearched.flatten(), model.frame(frame)) else {
        return;
    };
    let call = |method, params: Value| {
        model
            .browser
            .cdp
            .call(Some(&context.session), method, &params)
    };
    let reveal = async {
        let search = json!({"requestId": frame.loader, "query": "shadowrootmode=[\"']?closed", "isRegex": true});
        if call("Network.searchInResponseBody", search).await?["result"][0].is_null() {
            return Ok(());
        }
        let document = call(
            "Runtime.evaluate",
            json!({"expression": "document", "uniqueContextId": context.unique_id}),
        )
        .await?;
        let whole =
            json!({"objectId": document["result"]["objectId"], "depth": -1, "pierce": true});
        let mut nodes = vec![serde_json::from_value::<DomNode>(
            call("DOM.describeNode", whole).await?["node"].take(),
        )?];
        while let Some(node) = nodes.pop() {
            if node.shadow_root_type.as_deref() == Some("closed") {
                call_on(
                    model,
                    &context,
                    &node.backend_node_id.into(),
                    "function () { aus.addShadowRoot(this) }",
                )
                .await?;
            }
            nodes.extend(node.children.into_iter().chain(node.shadow_roots));
        }
        anyhow::Ok(())
    };
    // A document that came from no request, or is too large to have been kept, cannot be searched.
    let _ = timeout(BUSY, model.browser.unless_stuck(&context.session, reveal)).await;
}
