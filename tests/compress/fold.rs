//! Noise that is folded, and what stays among it, through `aus compress`.

use aus_rig::{Sandbox, tools};
use serde_json::json;

use crate::{ERROR, aus, compress, id_in, lines, log, served};

#[test]
fn the_marker_says_that_the_original_is_whole_and_each_gap_is_counted_in_place() {
    let shortened = compress(&Sandbox::new(), &log(400));
    let id = id_in(&shortened);
    let expected = [
        &format!(
            "[Shortened by aus where marked […]. The original is whole and intact: \
             agent_upgrade_retrieve id={id}, or `aus retrieve {id}`]"
        ),
        &served(0),
        "[… 199 \"served\" lines from 2]",
        ERROR,
        "[… 196 \"served\" lines from 202]",
        &served(397),
        &served(398),
        &served(399),
    ];
    assert_eq!(shortened.lines().collect::<Vec<_>>(), expected);
}

#[test]
fn a_real_test_run_keeps_its_failure_and_totals() {
    let sandbox = Sandbox::new();
    let tests = "const test = require('node:test'), assert = require('node:assert');
        for (let n = 0; n < 400; n++) test(`handles error ${n}`, () => assert.equal(n == 250 ? 1250 : n, n));";
    std::fs::write(sandbox.project().join("a.test.js"), tests).unwrap();
    for reporter in ["--test-reporter=tap", "--test-reporter=spec"] {
        let output = sandbox
            .command(tools::node())
            .args(["--test", reporter])
            .output()
            .unwrap()
            .stdout;
        let shortened = compress(&sandbox, str::from_utf8(&output).unwrap());
        for fact in [
            "handles error 250",
            "a.test.js:2:",
            "actual: 1250",
            "expected: 250",
            "pass 399",
            "fail 1",
        ] {
            assert!(shortened.contains(fact), "{fact} is not in {shortened}");
        }
        assert!(shortened.len() * 5 < output.len(), "{shortened}");
    }
}

#[test]
fn many_failures_of_one_shape_each_keep_their_report() {
    let report = |n| {
        format!(
            "FAIL case_{n}\nMissing order {n} in the ledger that the nightly job has written for the tenant\n  \
            - total {n}\n  + total 0"
        )
    };
    let text = lines(0..900, |n| {
        if n % 30 == 7 {
            report(n)
        } else {
            format!("PASS case_{n}")
        }
    });
    let shortened = compress(&Sandbox::new(), &text);
    assert!(
        (7..900).step_by(30).all(|n| shortened.contains(&report(n))),
        "{shortened}"
    );
    assert!(
        shortened.contains("[… 29 lines of passing tests from 12]"),
        "{shortened}"
    );
}

#[test]
fn rare_lines_survive_without_a_keyword() {
    let sandbox = Sandbox::new();
    let cases = [
        (
            "10:00:00 INFO zamówienie # zapisane poprawnie",
            "10:00:00 INFO zamówienie 7 zapisane podwójnie",
        ),
        (
            "10:00:00 INFO 第#条记录已保存",
            "10:00:00 INFO 第7条记录已丢弃",
        ),
        (
            "10:00:00 INFO 注文#を処理しました",
            "10:00:00 INFO 注文7を取り消しました",
        ),
        (
            "10:00:00 GET /orders/# 200 12ms",
            "10:00:00 GET /orders/7 418 12ms",
        ),
        (
            "10:00:00 GET /orders/# 200 12ms",
            "10:00:00 GET /orders/7 200 9100ms",
        ),
        (
            r#"{"time":1,"level":"info","msg":"order saved","id":#}"#,
            r#"{"time":1,"level":"info","msg":"order skipped","id":7}"#,
        ),
        (
            "10:00:00 INFO step # has loss 0.25",
            "10:00:00 INFO step 7 has loss nan",
        ),
        ("Compiling crate_# v1.0.0", "42"),
    ];
    for (routine, rare) in cases {
        let text = lines(0..900, |n| {
            if n == 500 {
                rare.into()
            } else {
                routine.replace('#', &n.to_string())
            }
        });
        let shortened = compress(&sandbox, &text);
        assert!(
            shortened.lines().any(|line| line == rare) && shortened.len() < 1000,
            "{rare}: {shortened:.2000}"
        );
    }
}

