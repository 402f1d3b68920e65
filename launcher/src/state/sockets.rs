//! For how long an action is to wait for messages on each WebSocket of the driven tab.
//!
//! An answer on a socket has no end that can be seen. So the action waits for one to begin, and then for a pause.

use std::collections::HashMap;
use std::time::{Duration, Instant};

/// How long a server gets to accept a socket, and then for its first answer, which may be the whole page.
const FIRST_ANSWER: Duration = Duration::from_secs(1);
/// How long it gets to begin any other.
const ANSWER: Duration = Duration::from_millis(400);
/// A pause this long ends an answer.
const PAUSE: Duration = Duration::from_millis(250);
/// A socket is a feed if it has been busy for this long with no action under way, and still is.
const FEED: Duration = Duration::from_secs(1);
/// A socket that has left so many actions in a row unanswered only carries reports.
const MOST_UNANSWERED: u8 = 2;
const MOST_SOCKETS: usize = 100;

#[derive(Debug, Clone, Copy)]
pub enum Traffic {
    Opening,
    Opened,
    Sent,
    Received,
    Closed,
}

#[derive(Debug, Default)]
struct Socket {
    awaited_until: Option<Instant>,
    /// Whether this action has sent something on it.
    is_asked: bool,
    unanswered: u8,
    /// Whether this action has opened it.
    is_new: bool,
    /// The first and the last of a run of messages with no action under way.
    idle_run: Option<(Instant, Instant)>,
}

impl Socket {
    fn is_awaited(&self, now: Instant) -> bool {
        self.awaited_until.is_some_and(|end| end > now)
    }

    fn is_feed(&self, now: Instant) -> bool {
        self.idle_run
            .is_some_and(|(first, last)| last - first >= FEED && now - last < FEED)
    }

    fn note_idle(&mut self, now: Instant) {
        let going_on = self.idle_run.filter(|(_, last)| now - *last < FEED);
        self.idle_run = Some((going_on.map_or(now, |(first, _)| first), now));
    }

    fn ask(&mut self, now: Instant) {
        if self.is_asked || self.is_feed(now) || self.unanswered >= MOST_UNANSWERED {
            return;
        }
        self.is_asked = true;
        self.unanswered += 1;
        self.awaited_until = Some(now + if self.is_new { FIRST_ANSWER } else { ANSWER });
    }
}

/// By Chrome's id.
#[derive(Debug, Default)]
pub struct Sockets(HashMap<String, Socket>);

impl Sockets {
    /// An action begins, and what the last one asked is not waited for again.
    pub fn arm(&mut self) {
        for socket in self.0.values_mut() {
            (socket.awaited_until, socket.is_asked, socket.is_new) = (None, false, false);
        }
    }

    /// When the last wait will end unless more arrives. `None` if none is going on.
    pub fn awaited_until(&self, now: Instant) -> Option<Instant> {
        let ends = self.0.values().filter_map(|it| it.awaited_until);
        ends.max().filter(|end| *end > now)
    }

    /// Returns whether the traffic is an action's doing.
    pub fn see(&mut self, id: String, traffic: Traffic, is_armed: bool, now: Instant) -> bool {
        if matches!(traffic, Traffic::Closed) || self.0.len() > MOST_SOCKETS {
            return self.0.remove(&id).is_some_and(|it| it.is_asked);
        }
        let socket = self.0.entry(id).or_default();
        match traffic {
            Traffic::Opening if is_armed => {
                socket.is_new = true;
                socket.awaited_until = Some(now + FIRST_ANSWER);
            }
            Traffic::Opened => return socket.awaited_until.take().is_some(),
            Traffic::Sent if is_armed => socket.ask(now),
            Traffic::Received => {
                socket.unanswered = 0;
                // After the action, only an answer that is still going on is its doing.
                if socket.is_asked && (is_armed || socket.is_awaited(now)) {
                    socket.awaited_until = Some(now + PAUSE);
                }
            }
            _ => {}
        }
        if !is_armed {
            socket.note_idle(now);
        }
        socket.is_awaited(now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A socket with a clock, in milliseconds.
    struct Line(Sockets, Instant);

    impl Line {
        fn new() -> Self {
            Self(Sockets::default(), Instant::now())
        }

        /// How long is left to wait after the traffic.
        fn see(&mut self, traffic: Traffic, is_armed: bool, millis: u64) -> Option<Duration> {
            let now = self.1 + Duration::from_millis(millis);
            self.0.see(String::new(), traffic, is_armed, now);
            self.0.awaited_until(now).map(|end| end - now)
        }

        fn act(&mut self, millis: u64) -> Option<Duration> {
            self.0.arm();
            self.see(Traffic::Sent, true, millis)
        }
    }

    #[test]
    fn an_answer_is_awaited_until_it_pauses() {
        let mut line = Line::new();
        assert_eq!(line.see(Traffic::Opening, true, 0), Some(FIRST_ANSWER));
        assert_eq!(line.see(Traffic::Opened, true, 5), None);
        assert_eq!(line.see(Traffic::Received, true, 6), None);
        assert_eq!(line.see(Traffic::Sent, true, 7), Some(FIRST_ANSWER));
        assert_eq!(line.act(10), Some(ANSWER));
        assert_eq!(line.see(Traffic::Received, true, 20), Some(PAUSE));
        assert_eq!(line.see(Traffic::Received, false, 30), Some(PAUSE));
        assert_eq!(line.see(Traffic::Received, false, 900), None);
        assert_eq!(line.act(910), Some(ANSWER));
        assert_eq!(line.see(Traffic::Closed, true, 920), None);
    }

    #[test]
    fn a_socket_that_never_answers_is_not_awaited_for_long() {
        let mut line = Line::new();
        let waits = [0, 1000, 2000].map(|at| line.act(at));
        assert_eq!(waits, [Some(ANSWER), Some(ANSWER), None]);
        line.see(Traffic::Received, false, 2500);
        assert_eq!(line.act(3000), Some(ANSWER));
    }

    #[test]
    fn a_feed_is_not_awaited_until_it_has_stopped() {
        let mut line = Line::new();
        for at in (0..=1200).step_by(200) {
            line.see(Traffic::Received, false, at);
        }
        assert_eq!(line.act(1300), None);
        assert_eq!(line.see(Traffic::Received, true, 1400), None);
        assert_eq!(line.act(3000), Some(ANSWER));
    }
}
