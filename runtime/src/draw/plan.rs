//! A drawing's fixed index buffer, and the plan by which shaders read it.

use usva_shaders::shared_struct;

use super::mesh::StoredVertex;
use crate::language::{Drawing, Form};

/// `draw/plan` has the same two figures.
pub(crate) const MAX_LEVELS: usize = 8;
const LEVEL_SHIFT: u32 = 21;
/// Over all of a drawing's levels.
pub(crate) const MAX_VERTICES: usize = 1 << LEVEL_SHIFT;
/// Instances of only a few vertices would leave most of a GPU idle.
const BATCH_VERTICES: u32 = 1024;

shared_struct! {
    pub(super) struct DetailLevel in "draw/plan" {
        first_index: u32,
        indices: u32,
        vertices: u32,
        first_vertex: u32,
        batch: u32,
        distance: f32,
        _padding: [u32; 2],
    }
}

shared_struct! {
    pub(super) struct DrawPlan in "draw/plan" {
        levels: [DetailLevel; MAX_LEVELS],
        pub level_count: u32,
        reach: f32,
        sorts_by_depth: u32,
        has_strands: u32,
    }
}

#[derive(Default)]
pub(super) struct Geometry {
    pub plan: DrawPlan,
    pub indices: Vec<u32>,
    /// Only meshes have any.
    pub vertices: Vec<StoredVertex>,
}

impl Geometry {
    pub fn of(drawing: &Drawing) -> Self {
        let mut geometry = Self::default();
        geometry.plan.sorts_by_depth = drawing.sorts_by_depth().into();
        geometry.plan.has_strands = drawing.has_strands().into();
        geometry.plan.reach = drawing.reach();
        match &drawing.form {
            Form::Meshes { levels, .. } => {
                for (distance, mesh) in levels {
                    geometry.add(*distance, mesh.vertices.len() as u32, &mesh.indices);
                    geometry.vertices.extend(&mesh.vertices);
                }
            }
            Form::Tubes { sides } => geometry.add(0.0, 4 * (sides + 1), &tube(*sides)),
            Form::Sprites | Form::Ribbons | Form::Lines => {
                geometry.add(0.0, 4, &[0, 1, 2, 2, 1, 3]);
            }
        }
        geometry
    }

    fn add(&mut self, distance: f32, vertices: u32, indices: &[u32]) {
        let (number, batch) = (self.plan.level_count, (BATCH_VERTICES / vertices.max(1)).max(1));
        self.plan.levels[number as usize] = DetailLevel {
            first_index: self.indices.len() as u32,
            indices: indices.len() as u32,
            vertices,
            first_vertex: self.vertices.len() as u32,
            batch,
            distance,
            _padding: [0; 2],
        };
        self.plan.level_count += 1;
        for element in 0..batch {
            let first = (number << LEVEL_SHIFT) + element * vertices;
            self.indices.extend(indices.iter().map(|index| first + index));
        }
    }
}

/// A wall between the inner rings, and a fan from each outer ring.
fn tube(sides: u32) -> Vec<u32> {
    let side = |around: u32| {
        let [tip, near, far, end] = [0, 1, 2, 3].map(|ring| ring * (sides + 1) + around);
        [tip, near, near + 1, near, far, near + 1, near + 1, far, far + 1, far, end, far + 1]
    };
    (0..sides).flat_map(side).collect()
}