#[test]
fn a_rare_word_survives_where_another_message_has_a_variable() {
    let name = |n: usize| {
        n.to_string()
            .bytes()
            .map(|digit| char::from(digit + 49))
            .collect::<String>()
    };
    let text = lines(100..1100, |n| match n {
        601 => "10:00:00 INFO cache is cold".into(),
        _ if n % 2 == 0 => "10:00:00 INFO cache is warm".into(),
        _ => format!("10:00:00 INFO login by {}", name(n)),
    });
    let shortened = compress(&Sandbox::new(), &text);
    assert!(
        shortened.contains("cache is cold") && shortened.len() < 1000,
        "{shortened}"
    );
}

#[test]
fn colours_go_and_a_progress_line_keeps_its_last_frame() {
    let frames: String = (1..=500)
        .flat_map(|n| ["\r\x1b[32mcopied\x1b[0m ".into(), format!("{n}/500")])
        .collect();
    let shortened = compress(&Sandbox::new(), &format!("{frames}\ndone\n"));
    assert!(
        shortened.ends_with("progress frames from 1]\ncopied 500/500\ndone\n"),
        "{shortened}"
    );
}

#[test]
fn json_loses_only_its_whitespace() {
    let records: Vec<_> = (0..200)
        .map(|n| json!({"id": n, "tags": ["a  b"], "user": {"name": "語"}}))
        .collect();
    let records = json!(records);
    let shortened = compress(&Sandbox::new(), &format!("{records:#}"));
    assert_eq!(
        shortened.split_once('\n').unwrap().1,
        format!("{records}\n")
    );
}

#[test]
fn the_users_patterns_are_protected() {
    let sandbox = Sandbox::new();
    assert!(!compress(&sandbox, &log(400)).contains(&served(77)));
    sandbox.policy(&json!({"loop": {"protected": [r"order 7\d "]}}));
    assert!(compress(&sandbox, &log(400)).contains(&lines(70..80, served)));
}

#[test]
fn odd_bytes_are_kept_and_come_back_exactly() {
    let sandbox = Sandbox::new();
    let huge = "語".repeat(3000);
    for odd in [
        &b"ERROR caf\xe9 \xff\xfe"[..],
        b"ERROR a\0b",
        huge.as_bytes(),
    ] {
        let half = log(600).replace('\n', "\r\n");
        let original = [half.as_bytes(), odd, b"\r\n", half.trim_end().as_bytes()].concat();
        let shortened = aus(&sandbox, &["compress"], &original);
        assert!(memchr::memmem::find(&shortened, odd).is_some());
        assert_eq!(
            aus(
                &sandbox,
                &["retrieve", id_in(&String::from_utf8_lossy(&shortened))],
                b""
            ),
            original
        );
    }
}

#[test]
fn what_is_small_huge_or_binary_passes_through() {
    let sandbox = Sandbox::new();
    let mut random = fastrand::Rng::with_seed(4);
    let binary = std::iter::repeat_with(|| random.u8(..))
        .take(100_000)
        .collect();
    let inputs = [
        Vec::new(),
        log(100).into(),
        log(1000).repeat(640).into(),
        "word ".repeat(200_000).into(),
        binary,
    ];
    for input in inputs {
        assert!(
            aus(&sandbox, &["compress"], &input) == input,
            "{} bytes were changed",
            input.len()
        );
    }
    assert!(!sandbox.suite_home().tasks().exists());
}

#[test]
fn many_failures_without_a_keyword_all_stay() {
    let sandbox = Sandbox::new();
    for failure in [
        "main.o: undefined reference to `symbol_#'",
        "request # timed out after 30 s",
        "cp: part#: No such file or directory",
        "sh: tool#: command not found",
        "job #: connect ECONNREFUSED",
        "job #: PG::Error",
    ] {
        let failures = lines(0..40, |n| failure.replace('#', &n.to_string()));
        let shortened = compress(&sandbox, &(log(400) + &failures + &log(400)));
        assert!(
            shortened.contains("retrieve id=") && shortened.contains(&failures),
            "{shortened}"
        );
    }
}

#[test]
fn not_found_as_an_ordinary_answer_is_folded() {
    let sandbox = Sandbox::new();
    for routine in [
        "checking for header#.h... not found",
        "-- Looking for function# - not found",
        "INFO:     127.0.0.1:5000 - \"GET /item/# HTTP/1.1\" 404 Not Found",
        "time=2030-01-01T10:00:00Z level=info msg=\"key # not found\"",
        "2030-01-01 10:00:00 DEBUG key # not found in the cache",
    ] {
        let text = log(400) + &lines(0..400, |n| routine.replace('#', &n.to_string()));
        let shortened = compress(&sandbox, &text);
        assert!(shortened.len() < 2000, "{shortened}");
    }
}
