//! Watches whether Chrome comes to the front during a step of the live check.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;

const BETWEEN_LOOKS: Duration = Duration::from_millis(5);
/// How long after a step Chrome may still come to the front because of it.
const LINGER: Duration = Duration::from_millis(200);
/// How long the launcher gets to give the keyboard back.
const PATIENCE: Duration = Duration::from_secs(3);

/// What became of the person's keyboard.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keyboard {
    Kept,
    /// Chrome had it for this long.
    Returned(Duration),
    Taken,
    /// There is no window, the system does not say, or Chrome had it already.
    Unknown,
}

/// Runs `step`, and meanwhile asks `is_in_front` about Chrome again and again.
pub fn watch(
    mut is_in_front: impl FnMut() -> Result<Option<bool>> + Send,
    step: impl FnOnce() -> Result<()>,
) -> Result<Keyboard> {
    if is_in_front()? != Some(false) {
        return step().map(|()| Keyboard::Unknown);
    }
    let is_done = AtomicBool::new(false);
    let mut keyboard = Ok(Keyboard::Unknown);
    std::thread::scope(|scope| {
        scope.spawn(|| keyboard = keep_looking(is_in_front, &is_done));
        let stepped = step();
        is_done.store(true, Ordering::Relaxed);
        stepped
    })?;
    keyboard
}

fn keep_looking(
    mut is_in_front: impl FnMut() -> Result<Option<bool>>,
    is_done: &AtomicBool,
) -> Result<Keyboard> {
    let (mut held, mut done) = (Duration::ZERO, None);
    loop {
        let started = Instant::now();
        std::thread::sleep(BETWEEN_LOOKS);
        let is_taken = is_in_front()? == Some(true);
        if is_taken {
            held += started.elapsed();
        }
        if !is_done.load(Ordering::Relaxed) {
            continue;
        }
        let since_done = done.get_or_insert(started).elapsed();
        if is_taken && since_done > PATIENCE {
            return Ok(Keyboard::Taken);
        }
        if !is_taken && since_done > LINGER {
            return Ok(if held.is_zero() {
                Keyboard::Kept
            } else {
                Keyboard::Returned(held)
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    /// The step lasts until all of `looks` have been taken. The last of them is then repeated.
    fn verdict(looks: &[Option<bool>]) -> Keyboard {
        let (taken, waiting) = mpsc::channel();
        let mut rest = looks.iter();
        let look = move || {
            let _ = taken.send(());
            Ok(*rest.next().or(looks.last()).unwrap())
        };
        watch(look, || {
            assert_eq!(waiting.iter().take(looks.len()).count(), looks.len());
            Ok(())
        })
        .unwrap()
    }

    #[test]
    fn a_flash_in_the_middle_of_a_step_is_seen() {
        let (front, behind) = (Some(true), Some(false));
        assert_eq!(verdict(&[behind, behind]), Keyboard::Kept);
        assert!(matches!(
            verdict(&[behind, front, behind]),
            Keyboard::Returned(_)
        ));
        assert_eq!(verdict(&[behind, front]), Keyboard::Taken);
        assert_eq!(verdict(&[front]), Keyboard::Unknown);
        assert_eq!(verdict(&[None]), Keyboard::Unknown);
    }
}
