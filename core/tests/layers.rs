//! Core's modules use only the layers below them, and the parts of a layer do not import each other in a circle.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeSet;
use std::path::Path;

/// From the top down. `lib.rs` describes them.
const LAYERS: [&[&str]; 6] = [
    &["standalone", "events", "capabilities"],
    &["browser", "compress", "desktop"],
    &["tools"],
    &["policy"],
    &["state"],
    &["os"],
];
/// The layer whose modules may use each other.
const TOP: usize = 0;

type Module = Vec<String>;
/// Two modules of one folder, of which the first uses the second.
type Import = (Module, Module);

#[test]
fn a_layer_uses_only_those_below_it() {
    let layer = |module: &Module| {
        let found = LAYERS.iter().position(|it| it.contains(&&*module[0]));
        found.unwrap_or_else(|| panic!("{module:?} is in no layer"))
    };
    let mut imports = imports_of_core();
    imports.retain(|(user, _)| user.len() == 1);
    assert!(imports.contains(&(module("desktop"), module("os"))));
    imports.retain(|(user, target)| layer(target) <= layer(user) && layer(user) != TOP);
    assert_eq!(imports, BTreeSet::new());
}

#[test]
fn no_layers_or_parts_of_one_import_each_other_in_a_circle() {
    let imports = imports_of_core();
    assert_eq!(circles(&imports), BTreeSet::new());
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    let modules = ["a", "a::x", "b", "c", "d"].map(module).into();
    let imports = [
        ("a::x", "use super::super::{b::{One, Two}, d};"),
        ("b", "fn f() { crate::c::g() } // crate::a"),
        ("c", "use crate::a::x::Thing;"),
    ];
    let imports = imports
        .iter()
        .flat_map(|(user, source)| imports_of(&module(user), source, &modules));
    let expected = [("a", "b"), ("b", "c"), ("c", "a")].map(|it| (module(it.0), module(it.1)));
    assert_eq!(circles(&imports.collect()), expected.into());
}

fn module(path: &str) -> Module {
    path.split("::").map(str::to_owned).collect()
}

/// What is left when every import that leads nowhere, or comes from nowhere, has been taken away.
fn circles(imports: &BTreeSet<Import>) -> BTreeSet<Import> {
    let is_inner = |(user, target): &&Import| {
        imports.iter().any(|it| it.0 == *target) && imports.iter().any(|it| it.1 == *user)
    };
    let inner: BTreeSet<_> = imports.iter().filter(is_inner).cloned().collect();
    if inner == *imports {
        inner
    } else {
        circles(&inner)
    }
}

fn imports_of_core() -> BTreeSet<Import> {
    let sources = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[]);
    let modules = sources.iter().map(|(module, _)| module.clone()).collect();
    sources
        .iter()
        .flat_map(|(user, source)| imports_of(user, source, &modules))
        .collect()
}

/// Each module under a folder, with its source short of its tests.
fn sources(folder: &Path, parent: &[String]) -> Vec<(Module, String)> {
    let mut found = Vec::new();
    for path in aus_core::os::files::entries(folder) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let mut module = parent.to_vec();
        module.extend((!["mod", "lib"].contains(&name)).then(|| name.to_owned()));
        if path.is_dir() {
            found.extend(sources(&path, &module));
        } else if name != "tests" && path.extension().is_some_and(|it| it == "rs") {
            let source = std::fs::read_to_string(&path).unwrap();
            let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
            found.push((module, code.to_owned()));
        }
    }
    found
}

/// An import counts between the two modules at which the user's path and the target part.
fn imports_of(user: &Module, source: &str, modules: &BTreeSet<Module>) -> Vec<Import> {
    let import = |path: Module| {
        let mut target = match path[0].as_str() {
            "crate" => Vec::new(),
            "super" => user.clone(),
            _ => return None,
        };
        for name in path.into_iter().filter(|name| name != "crate") {
            if name == "super" {
                target.pop();
            } else {
                target.push(name);
            }
        }
        let fork = user.iter().zip(&target).position(|(a, b)| a != b)?;
        let import = (user[..=fork].to_vec(), target[..=fork].to_vec());
        modules.contains(&import.1).then_some(import)
    };
    paths(source).into_iter().filter_map(import).collect()
}

/// Every path in the source, with each group such as `a::{b, c}` written out.
fn paths(source: &str) -> Vec<Module> {
    let code = source.lines().filter_map(|line| line.split("//").next());
    let code = code.collect::<Vec<_>>().join("\n");
    let mut prefixes = vec![String::new()];
    let mut paths = Vec::new();
    let ends_path = |c: char| !(c.is_alphanumeric() || c == '_' || c == ':');
    for piece in code.split_inclusive(ends_path) {
        let word = piece.trim_end_matches(ends_path);
        let path = format!("{}{word}", prefixes.last().unwrap());
        if piece.ends_with("::{") {
            prefixes.push(path);
        } else {
            paths.extend(path.contains("::").then(|| module(&path)));
            if piece.ends_with('}') && prefixes.len() > 1 {
                prefixes.pop();
            }
        }
    }
    paths
}
