//! The DevTools events that the launcher follows, with the members that it uses.

use std::collections::BTreeMap;

use aus_core::browser::launcher::logs::ResourceKind;
use aus_core::browser::launcher::report::{Dialog, FrameId, TargetId};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::SessionId;
use super::runtime::{ExceptionDetails, RemoteObject, StackTrace};

#[derive(Debug)]
pub enum Event {
    Target(TargetEvent),
    Download(DownloadEvent),
    Page(PageEvent),
    Runtime(RuntimeEvent),
    Network(NetworkEvent),
}

impl Event {
    /// `None` for an event that is of no interest.
    pub fn parse(method: &str, params: &RawValue) -> Option<Self> {
        // As serde spells a variant, which takes half the code of reading it with a tag.
        let message = format!("{{\"{method}\":{}}}", params.get());
        let message = message.as_bytes();
        let parsed = match method.split_once('.')?.0 {
            "Target" => super::from_json(message).map(Self::Target),
            "Browser" => super::from_json(message).map(Self::Download),
            "Page" => super::from_json(message).map(Self::Page),
            "Runtime" | "Log" => super::from_json(message).map(Self::Runtime),
            "Network" => super::from_json(message).map(Self::Network),
            _ => return None,
        };
        if let Err(error) = &parsed
            && !error
                .to_string()
                .starts_with(&format!("unknown variant `{method}`"))
        {
            tracing::warn!("Chrome's {method} is not as expected");
        }
        parsed.ok()
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all_fields = "camelCase")]
pub enum TargetEvent {
    #[serde(rename = "Target.attachedToTarget")]
    Attached {
        session_id: SessionId,
        target_info: TargetInfo,
    },
    #[serde(rename = "Target.detachedFromTarget")]
    Detached { session_id: SessionId },
    #[serde(rename = "Target.targetInfoChanged")]
    Changed { target_info: TargetInfo },
    #[serde(rename = "Target.targetCrashed")]
    Crashed { target_id: TargetId },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TargetInfo {
    pub target_id: TargetId,
    #[serde(rename = "type")]
    pub kind: String,
    pub subtype: Option<String>,
    pub url: String,
    pub title: String,
    pub opener_id: Option<TargetId>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all_fields = "camelCase")]
pub enum DownloadEvent {
    #[serde(rename = "Browser.downloadWillBegin")]
    Began {
        guid: String,
        frame_id: FrameId,
        suggested_filename: String,
    },
    #[serde(rename = "Browser.downloadProgress")]
    Progressed {
        guid: String,
        state: DownloadState,
        received_bytes: f64,
    },
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum DownloadState {
    InProgress,
    Completed,
    Canceled,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all_fields = "camelCase")]
pub enum PageEvent {
    #[serde(rename = "Page.frameAttached")]
    FrameAttached {
        frame_id: FrameId,
        parent_frame_id: FrameId,
    },
    /// The reason is `swap` if the frame only moves to another process.
    #[serde(rename = "Page.frameDetached")]
    FrameDetached { frame_id: FrameId, reason: String },
    #[serde(rename = "Page.frameRequestedNavigation")]
    NavigationRequested {
        frame_id: FrameId,
        disposition: String,
    },
    #[serde(rename = "Page.frameStartedNavigating")]
    NavigationStarted { frame_id: FrameId },
    #[serde(rename = "Page.frameStartedLoading")]
    LoadingStarted { frame_id: FrameId },
    #[serde(rename = "Page.frameNavigated")]
    Navigated { frame: NavigatedFrame },
    #[serde(rename = "Page.navigatedWithinDocument")]
    NavigatedWithinDocument { frame_id: FrameId },
    #[serde(rename = "Page.domContentEventFired")]
    Parsed {},
    #[serde(rename = "Page.frameStoppedLoading")]
    LoadingStopped { frame_id: FrameId },
    #[serde(rename = "Page.windowOpen")]
    WindowOpening {},
    #[serde(rename = "Page.javascriptDialogOpening")]
    DialogOpened(Dialog),
    #[serde(rename = "Page.javascriptDialogClosed")]
    DialogClosed { result: bool },
    #[serde(rename = "Page.fileChooserOpened")]
    FileChooserOpened {
        mode: String,
        backend_node_id: Option<u64>,
    },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NavigatedFrame {
    pub id: FrameId,
    pub parent_id: Option<FrameId>,
    /// The id of the request that brought the document.
    pub loader_id: String,
    /// Given if the document is Chrome's error page.
    pub unreachable_url: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all_fields = "camelCase")]
