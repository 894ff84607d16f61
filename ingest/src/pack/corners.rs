//! A frame's triangles, as a renderer wants them.

use glam::{Vec3, Vec4};

use super::{Attribute, Frame, Pack};
use crate::error::quote;
use crate::{Class, Error, Result};

/// One of a triangle's three corners.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Corner {
    /// The number of its point.
    pub point: u32,
    /// `P`.
    pub position: Vec3,
    /// `N`, or else one computed from the faces. It has a length of one, or is zero.
    pub normal: Vec3,
    /// `uv`, or zero.
    pub uv: glam::Vec2,
    /// `Cd`, or white.
    pub color: Vec3,
}

/// A corner, as an element of each class.
#[derive(Clone, Copy)]
struct Elements {
    vertex: usize,
    point: usize,
    primitive: usize,
}

impl Pack {
    /// Three for each of the first frame's triangles. It verifies the pack first.
    pub fn corners(&self) -> Result<Vec<Corner>> {
        self.verify()?;
        self.unfolded_corners(None)
    }

    /// Of a verified pack, with `uv` from another attribute if one is named.
    pub(crate) fn unfolded_corners(&self, unfolding: Option<&str>) -> Result<Vec<Corner>> {
        let frame = self.first_frame();
        if let Some(name) = unfolding {
            check_unfolding(frame, name)?;
        }
        let names = ["N", unfolding.unwrap_or("uv"), "Cd"];
        let [normal, uv, color] = names.map(|name| reader(frame, name));
        let elements = elements(frame);
        let computed = computed_normals(frame.positions(), &elements);
        let corners = elements.iter().zip(computed).map(|(&at, computed)| Corner {
            point: at.point as u32,
            position: frame.positions()[at.point].into(),
            normal: normal(at).unwrap_or(computed).normalize_or_zero(),
            uv: uv(at).unwrap_or_default().truncate(),
            color: color(at).unwrap_or(Vec3::ONE),
        });
        Ok(corners.collect())
    }
}

fn check_unfolding(frame: Frame, name: &str) -> Result<()> {
    let usable = || {
        let all = [Class::Vertex, Class::Point].into_iter().flat_map(|c| frame.attributes(c));
        all.filter(is_usable).map(|attribute| attribute.name())
    };
    if usable().any(|known| known == name) {
        return Ok(());
    }
    let known: Vec<String> = usable().map(quote).collect();
    Err(Error::new(
        format!("there is no attribute {} to unfold the mesh by", quote(name)),
        format!("Export it on vertices or points, or use one of {}", known.join(", ")),
    ))
}

fn is_usable(attribute: &Attribute) -> bool {
    !attribute.is_array() && (2..=4).contains(&attribute.width())
}

fn elements(frame: Frame) -> Vec<Elements> {
    let (mut curves, mut corners) = (frame.curves().peekable(), Vec::new());
    let (mut vertex, mut primitive) = (0, 0);
    for triangle in frame.triangles() {
        while let Some(curve) = curves.next_if(|curve| curve.primitive == primitive) {
            (vertex, primitive) = (vertex + curve.points.len(), primitive + 1);
        }
        for point in triangle {
            corners.push(Elements { vertex, point: point as usize, primitive });
            vertex += 1;
        }
        primitive += 1;
    }
    corners
}

/// As Houdini shades a mesh with no normals: smooth, except across edges sharper than 60 degrees.
fn computed_normals(positions: &[[f32; 3]], corners: &[Elements]) -> Vec<Vec3> {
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
    let smoothed = |(corner, own): (&Elements, Vec3)| {
        let alike = around[corner.point].iter().filter(|(face, _)| face.dot(own) > 0.5);
        alike.map(|(face, angle)| face * angle).sum()
    };
    corners.iter().zip(own).map(smoothed).collect()
}

/// Reads an attribute from the finest class that has it.
fn reader<'a>(frame: Frame<'a>, name: &str) -> impl Fn(Elements) -> Option<Vec3> + use<'a> {
    let classes = [Class::Vertex, Class::Point, Class::Primitive, Class::Detail];
    let found = classes.into_iter().find_map(|class| {
        let attribute = frame.attribute(class, name)?;
        is_usable(&attribute)
            .then(|| (class, attribute.width(), attribute.to_f32(0..frame.count(class))))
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
