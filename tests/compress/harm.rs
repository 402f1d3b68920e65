//! Outputs that the host would have shown whole. No failure and no data may go from them.

use aus_rig::Sandbox;

use crate::{aus, compress, lines, log};

/// `pattern` with each `#` replaced by the number, and each `@` by a name made from it.
fn fill(pattern: &str, n: usize) -> String {
    let letters = |digit: u8| {
        ["ka", "lo", "mi", "nu", "pe", "ra", "so", "ti", "vu", "ze"][usize::from(digit - b'0')]
    };
    let name: String = n.to_string().bytes().map(letters).collect();
    pattern.replace('#', &n.to_string()).replace('@', &name)
}

#[track_caller]
fn assert_stay(sandbox: &Sandbox, text: &str, wanted: impl Fn(&str) -> bool) -> String {
    assert!(text.len() > 6000, "too small to be looked at: {text:.200}");
    let result = compress(sandbox, text);
    assert!(text.lines().any(&wanted));
    for line in text.lines().filter(|line| wanted(line)) {
        assert!(
            result.lines().any(|shown| shown == line),
            "{line} is not in {result:.3000}"
        );
    }
    result
}

#[test]
fn a_failure_that_reads_like_a_success_stays() {
    let sandbox = Sandbox::new();
    for (routine, failure, every) in [
        ("quality gate @: PASSED", "quality gate @: NOT PASSED", 200),
        ("quality gate @: PASSED", "quality gate @: 0/3 PASSED", 200),
        ("✓ the gate of @ holds", "✓ the gate of @ FAILED", 200),
        ("checking for @.h... yes", "checking for @.h... CORRUPT", 8),
        (
            "Uploading #/400 @.txt",
            "Uploading #/400 @.txt übersprungen",
            8,
        ),
        (
            "Fetching https://a.io/@ 200",
            "Fetching https://a.io/@ 403",
            8,
        ),
        (
            "Downloading @-1.#.tar.gz done",
            "Downloading @-1.#.tar.gz stalled",
            8,
        ),
        (
            "10:00:00 INFO job # status=done",
            "10:00:00 INFO job # status=stuck",
            8,
        ),
        (
            "quality gate @: PASSED",
            "quality gate @: PASSED WITH ERRORS",
            200,
        ),
        (
            "check of volume @ ... ok",
            "check of volume @ ... not ok",
            9,
        ),
        ("check of volume @: OK", "check of volume @: NOT OK", 9),
        (
            "✓ the service @ answers",
            "✓ the service @ answers ... ERROR no disk",
            9,
        ),
        (
            "2030-01-01 10:00:00 UTC [7] LOG:  duration: #.2 ms",
            "2030-01-01 10:00:00 UTC [7] ERROR:  null value in column \"@\"",
            20,
        ),
        (
            "10:00:00 INFO saved record #",
            "10:00:00 INFO job # ERROR: nil pointer dereference",
            20,
        ),
        (
            "10:00:00 INFO worker # finished shard 8",
            "10:00:00 INFO worker 0 failed on shard #",
            10,
        ),
        (
            "[01/Jan/2030 10:00:00] \"GET /@ HTTP/1.1\" 200 7",
            "[01/Jan/2030 10:00:00] \"GET /@ HTTP/1.1\" 404 7",
            8,
        ),
        (
            "worker # finished on its shard",
            "worker 0 failed on shard #",
            10,
        ),
        (
            "Compiling src/app/@.ts",
            "shop.spec.ts (#,9): Property '@' does not exist",
            10,
        ),
    ] {
        let line = |n| fill(if n % every == 7 { failure } else { routine }, n);
        let failures: Vec<_> = (7..400).step_by(every).map(line).collect();
        assert_stay(&sandbox, &lines(0..400, line), |it| {
            failures.iter().any(|failure| failure == it)
        });
    }
}

#[test]
fn a_frequent_failure_with_no_keyword_stays() {
    let sandbox = Sandbox::new();
    for (routine, failure) in [
        ("has saved the record #", "could not save record #"),
        (
            "Datensatz # wurde gespeichert",
            "Datensatz # konnte nicht gespeichert werden",
        ),
        ("record # was stored in full", "record # was thrown in bin"),
        (
            "kirje # on nyt tallennettu",
            "kirje # jäi vielä tallentamatta",
        ),
    ] {
        for prefix in ["", "2030-01-01 10:00:00 ", "2030-01-01 10:00:00 WARN "] {
            let text = lines(0..240, |n| {
                prefix.to_owned() + &fill(if n % 6 == 0 { failure } else { routine }, n)
            });
            assert!(compress(&sandbox, &text) == text, "{text:.200}");
        }
    }
    for failure in [
        "could not save record #",
        "Datensatz # konnte nicht gespeichert werden",
    ] {
        let line = |n| {
            format!(
                "10:00:00 INFO {}",
                fill(
                    if n % 6 == 0 {
                        failure
                    } else {
                        "saved record #"
                    },
                    n
                )
            )
        };
        let result = assert_stay(&sandbox, &lines(0..240, line), |it| !it.contains("saved"));
        assert!(result.len() < 5000, "{result}");
    }
}

