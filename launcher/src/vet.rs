//! Vets the element that the daemon is about to act on, however it was named, and what the action left in it.

use aus_core::browser::wire::{Intent, Verdict};
use serde_json::{Value, json};

use crate::relay::Call;
use crate::{Browser, page, sight};

const STALE: &str = "That ref's element has left the page, or is not visible. Run [\"snapshot\"] and use a new ref.";

/// How the daemon marks the element that `find` found, which it then clicks by position alone.
const FOUND: &str = "document.querySelector('[data-agent-browser-located]')";

#[derive(Default)]
pub struct Vetting {
    intent: Intent,
    /// The session and the remote object of the element, once it has been seen.
    element: Option<(String, String)>,
    verdict: Option<Verdict>,
}

impl Vetting {
    pub fn of(intent: Intent) -> Self {
        Self {
            intent,
            ..Self::default()
        }
    }

    pub fn is_click(&self) -> bool {
        matches!(
            self.intent.action.as_deref(),
            Some("click" | "check" | "uncheck")
        )
    }
}

/// Whether a call of the daemon's may go on. The first that touches an element waits while that is vetted.
pub async fn admits(browser: &Browser, call: &Call) -> bool {
    let (intent, is_first, has_verdict) = {
        let vetting = &browser.relay.borrow().vetting;
        (
            vetting.intent.clone(),
            vetting.element.is_none(),
            vetting.verdict.is_some(),
        )
    };
    if has_verdict {
        // The daemon's look-ups and its tidying up are evaluations; its deeds are not.
        return call.method == "Runtime.evaluate";
    }
    let session = call.session.as_deref().unwrap_or_default();
    let verdict = match call.method.as_str() {
        // When a ref's element has gone, the daemon looks for another of the same role and name.
        "Accessibility.getFullAXTree" if intent.by_ref => Some(Verdict::Refused(STALE.to_owned())),
        "Runtime.callFunctionOn" | "Input.dispatchMouseEvent"
            if is_first && (intent.by_ref || intent.action.is_some()) =>
        {
            let Some(object) = element(browser, session, &call.params).await else {
                return true;
            };
            browser.relay.borrow_mut().vetting.element = Some((session.to_owned(), object.clone()));
            ask(browser, session, &object, "before", &intent).await
        }
        // If a box has not changed by the time it looks, the daemon clicks again.
        "Input.dispatchMouseEvent"
            if call.params["type"] == "mouseReleased"
                && intent.action.is_some_and(|it| it.ends_with("check")) =>
        {
            browser.relay.borrow_mut().vetting.verdict = Some(Verdict::Set);
            return true;
        }
        _ => return true,
    };
    let admitted = verdict.is_none();
    browser.relay.borrow_mut().vetting.verdict = verdict;
    admitted
}

async fn element(browser: &Browser, session: &str, params: &Value) -> Option<String> {
    if let Some(object) = params["objectId"].as_str() {
        return Some(object.to_owned());
    }
    let found = browser.cdp.call(
        Some(session),
        "Runtime.evaluate",
        &json!({"expression": FOUND}),
    );
    Some(
        sight::unless_stuck(browser, session, found).await?["result"]["objectId"]
            .as_str()?
            .to_owned(),
    )
}

async fn ask(
    browser: &Browser,
    session: &str,
    object: &str,
    when: &str,
    intent: &Intent,
) -> Option<Verdict> {
    let params = json!({"objectId": object, "functionDeclaration": *page::VET, "arguments": [{"value": when}, {"value": intent}]});
    let verdict = sight::unless_stuck(
        browser,
        session,
        browser.cdp.run(session, "Runtime.callFunctionOn", params),
    )
    .await?;
    serde_json::from_value(verdict).ok()
}

/// Ends the vetting of an action, with a look at what it left if the page can be asked.
pub async fn conclude(browser: &Browser, vetting: Vetting, page_answers: bool) -> Option<Verdict> {
    let Vetting {
        intent,
        element,
        verdict,
    } = vetting;
    let leaves_a_value = matches!(
        intent.action.as_deref(),
        Some("fill" | "select" | "check" | "uncheck")
    );
    match element {
        Some((session, object))
            if page_answers && leaves_a_value && !matches!(verdict, Some(Verdict::Refused(_))) =>
        {
            ask(browser, &session, &object, "after", &intent)
                .await
                .or(verdict)
        }
        _ => verdict,
    }
}
