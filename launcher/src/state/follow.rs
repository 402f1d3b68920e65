//! Brings the state up to date with each of Chrome's events.

use aus_core::browser::launcher::report::{FrameId, News, TabNumber};
use aus_core::browser::page::facts::Press;
use aus_core::state::owner::AgentId;
use serde::Deserialize;

use super::sockets::Traffic;
use super::{Chooser, Stage, State, Tab, network};
use crate::cdp::events::{
    DownloadEvent, Event, NetworkEvent, PageEvent, RuntimeEvent, TargetEvent, TargetInfo,
};
use crate::cdp::{self, SessionId};
use crate::scripts;

const MOST_SECRETS: usize = 64;
const MOST_NEWS: usize = 100;

/// What the relay must do about an event.
pub enum RelayTask {
    /// A page or a frame waits to be set up. Anything else waits only to be let go.
    Attached {
        session: SessionId,
        is_page: bool,
    },
    /// Some page can no longer answer.
    Blocked,
    LastTabClosed,
}

/// What a page model says without being asked, since its document may be gone by the next question.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Signal {
    Press(Press),
    Secret(String),
    Download,
    Filling,
}

impl State {
    pub fn see(&mut self, event: Event, session: Option<&SessionId>) -> Option<RelayTask> {
        match event {
            Event::Target(event) => return self.see_target(event, session),
            Event::Download(event) => self.see_download(event),
            Event::Page(event) => return self.see_page(event, session?),
            Event::Runtime(event) => self.see_runtime(event, session?)?,
            Event::Network(event) => self.see_network(event, session?)?,
        }
        None
    }

    fn index_of(&self, session: &SessionId) -> Option<usize> {
        let target = self.sessions.get(session)?;
        self.tabs.iter().position(|tab| tab.target == *target)
    }

    fn is_driven(&self, index: usize) -> bool {
        self.driven.as_ref() == Some(&self.tabs[index].target)
    }

    fn add_news(&mut self, agent: Option<AgentId>, news: News) {
        if self.news.len() == MOST_NEWS {
            self.news.remove(0);
        }
        self.news.push((agent, news));
    }

    fn see_target(&mut self, event: TargetEvent, parent: Option<&SessionId>) -> Option<RelayTask> {
        match event {
            TargetEvent::Attached {
                session_id: session,
                target_info,
            } => {
                let is_page = self.attach(&session, target_info, parent)?;
                return Some(RelayTask::Attached { session, is_page });
            }
            TargetEvent::Detached {
                session_id: session,
            } => {
                let index = self.index_of(&session)?;
                self.sessions.remove(&session);
                if self.tabs[index].session == session {
                    let tab = self.tabs.remove(index);
                    self.sessions.retain(|_, target| *target != tab.target);
                    self.tab_changes += 1;
                } else {
                    self.tabs[index].frames.forget_session(&session);
                }
                self.awaited.forget(|request| request.session == session);
                return Some(if self.tabs.is_empty() {
                    RelayTask::LastTabClosed
                } else {
                    RelayTask::Blocked
                });
            }
            TargetEvent::Changed { target_info } => {
                let tab = self.tab_mut(&target_info.target_id)?;
                (tab.url, tab.title) = (target_info.url, target_info.title);
            }
            TargetEvent::Crashed { target_id } => {
                let tab = self.tab_mut(&target_id)?;
                (tab.crashed, tab.stage, tab.dialog) = (true, Stage::Done, None);
            }
        }
        None
    }

    /// Returns whether the target is a page or a frame; nothing if it is a tab that is known already.
    fn attach(
        &mut self,
        session: &SessionId,
        mut info: TargetInfo,
        parent: Option<&SessionId>,
    ) -> Option<bool> {
        if self.tab(&info.target_id).is_some() {
            return None;
        }
        if let Some(index) = parent
            .and_then(|parent| self.index_of(parent))
            .filter(|_| info.kind == "iframe")
        {
            self.sessions
                .insert(session.clone(), self.tabs[index].target.clone());
            self.tabs[index]
                .frames
                .place(FrameId(info.target_id.0), None, session);
            return Some(true);
        }
        let is_tab =
            info.kind == "page" && info.subtype.is_none() && !info.url.starts_with("devtools:");
        if is_tab {
            // Chrome names no opener for a link that opens in the background.
            if info.opener_id.is_none() && self.action.press == Some(Press::Landed) {
                info.opener_id.clone_from(&self.driven);
            }
            let opener = info.opener_id.as_ref().and_then(|opener| self.tab(opener));
            let agent = opener.map_or(&self.agent, |opener| &opener.agent).clone();
            self.action.tabs_due -= i32::from(agent == self.agent);
            self.activity += 1;
            self.tab_changes += 1;
            self.tabs_opened += 1;
            self.sessions
                .insert(session.clone(), info.target_id.clone());
            self.tabs.push(Tab::new(
                info,
                session.clone(),
                TabNumber(self.tabs_opened),
                agent,
            ));
        }
        Some(is_tab)
    }

    fn see_download(&mut self, event: DownloadEvent) {
        match event {
            DownloadEvent::Began {
                guid,
                frame_id,
                suggested_filename,
            } => {
                let tab = self
                    .tabs
                    .iter()
                    .find(|tab| tab.frames.get(&frame_id).is_some());
                let agent = tab.map_or(&self.agent, |tab| &tab.agent).clone();
                let is_awaited = agent == self.agent;
                self.activity += 1;
                self.action.downloads_due -= i32::from(is_awaited);
                self.downloads
                    .begin(guid, suggested_filename, agent, is_awaited);
            }
            DownloadEvent::Progressed {
                guid,
                state,
                received_bytes,
            } => {
                if let Some((agent, news)) = self.downloads.progress(&guid, state, received_bytes) {
                    self.add_news(agent, news);
                }
            }
        }
    }

