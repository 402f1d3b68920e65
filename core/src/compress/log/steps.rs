//! How installers, compilers and downloads report their progress.
//!
//! A verb that any script may print, such as `Processing` or `Creating`, counts only with a package or a build's file.

use super::bytes::Bytes;

const INSTALLING: &[&str] = &[
    // apt, dpkg, apk and rpm
    "Get:#*",
    "Hit:#*",
    "Ign:#*",
    "Inst * (*",
    "Conf * (*",
    "Selecting previously unselected *",
    "Preparing to unpack *",
    "Setting up * (*",
    "Processing triggers for *",
    "(Reading database *",
    "(#*/#*) Installing *",
    "Verifying *: *#/#*",
    // Python
    "Requirement already *",
    "Using cached *",
    "Processing *.whl*",
    "Processing *.tar.gz*",
    "Building wheel*",
    "Created wheel for *",
    "Stored in directory: *",
    "Preparing metadata *",
    "Getting requirements to build *",
    "- Installing * (*",
    "• Installing * (*",
    "copying * -> *",
    "creating build/*",
    "adding '*'",
    "byte-compiling *",
    "Listing '*'...",
    // JavaScript
    "npm silly *",
    "npm sill *",
    "npm verb*",
    "npm timing *",
    "npm info *",
    "npm http fetch GET 200 *",
    "npm http fetch GET 304 *",
    "npm http cache *",
    // Ruby, Go, Elixir, Docker and others
    "Download http*",
    "inflating: *",
    "go: downloading *",
    "go: finding *",
    "go: extracting *",
];

const BUILDING: &[&str] = &[
    "Checking * v#*",
    "Fresh * v#*",
    "Documenting * v#*",
    "Running `*`",
    "Building * object *",
    "Built target *",
    "Linking C* executable *",
    "Linking C* library *",
    "Compiling #* source*",
    "Scanning dependencies of *",
    "Consolidate compiler generated *",
    "make*: Entering directory *",
    "make*: Leaving directory *",
    "make*: Nothing to be done *",
    "libtool: compile: *",
    "libtool: link: *",
    "CompileC *",
    "CompileSwift *",
    "▸ Compiling *",
    "?   \t*[no test files]",
    // javac
    "[loading *]",
    "[parsing *]",
    "[checking *]",
    "[wrote *]",
    // Rails and Django migrations
    "== #*: migrat*",
    "-- create_*(*",
    "-- add_*(*",
    "-> #*s",
    "Applying *.####_*... OK",
];

const VERBS: &[&str] = &[
    "Collecting ",
    "Compiling ",
    "Downloaded ",
    "Downloading ",
    "Extracting ",
    "Fetching ",
    "Installing ",
    "Linking ",
    "Resolving ",
    "Unpacking ",
    "Using ",
];

/// For these, "not found" is an ordinary answer.
const PROBES: &[&str] = &[
    "-- Looking for *",
    "-- Performing Test *",
    "-- Check*",
    "-- Detecting *",
];
/// So it is for the questions of Autoconf and Meson, which any script could ask, if they get one of its answers.
const QUESTIONS: &[&str] = &["checking *... *", "Checking for *"];
const ANSWERS: &[&str] = &[
    "* yes", "* no", "* YES", "* NO", "* found", "* ok", "* none*", "*... /*",
];

const COMPILERS: &[&str] = &[
    "cc", "gcc", "g++", "c++", "clang", "clang++", "gfortran", "nvcc", "ccache",
];
/// How quiet makefiles name a step.
const SHORT_STEPS: &[&str] = &[
    "CC ", "CXX ", "CCLD ", "CXXLD ", "LD ", "AR ", "AS ", "GEN ",
];

pub fn is_step(text: &[u8]) -> bool {
    text.fits_any(INSTALLING)
        || text.fits_any(BUILDING)
        || (text.starts_with_any(VERBS) && has_package_or_file(text))
        || is_task(text)
        || is_compiler(text)
        || is_layer(text)
}

pub fn is_probe(text: &[u8]) -> bool {
    text.fits_any(PROBES) || (text.fits_any(QUESTIONS) && text.fits_any(ANSWERS))
}

