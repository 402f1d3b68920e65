//! The daemon's WebSocket.

use std::time::Duration;

use anyhow::Result;
use aus_core::browser::lifecycle::Ending;
use futures_util::{SinkExt, StreamExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::spawn_local;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::server::{ErrorResponse, Request, Response};
use tokio_tungstenite::tungstenite::http::StatusCode;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};
use tokio_tungstenite::tungstenite::{Bytes, Message};

use super::calls::forward;
use crate::browser::Browser;

/// Long messages go out in frames of this size, so that the socket's buffer never grows to hold one.
const FRAME: usize = 128 << 10;

/// Serves the first client that knows the path and is no web page, and then closes the port.
pub async fn serve(browser: &'static Browser, port: std::net::TcpListener, path: String) {
    if let Ok(socket) = accept(port, &path).await {
        let (mut sink, mut stream) = socket.split();
        let (to_daemon, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
        browser.relay.borrow_mut().to_daemon = Some(to_daemon);
        spawn_local(async move {
            while let Some(message) = queue.recv().await.map(Bytes::from) {
                for start in (0..message.len()).step_by(FRAME) {
                    let end = message.len().min(start + FRAME);
                    let kind = OpCode::Data(if start == 0 {
                        Data::Text
                    } else {
                        Data::Continue
                    });
                    let _ = sink
                        .send(Message::Frame(Frame::message(
                            message.slice(start..end),
                            kind,
                            end == message.len(),
                        )))
                        .await;
                }
            }
        });
        while let Some(Ok(message)) = stream.next().await {
            if let Ok(call) = serde_json::from_slice(&message.into_data()) {
                forward(browser, call).await;
            }
        }
    }
    browser.end(Ending::Crashed);
}

async fn accept(port: std::net::TcpListener, path: &str) -> Result<WebSocketStream<TcpStream>> {
    port.set_nonblocking(true)?;
    let port = TcpListener::from_std(port)?;
    let mut handshakes = futures_util::stream::FuturesUnordered::new();
    let admit = |request: &Request, response: Response| {
        if request.uri().path() == path && !request.headers().contains_key("origin") {
            return Ok(response);
        }
        let mut refusal = ErrorResponse::new(None);
        *refusal.status_mut() = StatusCode::FORBIDDEN;
        Err(refusal)
    };
    loop {
        tokio::select! {
            connection = port.accept() => {
                let (stream, _) = connection?;
                stream.set_nodelay(true)?;
                let config = WebSocketConfig::default().read_buffer_size(8 << 10);
                let handshake = tokio_tungstenite::accept_hdr_async_with_config(stream, admit, Some(config));
                handshakes.push(tokio::time::timeout(Duration::from_secs(10), handshake));
            }
            Some(done) = handshakes.next() => if let Ok(Ok(socket)) = done {
                return Ok(socket);
            },
        }
    }
}
