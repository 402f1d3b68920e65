//! What an action changed, as snapshot lines: the most important that fit, and a count of the rest.

use std::fmt::Write;

use super::lines;
use super::mask::Secrets;
use crate::browser::page::facts::{Change, ChangedNode, Changes};
use crate::browser::quote::{cut, quote};

/// The most bytes of lines.
const ROOM: usize = 1350;
const LONGEST_TEXT: usize = 200;
/// What has gone can no longer be used, so a few lines of it are enough.
const MOST_REMOVED: usize = 5;

pub struct Summary {
    pub lines: String,
    /// How many new or changed lines did not fit.
    pub left_out: usize,
    /// How many removed ones are not shown.
    pub more_removed: usize,
}

pub fn summary(changes: &Changes, secrets: &Secrets) -> Summary {
    let said = |text: &str| quote(&secrets.text(text), LONGEST_TEXT);
    let mut lines = String::new();
    for rejection in &changes.rejected {
        let field = lines::line(&rejection.field, secrets);
        let _ = writeln!(lines, "! {field} was refused: {}", said(&rejection.message));
    }
    for text in &changes.announcements {
        if lines.len() < ROOM / 2 {
            let _ = writeln!(lines, "! {}", said(text));
        }
    }

    let written: Vec<_> = changes
        .nodes
        .iter()
        .map(|it| short_line(it, secrets))
        .collect();
    let mut by_importance: Vec<_> = (0..written.len()).collect();
    by_importance.sort_by_key(|&at| importance(&changes.nodes[at]));
    let mut room = ROOM.saturating_sub(lines.len());
    let mut removed = 0;
    let mut shown = Vec::new();
    for at in by_importance {
        let is_removed = changes.nodes[at].change == Change::Removed;
        // The mark, some indentation and the line's end.
        let Some(left) = room.checked_sub(written[at].len() + 5) else {
            break;
        };
        if is_removed && removed == MOST_REMOVED {
            break;
        }
        room = left;
        removed += usize::from(is_removed);
        shown.push(at);
    }
    shown.sort_by_key(|&at| (!changes.nodes[at].urgent, at));

    // The depths and places of the shown lines that the next may be under.
    let mut above: Vec<(usize, usize)> = Vec::new();
    for &at in &shown {
        let ChangedNode { change, node, .. } = &changes.nodes[at];
        above.retain(|&(depth, outer)| is_under(&changes.nodes[outer..=at.max(outer)], depth));
        let _ = writeln!(
            lines,
            "{} {:indent$}{}",
            mark(*change),
            "",
            written[at],
            indent = above.len()
        );
        above.push((node.depth, at));
    }

    let all_removed = changes
        .nodes
        .iter()
        .filter(|it| it.change == Change::Removed)
        .count();
    let more_removed = all_removed - removed;
    let left_out = changes.nodes.len() - shown.len() - more_removed + changes.unlisted;
    Summary {
        lines,
        left_out,
        more_removed: more_removed + changes.unlisted_removed,
    }
}

/// Whether all that follows the first of `run`, which is at `depth`, is inside it.
fn is_under(run: &[ChangedNode], depth: usize) -> bool {
    let came_or_went_with_it =
        |it: &ChangedNode| it.change == run[0].change && it.change != Change::Changed;
    run.len() > 1
        && run[1..]
            .iter()
            .all(|it| it.node.depth > depth && came_or_went_with_it(it))
}

fn mark(change: Change) -> char {
    match change {
        Change::Added => '+',
        Change::Changed | Change::Moved => '~',
        Change::Removed => '-',
    }
}

/// The lowest comes first.
fn importance(
    ChangedNode {
        change,
        urgent,
        node,
    }: &ChangedNode,
) -> u8 {
    let is_unusable_option = node.role == "option" && node.element.is_none();
    match change {
        Change::Removed => 5,
        _ if is_unusable_option => 4,
        _ if *urgent => 0,
        Change::Changed => 1,
        Change::Added => 2,
        Change::Moved => 3,
    }
}

/// A line whose name and value are cut, after they have been masked, so that its ref stays.
fn short_line(changed: &ChangedNode, secrets: &Secrets) -> String {
    let most = if changed.change == Change::Removed {
        60
    } else {
        LONGEST_TEXT
    };
    let short = |text: &str| cut(&secrets.text(text), most);
    let mut node = changed.node.clone();
    node.name = short(&node.name);
    node.value = node.value.as_deref().map(short);
    node.cells = node.cells.map(|cells| vec![short(&cells.join(" | "))]);
    lines::line(&node, secrets)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::browser::page::Node;
    use crate::browser::seeded;

    fn changed(change: Change, urgent: bool, depth: usize, name: &str) -> ChangedNode {
        let node = Node {
            depth,
            role: "text".to_owned(),
            name: name.to_owned(),
            ..Node::default()
        };
        ChangedNode {
            change,
            urgent,
            node,
        }
    }

    #[test]
    fn what_is_urgent_comes_first_and_what_is_inside_is_indented() {
        let nodes = vec![
            changed(Change::Changed, false, 1, "count"),
            changed(Change::Added, false, 2, "list"),
            changed(Change::Added, false, 3, "item"),
            changed(Change::Added, true, 1, "failed"),
            changed(Change::Removed, false, 4, "empty"),
        ];
        let summary = summary(
            &Changes {
                nodes,
                ..Changes::default()
            },
            &Secrets::default(),
        );
        let expected = "+ \"failed\"\n~ \"count\"\n+ \"list\"\n+  \"item\"\n- \"empty\"\n";
        assert_eq!(summary.lines, expected);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 100, ..seeded() })]

        #[test]
        fn every_change_is_shown_or_counted_within_the_room(
            shape in proptest::collection::vec((0_usize..3, any::<bool>(), 0_usize..3, "[a-z ]{1,300}"), 0..80),
        ) {
            let kinds = [Change::Added, Change::Changed, Change::Removed];
            let nodes = shape.iter().map(|(kind, urgent, depth, name)| changed(kinds[*kind], *urgent, *depth, name));
            let summary = summary(&Changes { nodes: nodes.collect(), ..Changes::default() }, &Secrets::default());
            prop_assert!(summary.lines.len() <= ROOM);
            prop_assert_eq!(summary.lines.lines().count() + summary.left_out + summary.more_removed, shape.len());
        }
    }
}
