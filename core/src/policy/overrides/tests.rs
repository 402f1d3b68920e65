use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const STRICT: &str = r#"{
  "approvals": {"browser": "deny", "desktop": "deny"},
  "desktop_tools": {"query": "forbidden"},
  "browser": {"viewport_width": 1280}
}"#;

fn policy(text: &str) -> Policy {
    lay_over(Path::new("policy.json"), &Ok(text.to_owned()))
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let typed = "\u{feff}// mine\r\n{\r\n \"$schema\": \"x\", \"Approvals.Browser\": \" DENY \",\r\n approvals: {'desktop': \
                 'Deny',},\r\n /* wide */ \"browser\": {\"viewport-width\": \"1280\"}, \"desktop_tools\": {\"query\": \
                 \"Forbidden\"},\r\n}\r\n";
    assert_eq!(
        format!("{:?}", policy(typed)),
        format!("{:?}", policy(STRICT))
    );
    assert_eq!(
        (
            policy(typed).browser.viewport_width,
            policy(typed).approvals.browser
        ),
        (1280, Approval::Deny)
    );
    for unchanged in ["", " \n", "{}", "// nothing yet", SHIPPED] {
        assert_eq!(
            format!("{:?}", policy(unchanged)),
            format!("{:?}", Policy::shipped())
        );
    }
}

#[test]
fn a_mistake_names_its_line_and_key_and_holds_what_it_could_have_restricted() {
    // The member, what is said of it, and whether the browser, the desktop and the loop are held.
    let cases = [
        (
            r#""browser": {"viewport_width": 5}"#,
            "browser.viewport_width: Expected a whole number",
            [false; 3],
        ),
        (
            r#""browser": {"viewport_widht": 900}"#,
            "browser.viewport_widht: There is no such",
            [false; 3],
        ),
        (
            r#""browser": {"prewarm": "maybe"}"#,
            "browser.prewarm: Expected true or false",
            [false; 3],
        ),
        (
            r#""approvals": {"browser": "denny"}"#,
            "approvals.browser: Expected \"allow\"",
            [true, false, false],
        ),
        (
            r#""approvals": {"browser": "allow", "browser": "deny"}"#,
            "set twice",
            [true, false, false],
        ),
        (
            r#""approvals": {"browsr": "deny"}"#,
            "approvals.browsr: There is no such",
            [true, true, false],
        ),
        (
            r#""desktop_tools": {"click": "observe"}"#,
            "desktop_tools.click: Expected \"priv",
            [false, true, false],
        ),
        (
            r#""browser_verbs": {"eval": {"class": "observe"}}"#,
            "cannot be changed",
            [true, false, false],
        ),
        (
            r#""loop": {"protected": ["a("]}"#,
            "loop.protected: \"a(\" is not a regular",
            [false, false, true],
        ),
        (
            r#""aprovals": {"browser": "deny"}"#,
            "aprovals: There is no such",
            [true; 3],
        ),
        (
            r#""browser": "deny""#,
            "browser: Expected a { } object",
            [true; 3],
        ),
        (r#""approvals": {"browser": }"#, "Unexpected", [true; 3]),
    ];
    for (member, said, held) in cases {
        let policy = policy(&format!("{{\n\"reply_bytes\": 9000,\n{member}\n}}"));
        let [mistake] = policy.mistakes.as_slice() else {
            panic!("{member}: {:?}", policy.mistakes)
        };
        assert!(
            mistake.starts_with("policy.json line 3: ") && mistake.contains(said),
            "{mistake}"
        );
        let found = [
            policy.approvals.browser == Approval::Deny,
            policy.desktop_tools["query"] == Class::Forbidden,
            policy.compress.threshold_bytes == usize::MAX,
        ];
        assert_eq!(found, held, "{member}");
        assert_eq!(
            policy.browser.viewport_width,
            Policy::shipped().browser.viewport_width
        );
    }
}

#[test]
fn a_file_that_cannot_be_read_holds_every_rule() {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::at(folder.path());
    assert!(load(&home).mistakes.is_empty());
    std::os::unix::fs::symlink("moved.json", home.user_policy()).unwrap();
    assert_eq!(load(&home).approvals.browser, Approval::Deny);
    for bytes in [
        vec![0xff, 0xfe, b'{', 0],
        vec![b' '; 300 << 10],
        vec![b'['; 100_000],
    ] {
        fs_err::write(folder.path().join("moved.json"), bytes).unwrap();
        let policy = load(&home);
        assert_eq!(
            (policy.mistakes.len(), policy.approvals.desktop),
            (1, Approval::Deny)
        );
    }
}

const LISTS: &str =
    r#"{"browser": {"allowed_domains": ["a.test"], "blocked_domains": ["b.a.test"]}}"#;

#[test]
fn only_a_mistake_that_may_concern_domains_closes_the_browser() {
    for (text, is_closed) in [
        (LISTS, false),
        (
            r#"{"browser": {"blocked_domains": "B.test", "prewarm": 3}}"#,
            false,
        ),
        (r#"{"approvals": {"browser": "allow" "#, false),
        (
            r#"{"browser": {"allowed_domains": ["localhost:3000"]}}"#,
            true,
        ),
        (r#"{"browser": {"allowedDomains": ["a.test"]}}"#, true),
        (r#"{"browser": {"blocklist": ["a.test"]}}"#, true),
        (r#"{"blocked_domains": ["a.test"]}"#, true),
        (&LISTS[1..], true),
    ] {
        assert_eq!(policy(text).domains_in_doubt, is_closed, "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), cases: 400, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_slip_of_the_keyboard_empties_a_list_of_domains(at in 0..LISTS.len(), cut in 0..3_usize, typed in "[a-z0-9{}\\[\\]:,.\"' \n]?") {
        let slipped = format!("{}{typed}{}", &LISTS[..at], &LISTS[(at + cut).min(LISTS.len())..]);
        let Policy { browser, domains_in_doubt, .. } = policy(&slipped);
        let has_both = !browser.domains.allowed.is_empty() && !browser.domains.blocked.is_empty();
        prop_assert!(has_both || domains_in_doubt, "{}", slipped);
    }

    #[test]
    fn no_slip_of_the_keyboard_loosens_a_rule(at in 0..STRICT.len(), cut in 0..3_usize, typed in "[a-z0-9{}\\[\\]:,.\"' \n]?") {
        let slipped = format!("{}{typed}{}", &STRICT[..at], &STRICT[(at + cut).min(STRICT.len())..]);
        let policy = policy(&slipped);
        prop_assert_eq!((policy.approvals.browser, policy.approvals.desktop), (Approval::Deny, Approval::Deny), "{}", slipped);
        prop_assert_eq!(policy.desktop_tools["query"], Class::Forbidden, "{}", slipped);
    }
}
