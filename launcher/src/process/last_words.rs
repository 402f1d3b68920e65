//! Keeps the end of what Chrome writes to stderr, which is where it says why it stopped.

use std::cell::RefCell;
use std::io::PipeReader;

use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;

/// Enough for a fatal message and the stack trace after it.
const KEPT_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct LastWords(RefCell<Vec<u8>>);

impl LastWords {
    /// Reads until every process of Chrome's has closed the pipe.
    pub async fn listen(&self, stderr: PipeReader) {
        let Ok(mut pipe) = pipe::Receiver::from_owned_fd(stderr.into()) else {
            return;
        };
        let mut chunk = vec![0; KEPT_BYTES];
        while let Ok(read @ 1..) = pipe.read(&mut chunk).await {
            let mut kept = self.0.borrow_mut();
            kept.extend_from_slice(&chunk[..read]);
            let excess = kept.len().saturating_sub(KEPT_BYTES);
            kept.drain(..excess);
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.borrow()).into_owned()
    }
}
