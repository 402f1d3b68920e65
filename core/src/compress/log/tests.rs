//! Seeded properties of folding and ranking, and a fuzz of both.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Log;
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
        80.. => (format!("customer {n} owes 12 EUR"), false),
        7..10 => (String::new(), false),
        10..30 => (format!("test case_{n} ... ok"), false),
        _ => (format!("10:00:00 INFO served order {n}"), false),
    }
}

fn logs() -> impl Strategy<Value = Vec<(String, bool)>> {
    vec(0..90_u8, 60..300).prop_map(|kinds| {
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
    fn folding_keeps_protected_lines_and_data_and_its_gaps_add_up(original in logs()) {
        let text = joined(&original);
        let folded = Log::parse(text.as_bytes(), &[]).unwrap().folded().unwrap();
        let shown = shown_lines(&folded, &original);
        for (at, (line, protected)) in original.iter().enumerate() {
            prop_assert!(shown.contains(&at) || !(*protected || line.contains("owes")), "lost {line}");
        }
    }

    #[test]
    fn ranking_keeps_its_limit_and_counts_the_protected_lines_that_it_leaves_out(original in logs(), limit in 200..4000_usize) {
        let text = joined(&original);
        let ranked = Log::parse(text.as_bytes(), &[]).unwrap().ranked(limit);
        let shown = shown_lines(&ranked.text, &original);
        let lost = (0..original.len()).filter(|at| original[*at].1 && !shown.contains(at));
        prop_assert!(ranked.text.len() <= limit);
        prop_assert_eq!(lost.count(), ranked.left_out);
    }

    #[test]
    fn any_bytes_are_safe(before in noise(), repeated in noise(), after in noise(), limit in 0..3000_usize) {
        let routine = b"\n10:00:00 INFO served an order".repeat(200);
        let text = [&before, &routine, &b"\n10:00:00 ERROR no disk\n"[..], &repeated.repeat(6), &after].concat();
        prop_assert_eq!(&pager::lines(&text).collect::<Vec<_>>().concat(), &text);
        fidelity::required("Bash", Some(&String::from_utf8_lossy(&before)));
        json::minify(&before);
        if let Ok(log) = Log::parse(&text, &[]) {
            let folded = log.folded().unwrap();
            prop_assert!(memchr::memmem::find(&folded, b"\n10:00:00 ERROR no disk\n").is_some());
            prop_assert!(folded.len() < text.len());
            prop_assert!(log.beside(&after).ranked(limit).text.len() <= limit);
        }
    }
}
