//! What must stay exact does, by its command or by its looks alone.

use aus_rig::{Sandbox, tools};

use crate::{aus, compress, lines, log, served};

#[test]
fn a_log_that_was_read_from_a_file_is_exact() {
    let (sandbox, log) = (Sandbox::new(), log(400));
    let changed = |command| {
        aus(
            &sandbox,
            &["compress", "--command", command],
            log.as_bytes(),
        ) != log.as_bytes()
    };
    for command in [
        "cd logs && cat a.log",
        "sed -n 1,400p a.log | head -500",
        "git show HEAD:a.log",
        "rg . a.log",
    ] {
        assert!(!changed(command), "{command}");
    }
    assert!(changed("cd app && ./serve 2>&1 | tail -400"));
}

#[test]
fn real_searches_listings_diffs_and_source_are_exact_without_their_command() {
    let sandbox = Sandbox::new();
    let folder = sandbox.project();
    std::fs::write(folder.join("a.log"), log(400)).unwrap();
    std::fs::write(folder.join("b.log"), lines(1000..1400, served)).unwrap();
    for n in 0..600 {
        std::fs::write(folder.join(format!("report_{n}.txt")), "").unwrap();
    }
    let source = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/core/src/compress/log/words.rs"
    );
    let commands: [&[&str]; 11] = [
        &["grep", "-rn", "INFO", "."],
        &["grep", "-r", "INFO", "."],
        &["grep", "-n", "INFO", "a.log"],
        &["cat", "-n", "a.log"],
        &["ls", "-l", "--full-time"],
        &["ls"],
        &["find", "."],
        &["du", "-a"],
        &["diff", "-u", "a.log", "b.log"],
        &["diff", "a.log", "b.log"],
        &["cat", source, source],
    ];
    for command in commands {
        let output = sandbox
            .command(tools::system(command[0]))
            .args(&command[1..])
            .output()
            .unwrap()
            .stdout;
        assert!(
            output.len() > 6000 && aus(&sandbox, &["compress"], &output) == output,
            "{command:?}"
        );
    }
}

#[test]
fn tables_records_and_refs_are_exact() {
    let sandbox = Sandbox::new();
    let texts = [
        (
            "at,level,message",
            "2030-01-01T10:00:00Z,INFO,order # was saved",
        ),
        ("2030-01-01 10:00:00;paid;0", "2030-01-01 10:00:00;paid;#"),
        ("at\tstatus", "2030-01-01 10:00:00\torder # was paid"),
        (
            " at | status\n----+----",
            " 2030-01-01 10:00:00 | order # was paid",
        ),
        ("NAME     STATUS    SINCE", "web-#    Running   10:00:00"),
        (
            "BEGIN;",
            "INSERT INTO orders VALUES (#, '2030-01-01 10:00:00', 'paid');",
        ),
        (
            "{}",
            r#"{"at":"2030-01-01T10:00:00Z","status":"paid","id":#}"#,
        ),
        (
            "orders:",
            "  - id: #\n    status: paid\n    at: 2030-01-01T10:00:00Z",
        ),
        ("- main", "  - link \"Order # details\" [ref=e#]"),
        ("0", "# # # # # # # #"),
    ];
    for (head, row) in texts {
        let text = format!(
            "{head}\n{}",
            lines(0..600, |n| row.replace('#', &n.to_string()))
        );
        for text in [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            format!("\u{feff}{text}"),
            text,
        ] {
            assert!(compress(&sandbox, &text) == text, "{text:.200?}");
        }
    }
}
