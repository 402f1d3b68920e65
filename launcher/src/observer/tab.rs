//! One tab: its document, its navigation and its frames.

use std::collections::HashMap;

use aus_core::browser::wire::Dialog;
use serde_json::Value;

use super::text;
use crate::page;

/// How far a tab's navigation has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Stage {
    #[default]
    Done,
    /// The page asked for it; Chrome may yet decline.
    Requested,
    Started,
    Committed,
    Parsed,
}

#[derive(Debug, Default)]
pub struct Tab {
    pub target: String,
    pub session: String,
    pub url: String,
    pub title: String,
    pub has_opener: bool,
    pub document: u64,
    /// The id of the request that brought the document.
    pub loader: String,
    pub stage: Stage,
    pub failure: Option<String>,
    pub dialog: Option<Dialog>,
    pub crashed: bool,
    /// The probe's world in each frame: its session and its context. The main frame's id is the target's.
    pub worlds: HashMap<String, (String, String)>,
    /// Child frames that began to load during the action and have not ended.
    pub loading_frames: Vec<String>,
}

impl Tab {
    pub(super) fn commit(&mut self, frame: &Value, document: u64) {
        (self.document, self.stage, self.crashed) = (document, Stage::Committed, false);
        self.loader = text(&frame["loaderId"]);
        self.loading_frames.clear();
        if frame["unreachableUrl"].is_null() {
            self.failure = None;
        }
    }

    pub(super) fn see_world(&mut self, event: &str, params: &Value, session: &str) {
        let context = &params["context"];
        match event {
            "executionContextCreated" if context["name"] == page::WORLD => {
                self.worlds.insert(
                    text(&context["auxData"]["frameId"]),
                    (session.to_owned(), text(&context["uniqueId"])),
                );
            }
            "executionContextDestroyed" => self
                .worlds
                .retain(|_, (_, id)| params["executionContextUniqueId"] != **id),
            "executionContextsCleared" => self.worlds.retain(|_, (of, _)| of != session),
            _ => {}
        }
    }

    /// Returns whether something began.
    pub(super) fn see_loading(&mut self, event: &str, params: &Value, session: &str) -> bool {
        let frame = params["frameId"].as_str();
        if let Some(child) = frame.filter(|frame| *frame != self.target) {
            if matches!(
                event,
                "frameStartedLoading" | "frameStoppedLoading" | "frameDetached"
            ) {
                self.loading_frames.retain(|loading| loading != child);
                self.loading_frames
                    .extend((event == "frameStartedLoading").then(|| child.to_owned()));
            }
            return event == "frameStartedLoading";
        }
        let before = self.stage;
        self.stage = match (event, before) {
            ("frameRequestedNavigation", _) if params["disposition"] == "currentTab" => {
                Stage::Requested
            }
            ("frameStartedNavigating" | "frameStartedLoading", _) => Stage::Started,
            ("domContentEventFired", Stage::Committed) if session == self.session => Stage::Parsed,
            // Not from `Requested`: the old document may stop loading after the next has been asked for.
            ("frameStoppedLoading", Stage::Started | Stage::Committed | Stage::Parsed)
            | ("navigatedWithinDocument", Stage::Requested | Stage::Started) => Stage::Done,
            _ => before,
        };
        self.stage != before
    }
}
