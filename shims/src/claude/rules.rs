//! The user's own allow rules, read from where Claude Code reads them, since it tells a hook nothing of them.
//! A rule that is missed here costs one question.

use std::path::{Path, PathBuf};

use aus_core::os::env;
use aus_core::os::process::Process;
use serde_json::Value;

use super::TOOL_PREFIX;

const MANAGED: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

/// Whether a rule of this Claude Code process allows one of our tools.
pub fn allow(claude: Process, tool: &str) -> bool {
    let managed = read(Path::new(MANAGED));
    let mut rules = allow_list(&managed);
    if managed["allowManagedPermissionRulesOnly"] != true {
        rules.extend(users_rules(&claude.arguments()));
    }
    rules.iter().any(|rule| covers(rule, tool))
}

fn users_rules(arguments: &[String]) -> Vec<String> {
    let project = env::path("CLAUDE_PROJECT_DIR");
    let in_project = |name: &str| Some(project.as_ref()?.join(name));
    let user = env::path("CLAUDE_CONFIG_DIR").or_else(|| Some(env::path("HOME")?.join(".claude")));
    let sources: [(&str, Option<PathBuf>); 3] = [
        ("user", user.map(|it| it.join("settings.json"))),
        ("project", in_project(".claude/settings.json")),
        ("local", in_project(".claude/settings.local.json")),
    ];
    let chosen = values(arguments, "--setting-sources").next();
    let is_chosen = |name| chosen.is_none_or(|list| words(list).any(|it| it == name));
    let stored = sources
        .into_iter()
        .filter(|(name, _)| is_chosen(*name))
        .filter_map(|(_, path)| Some(read(&path?)));
    let given = values(arguments, "--settings").next().and_then(|it| {
        if it.trim_start().starts_with('{') {
            Some(parse(it))
        } else {
            Some(read(&in_project(it)?))
        }
    });
    let flagged = values(arguments, "--allowedTools")
        .chain(values(arguments, "--allowed-tools"))
        .flat_map(words);
    stored
        .chain(given)
        .flat_map(|settings| allow_list(&settings))
        .chain(flagged.map(str::to_owned))
        .collect()
}

/// What follows each use of an option, up to the next option.
fn values<'a>(arguments: &'a [String], option: &'a str) -> impl Iterator<Item = &'a str> {
    let mut is_ours = false;
    let options = arguments.iter().take_while(|it| *it != "--");
    options.filter_map(move |argument| {
        if !argument.starts_with('-') {
            return is_ours.then_some(argument.as_str());
        }
        is_ours = argument == option;
        argument.strip_prefix(option)?.strip_prefix('=')
    })
}

/// Splits at commas and spaces, but not within a rule's brackets.
fn words(list: &str) -> impl Iterator<Item = &str> {
    let mut is_inside = false;
    list.split(move |c| {
        is_inside = c == '(' || (is_inside && c != ')');
        !is_inside && (c == ',' || c == ' ')
    })
}

fn read(path: &Path) -> Value {
    parse(&std::fs::read_to_string(path).unwrap_or_default())
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()
}

fn allow_list(settings: &Value) -> Vec<String> {
    let rules = settings["permissions"]["allow"].as_array().into_iter();
    rules
        .flatten()
        .filter_map(|rule| rule.as_str().map(str::to_owned))
        .collect()
}

/// A rule names the tool, its server, or the start of the tool's name within that server.
fn covers(rule: &str, tool: &str) -> bool {
    match rule.strip_suffix('*') {
        Some(start) => start.starts_with(TOOL_PREFIX) && tool.starts_with(start),
        None => rule == tool || TOOL_PREFIX.strip_suffix("__") == Some(rule),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_covers_its_tool_or_its_server_and_no_more() {
        for (rule, covered) in [
            ("mcp__plugin_aus_suite__agent_desktop_act", true),
            ("mcp__plugin_aus_suite", true),
            ("mcp__plugin_aus_suite__*", true),
            ("mcp__plugin_aus_suite__agent_desktop_*", true),
            ("mcp__plugin_aus_suite__agent_desktop", false),
            ("mcp__plugin_aus_suite__agent_browser*", false),
            ("mcp__*", false),
            ("*", false),
            ("", false),
        ] {
            let tool = "mcp__plugin_aus_suite__agent_desktop_act";
            assert_eq!(covers(rule, tool), covered, "{rule}");
        }
    }

    #[test]
    fn only_an_options_own_values_are_read() {
        let line = "claude|x|--allow|a,b|Bash(c d) e|--allowed|f|--allow=g|h|--|--allow|i";
        let arguments: Vec<_> = line.split('|').map(str::to_owned).collect();
        let found: Vec<_> = values(&arguments, "--allow").flat_map(words).collect();
        assert_eq!(found, ["a", "b", "Bash(c d)", "e", "g"]);
    }
}