/// Whether the verb's object is a lone name, a file or a URL, or has a version or a note in brackets.
fn has_package_or_file(text: &[u8]) -> bool {
    let is_file = |field: &[u8]| {
        field.iter().any(u8::is_ascii_alphabetic) && field.iter().any(|byte| b"./=".contains(byte))
    };
    let mut fields = text.fields().skip(1);
    let (Some(object), next, then) = (fields.next(), fields.next(), fields.next()) else {
        return false;
    };
    let Some(next) = next else {
        return object.digits() < object.len();
    };
    let ends_there = then.is_none_or(|then| then.starts_with_any(&["(", "with", "from", "..."]));
    is_file(object)
        || text.has("://")
        || next.fits_any(&["(*#.#*", "(from", "(#*)", "v#*.#*"])
        || (ends_there && (next.fits("#*.#*") || is_file(next)))
}

/// A Gradle task that ran, or had no need to.
fn is_task(text: &[u8]) -> bool {
    let task = text.strip_prefix(b"> Task ").unwrap_or(text);
    let outcome = &task[task.span(|byte| byte != b' ')..];
    matches!(task, [b':', b'a'..=b'z' | b'A'..=b'Z', ..])
        && matches!(
            outcome,
            b"" | b" UP-TO-DATE" | b" NO-SOURCE" | b" FROM-CACHE" | b" SKIPPED"
        )
}

fn is_compiler(text: &[u8]) -> bool {
    let (path, arguments) = text.split_at(text.span(|byte| byte != b' '));
    let program = path
        .rsplit(|byte| b"/-".contains(byte))
        .find(|part| part.digits() == 0);
    let is_call = program.is_some_and(|it| COMPILERS.iter().any(|name| name.as_bytes() == it));
    (is_call && (arguments.has(" -c ") || arguments.has(" -o ")))
        || (text.starts_with_any(SHORT_STEPS) && text.has(".") && text.fields().count() <= 3)
}

/// A layer of an image that Docker pulls.
fn is_layer(text: &[u8]) -> bool {
    const STATES: &[&str] = &[
        ": Pull",
        ": Waiting",
        ": Download",
        ": Verifying",
        ": Extracting",
        ": Already",
    ];
    text.span(|byte| byte.is_ascii_hexdigit()) == 12 && text[12..].starts_with_any(STATES)
}

/// `40%` or `4/10`.
pub fn has_share(text: &[u8]) -> bool {
    text.windows(3).any(|it| {
        matches!(
            it,
            [_, b'0'..=b'9', b'%'] | [b'0'..=b'9', b'%', _] | [b'0'..=b'9', b'/', b'0'..=b'9']
        )
    })
}

/// The 40 of `40%` or the 4 of `4/10`, in a line that has no bar.
pub fn reached(output: &[u8]) -> Option<u64> {
    let share = output
        .fields()
        .find(|field| is_share(field))
        .filter(|_| !has_bar(output))?;
    let number = &share[share.span(|byte| !byte.is_ascii_digit())..];
    str::from_utf8(&number[..number.digits()])
        .ok()?
        .parse()
        .ok()
}

fn has_bar(text: &[u8]) -> bool {
    const BARS: &[&str] = &[
        "%|",
        ".......... ..........",
        "==>  ",
        "===>]",
        "━━━━",
        "####  ",
    ];
    BARS.iter().any(|bar| text.has(bar))
}

/// A bar with a number, or a short line that says how far something has got.
pub fn is_progress(output: &[u8], message: &[u8]) -> bool {
    let first = message.fields().next().unwrap_or_default();
    let word = first.strip_suffix(b":").unwrap_or(first);
    let is_doing = word.ends_with(b"ing") || word.eq_ignore_ascii_case(b"progress");
    let is_counted =
        || output.fits_any(&["[*#/#*] *", "[*#%] *"]) || message.fields().skip(1).any(is_share);
    (is_doing && message.fields().count() <= 8 && is_counted())
        || (has_bar(message) && has_share(message))
}

fn is_share(field: &[u8]) -> bool {
    has_share(field) && !field.iter().any(u8::is_ascii_alphabetic)
}

#[cfg(test)]
mod tests {
    use super::is_step;

    #[test]
    fn a_step_names_a_package_or_a_builds_file() {
        for (line, expected) in [
            ("Checking serde v1.0.0", true),
            ("x86_64-linux-gnu-gcc-12 -O2 -c a.c", true),
            ("> Task :a:jar UP-TO-DATE", true),
            ("0a1b2c3d4e5f: Pull complete", true),
            ("> Task :a:test FAILED", false),
            ("Checking account 7", false),
            ("Processing order 7 for 12 EUR", false),
            ("Removing build/a.o", false),
        ] {
            assert_eq!(is_step(line.as_bytes()), expected, "{line}");
        }
    }
}