#[test]
fn data_is_not_taken_for_a_log() {
    let sandbox = Sandbox::new();
    for (command, row) in [
        ("python report.py", "customer # owes #.50 EUR since day #"),
        ("make clean-preview", "Would remove build/objects/@.o"),
        (
            "alembic history",
            "#a7f3 -> #b9e1, add the column @ to orders",
        ),
        (
            "make history",
            "#a7f3 2030-01-01 10:00:00 +0000 Fix the info page of @",
        ),
        ("black --check .", "would reformat /src/shop/@.py"),
        ("python trace.py", "DEBUG i=# balance=-# step=7"),
        ("./import", "Processing order # for customer @"),
        ("./dues", "Collecting #.50 EUR from customer @"),
        ("./merge", "Linking account # to the user @"),
        ("./crates", "Unpacking crate # at the dock @"),
        ("./banks", "checking account of @... # EUR"),
        ("./audit", "INFO account @ has a balance of #"),
        ("./times", "2030-01-01 10:00:00 sensor @ reads #"),
    ] {
        let text = lines(0..260, |n| fill(row, n));
        let result = aus(
            &sandbox,
            &["compress", "--command", command],
            text.as_bytes(),
        );
        assert!(text.len() > 6000 && result == text.as_bytes(), "{row}");
        assert_stay(&sandbox, &(log(300) + &text + &log(300)), |it| {
            !it.contains("served")
        });
    }
}

#[test]
fn shares_that_do_not_rise_are_no_progress() {
    let sandbox = Sandbox::new();
    let ratings = lines(0..300, |n| {
        format!("Rating {}/5 for the product {n}", n * n % 6)
    });
    assert!(compress(&sandbox, &ratings) == ratings);
    let uploads = lines(0..300, |n| format!("Uploading {n}/300 of the products"));
    assert!(compress(&sandbox, &uploads).len() < 1000);
}

#[test]
fn only_passing_tests_go_from_a_run_that_reports_more() {
    let sandbox = Sandbox::new();
    let pytest = lines(0..200, |n| {
        fill("tests/test_shop.py::test_@ PASSED        [ 50%]", n)
    }) + "===== slowest 25 durations =====\n"
        + &lines(0..25, |n| {
            fill("0.#s call     tests/test_shop.py::test_@", n)
        })
        + "===== 200 passed in 9.1s =====\n";
    let result = assert_stay(&sandbox, &pytest, |it| !it.contains("PASSED"));
    assert!(result.len() < 2500, "{result}");

    let go = lines(0..200, |n| {
        let logged = if n % 8 == 0 {
            "    shop_test.go:21: the total of @ is #\n"
        } else {
            ""
        };
        fill(
            &format!("=== RUN   Test_@\n{logged}--- PASS: Test_@ (0.00s)"),
            n,
        )
    });
    let result = assert_stay(&sandbox, &go, |it| it.contains("the total"));
    assert!(
        result.contains(&fill("=== RUN   Test_@\n    shop_test.go", 80))
            && result.len() < go.len() / 2,
        "{result}"
    );
}

#[test]
fn noise_is_known_in_each_of_its_forms() {
    let sandbox = Sandbox::new();
    let hunk = "@@ -1,2 +1,2 @@\n Compiling a v1.0\n-Compiling b v1.0\n+Compiling c v1.0\n";
    for noise in [
        "> Task :@:jar UP-TO-DATE",
        "tests/test_a.py::test_@ \n[gw1] [ 50%] PASSED tests/test_a.py::test_@ ",
        "== 2030# Create@: migrating ======\n-- create_table(:@)\n   -> 0.00#s\n== 2030# Create@: migrated (0.00#s) ======\n",
        "   Compiling @ v1.0.#",
        "test (3.11)\tRun tests\t2030-01-01T10:00:00.1234567Z test shop::@ ... ok",
        "test shop::@ ... ^[[32mok^[[0m",
        "web-1  | \x1b[32m✓\x1b[0m saves @ (# ms)",
    ] {
        let text = lines(0..600, |n| fill(noise, n));
        let result = compress(&sandbox, &text);
        assert!(result.len() * 10 < text.len(), "{result:.2000}");
    }
    let steps = lines(0..300, |n| fill("Compiling @ v1.0", n));
    let result = compress(&sandbox, &format!("{steps}{hunk}{steps}"));
    assert!(
        result.contains(hunk) && result.len() < 1000,
        "{result:.2000}"
    );
}

#[test]
fn a_real_recursion_is_shown_once() {
    let sandbox = Sandbox::new();
    let program = "def a(n):\n    return b(n)\ndef b(n):\n    return c(n)\ndef c(n):\n    return a(n + 1)\na(0)\n";
    std::fs::write(sandbox.project().join("spin.py"), program).unwrap();
    let python = aus_rig::tools::system("python3");
    let trace = String::from_utf8(
        sandbox
            .command(python)
            .arg("spin.py")
            .output()
            .unwrap()
            .stderr,
    )
    .unwrap();
    let result = assert_stay(&sandbox, &trace, |_| true);
    assert!(
        result.contains("RecursionError") && result.len() * 20 < trace.len(),
        "{result:.2000}"
    );
}

#[test]
fn a_gap_says_what_it_holds() {
    let text = lines(0..210, |n| {
        format!("2030-01-01 10:00:00 INFO worker {n} finished")
    });
    let result = compress(&Sandbox::new(), &text);
    assert!(
        result.contains("\n[… 206 \"finished\" lines from 2]\n"),
        "{result}"
    );
}
