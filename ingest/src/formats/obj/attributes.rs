//! What OBJ attaches to points, vertices and primitives.

use super::statements::References;
use crate::Result;
use crate::bytes::Bytes;
use crate::import::{Batch, BatchColumn, Sink};
use crate::numbers::Storage;
use crate::schema::{Class, Encoding, Schema};

/// The `vt` or the `vn` statements, and which of them each vertex uses.
#[derive(Default)]
pub(super) struct VertexValues {
    pub values: Vec<[f32; 3]>,
    pub references: References,
    pub of_vertices: Vec<Option<u32>>,
}

impl VertexValues {
    pub(super) fn is_used(&self) -> bool {
        self.of_vertices.iter().any(Option::is_some)
    }

    pub(super) fn on_vertices(&self) -> Option<Vec<[f32; 3]>> {
        let value = |index: &Option<u32>| index.map_or([0.0; 3], |at| self.values[at as usize]);
        self.is_used().then(|| self.of_vertices.iter().map(value).collect())
    }

    /// `None` if the vertices of any point disagree.
    pub(super) fn on_points(&self, vertex_points: &[u32], count: usize) -> Option<Vec<[f32; 3]>> {
        if !self.is_used() {
            // Point clouds have no faces to name the values, and just list one for each point.
            return (count > 0 && self.values.len() == count).then(|| self.values.clone());
        }
        let mut found = vec![None; count];
        for (&point, index) in vertex_points.iter().zip(&self.of_vertices) {
            if let Some(value) = index.map(|at| self.values[at as usize])
                && *found[point as usize].get_or_insert(value) != value
            {
                return None;
            }
        }
        Some(found.into_iter().map(Option::unwrap_or_default).collect())
    }
}

/// Keeps the first `width` numbers of each value.
pub(super) fn column(class: Class, name: &str, width: usize, values: &[[f32; 3]]) -> BatchColumn {
    let mut bytes = Bytes::default();
    values.iter().for_each(|value| bytes.extend(&value[..width]));
    BatchColumn::new(Schema::attribute(class, name, Storage::F32, width), bytes)
}

/// Pushes `Cd` and `Alpha`, where any point has them. NaN marks the points that do not.
pub(super) fn push_colours(colours: &[[f32; 4]], sink: &mut Sink) -> Result<()> {
    let mut columns = Vec::new();
    for (name, part, encoding) in [("Cd", 0..3, Encoding::Srgb), ("Alpha", 3..4, Encoding::Unorm)] {
        let values = || colours.iter().flat_map(|colour| &colour[part.clone()]).copied();
        let Some(most) = values().filter(|value| !value.is_nan()).reduce(f32::max) else {
            continue;
        };
        let schema = |storage| Schema::attribute(Class::Point, name, storage, part.len());
        columns.push(if most <= 1.0 {
            // Blender and MeshLab write display colours from 0 to 1.
            let levels: Vec<u16> =
                values().map(|v| (v.min(1.0) * 65535.0).round() as u16).collect();
            BatchColumn::new(Schema { encoding, ..schema(Storage::U16) }, Bytes::copy_of(&levels))
        } else {
            sink.draft.unscaled_colours.push(schema(Storage::F32));
            let filled: Vec<f32> = values().map(|value| value.min(most)).collect();
            BatchColumn::new(schema(Storage::F32), Bytes::copy_of(&filled))
        });
    }
    sink.push(&Batch { class: Class::Point, count: colours.len(), columns })
}

/// The object, group and material names. Primitives under the same three share one row.
pub(super) struct Labels {
    columns: [BatchColumn; 3],
    current: [i32; 3],
    rows: Vec<[i32; 3]>,
}

#[derive(Clone, Copy)]
pub(super) enum Label {
    Object,
    Group,
    Material,
}

impl Default for Labels {
    fn default() -> Self {
        let columns = ["name", "group", "material"].map(|name| {
            let schema = Schema::attribute(Class::Primitive, name, Storage::I32, 1);
            BatchColumn::new(Schema { encoding: Encoding::String, ..schema }, Bytes::default())
        });
        Self { columns, current: [-1; 3], rows: Vec::new() }
    }
}

impl Labels {
    pub(super) fn set(&mut self, label: Label, text: &str) {
        let strings = &mut self.columns[label as usize].strings;
        self.current[label as usize] = if text.is_empty() { -1 } else { strings.index_of(text) };
    }

    /// The row of a primitive that starts now.
    pub(super) fn element(&mut self) -> u32 {
        if self.rows.last() != Some(&self.current) {
            self.rows.push(self.current);
        }
        self.rows.len() as u32 - 1
    }

    pub(super) fn into_columns(self) -> impl Iterator<Item = BatchColumn> {
        self.columns.into_iter().enumerate().filter_map(move |(at, column)| {
            let indices: Vec<i32> = self.rows.iter().map(|row| row[at]).collect();
            let is_used = indices.iter().any(|&index| index >= 0);
            is_used.then(|| BatchColumn { values: Bytes::copy_of(&indices), ..column })
        })
    }
}
