//! Joins the scripts, which are ES modules, into one expression, since Chrome injects no modules.
//!
//! It knows the two forms that they use: `import { a, b } from "./file.js";` and `export` before a declaration,
//! each at the start of a line.

use std::fmt::Write;

macro_rules! modules {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!($name))),*] };
}

const MODULES: &[(&str, &str)] = modules![
    "aim.js",
    "annotate.js",
    "changes.js",
    "channel.js",
    "choices.js",
    "clickable.js",
    "dom.js",
    "editors.js",
    "fields.js",
    "hints.js",
    "inspect.js",
    "listeners.js",
    "listens.js",
    "locate.js",
    "login.js",
    "model.js",
    "motion.js",
    "mutations.js",
    "names.js",
    "native.js",
    "node.js",
    "obstacle.js",
    "overlay.js",
    "page-world-hooks.js",
    "page-world-timers.js",
    "page-world.js",
    "press.js",
    "read.js",
    "refs.js",
    "roles.js",
    "scroll.js",
    "search.js",
    "secrets.js",
    "snapshot.js",
    "states.js",
    "text.js",
    "tidy.js",
    "tree.js",
    "veil.js",
    "visibility.js",
    "vitals.js",
];

/// An expression for the function `start` of a module.
pub fn entry(name: &str) -> String {
    let mut program = String::from("(() => {\n\"use strict\";\nconst modules = {};\n");
    add(name, &mut Vec::new(), &mut program);
    let _ = write!(program, "return modules[{name:?}].start;\n}})()");
    program
}

/// Adds a module after those that it imports.
fn add<'a>(name: &'a str, added: &mut Vec<&'a str>, program: &mut String) {
    if added.contains(&name) {
        return;
    }
    added.push(name);
    let (_, source) = MODULES
        .iter()
        .find(|(known, _)| *known == name)
        .expect("every script is listed");
    let mut body = String::new();
    let mut exports = Vec::new();
    for line in source.lines() {
        let mut line = line;
        if let Some(names) = line.strip_prefix("import ") {
            body.push_str("const ");
            line = names;
        } else if let Some(declaration) = line.strip_prefix("export ") {
            exports.push(declared_name(declaration));
            line = declaration;
        }
        let import = line
            .strip_suffix("\";")
            .and_then(|line| line.split_once("} from \"./"));
        let _ = match import {
            Some((names, module)) => {
                add(module, added, program);
                writeln!(body, "{names}}} = modules[{module:?}];")
            }
            None => writeln!(body, "{line}"),
        };
    }
    let exports = exports.join(", ");
    let _ = writeln!(
        program,
        "modules[{name:?}] = (() => {{\n{body}return {{ {exports} }};\n}})();"
    );
}

fn declared_name(declaration: &str) -> &str {
    let mut words = declaration.split(|c: char| !c.is_alphanumeric() && c != '_');
    let is_keyword = |word: &str| matches!(word, "" | "async" | "function" | "const" | "class");
    words.find(|word| !is_keyword(word)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_module_is_defined_before_it_is_used() {
        let program = entry("model.js");
        let uses: Vec<_> = program.match_indices("= modules[").collect();
        assert!(uses.len() > 50);
        for (at, used) in uses {
            let name = program[at + used.len()..].split(']').next().unwrap();
            let defined = program.find(&format!("modules[{name}] = (")).unwrap();
            let ends = defined + program[defined..].find("\n})();").unwrap();
            assert!(ends < at, "{name} is part of a circle of imports");
        }
    }
}
