//! What the tool and the command say about a result: whether it was asked for to the letter.

use super::shell::{self, Stage};

/// How much may change, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fidelity {
    /// A file, a search or a diff, which an edit may quote.
    Exact,
    /// A listing or an answer to a query: JSON may be written shorter, and nothing may be left out.
    Lossless,
    /// Whatever the text turns out to be decides.
    Lossy,
}

const EXACT_TOOLS: &str = "read view cat grep glob search find ls edit editor write patch diff file files fetch \
    snapshot browser desktop retrieve skill agent subagent notebook lsp";
const SHELL_TOOLS: &str =
    "bash shell sh powershell pwsh terminal exec command output log logs test tests build";
const QUERY_TOOLS: &str = "sql query";

/// They pass their input on, and read a file when they have no input.
const PASS_THROUGH: &str = "cat head tail tee less more";
const READERS: &str = "bat batcat tac nl sed gsed awk gawk mawk cut sort uniq tr rev paste join comm column fold fmt \
    pr expand od xxd hexdump strings base64 dd iconv zcat gzcat bzcat xzcat zstdcat zless read jq yq xmllint pdftotext \
    grep egrep fgrep zgrep ggrep rg ag ack ast-grep sg diff diff3 sdiff colordiff delta cmp man git hg svn jj \
    get-content select-string agent-browser";
const LISTERS: &str = "ls dir eza exa lsd tree find fd fdfind locate du df stat file wc ps top lsof ss netstat env \
    printenv set history nm objdump readelf ldd otool md5sum sha1sum sha256sum shasum seq psql mysql sqlite3 duckdb \
    mongosh redis-cli curl http xh gh aws az gcloud dpkg-query apt-cache get-childitem";
/// They run a command that is among their arguments.
const WRAPPERS: &str = "sudo doas su env time timeout gtimeout nice nohup stdbuf command builtin exec eval xargs \
    parallel watch busybox sh bash zsh dash fish pwsh ssh docker podman kubectl adb npx bunx uv uvx poetry pipenv";
const KEYWORDS: &str = "if then elif else while until do ! { }";

const EXACT_VERBS: &str = "cat diff grep blame retrieve --diff";
const LISTING_VERBS: &str = "ls list ps get show status tree search view describe inspect info freeze help images \
    outdated metadata query dump config why --help --list -list --collect-only --listtests --dry-run";
/// The subcommands of a version control system that change something, and print progress if anything.
const NOISY_VERBS: &str =
    "init clone fetch pull push gc submodule add commit checkout switch stash reset restore apply";
/// How a script given on the command line reads a file.
const READS: &[&str] = &[
    "open(",
    "readFile",
    "read_text",
    "File.read",
    "file_get_contents",
    "getsource",
    "json.tool",
];

/// Deeper wrapping than this, or a longer command, is not analysed, and its output is left alone.
const MAX_DEPTH: usize = 4;
const MAX_COMMAND: usize = 1 << 20;

pub fn required(tool: &str, command: Option<&str>) -> Fidelity {
    let words = name_words(tool.rsplit("__").next().unwrap_or(tool));
    let named = |list| words.split(' ').any(|word| among(list, word));
    let by_tool = if named(EXACT_TOOLS) {
        Fidelity::Exact
    } else if tool.is_empty() || (named(SHELL_TOOLS) && !named(QUERY_TOOLS)) {
        Fidelity::Lossy
    } else {
        Fidelity::Lossless
    };
    by_tool.min(command.map_or(Fidelity::Lossy, |command| of_command(command, 0)))
}

/// `WebFetch` and `web_fetch` both give `web fetch`.
fn name_words(name: &str) -> String {
    let mut words = String::new();
    for (before, c) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        if before.is_lowercase() && c.is_uppercase() {
            words.push(' ');
        }
        words.push(if c.is_alphanumeric() {
            c.to_ascii_lowercase()
        } else {
            ' '
        });
    }
    words
}

fn among(list: &str, word: &str) -> bool {
    list.split(' ')
        .any(|known| known.eq_ignore_ascii_case(word))
}

/// The strictest of all that reaches the terminal, since one result cannot be taken apart by command.
fn of_command(command: &str, depth: usize) -> Fidelity {
    if depth > MAX_DEPTH
        || command.len() > MAX_COMMAND
        || READS.iter().any(|read| command.contains(read))
    {
        return Fidelity::Exact;
    }
    let stages = shell::stages(command);
    let seen = |pipeline: &&[Stage]| pipeline.last().is_some_and(|last| !last.redirected);
    let shown = stages.chunk_by(|_, next| next.piped).filter(seen).flatten();
    shown
        .map(|stage| of_stage(stage, depth))
        .min()
        .unwrap_or(Fidelity::Lossy)
}

