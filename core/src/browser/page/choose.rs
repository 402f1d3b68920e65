//! Chooses among what a page offers: one element of those that match, and the options of a list.

use super::facts::{Fit, Group, List, ListOption};

/// The matches of the best rank: visible beats hidden, exact beats partial, and a control beats prose.
pub fn best(groups: Vec<Group>, only_exact: bool) -> Option<Group> {
    let mut groups: Vec<_> = groups
        .into_iter()
        .filter(|group| !only_exact || group.rank.fit != Fit::Partial)
        .collect();
    let rank = groups.iter().map(|group| group.rank).max()?;
    groups.retain(|group| group.rank == rank);
    // Each frame gives groups of its own.
    groups.into_iter().reduce(|mut all, mut group| {
        all.count += group.count;
        all.listed.append(&mut group.listed);
        all
    })
}

/// The indexes of the options that fit `wanted` best. A label, which is what a snapshot shows, beats a value.
pub fn options(list: &List, wanted: &str) -> Vec<usize> {
    let label = wanted.split_whitespace().collect::<Vec<_>>().join(" ");
    let tests: [&dyn Fn(&ListOption) -> bool; 3] = [
        &|option| option.label == label,
        &|option| option.value == wanted,
        &|option| option.label.to_lowercase() == label.to_lowercase(),
    ];
    let passing = |test: &dyn Fn(&ListOption) -> bool| -> Vec<usize> {
        let indexes = 0..list.options.len();
        indexes.filter(|&at| test(&list.options[at])).collect()
    };
    let mut found = tests
        .into_iter()
        .map(passing)
        .find(|found| !found.is_empty())
        .unwrap_or_default();
    found.retain(|&at| !list.options[at].disabled);
    // A list may offer one option twice, as it does with the most used at the top.
    found.dedup_by_key(|at| &list.options[*at].value);
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::browser::page::facts::{Rank, Visibility};

    fn group(visibility: Visibility, fit: Fit, control: bool, count: usize) -> Group {
        let rank = Rank {
            visibility,
            fit,
            control,
        };
        Group {
            rank,
            count,
            listed: Vec::new(),
        }
    }

    #[test]
    fn visible_then_exact_then_control() {
        let hidden_exact = group(Visibility::Hidden, Fit::Exact, true, 1);
        let partial_control = group(Visibility::Visible, Fit::Partial, true, 2);
        let exact_prose = group(Visibility::Visible, Fit::Exact, false, 3);
        let exact_control = group(Visibility::Visible, Fit::Exact, true, 4);
        let groups = [hidden_exact, partial_control, exact_prose, exact_control];
        for count in 1..=4 {
            assert_eq!(best(groups[..count].to_vec(), false).unwrap().count, count);
        }
        assert_eq!(best(groups[..2].to_vec(), true).unwrap().count, 1);
        let in_two_frames = vec![groups[3].clone(), groups[3].clone()];
        assert_eq!(best(in_two_frames, false).unwrap().count, 8);
    }

    #[test]
    fn a_label_beats_a_value() {
        let option = |(label, value): (&str, &str)| ListOption {
            label: label.to_owned(),
            value: value.to_owned(),
            selected: false,
            disabled: value == "off",
        };
        let pairs = [
            ("1", "0"),
            ("2", "1"),
            ("3", "2"),
            ("Oslo", "no"),
            ("Oslo", "no"),
            ("0", "off"),
        ];
        let list = List {
            multiple: false,
            options: pairs.map(option).into(),
        };
        assert_eq!(options(&list, "2"), [1]);
        assert_eq!(options(&list, "no"), [3]);
        assert_eq!(options(&list, " OSLO "), [3]);
        assert_eq!(options(&list, "0"), [0_usize; 0]);
    }
}
