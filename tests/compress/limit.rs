//! `aus compress --limit`: what is chosen when not all can be shown.

use aus_rig::Sandbox;
use serde_json::json;

use crate::{aus, id_in, lines, log, prose};

fn limited(sandbox: &Sandbox, limit: usize, text: &str) -> String {
    let result = aus(
        sandbox,
        &["compress", "--limit", &limit.to_string()],
        text.as_bytes(),
    );
    assert!(
        result.len() <= limit,
        "{} bytes for a limit of {limit}",
        result.len()
    );
    String::from_utf8(result).unwrap()
}

const REPORT: &str =
    "FAIL shop/total\n  the sum of the basket\n  - 41\n  + 42\n    at total (src/basket.js:7:3)\n";

#[test]
fn the_limit_is_filled_with_the_failure_its_context_the_totals_and_the_end() {
    let sandbox = Sandbox::new();
    let text = [
        &prose(0..2000),
        REPORT,
        &prose(2000..3000),
        "12 passed\n",
        &prose(3000..4000),
    ]
    .concat();
    for limit in [2000, 10_000, 30_000] {
        let result = limited(&sandbox, limit, &text);
        for part in [
            REPORT,
            &prose(1999..2000),
            "12 passed\n",
            &prose(3998..4000),
        ] {
            assert!(result.contains(part), "{part} is not in {result}");
        }
        assert!(
            result.len() * 10 > limit * 8,
            "only {} of {limit} are used",
            result.len()
        );
        assert_eq!(sandbox.run(&["retrieve", id_in(&result)]).stdout, text);
    }
}

#[test]
fn a_prefix_or_an_escape_hides_no_failure() {
    let sandbox = Sandbox::new();
    let text = [&prose(0..2000), REPORT, &prose(2000..4000)].concat();
    for prefix in [
        "build\tTest\t2030-01-01T10:00:00.1234567Z ",
        "web-1  | ",
        "\x1b[2m",
        "^[[2m",
    ] {
        let text = text
            .lines()
            .flat_map(|line| [prefix, line, "\r\n"])
            .collect::<String>();
        let result = limited(&sandbox, 4000, &text);
        assert!(REPORT.lines().all(|line| result.contains(line)), "{result}");
    }
}

#[test]
fn a_run_that_dumps_code_is_still_a_log() {
    let code = lines(0..3000, |n| format!("const total{n} = {n};"));
    let result = limited(
        &Sandbox::new(),
        5000,
        &format!("{code}The build exited with code 2.\n"),
    );
    assert!(result.ends_with("exited with code 2.\n"), "{result}");
}

#[test]
fn a_compilers_error_is_found_among_its_warnings() {
    let diagnostic = |kind: &str, n: usize| {
        format!(
            "a.c: In function 'f{n}':\na.c:{n}:9: {kind}: 'x{n}' is odd\n  {n} | int f{n}() {{ int x{n}; }}\n    |    ^~"
        )
    };
    let text = lines(1..120, |n| {
        diagnostic(if n == 40 { "error" } else { "warning" }, n)
    });
    let result = limited(&Sandbox::new(), 2000, &text);
    assert!(result.contains(&diagnostic("error", 40)), "{result}");
}

#[test]
fn a_rare_line_goes_before_common_ones() {
    let rows = |from| {
        lines(from..from + 3000, |n| {
            format!("moved parcel {n} to the depot")
        })
    };
    let text = rows(0) + "the depot has closed its doors\n" + &rows(3000);
    assert!(limited(&Sandbox::new(), 10_000, &text).contains("closed its doors"));
}

