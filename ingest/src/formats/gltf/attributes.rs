//! From glTF's attributes to point columns with Houdini's names, in world space.

use std::collections::HashMap;

use glam::DQuat;

use super::accessor::Accessor;
use super::matrix::{Matrix, unit};
use crate::bytes::Bytes;
use crate::error::quote;
use crate::formats::names::{Field, map_fields};
use crate::import::BatchColumn;
use crate::numbers::Storage;
use crate::schema::{Class, Meaning, Schema};
use crate::{Error, Result};

/// Every point has every attribute, so a file with many different ones grows without proportion.
const MOST_ATTRIBUTES: usize = 256;
const RESERVED: &[&str] = &["P", "N", "Cd", "Alpha", "uv", "tangent"];

/// The points that one placement of one primitive adds.
pub(super) struct Points<'a> {
    /// The number of points before them.
    pub first: usize,
    pub elements: &'a [u32],
    /// One for all, or one for each.
    pub transforms: &'a [Matrix],
}

impl Points<'_> {
    fn each(&self) -> impl Iterator<Item = (u32, &Matrix)> {
        self.elements.iter().copied().zip(self.transforms.iter().cycle())
    }
}

/// The union of all primitives' attributes.
pub(super) struct Table {
    columns: Vec<BatchColumn>,
    /// The column of each of glTF's names, at each width.
    numbers: HashMap<(String, usize), usize>,
}

impl Table {
    pub(super) fn new() -> Self {
        // Doubles, because a node may move its points to map coordinates.
        let positions = BatchColumn::new(Schema::position(Storage::F64), Bytes::default());
        Self { columns: vec![positions], numbers: HashMap::from([(("POSITION".into(), 3), 0)]) }
    }

    pub(super) fn add(&mut self, name: &str, accessor: &Accessor, points: &Points) -> Result<()> {
        let (width, is_uv) = (accessor.width, name.starts_with("TEXCOORD_"));
        let is_tangent = name == "TANGENT" && width == 4;
        let storage = if is_uv || is_tangent { Storage::F32 } else { accessor.storage() };
        let column = self.column(name, storage, width, points.first)?;
        let Schema { storage, meaning, .. } = column.schema;
        for (element, transform) in points.each() {
            let mut values = accessor.get::<16>(element);
            let triple = [values[0], values[1], values[2]];
            let triple = match meaning {
                Meaning::Position => transform.point(triple),
                Meaning::Vector => transform.vector(triple),
                Meaning::Normal => transform.normal(triple),
                Meaning::Length => triple.map(|v| v * transform.determinant().abs().cbrt()),
                Meaning::None if is_tangent => {
                    values[3] *= transform.determinant().signum();
                    unit(transform.vector(triple))
                }
                // glTF counts down from the top of an image, and the other formats up.
                Meaning::None if is_uv => [triple[0], 1.0 - triple[1], triple[2]],
                _ => triple,
            };
            values[..3].copy_from_slice(&triple);
            if meaning == Meaning::Rotation {
                (transform.rotation() * DQuat::from_slice(&values)).write_to_slice(&mut values);
            }
            values[..width].iter().for_each(|&v| storage.write_float(v, &mut column.values));
        }
        Ok(())
    }

    /// `Cd` and `Alpha`: the points' colours times the material's, both of which are linear.
    pub(super) fn add_colours(
        &mut self,
        colours: Option<&Accessor>,
        factor: Option<[f64; 4]>,
        points: &Points,
    ) -> Result<()> {
        let has_colour = colours.is_some() || factor.is_some();
        let factor = factor.unwrap_or([1.0; 4]);
        let has_alpha = colours.is_some_and(|colours| colours.width == 4) || factor[3] != 1.0;
        for (name, part, is_given) in [("COLOR_0", 0..3, has_colour), ("COLOR_0", 3..4, has_alpha)]
        {
            if !is_given {
                continue;
            }
            let column = self.column(name, Storage::F32, part.len(), points.first)?;
            let colours = colours.filter(|colours| colours.width >= part.end);
            for &element in points.elements {
                let colour = colours.map_or([1.0; 4], |colours| colours.get(element));
                part.clone().for_each(|i| column.values.extend(&[(colour[i] * factor[i]) as f32]));
            }
        }
        Ok(())
    }

    /// The attribute's column, able to hold `storage` and filled up to `count` points.
    fn column(
        &mut self,
        name: &str,
        storage: Storage,
        width: usize,
        count: usize,
    ) -> Result<&mut BatchColumn> {
        let at = *self.numbers.entry((name.to_owned(), width)).or_insert(self.columns.len());
        if at == MOST_ATTRIBUTES {
            let cause = format!("{} is one of over {MOST_ATTRIBUTES} attributes", quote(name));
            return Err(Error::new(cause, "Export fewer attributes"));
        }
        if at == self.columns.len() {
            let mut name = houdini_name(name, width);
            while self.columns.iter().any(|column| column.schema.name == name) {
                name.push('_');
            }
            let mut schema = Schema::attribute(Class::Point, &name, storage, width);
            if schema.meaning != Meaning::None {
                schema.storage = storage.common(Storage::F32);
            }
            self.columns.push(BatchColumn::new(schema, Bytes::default()));
        }
        let column = &mut self.columns[at];
        let common = column.schema.storage.common(storage);
        if common != column.schema.storage {
            column.values = column.schema.storage.convert(&column.values, common);
            column.schema.storage = common;
        }
        pad(column, count);
        Ok(column)
    }

    pub(super) fn into_columns(mut self, count: usize) -> Vec<BatchColumn> {
        self.columns.iter_mut().for_each(|column| pad(column, count));
        self.columns
    }
}

/// Points that lack an attribute are white, opaque and of full density, or else zero.
fn pad(column: &mut BatchColumn, count: usize) {
    let Schema { storage, width, ref name, .. } = column.schema;
    let value = f64::from(["Cd", "Alpha", "density"].contains(&&**name));
    for _ in column.count() * width..count * width {
        storage.write_float(value, &mut column.values);
    }
}

fn houdini_name(name: &str, width: usize) -> String {
    let set = |prefix: &str| name.strip_prefix(prefix)?.parse::<u8>().ok().map(u32::from);
    match (name, set("TEXCOORD_"), set("COLOR_")) {
        ("NORMAL", ..) => "N".to_owned(),
        ("TANGENT", ..) => "tangent".to_owned(),
        ("COLOR_0", ..) => if width == 1 { "Alpha" } else { "Cd" }.to_owned(),
        (_, Some(0), _) => "uv".to_owned(),
        (_, Some(set), _) => format!("uv{}", set + 1),
        (_, _, Some(set)) => format!("Cd{}", set + 1),
        _ => custom_name(name, width),
    }
}

/// `_RADIUS` becomes `pscale`, as the column `radius` of a table would.
fn custom_name(name: &str, width: usize) -> String {
    let bare = name.strip_prefix('_').filter(|bare| !bare.is_empty()).unwrap_or(name);
    // Blender writes every name in capitals.
    let bare =
        if bare.contains(char::is_lowercase) { bare.to_owned() } else { bare.to_lowercase() };
    let title = |at| if width == 1 { bare.clone() } else { format!("{bare}:{at}") };
    let fields: Vec<Field> = (0..width).map(|at| Field::number(&title(at), Storage::F32)).collect();
    match &map_fields(Class::Point, &fields, RESERVED)[..] {
        [only] => only.schema.name.clone(),
        _ => name.to_owned(),
    }
}