pub enum RuntimeEvent {
    #[serde(rename = "Runtime.executionContextCreated")]
    ContextCreated { context: ContextDescription },
    #[serde(rename = "Runtime.executionContextDestroyed")]
    ContextDestroyed { execution_context_unique_id: String },
    #[serde(rename = "Runtime.executionContextsCleared")]
    ContextsCleared {},
    #[serde(rename = "Runtime.bindingCalled")]
    BindingCalled { name: String, payload: String },
    #[serde(rename = "Runtime.consoleAPICalled")]
    ConsoleCalled {
        #[serde(rename = "type")]
        method: String,
        args: Vec<RemoteObject>,
        stack_trace: Option<StackTrace>,
    },
    #[serde(rename = "Runtime.exceptionThrown")]
    ExceptionThrown {
        exception_details: Box<ExceptionDetails>,
    },
    #[serde(rename = "Log.entryAdded")]
    ChromeLogged { entry: LogEntry },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ContextDescription {
    pub id: i64,
    pub unique_id: String,
    pub name: String,
    #[serde(default)]
    pub aux_data: ContextData,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContextData {
    pub frame_id: FrameId,
    /// It is the page's own world.
    pub is_default: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LogEntry {
    pub source: String,
    pub level: String,
    pub text: String,
    pub url: Option<String>,
    pub network_request_id: Option<String>,
}

/// Each `timestamp` is in seconds.
#[derive(Debug, Deserialize)]
#[serde(rename_all_fields = "camelCase")]
pub enum NetworkEvent {
    #[serde(rename = "Network.requestWillBeSent")]
    Sent(Box<RequestSent>),
    #[serde(rename = "Network.responseReceived")]
    Answered {
        request_id: String,
        timestamp: f64,
        response: Response,
    },
    #[serde(rename = "Network.loadingFinished")]
    Finished { request_id: String, timestamp: f64 },
    #[serde(rename = "Network.loadingFailed")]
    Failed(RequestFailed),
    #[serde(rename = "Network.webSocketCreated")]
    SocketOpening { request_id: String },
    #[serde(rename = "Network.webSocketHandshakeResponseReceived")]
    SocketOpened { request_id: String },
    #[serde(rename = "Network.webSocketFrameSent")]
    SocketSent { request_id: String },
    #[serde(rename = "Network.webSocketFrameReceived")]
    SocketReceived { request_id: String },
    #[serde(rename = "Network.webSocketClosed")]
    SocketClosed { request_id: String },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestSent {
    pub request_id: String,
    /// Empty for a worker's.
    pub loader_id: String,
    pub frame_id: Option<FrameId>,
    pub timestamp: f64,
    #[serde(rename = "type", default)]
    pub kind: ResourceKind,
    pub request: Request,
    /// The answer to the last request of this id, which led to this one.
    pub redirect_response: Option<Response>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub url: String,
    pub method: String,
    pub headers: BTreeMap<String, String>,
    /// Left out if it is long.
    pub post_data: Option<String>,
    #[serde(default)]
    pub has_post_data: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Response {
    pub url: String,
    pub status: u16,
    pub headers: BTreeMap<String, String>,
    pub mime_type: String,
    pub security_state: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestFailed {
    pub request_id: String,
    pub timestamp: f64,
    #[serde(rename = "type")]
    pub kind: ResourceKind,
    pub error_text: String,
    #[serde(default)]
    pub canceled: bool,
    pub blocked_reason: Option<String>,
    pub cors_error_status: Option<CorsError>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CorsError {
    pub cors_error: String,
}
