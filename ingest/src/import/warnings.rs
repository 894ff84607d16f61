//! Gathering the warnings of several inputs.

use std::collections::HashMap;

use super::Draft;

/// Inputs go by number, because a pack keeps no paths. A warning that many inputs give, perhaps
/// with other counts in it, is listed once.
pub(super) fn gather(drafts: &[Draft]) -> Vec<String> {
    if let [draft] = drafts {
        return draft.warnings.clone();
    }
    let mut firsts: Vec<(usize, &str, usize)> = Vec::new();
    let mut places = HashMap::new();
    for (number, draft) in (1..).zip(drafts) {
        for warning in &draft.warnings {
            let place = *places.entry(without_counts(warning)).or_insert(firsts.len());
            match firsts.get_mut(place) {
                Some((first, _, others)) if *first != number => *others += 1,
                _ => firsts.push((number, warning, 0)),
            }
        }
    }
    let describe = |(number, warning, others)| match others {
        0 => format!("input {number}: {warning}"),
        _ => format!("input {number} (and {others} more): {warning}"),
    };
    firsts.into_iter().map(describe).collect()
}

/// Digits between backticks are part of a name, and stay.
fn without_counts(warning: &str) -> String {
    let mut is_name = false;
    let stays = |&character: &char| {
        is_name ^= character == '`';
        is_name || !character.is_ascii_digit()
    };
    warning.chars().filter(stays).collect()
}
