//! One tab: its document, its navigation and its logs.

use aus_core::browser::launcher::logs::ResourceKind;
use aus_core::browser::launcher::report::{Dialog, FrameId, TabNumber, TargetId};
use aus_core::state::owner::AgentId;

use super::console::ConsoleLog;
use super::frames::Frames;
use super::network::NetworkLog;
use crate::cdp::SessionId;
use crate::cdp::events::{
    NavigatedFrame, PageEvent, RequestFailed, RequestSent, Response, TargetInfo,
};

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
    pub target: TargetId,
    pub session: SessionId,
    pub number: TabNumber,
    pub agent: Option<AgentId>,
    pub opener: Option<TargetId>,
    pub url: String,
    pub title: String,
    pub document: u64,
    pub stage: Stage,
    pub failure: Option<String>,
    pub dialog: Option<Dialog>,
    pub crashed: bool,
    pub frames: Frames,
    /// The frame that selectors and reads keep to, if not the main one.
    pub scope: Option<FrameId>,
    /// Child frames that began to load during the action and have not ended.
    pub loading_frames: Vec<FrameId>,
    pub console: ConsoleLog,
    pub network: NetworkLog,
    /// The id of the request that brought the document.
    loader: String,
    /// That of the last request that was answered under an untrusted certificate, of those that could bring one.
    untrusted: Option<String>,
    expected_loader: String,
    /// Why a document last failed to load. It may have been a frame's, so it counts only if an error page follows.
    last_failure: Option<String>,
}

impl Tab {
    pub(super) fn new(
        info: TargetInfo,
        session: SessionId,
        number: TabNumber,
        agent: Option<AgentId>,
    ) -> Self {
        Self {
            frames: Frames::new(FrameId(info.target_id.0.clone()), &session),
            // A popup has no URL until its first navigation commits.
            stage: if info.url.is_empty() {
                Stage::Requested
            } else {
                Stage::Done
            },
            target: info.target_id,
            opener: info.opener_id,
            url: info.url,
            session,
            number,
            agent,
            ..Self::default()
        }
    }

    pub fn has_own_certificate(&self) -> bool {
        self.untrusted.as_ref() == Some(&self.loader)
    }

    pub(super) fn commit(&mut self, frame: &NavigatedFrame, document: u64) {
        (self.document, self.stage, self.crashed) = (document, Stage::Committed, false);
        self.loader.clone_from(&frame.loader_id);
        self.network.adopt(&frame.loader_id, document);
        self.loading_frames.clear();
        self.scope = None;
        let is_error_page = frame.unreachable_url.is_some();
        self.failure = self.last_failure.clone().filter(|_| is_error_page);
    }

    /// Whether a request is for the tab's next document. It is noted if so.
    pub(super) fn is_own_document(&mut self, sent: &RequestSent) -> bool {
        let is_own = sent.kind == ResourceKind::Document
            && sent.frame_id.as_ref() == Some(&self.frames.main);
        if is_own {
            self.expected_loader.clone_from(&sent.request_id);
        }
        is_own
    }

    pub(super) fn note_certificate(&mut self, request: &str, response: &Response) {
        let is_untrusted =
            response.url.starts_with("https:") && response.security_state.starts_with("insecure");
        if is_untrusted && request == self.expected_loader {
            self.untrusted = Some(request.to_owned());
        }
    }

    pub(super) fn note_failure(&mut self, failure: &RequestFailed) {
        if failure.kind == ResourceKind::Document
            && !failure.canceled
            && self.stage == Stage::Started
        {
            self.last_failure = Some(failure.error_text.clone());
        }
    }

    /// Chrome drops a navigation whose answer is a file a moment before it begins the download.
    pub(super) fn became_download(&self, failure: &RequestFailed) -> bool {
        let is_dropped = failure.kind == ResourceKind::Document && failure.canceled;
        is_dropped
            && failure.request_id != self.loader
            && self.network.status_of(&failure.request_id) == Some(200)
    }

    /// The navigation that a page objected to goes on only after its dialog has closed, or never.
    fn close_dialog(&mut self, is_accepted: bool) {
        if self
            .dialog
            .take()
            .is_some_and(|dialog| dialog.kind == "beforeunload")
        {
            self.stage = match self.stage {
                _ if !is_accepted => Stage::Done,
                Stage::Done => Stage::Requested,
                stage => stage,
            };
        }
    }

    /// Returns whether something began.
    pub(super) fn see_loading(&mut self, event: PageEvent, session: &SessionId) -> bool {
        let before = self.stage;
        let main = self.frames.main.clone();
        match event {
            PageEvent::FrameAttached {
                frame_id,
                parent_frame_id,
            } => {
                self.frames.place(frame_id, Some(parent_frame_id), session);
            }
            PageEvent::FrameDetached { frame_id, reason } if reason != "swap" => {
                self.loading_frames.retain(|loading| *loading != frame_id);
                self.frames.remove(&frame_id);
            }
            PageEvent::LoadingStarted { frame_id } if frame_id != main => {
                self.loading_frames.push(frame_id);
                return true;
            }
            PageEvent::LoadingStopped { frame_id } if frame_id != main => {
                self.loading_frames.retain(|loading| *loading != frame_id);
            }
            PageEvent::NavigationRequested {
                frame_id,
                disposition,
            } if frame_id == main && disposition == "currentTab" => {
                self.stage = Stage::Requested;
            }
            PageEvent::NavigationStarted { frame_id } | PageEvent::LoadingStarted { frame_id }
                if frame_id == main =>
            {
                self.stage = Stage::Started;
            }
            PageEvent::Parsed {} if before == Stage::Committed && *session == self.session => {
                self.stage = Stage::Parsed;
            }
            // Not from `Requested`: the old document may stop loading after the next has been asked for.
            PageEvent::LoadingStopped { .. } if before != Stage::Requested => {
                self.stage = Stage::Done;
            }
            PageEvent::NavigatedWithinDocument { frame_id }
                if frame_id == main && matches!(before, Stage::Requested | Stage::Started) =>
            {
                self.stage = Stage::Done;
            }
            PageEvent::DialogClosed { result } => self.close_dialog(result),
            _ => {}
        }
        self.stage != before
    }
}
