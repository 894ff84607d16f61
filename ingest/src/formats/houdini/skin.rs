//! Index-pair attributes, such as `boneCapture`: for each element, some objects and a value for each.

use bytemuck::{cast_slice, cast_slice_mut};

use super::attributes::{Attribute, index_strings};
use super::budget::Budget;
use super::fault::{Checked, malformed};
use super::node::Node;
use super::pages::{Extent, interleave, read_block};
use crate::bytes::Bytes;
use crate::import::BatchColumn;
use crate::numbers::Storage;
use crate::schema::{Class, MAX_WIDTH, Structure};

/// The skin's columns, or `None` if the attribute does not bind points to bones.
pub(super) fn read(
    attribute: &Attribute,
    budget: &mut Budget,
) -> Checked<Option<Vec<BatchColumn>>> {
    let Attribute { class, count, body, .. } = *attribute;
    let objects = body.get("objectsets").item(0);
    let property = |name| {
        let mut properties = objects.get("properties").items();
        properties.find(|each| each.get("name").text() == Some(name)).map(|each| each.get("value"))
    };
    let (Class::Point, "boneCapture", Some(paths), Some(data)) =
        (class, attribute.name, property("pCaptPath"), property("pCaptData"))
    else {
        return Ok(None);
    };
    let (slots, bone_count) = (body.count_of("entries")?, objects.count_of("entries")?);
    if slots == 0 || bone_count == 0 {
        return Ok(None);
    } else if slots > MAX_WIDTH || body.get("value").len() != slots {
        return malformed(format!("it does not have weights for the {slots} slots that it claims"));
    }
    let mut columns = bone_columns(paths.item(0), data, bone_count)?;

    let extent = Extent { count, width: slots, storage: Storage::I32 };
    let mut bones = read_block(body.get("index"), extent, budget)?;
    let (extent, mut weights) = (Extent { storage: Storage::F32, ..extent }, Bytes::default());
    for slot in body.get("value").items() {
        weights.extend(&read_block(slot, Extent { width: 1, ..extent }, budget)?);
    }
    let mut weights = interleave(&weights, extent);
    let pairs = cast_slice_mut::<u8, i32>(&mut bones).iter_mut();
    for (bone, weight) in pairs.zip(cast_slice_mut::<u8, f32>(&mut weights)) {
        if *bone < 0 {
            (*bone, *weight) = (-1, 0.0);
        } else if *bone as usize >= bone_count {
            return malformed(format!("a point uses bone {bone}, but there are {bone_count}"));
        }
    }
    columns.push(BatchColumn::new(Structure::PointBones.schema(slots), bones));
    columns.push(BatchColumn::new(Structure::PointWeights.schema(slots), weights));
    Ok(Some(columns))
}

fn bone_columns(names: Node, data: Node, count: usize) -> Checked<Vec<BatchColumn>> {
    let (numbers, _) = data.rows("pCaptData")?;
    if names.len() != count || data.len() < 16 || data.items().any(|row| row.len() != count) {
        return malformed(format!(
            "it does not have a name and a matrix for each of {count} bones"
        ));
    }
    let indices: Vec<i32> = (0..count as i32).collect();
    let mut name_column = BatchColumn::new(Structure::BoneName.schema(1), Bytes::copy_of(&indices));
    index_strings(&mut name_column, names)?;

    // Row-major for row vectors is the same order as column-major for column vectors.
    let components = numbers.to(Storage::F32);
    let components = cast_slice(&cast_slice::<u8, f32>(&components)[..16 * count]);
    let matrices = interleave(components, Extent { count, width: 16, storage: Storage::F32 });
    Ok(vec![name_column, BatchColumn::new(Structure::BoneInverseBind.schema(1), matrices)])
}
