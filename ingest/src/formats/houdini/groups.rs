//! Groups, as a byte for each element.

use super::budget::Budget;
use super::fault::{Checked, malformed};
use super::node::Node;
use super::pages::wrong_count;
use crate::bytes::Bytes;

/// 1 for members and 0 for others. An ordered group loses its order.
pub(super) fn read_members(selection: Node, count: usize, budget: &mut Budget) -> Checked<Bytes> {
    budget.spend(count, 1)?;
    let mut members = Bytes::zeroed(count);
    let (ordered, unordered) = (selection.get("ordered"), selection.get("unordered"));
    let runs = unordered.get("boolRLE");
    if unordered.is_null() {
        // The numbers come bare, or after the name of their type.
        let ordered = if ordered.item(0).text().is_some() { ordered.item(1) } else { ordered };
        for element in ordered.indices("ordered")? {
            match members.get_mut(element as usize) {
                Some(member) => *member = 1,
                None => {
                    return malformed(format!("it has element {element}, but there are {count}"));
                }
            }
        }
    } else if runs.is_null() {
        let flags = unordered.get("i8").numbers("i8")?;
        if flags.len() != count {
            return wrong_count(flags.len(), count);
        }
        members.iter_mut().zip(flags.iter()).for_each(|(to, flag)| *to = u8::from(flag != 0.0));
    } else {
        let mut end = 0;
        for at in (0..runs.len()).step_by(2) {
            let start = end;
            end += runs.item(at).count("boolRLE")?;
            let Some(run) = members.get_mut(start..end) else { break };
            run.fill(u8::from(runs.item(at + 1).is_true()));
        }
        if end != count {
            return wrong_count(end, count);
        }
    }
    Ok(members)
}
