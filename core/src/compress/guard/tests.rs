//! Seeded properties of the guard, and a fuzz of the built-in pass.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{choice, write};
use crate::compress::log::{Log, Role};
use crate::compress::{fidelity, json};
use crate::tools::pager;

/// A log line for the number `n`, and whether the policy says that it must survive.
fn line(kind: u8, n: usize) -> (String, bool) {
    let protected = [
        format!("10:00:00 ERROR order {n} was not saved"),
        format!("test case_{n} ... FAILED"),
        format!("    at save (src/db.js:{n}:7)"),
        format!("  expected: {n}"),
        format!("{n} passed in 3s"),
        format!("worker {n} exited with code 9"),
        format!("10:00:00 INFO 订单{n}保存失败"),
    ];
    match kind {
        0..7 => (protected[usize::from(kind)].clone(), true),
        7..10 => (String::new(), false),
        10..30 => (format!("test case_{n} ... ok"), false),
        _ => (format!("10:00:00 INFO served order {n}"), false),
    }
}

fn logs() -> impl Strategy<Value = Vec<(String, bool)>> {
    vec(0..80_u8, 60..300).prop_map(|kinds| {
        kinds
            .into_iter()
            .enumerate()
            .map(|(n, kind)| line(kind, n))
            .collect()
    })
}

fn joined(lines: &[(String, bool)]) -> String {
    lines.iter().flat_map(|(line, _)| [line, "\n"]).collect()
}

/// Reads a shortened log as a model would, and gives the lines that it shows. It must line up with the original.
fn shown_lines(shortened: &[u8], original: &[(String, bool)]) -> Vec<usize> {
    let (mut at, mut shown) = (0, Vec::new());
    for line in str::from_utf8(shortened).unwrap().lines() {
        if let Some(gap) = line.strip_prefix("[… ") {
            assert!(
                gap.ends_with(&format!(" from {}]", at + 1)),
                "{line} stands at line {}",
                at + 1
            );
            at += gap.split(' ').next().unwrap().parse::<usize>().unwrap();
        } else {
            assert_eq!(line, original[at].0);
            shown.push(at);
            at += 1;
        }
    }
    assert_eq!(at, original.len(), "every line is shown or counted");
    shown
}

/// Pieces that the rules look for, in any order and among any bytes.
fn noise() -> impl Strategy<Value = Vec<u8>> {
    const PIECES: &str = "\n~\n~\n~\r~\r\n~\x1b~\x1b[~\x1b[0m~\x1b]8;~\x1b[G~\0~ ~  ~\t~:~,~\"~'~|~.~/~(~)~[~]~{~}~=~<~>~\
        $(~`~\\~&~<<~1..~---~...~@@ -~12~0~500~%~10:00:00~INFO ~error~ok ~✓~語~é~a.rs:1~, line ~HTTP~exit ~cat ~sh -c ";
    let pieces: Vec<_> = PIECES
        .split('~')
        .map(|piece| piece.as_bytes().to_vec())
        .collect();
    vec(
        prop_oneof![9 => proptest::sample::select(pieces), 1 => vec(any::<u8>(), 0..3)],
        0..120,
    )
    .prop_map(|it| it.concat())
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn whatever_is_chosen_protected_lines_survive_and_gaps_add_up(original in logs(), picks in vec(any::<bool>(), 300)) {
        let text = joined(&original);
        let log = Log::read(text.as_bytes(), &[]).unwrap();
        for shortened in [write(&log, |at| picks[at]), write(&log, |_| false)] {
            let shown = shown_lines(&shortened, &original);
            for (at, (line, protected)) in original.iter().enumerate() {
                prop_assert!(!protected || shown.contains(&at), "lost {line}");
            }
        }
    }

    #[test]
    fn an_answer_is_taken_only_if_its_lines_are_the_logs_in_order(original in logs(), step in 1..9_usize, at in 0..4_usize) {
        let text = joined(&original);
        let log = Log::read(text.as_bytes(), &[]).unwrap();
        let mut answer: Vec<_> = original.iter().filter(|(line, _)| !line.is_empty()).step_by(step).cloned().collect();
        let honest = joined(&answer) + "[9 lines compressed to 3. Retrieve more: hash=0123456789ab]";
        let chosen = choice(&log, honest.as_bytes()).unwrap();
        prop_assert_eq!(chosen.iter().filter(|it| **it).count(), answer.len());
        answer.swap(at, at + 1);
        prop_assert_eq!(choice(&log, joined(&answer).as_bytes()), None);
        answer.swap(at, at + 1);
        answer[at].0.push('!');
        prop_assert_eq!(choice(&log, joined(&answer).as_bytes()), None);
    }

    #[test]
    fn any_bytes_are_safe(before in noise(), repeated in noise(), after in noise()) {
        let routine = b"\n10:00:00 INFO served an order".repeat(200);
        let text = [&before, &routine, &b"\n10:00:00 ERROR no disk\n"[..], &repeated.repeat(6), &after].concat();
        prop_assert_eq!(&pager::lines(&text).collect::<Vec<_>>().concat(), &text);
        fidelity::required("Bash", Some(&String::from_utf8_lossy(&before)));
        json::minify(&before);
        if let Some(log) = Log::read(&text, &[]) {
            let shortened = write(&log, |at| log.roles[at] > Role::Routine);
            prop_assert!(memchr::memmem::find(&shortened, b"\n10:00:00 ERROR no disk\n").is_some());
            prop_assert!(shortened.len() < text.len());
        }
    }
}
