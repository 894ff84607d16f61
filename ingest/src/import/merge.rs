//! Joining drafts into a pack's columns, in Usva's space.

use bytemuck::cast_slice;

use super::builder::ColumnBuilder;
use super::sink::NO_POINTS;
use super::store::{Spill, Store};
use super::{Draft, ImportOptions, colour, filter, frames, placement, skin, warnings};
use crate::bytes::Bytes;
use crate::error::quote;
use crate::geometry::{CURVE, CURVE_NEXT, CURVE_PREVIOUS};
use crate::numbers::{Storage, decode};
use crate::pack::{Column, Facts, Source};
use crate::schema::{Class, Counts, Encoding, Meaning, Role, Schema, Structure};
use crate::survey::Bounds;
use crate::{Result, Transform};

/// One column of the pack, and each draft's share of it.
struct Joined {
    schema: Schema,
    shares: Vec<Option<ColumnBuilder>>,
}

/// The drafts' elements follow each other: frame by frame if they have frames, or else within one.
pub(super) fn merge(
    mut drafts: Vec<Draft>,
    options: &ImportOptions,
    spill: Option<&Spill>,
    progress: &mut dyn FnMut(f64),
) -> Result<(Facts, Vec<Column<Store>>)> {
    colour::reconcile(&mut drafts, spill)?;
    let transforms = placement::choose(&mut drafts, options);
    let has_frames = drafts.iter().any(|draft| !draft.frames.is_empty());
    if has_frames && drafts.iter().any(|draft| draft.points() > 0) {
        drafts.iter_mut().for_each(|draft| draft.warnings.retain(|warning| warning != NO_POINTS));
    }
    let mut facts = describe_source(&mut drafts, &transforms);
    drop_empty_columns(&mut drafts);
    skin::match_slots(&mut drafts, spill)?;
    if has_frames {
        frames::link(&mut drafts, spill, &mut facts)?;
        skin::share_bones(&mut drafts, spill)?;
    }
    filter::apply(&mut drafts, &transforms, options, spill, &mut facts.warnings)?;
    frames::add_columns(&mut drafts)?;
    facts.counts = drafts.iter().map(|draft| draft.counts).fold(Counts::default(), add);
    if !has_frames && facts.counts.iter().any(|&count| u32::try_from(count).is_err()) {
        return Err(frames::too_many_elements());
    }

    skin::keep_rig(&mut drafts, &mut facts);

    let has_curves = drafts.iter().any(|draft| draft.curves > 0);
    let joined = join(&mut drafts, &mut facts.warnings);
    let total = joined.len();
    let mut columns = Vec::new();
    for Joined { schema, shares } in joined {
        let is_link = has_curves && is_curve_link(&schema);
        let filler = if is_link { -1.0 } else { filler(&schema, &shares, &transforms)? };
        let mut column = ColumnBuilder::new(schema.clone(), spill);
        let (mut before, mut curves_before) = (Counts::default(), 0);
        let mut padded = 0;
        for ((share, draft), transform) in shares.into_iter().zip(&drafts).zip(&transforms) {
            let count = draft.counts[schema.class as usize];
            if let Some(share) = share {
                // Each frame counts from its own first point and curve, and bones are already shared.
                let shift =
                    if has_frames { 0 } else { shift(&schema, is_link, &before, curves_before) };
                let convert = conversion(share.schema.clone(), &schema, *transform, shift);
                column.append_column(share, convert)?;
            } else {
                column.pad(count, filler)?;
                padded += count;
            }
            before = add(before, draft.counts);
            curves_before += draft.curves;
        }
        if padded > 0 && schema.role == Role::Attribute && !is_link {
            facts.warnings.push(format!(
                "some inputs lack the {} attribute {}; elements that get a default: {padded}",
                schema.class,
                quote(&schema.name)
            ));
        }
        columns.push(column.finish()?);
        progress(columns.len() as f64 / total as f64);
    }
    Ok((facts, columns))
}

fn add(a: Counts, b: Counts) -> Counts {
    std::array::from_fn(|class| a[class] + b[class])
}

/// The facts that are known before any point is left out.
fn describe_source(drafts: &mut [Draft], transforms: &[Transform]) -> Facts {
    let mut facts = Facts { transform: transforms[0], ..Facts::default() };
    for (draft, transform) in drafts.iter_mut().zip(transforms) {
        let mut warn = |warning: &str| draft.warnings.push(warning.to_owned());
        let is_like_first = *transform == facts.transform;
        if !is_like_first {
            warn("its axes or units differ from the first input's, which bounds and exports use");
        }
        let source = draft.source.clone().unwrap_or(Source {
            points: draft.counts[Class::Point as usize],
            curves: draft.curves,
            bounds: draft.survey.bounds,
        });
        let corners = source.bounds.iter().flat_map(|bounds| [bounds.min, bounds.max]);
        if corners.clone().flat_map(|c| transform.to_usva(c)).any(|v| !(v as f32).is_finite()) {
            warn("some positions are too large for 32-bit floats, and become infinite");
        }
        for corner in corners {
            let converted = facts.transform.to_source(transform.to_usva(corner));
            Bounds::include(
                &mut facts.source.bounds,
                if is_like_first { corner } else { converted },
            );
        }
        facts.source.points += source.points;
        facts.source.curves += source.curves;
    }
    Facts { warnings: warnings::gather(drafts), ..facts }
}

/// A column without values cannot show its type, so it gives way to the columns of other drafts.
fn drop_empty_columns(drafts: &mut [Draft]) {
    let totals = drafts.iter().map(|draft| draft.counts).fold(Counts::default(), add);
    for Draft { columns, counts, .. } in drafts {
        columns.retain(|c| {
            counts[c.schema.class as usize] > 0 || totals[c.schema.class as usize] == 0
        });
    }
}