fn of_stage(stage: &Stage, depth: usize) -> Fidelity {
    let start = stage
        .words
        .iter()
        .take_while(|word| among(KEYWORDS, word) || word.contains('='))
        .count();
    let Some((first, arguments)) = stage.words[start..].split_first() else {
        return Fidelity::Lossy;
    };
    if !among(WRAPPERS, basename(first)) || arguments.is_empty() {
        return of_program(basename(first), arguments, stage.piped);
    }
    // Each wrapper has its own options, so any argument may be the program. What `xargs` pipes in is file names.
    let piped = stage.piped
        && !stage
            .words
            .iter()
            .any(|word| word == "xargs" || word == "parallel");
    let inner = arguments
        .iter()
        .enumerate()
        .take(32)
        .map(|(at, word)| match basename(word) {
            _ if word.contains(char::is_whitespace) => of_command(word, depth + 1),
            name if among(WRAPPERS, name) && at + 1 < arguments.len() => {
                of_verbs(&arguments[at + 1..])
            }
            name => of_program(name, &arguments[at + 1..], piped),
        });
    inner.fold(of_verbs(arguments), Fidelity::min)
}

fn basename(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

fn of_program(name: &str, arguments: &[String], piped: bool) -> Fidelity {
    let any = |test: fn(&str) -> bool| arguments.iter().any(|argument| test(argument));
    let flag = |letters: &[char]| {
        arguments
            .iter()
            .any(|word| word.starts_with('-') && !word.starts_with("--") && word.contains(letters))
    };
    let names_no_file = !any(|word| !word.starts_with(['-', '+']) && word.parse::<u64>().is_err());
    match name {
        "tee" if piped => Fidelity::Lossy,
        _ if among(PASS_THROUGH, name) && piped && names_no_file => Fidelity::Lossy,
        "sed" | "perl" if any(|word| word.starts_with("-i") || word == "-pi") => Fidelity::Lossy,
        "git" if subcommand(arguments).is_some_and(|verb| among(NOISY_VERBS, verb)) => {
            of_verbs(arguments)
        }
        "gh" if any(|word| word.starts_with("--log")) => Fidelity::Lossy,
        "set" if !arguments.is_empty() => Fidelity::Lossy,
        "jq" if piped && arguments.len() <= 1 => Fidelity::Lossless,
        "find" | "fd" if any(|word| word.starts_with("-exec") || word == "-x") => Fidelity::Exact,
        "echo" | "printf" if any(|word| word.split("$(").skip(1).any(substitution_reads)) => {
            Fidelity::Exact
        }
        "perl" | "ruby" if any(|word| among("-n -p -ne -pe -lne -ane -nle", word)) => {
            Fidelity::Exact
        }
        "gzip" | "gunzip" | "xz" | "zstd" | "bzip2" if flag(&['c']) => Fidelity::Exact,
        "tar"
            if flag(&['O', 't']) || arguments.first().is_some_and(|mode| mode.starts_with('t')) =>
        {
            Fidelity::Exact
        }
        "unzip" | "dpkg" if flag(&['p', 'l', 'L', 'c']) => Fidelity::Exact,
        "wget" if any(|word| word.ends_with('-')) => Fidelity::Lossless,
        _ if among(PASS_THROUGH, name) || among(READERS, name) => Fidelity::Exact,
        _ if among(LISTERS, name) => Fidelity::Lossless.min(of_verbs(arguments)),
        _ => of_verbs(arguments),
    }
}

fn substitution_reads(inside: &str) -> bool {
    let name = inside.split_whitespace().next().map_or("", basename);
    name.starts_with('<')
        || [PASS_THROUGH, READERS, LISTERS]
            .iter()
            .any(|list| among(list, name) && name != "seq")
}

fn subcommand(arguments: &[String]) -> Option<&str> {
    let is_value = |at: usize| at > 0 && arguments[at - 1].eq_ignore_ascii_case("-c");
    let found = arguments
        .iter()
        .enumerate()
        .find(|(at, word)| !word.starts_with('-') && !is_value(*at));
    found.map(|(_, word)| word.as_str())
}

/// Programs that we do not know still use the usual words for listing and showing, as in `mvn dependency:tree`.
fn of_verbs(arguments: &[String]) -> Fidelity {
    let flags = arguments.iter().filter(|word| word.starts_with('-'));
    let verbs = arguments
        .iter()
        .filter(|word| !word.starts_with('-'))
        .take(3);
    let of_word = |word: &String| match word.rsplit(':').next().unwrap_or(word) {
        verb if among(EXACT_VERBS, verb) => Fidelity::Exact,
        verb if among(LISTING_VERBS, verb) => Fidelity::Lossless,
        _ => Fidelity::Lossy,
    };
    flags
        .chain(verbs)
        .map(of_word)
        .min()
        .unwrap_or(Fidelity::Lossy)
}

#[cfg(test)]
mod tests {
    use super::{Fidelity, required};

    fn all(expected: Fidelity, commands: &[&str]) {
        for command in commands {
            assert_eq!(required("Bash", Some(command)), expected, "{command}");
        }
    }

    #[test]
    fn reads_are_exact_however_they_are_wrapped() {
        all(
            Fidelity::Exact,
            &[
                "cat build.log",
                "cd x && cat a.log",
                "(cd 'a b'; /bin/cat a.log) 2>&1",
                "tail -n 500 app.log | head -300",
                "make >log 2>&1; tail -300 log",
                "make | cat - notes.log",
                "sed -n '1,400p' a.log 2>/dev/null",
                "cargo test 2>&1 | grep ok",
                "git -C push show HEAD:a.log",
                "git --no-pager log --grep push",
                "LC_ALL=C sudo -u web timeout 5 \\cat a.log",
                "bash -lc \"cd x && cat a.log\"",
                "docker exec web sh -c 'cat /var/log/a.log'",
                "echo a.log | xargs cat",
                "find . -name '*.log' -exec cat {} +",
                "for f in *.log; do\n  cat \"$f\"\ndone",
                "while read l; do echo $l; done < a.log",
                "echo \"$(cat a.log)\"",
                "echo \"$(<a.log)\"",
                "cat < a.log",
                "cat a.log >&2",
                "python3 - <<EOF\nprint(open('a.log').read())\nEOF",
                "# it's the log\ncat a.log",
                "gzip -dc a.log.gz",
                "jq . package.json",
                "gh pr diff 12",
                "aus retrieve 0123456789ab",
            ],
        );
    }

    #[test]
    fn listings_lose_nothing() {
        all(
            Fidelity::Lossless,
            &[
                "ls -lR",
                "env",
                "npm ls --json",
                "python -m pip list",
                "kubectl -n web get pods",
                "mvn dependency:tree",
                "pytest --collect-only",
                "curl -s localhost/api | jq .",
            ],
        );
    }

    #[test]
    fn logs_are_open_to_folding() {
        all(
            Fidelity::Lossy,
            &[
                "cargo test",
                "cd x && cargo test 2>&1 | tail -n 2000",
                "set -e; make -j$(nproc) |& tee build.log | cat",
                "go test -v $(go list ./...); echo \"exit $?\"",
                "cat > t.py <<'EOF'\ncat = 'it''s\nEOF\npytest -v t.py",
                "sed -i s/a/b/ a.c && env CC=gcc make",
                "timeout 60 docker compose logs web",
                "git clone --progress a b",
                "git stash && cargo test; git stash pop",
                "for i in $(seq 9); do echo \"step $i\"; done",
            ],
        );
    }

    #[test]
    fn tools_are_known_by_the_words_of_their_names() {
        let exact = "Read read Grep Glob WebFetch NotebookEdit str_replace_editor mcp__fs__read_text_file \
            agent_browser agent_desktop_look mcp__plugin_aus_suite__agent_upgrade_retrieve";
        for tool in exact.split(' ') {
            assert_eq!(required(tool, None), Fidelity::Exact, "{tool}");
        }
        for tool in [
            "mcp__shop__list_orders",
            "mcp__db__run_query",
            "run_sql",
            "exec_sql",
            "run_report",
        ] {
            assert_eq!(required(tool, None), Fidelity::Lossless, "{tool}");
        }
        assert_eq!(
            required("mcp__box__run_command", Some("make")),
            Fidelity::Lossy
        );
        assert_eq!(required("mcp__ci__get_job_logs", None), Fidelity::Lossy);
    }
}
