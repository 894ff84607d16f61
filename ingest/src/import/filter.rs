//! Leaving points out: by class, then by spacing, then by count.
//!
//! It works on whole drafts, because an exact count and a grid in metres need all tiles to be known.

use super::builder::ColumnBuilder;
use super::mask::Mask;
use super::store::Spill;
use super::{Draft, ImportOptions, ids, thin};
use crate::schema::{Class, Encoding};
use crate::{Error, Result, Transform};

pub(super) fn apply(
    drafts: &mut [Draft],
    transforms: &[Transform],
    options: &ImportOptions,
    spill: Option<&Spill>,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let filters_classes = options.classes.is_some() || !options.drop_classes.is_empty();
    if !filters_classes && options.thin_count.is_none() && options.thin_spacing.is_none() {
        return Ok(());
    }
    if drafts.iter().any(|draft| draft.curves > 0) {
        return Err(Error::new(
            "curves cannot be thinned or filtered, because they would lose their points",
            "Resample them with a wider spacing instead",
        ));
    }
    let mut masks: Vec<Mask> = drafts.iter().map(|draft| Mask::full(draft.points())).collect();
    if filters_classes {
        for (number, (draft, mask)) in (1..).zip(drafts.iter().zip(&mut masks)) {
            let Some(column) = classification(draft) else {
                match (draft.points(), drafts.len()) {
                    (0, _) => continue,
                    (_, 1) => return Err(no_classification("the file")),
                    _ => return Err(no_classification(&format!("input {number}"))),
                }
            };
            keep_classes(column, options, mask)?;
        }
        if masks.iter().all(|mask| mask.count(0..mask.len()) == 0) {
            warnings.push("no points are left after filtering by classification".into());
        }
    }
    if let Some(spacing) = options.thin_spacing {
        thin::to_spacing(drafts, transforms, spacing, spill, &mut masks)?;
    }
    if let Some(count) = options.thin_count {
        let available = thin::to_count(drafts, count, &mut masks)?;
        if (1..count).contains(&available) {
            warnings
                .push(format!("there are only {available} points, fewer than the {count} to keep"));
        }
    }

    let triangles = drafts.iter().map(|draft| draft.counts[Class::Primitive as usize]).max();
    if let Some(triangles @ 1..) = triangles {
        warnings
            .push(format!("only points are thinned and filtered; triangles dropped: {triangles}"));
    }
    drafts.iter_mut().zip(&masks).try_for_each(|(draft, mask)| keep_points(draft, mask, spill))
}

fn classification(draft: &Draft) -> Option<&ColumnBuilder> {
    // The second is CloudCompare's name for it.
    ["classification", "scalar_classification"].into_iter().find_map(|name| {
        draft.columns.iter().find(|ColumnBuilder { schema, .. }| {
            let is_number = ids::is_point_scalar(schema) && schema.encoding == Encoding::Plain;
            is_number && schema.name.eq_ignore_ascii_case(name)
        })
    })
}

fn no_classification(input: &str) -> Error {
    Error::new(
        format!("{input} has no numeric point attribute `classification` to filter by"),
        "Leave the class filter out, or import a classified scan",
    )
}

fn keep_classes(column: &ColumnBuilder, options: &ImportOptions, mask: &mut Mask) -> Result<()> {
    let stays: [bool; 256] = std::array::from_fn(|class| {
        let is_listed = |classes: &Vec<u8>| classes.contains(&(class as u8));
        options.classes.as_ref().is_none_or(is_listed) && !is_listed(&options.drop_classes)
    });
    let (storage, mut point) = (column.schema.storage, 0);
    column.values.read(storage.size(), |piece| {
        for class in storage.to_f64(piece) {
            let is_class = f64::from(class as u8) == class;
            if !(if is_class { stays[class as usize] } else { options.classes.is_none() }) {
                mask.remove(point);
            }
            point += 1;
        }
        Ok(())
    })
}

fn keep_points(draft: &mut Draft, mask: &Mask, spill: Option<&Spill>) -> Result<()> {
    let mut end = 0;
    for frame in &mut draft.frames {
        let points = end..end + frame.points();
        end = points.end;
        frame.counts[Class::Point as usize] = mask.count(points);
    }
    for class in [Class::Vertex, Class::Primitive] {
        draft.columns.retain(|column| column.schema.class != class);
        draft.counts[class as usize] = 0;
        draft.frames.iter_mut().for_each(|frame| frame.counts[class as usize] = 0);
    }
    mask.apply(draft, Class::Point, spill)
}