/// Takes the drafts' columns and matches them by name.
fn join(drafts: &mut [Draft], warnings: &mut Vec<String>) -> Vec<Joined> {
    let mut joined: Vec<Joined> = Vec::new();
    let draft_count = drafts.len();
    for (number, draft) in drafts.iter_mut().enumerate() {
        for column in draft.columns.drain(..) {
            let mut schema = column.schema.clone();
            if schema.meaning != Meaning::None {
                schema.storage = Storage::F32;
            }
            let mut suffix = 1;
            let at = loop {
                let is_namesake = |j: &Joined| j.schema.is(schema.class, schema.role, &schema.name);
                let Some(at) = joined.iter().position(is_namesake) else {
                    let shares = (0..draft_count).map(|_| None).collect();
                    joined.push(Joined { schema: schema.clone(), shares });
                    break joined.len() - 1;
                };
                let is_free = joined[at].shares[number].is_none();
                if let Some(common) = common_schema(&joined[at].schema, &schema).filter(|_| is_free)
                {
                    joined[at].schema = common;
                    break at;
                }
                suffix += 1;
                schema.name = format!("{}_{suffix}", column.schema.name);
            };
            if suffix > 1 && joined[at].shares.iter().all(Option::is_none) {
                warnings.push(format!(
                    "input {}: {} has another type in an earlier input, so here it is kept as {}",
                    number + 1,
                    quote(&column.schema.name),
                    quote(&schema.name)
                ));
            }
            joined[at].shares[number] = Some(column);
        }
    }
    joined.sort_by_key(|each| (each.schema.class, !each.schema.is_position()));
    joined
}

fn common_schema(a: &Schema, b: &Schema) -> Option<Schema> {
    let shape = |s: &Schema| (s.width, s.array, s.meaning, s.encoding == Encoding::String);
    let (storage, encoding) = match (a.encoding, b.encoding) {
        (Encoding::Plain, Encoding::Plain) => (a.storage.common(b.storage), Encoding::Plain),
        _ if (a.storage, a.encoding) == (b.storage, b.encoding) => (a.storage, a.encoding),
        _ => (Storage::F32, Encoding::Plain),
    };
    (shape(a) == shape(b)).then(|| Schema { storage, encoding, ..a.clone() })
}

/// Whether the column numbers a point's curve or its neighbours.
fn is_curve_link(schema: &Schema) -> bool {
    [CURVE, CURVE_PREVIOUS, CURVE_NEXT]
        .iter()
        .any(|name| schema.is(Class::Point, Role::Attribute, name))
}

/// What a column of indices gains from the elements and curves that come before its draft's.
fn shift(schema: &Schema, is_link: bool, before: &Counts, curves_before: usize) -> usize {
    if is_link && schema.name == CURVE {
        curves_before
    } else if is_link || Structure::VertexPoint.describes(schema) {
        before[Class::Point as usize]
    } else if Structure::PointBones.describes(schema) {
        before[Class::Bone as usize]
    } else {
        0
    }
}

type Convert = Box<dyn Fn(&[u8]) -> Bytes>;

/// What turns a draft's numbers into the pack's, or `None` if they stay bit for bit.
fn conversion(from: Schema, to: &Schema, transform: Transform, shift: usize) -> Option<Convert> {
    let target = to.storage;
    let narrow = move |values: &[f64]| Storage::F64.convert(cast_slice(values), target);
    if shift > 0 {
        Some(Box::new(move |piece| {
            let mut indices = from.storage.to_f64(piece);
            indices.iter_mut().filter(|index| **index >= 0.0).for_each(|i| *i += shift as f64);
            narrow(&indices)
        }))
    } else if transform.changes(from.meaning) {
        Some(Box::new(move |piece| {
            let mut values = from.storage.to_f64(piece);
            transform.apply(from.meaning, &mut values);
            narrow(&values)
        }))
    } else if from.encoding != to.encoding {
        Some(Box::new(move |piece| Bytes::copy_of(&decode(&from, piece))))
    } else if from.storage != target {
        Some(Box::new(move |piece| from.storage.convert(piece, target)))
    } else {
        None
    }
}

/// The stored number for elements whose input lacks the column. It leaves their points visible.
fn filler(
    schema: &Schema,
    shares: &[Option<ColumnBuilder>],
    transforms: &[Transform],
) -> Result<f64> {
    if schema.encoding == Encoding::String || Structure::PointBones.describes(schema) {
        return Ok(-1.0);
    }
    if schema.role != Role::Attribute || shares.iter().all(Option::is_some) {
        return Ok(0.0);
    }
    Ok(match schema.name.as_str() {
        "Cd" | "Alpha" if schema.encoding != Encoding::Plain => schema.storage.full_scale(),
        "Cd" | "Alpha" | "density" => 1.0,
        "id" => -1.0,
        "pscale" => mean(shares, transforms)?,
        _ => 0.0,
    })
}

/// Of the finite values, in Usva's space.
fn mean(shares: &[Option<ColumnBuilder>], transforms: &[Transform]) -> Result<f64> {
    let (mut sum, mut count) = (0.0, 0.0_f64);
    for (share, transform) in shares.iter().zip(transforms) {
        let Some(ColumnBuilder { schema, values, .. }) = share else { continue };
        values.read(schema.tuple_size(), |piece| {
            let mut values = schema.storage.to_f64(piece);
            transform.apply(schema.meaning, &mut values);
            for value in values.into_iter().filter(|value| value.is_finite()) {
                sum += value;
                count += 1.0;
            }
            Ok(())
        })?;
    }
    Ok(sum / count.max(1.0))
}