#[test]
fn protected_lines_that_do_not_fit_are_counted_and_can_be_had() {
    let sandbox = Sandbox::new();
    let error = |n| format!("ERROR volume {n} is full");
    let text = prose(0..500) + &lines(0..2000, error);
    let result = limited(&sandbox, 10_000, &text);
    let left_out = 2000 - result.matches("ERROR volume").count();
    let marker = result.lines().next().unwrap();
    assert!(
        marker.contains(&format!(" {left_out} protected lines")) && marker.contains("grep"),
        "{marker}"
    );
    let found = sandbox
        .run(&["retrieve", id_in(&result), "--grep", "volume 1000 "])
        .stdout;
    assert_eq!(found, format!("1501:{}\n", error(1000)));

    let fewer = lines(0..100, |n| prose(n * 40..n * 40 + 40) + &error(n));
    let result = limited(&sandbox, 10_000, &fewer);
    assert!(
        result.matches("ERROR volume").count() == 100 && !result.contains("left out"),
        "{result}"
    );
}

#[test]
fn the_users_patterns_go_first() {
    let sandbox = Sandbox::new();
    sandbox.policy(&json!({"loop": {"protected": ["tenant-7"]}}));
    let text = "moved tenant-7\n".to_owned()
        + &prose(0..500)
        + &lines(0..2000, |n| format!("ERROR volume {n}"));
    assert!(limited(&sandbox, 2000, &text).contains("moved tenant-7"));
}

#[test]
fn a_read_a_search_or_a_diff_is_paged_and_never_ranked() {
    let sandbox = Sandbox::new();
    let diff = "--- a\n+++ b\n@@ -0,0 +1,3000 @@\n".to_owned()
        + &lines(0..3000, |n| format!("+ERROR {n}"));
    let hits = lines(0..3000, |n| format!("src/a.rs:{n}:error here"));
    for (command, text) in [("cat a.log", log(3000)), ("./show", diff), ("./look", hits)] {
        let result = aus(
            &sandbox,
            &["compress", "--limit", "5000", "--command", command],
            text.as_bytes(),
        );
        let result = String::from_utf8(result).unwrap();
        let (page, gap) = result
            .split_once('\n')
            .unwrap()
            .1
            .split_once("[… ")
            .unwrap();
        assert!(
            result.len() <= 5000 && page.len() > 4000 && text.starts_with(page),
            "{result}"
        );
        assert!(
            gap.ends_with(&format!(" from {}]\n", page.lines().count() + 1)),
            "{gap}"
        );
    }
}

#[test]
fn no_input_passes_any_limit() {
    let sandbox = Sandbox::new();
    let records = json!((0..3000).map(|n| json!({"id": n})).collect::<Vec<_>>());
    for text in [
        log(3000),
        prose(0..900),
        "語".repeat(40_000),
        "\n".repeat(50_000),
        format!("{records:#}"),
    ] {
        for limit in [0, 1, 100, 205, 350, 1000, 20_000] {
            let result = limited(&sandbox, limit, &text);
            assert!(limit < 100 || !result.is_empty());
        }
    }
    let huge = "x".repeat(40 << 20) + "the end";
    assert!(limited(&sandbox, 1000, &huge).ends_with("xthe end"));
    assert_eq!(limited(&sandbox, 30_000, &prose(0..200)), prose(0..200));
}

#[test]
fn explain_says_why_on_standard_error() {
    let sandbox = Sandbox::new();
    for (arguments, text, reason) in [
        (&[][..], log(10), "under loop.threshold_bytes"),
        (&[], log(400), "its noise was folded"),
        (&[], prose(0..400), "nothing in it is known to be noise"),
        (&["--command", "cat a.log"], log(400), "reads a file"),
        (&["--limit", "3000"], prose(0..400), "its lines were ranked"),
    ] {
        let arguments = [&["compress"], arguments].concat();
        let mut explained = assert_cmd::Command::from_std(sandbox.aus(&arguments));
        let output = explained
            .arg("--explain")
            .write_stdin(&*text)
            .output()
            .unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(said.contains(reason), "{said}");
        assert_eq!(output.stdout, aus(&sandbox, &arguments, text.as_bytes()));
    }
}
