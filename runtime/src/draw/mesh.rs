//! The triangles that are copied to each point.

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use usva_ingest::{Class, Frame, Pack};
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

/// A triangle's corner, as an element of each class.
#[derive(Clone, Copy)]
struct Corner {
    vertex: usize,
    point: usize,
    primitive: usize,
}

impl Mesh {
    /// The first frame's triangles with their `N`, `uv` and `Cd`. Without `N`, it is computed.
    pub fn from_pack(pack: &Pack) -> Result<Self, usva_ingest::Error> {
        pack.verify()?;
        let Some(frame) = pack.frame(0) else { return Ok(Self::default()) };
        let [normal, uv, color] = ["N", "uv", "Cd"].map(|name| reader(frame, name));
        let corners = corners(frame);
        let computed = computed_normals(frame.positions(), &corners);
        Ok(Self::welded(corners.iter().zip(computed).map(|(&corner, computed)| {
            let [u, v, _] = uv(corner).unwrap_or_default().to_array();
            StoredVertex {
                position: frame.positions()[corner.point].into(),
                u,
                normal: normal(corner).unwrap_or(computed).normalize_or_zero(),
                v,
                color: color(corner).unwrap_or(Vec3::ONE),
                point: corner.point as u32,
            }
        })))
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

fn corners(frame: Frame) -> Vec<Corner> {
    let (mut curves, mut corners) = (frame.curves().peekable(), Vec::new());
    let (mut vertex, mut primitive) = (0, 0);
    for triangle in frame.triangles() {
        while let Some(curve) = curves.next_if(|curve| curve.primitive == primitive) {
            (vertex, primitive) = (vertex + curve.points.len(), primitive + 1);
        }
        for point in triangle {
            corners.push(Corner { vertex, point: point as usize, primitive });
            vertex += 1;
        }
        primitive += 1;
    }
    corners
}

/// As Houdini shades a mesh with no normals: smooth, except across edges sharper than 60 degrees.
fn computed_normals(positions: &[[f32; 3]], corners: &[Corner]) -> Vec<Vec3> {
    /// Keeps the hub of a huge fan from taking quadratic time.
    const MOST_FACES: usize = 64;
    let (mut own, mut around) = (Vec::new(), vec![Vec::new(); positions.len()]);
    for triangle in corners.chunks_exact(3) {
        for (first, corner) in triangle.iter().enumerate() {
            let [a, b, c] =
                [0, 1, 2].map(|turn| Vec3::from(positions[triangle[(first + turn) % 3].point]));
            let face = (b - a).cross(c - a).normalize_or_zero();
            own.push(face);
            if face != Vec3::ZERO && around[corner.point].len() < MOST_FACES {
                around[corner.point].push((face, (b - a).angle_between(c - a)));
            }
        }
    }
    let smoothed = |(corner, own): (&Corner, Vec3)| {
        let alike = around[corner.point].iter().filter(|(face, _)| face.dot(own) > 0.5);
        alike.map(|(face, angle)| face * angle).sum()
    };
    corners.iter().zip(own).map(smoothed).collect()
}

/// Reads an attribute from the finest class that has it.
fn reader<'a>(frame: Frame<'a>, name: &str) -> impl Fn(Corner) -> Option<Vec3> + use<'a> {
    let classes = [Class::Vertex, Class::Point, Class::Primitive, Class::Detail];
    let found = classes.into_iter().find_map(|class| {
        let attribute = frame.attribute(class, name)?;
        let is_usable = !attribute.is_array() && (2..=4).contains(&attribute.width());
        is_usable.then(|| (class, attribute.width(), attribute.to_f32(0..frame.count(class))))
    });
    move |corner| {
        let (class, width, values) = found.as_ref()?;
        let element = match class {
            Class::Vertex => corner.vertex,
            Class::Point => corner.point,
            Class::Primitive => corner.primitive,
            _ => 0,
        };
        let mut tuple = Vec4::ZERO;
        tuple.as_mut()[..*width].copy_from_slice(values.get(element * width..)?.get(..*width)?);
        tuple.is_finite().then_some(tuple.truncate())
    }
}
