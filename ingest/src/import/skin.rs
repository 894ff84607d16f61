//! Making the skin bindings of several drafts fit one pack.

use std::collections::HashMap;

use bytemuck::cast_slice;

use super::Draft;
use super::mask::Mask;
use super::store::Spill;
use crate::Result;
use crate::bytes::Bytes;
use crate::pack::Facts;
use crate::schema::{Class, Structure};

/// Gives every point as many slots as the widest draft has.
pub(super) fn match_slots(drafts: &mut [Draft], spill: Option<&Spill>) -> Result<()> {
    let unused =
        [(Structure::PointBones, (-1_i32).to_le_bytes()), (Structure::PointWeights, [0; 4])];
    for (structure, unused) in unused {
        let columns = drafts.iter_mut().flat_map(|draft| &mut draft.columns);
        let columns: Vec<_> = columns.filter(|c| structure.describes(&c.schema)).collect();
        let slots = columns.iter().map(|column| column.schema.width).max().unwrap_or(0);
        for column in columns.into_iter().filter(|column| column.schema.width < slots) {
            let (size, padding) =
                (column.schema.tuple_size(), unused.repeat(slots - column.schema.width));
            column.rewrite(structure.schema(slots), spill, |piece| {
                let mut widened = Bytes::default();
                for tuple in piece.chunks_exact(size) {
                    widened.extend(tuple);
                    widened.extend(&padding);
                }
                widened
            })?;
        }
    }
    Ok(())
}

/// Leaves each bone only in the first frame that names it, and renumbers the points' bones to suit.
pub(super) fn share_bones(drafts: &mut [Draft], spill: Option<&Spill>) -> Result<()> {
    // Namesakes within a frame are told apart by their order.
    let mut shared: HashMap<(String, usize), i32> = HashMap::new();
    for draft in drafts {
        let (mut numbers, mut is_new) = (Vec::new(), Mask::default());
        let mut namesakes: HashMap<String, usize> = HashMap::new();
        for name in bone_names(draft)? {
            let rank = *namesakes.entry(name.clone()).and_modify(|rank| *rank += 1).or_default();
            let next = shared.len() as i32;
            let number = *shared.entry((name, rank)).or_insert(next);
            numbers.push(number);
            is_new.push(number == next);
        }
        is_new.apply(draft, Class::Bone, spill)?;
        let bones = draft.columns.iter_mut().find(|c| Structure::PointBones.describes(&c.schema));
        if let Some(column) = bones.filter(|_| !numbers.iter().copied().eq(0..numbers.len() as i32))
        {
            let renumber = |&bone: &i32| numbers.get(bone as usize).copied().unwrap_or(-1);
            column.rewrite(column.schema.clone(), spill, |piece| {
                Bytes::copy_of(&cast_slice(piece).iter().map(renumber).collect::<Vec<_>>())
            })?;
        }
    }
    Ok(())
}

/// A rig numbers the bones of its own input, so it survives only where they are all that there are.
pub(super) fn keep_rig(drafts: &mut [Draft], facts: &mut Facts) {
    let bones = facts.counts[Class::Bone as usize];
    facts.rig = drafts[0].rig.take_if(|rig| rig.bones.len() == bones);
    let rigs = drafts.iter().filter_map(|draft| draft.rig.as_ref());
    let lost: usize = rigs.map(|rig| rig.clips.len()).sum();
    if lost > 0 {
        facts.warnings.push(format!("animations are not kept where skins are joined: {lost}"));
    }
}

fn bone_names(draft: &Draft) -> Result<Vec<String>> {
    let count = draft.counts[Class::Bone as usize];
    let Some(column) = draft.columns.iter().find(|c| Structure::BoneName.describes(&c.schema))
    else {
        return Ok(vec![String::new(); count]);
    };
    let (strings, indices) = (column.strings.in_order(), column.values.cursor().take(4 * count)?);
    let name = |&index: &i32| strings.get(index as usize).copied().unwrap_or_default().to_owned();
    Ok(cast_slice(&indices).iter().map(name).collect())
}