    fn see_page(&mut self, event: PageEvent, session: &SessionId) -> Option<RelayTask> {
        let index = self.index_of(session)?;
        let is_driven = self.is_driven(index);
        let tab = &mut self.tabs[index];
        match event {
            PageEvent::WindowOpening {} => self.action.tabs_due += i32::from(is_driven),
            PageEvent::NavigationRequested { disposition, .. } if disposition == "newTab" => {
                self.action.tabs_due += i32::from(is_driven);
            }
            PageEvent::DialogOpened(dialog) => {
                tab.dialog = Some(dialog);
                return Some(RelayTask::Blocked);
            }
            PageEvent::FileChooserOpened {
                mode,
                backend_node_id: node,
            } => {
                let agent = tab.agent.clone();
                let multiple = mode == "selectMultiple";
                self.action.chooser = Some(Chooser {
                    session: session.clone(),
                    node,
                    multiple,
                });
                self.add_news(agent, News::FileChooser);
            }
            PageEvent::Navigated { frame } => {
                let is_main = frame.id == tab.frames.main;
                tab.frames.navigate(&frame, session);
                if is_main {
                    self.documents += 1;
                    tab.commit(&frame, self.documents);
                }
                self.activity += u64::from(is_main && tab.agent == self.agent);
                if is_driven {
                    self.awaited.leave_document(&frame, is_main);
                }
            }
            event => {
                if let PageEvent::FrameDetached { frame_id, .. } = &event {
                    self.awaited
                        .forget(|request| request.frame.as_ref() == Some(frame_id));
                }
                let has_begun = tab.see_loading(event, session);
                self.activity += u64::from(has_begun && tab.agent == self.agent);
            }
        }
        None
    }

    fn see_runtime(&mut self, event: RuntimeEvent, session: &SessionId) -> Option<()> {
        let index = self.index_of(session)?;
        let is_driven = self.is_driven(index);
        let tab = &mut self.tabs[index];
        match event {
            RuntimeEvent::ContextCreated { context } => tab.frames.add_context(context, session),
            RuntimeEvent::ContextDestroyed {
                execution_context_unique_id: id,
            } => tab.frames.forget_context(&id),
            RuntimeEvent::ContextsCleared {} => tab.frames.forget_session(session),
            RuntimeEvent::BindingCalled { name, payload } if name == scripts::BINDING => {
                match cdp::from_json(payload.as_bytes()).ok()? {
                    Signal::Press(press) if is_driven => self.action.press = Some(press),
                    Signal::Download if is_driven => self.action.downloads_due += 1,
                    Signal::Filling if is_driven => self.action.has_filled = true,
                    Signal::Secret(value) => self.note_secret(value),
                    Signal::Press(_) | Signal::Download | Signal::Filling => {}
                }
            }
            _ if self.is_persons => {}
            event => tab.console.see(event, tab.document, session),
        }
        Some(())
    }

    fn see_network(&mut self, event: NetworkEvent, session: &SessionId) -> Option<()> {
        let index = self.index_of(session)?;
        let is_driven = self.is_driven(index);
        let tab = &mut self.tabs[index];
        match event {
            NetworkEvent::Sent(sent) if network::is_pages_own(&sent.request.url) => {
                let is_caused = is_driven && self.awaited.is_caused(&sent);
                self.activity += u64::from(is_driven && self.awaited.begin(&sent, session));
                if !self.is_persons {
                    self.requests += 1;
                    let is_news = is_caused && !tab.is_own_document(&sent);
                    tab.network
                        .begin(*sent, self.requests, tab.document, session, is_news);
                }
            }
            NetworkEvent::Sent(_) => {}
            NetworkEvent::Answered {
                request_id,
                timestamp,
                response,
            } => {
                if response.mime_type == "text/event-stream" {
                    self.awaited.became_stream(&request_id);
                }
                tab.note_certificate(&request_id, &response);
                tab.network.answer(&request_id, timestamp, response);
            }
            NetworkEvent::Finished {
                request_id,
                timestamp,
            } => {
                self.awaited.end(&request_id);
                tab.network.finish(&request_id, timestamp);
            }
            NetworkEvent::Failed(failure) => {
                self.awaited.end(&failure.request_id);
                self.action.downloads_due += i32::from(is_driven && tab.became_download(&failure));
                tab.note_failure(&failure);
                tab.network.fail(&failure);
            }
            _ if !is_driven => {}
            NetworkEvent::SocketOpening { request_id } => {
                self.see_socket(request_id, Traffic::Opening);
            }
            NetworkEvent::SocketOpened { request_id } => {
                self.see_socket(request_id, Traffic::Opened);
            }
            NetworkEvent::SocketSent { request_id } => self.see_socket(request_id, Traffic::Sent),
            NetworkEvent::SocketReceived { request_id } => {
                self.see_socket(request_id, Traffic::Received);
            }
            NetworkEvent::SocketClosed { request_id } => {
                self.see_socket(request_id, Traffic::Closed);
            }
        }
        Some(())
    }

    fn see_socket(&mut self, id: String, traffic: Traffic) {
        self.activity += u64::from(self.awaited.see_socket(id, traffic));
    }

    /// Each keystroke reports the field again, so only the longest of a run is kept.
    fn note_secret(&mut self, value: String) {
        if self
            .typed_secrets
            .last()
            .is_some_and(|last| last.starts_with(&value))
        {
            return;
        }
        self.typed_secrets
            .pop_if(|last| value.starts_with(last.as_str()));
        if self.typed_secrets.len() == MOST_SECRETS {
            self.typed_secrets.remove(0);
        }
        self.typed_secrets.push(value);
    }
}
