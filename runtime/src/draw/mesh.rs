//! The triangles that are copied to each point.

use std::collections::HashMap;

use glam::Vec3;
use usva_ingest::{Character, Corner, Pack, SkinVertex};
use usva_shaders::shared_struct;

shared_struct! {
    pub(crate) struct StoredVertex in "draw/mesh" {
        pub position: Vec3,
        pub u: f32,
        pub normal: Vec3,
        pub v: f32,
        pub color: Vec3,
        pub point: u32,
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Mesh {
    pub vertices: Vec<StoredVertex>,
    pub indices: Vec<u32>,
}

impl Mesh {
    /// The first frame's triangles.
    pub fn from_pack(pack: &Pack) -> Result<Self, usva_ingest::Error> {
        Ok(Self::welded(pack.corners()?.into_iter().map(|corner| {
            let Corner { position, normal, uv, color, point, .. } = corner;
            StoredVertex { position, u: uv.x, normal, v: uv.y, color, point }
        })))
    }

    /// Its rest pose, with its vertices in their order.
    pub fn from_character(model: &Character) -> Self {
        let vertices = model.vertices().iter().zip(model.points()).map(|(vertex, &point)| {
            let SkinVertex { position, normal, uv, color, .. } = *vertex;
            StoredVertex { position, u: uv.x, normal, v: uv.y, color, point }
        });
        Self { vertices: vertices.collect(), indices: model.triangles().as_flattened().to_vec() }
    }

    /// Three corners to a triangle. Equal ones become one vertex.
    pub fn welded(corners: impl IntoIterator<Item = StoredVertex>) -> Self {
        let (mut mesh, mut known) = (Self::default(), HashMap::<[u32; 12], u32>::new());
        for corner in corners {
            mesh.indices.push(*known.entry(bytemuck::cast(corner)).or_insert_with(|| {
                mesh.vertices.push(corner);
                mesh.vertices.len() as u32 - 1
            }));
        }
        mesh
    }

    /// How far it reaches from its origin.
    pub fn radius(&self) -> f32 {
        let distances = self.vertices.iter().map(|vertex| vertex.position.length());
        distances.filter(|distance| distance.is_finite()).fold(0.0, f32::max)
    }
}
