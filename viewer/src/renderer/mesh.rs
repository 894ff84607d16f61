//! The stage's solids at one moment, as triangles in world space.

use std::f32::consts::{FRAC_PI_2, TAU};

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec2, Vec3};

use crate::scene::{Finish, Form, Model, Prop, Stage};

const SEGMENTS: usize = 40;
/// From a pole to the equator.
const RINGS: usize = 10;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    normal: Vec3,
    /// Where it lies in the mottling, which moves with its prop.
    grain: Vec3,
    color: Vec3,
    emission: Vec3,
    mottle: f32,
}

/// A position and a normal.
type Corner = (Vec3, Vec3);

#[derive(Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    /// How many vertices, from the first, cast shadows.
    pub casting: usize,
}

impl Mesh {
    pub fn of(stage: &Stage, time: f32) -> Self {
        let mut mesh = Self::default();
        // A glowing prop is a lamp's bulb, and must not hide the light inside it.
        for casts in [true, false] {
            let is_due = |finish: &Finish| casts == (finish.emission.at(time) == Vec3::ZERO);
            for (index, prop) in stage.props.iter().enumerate().filter(|it| is_due(&it.1.finish)) {
                mesh.add_prop(prop, index, time);
            }
            stage
                .models
                .iter()
                .filter(|it| is_due(&it.finish))
                .for_each(|it| mesh.add_model(it, time));
            if casts {
                mesh.casting = mesh.vertices.len();
            }
        }
        if let Some(ground) = &stage.ground {
            // Rings that widen keep the triangles near the camera small, and their depth precise.
            let radii = [0.0, 1e1, 1e2, 1e3, 1e4].map(|radius| (Vec2::X * radius, Vec2::Y));
            let centre = stage.camera_at(time).position.with_y(ground.height);
            mesh.add(lathe(&radii), Quat::IDENTITY, centre, centre, &ground.finish, time);
        }
        mesh
    }

    fn add_prop(&mut self, prop: &Prop, index: usize, time: f32) {
        let Prop { placement, finish, .. } = prop;
        let corners = solid(prop.form, 0.5 * placement.size.at(time));
        let grain = Vec3::splat(7.3 * index as f32);
        self.add(
            corners,
            placement.rotation(time),
            placement.position.at(time),
            grain,
            finish,
            time,
        );
    }

    fn add_model(&mut self, Model { corners, placement, finish, .. }: &Model, time: f32) {
        let (first, scale) = (self.vertices.len(), placement.size.at(time));
        let scaled = corners
            .iter()
            .map(|it| (it.position * scale, (it.normal / scale).normalize_or(Vec3::Y)));
        let (rotation, centre) = (placement.rotation(time), placement.position.at(time));
        self.add(scaled.collect(), rotation, centre, Vec3::ZERO, finish, time);
        self.vertices[first..]
            .iter_mut()
            .zip(corners)
            .for_each(|(vertex, it)| vertex.color *= it.color);
    }

    fn add(
        &mut self,
        corners: Vec<Corner>,
        rotation: Quat,
        centre: Vec3,
        grain: Vec3,
        finish: &Finish,
        time: f32,
    ) {
        let (color, emission) = (finish.color.at(time), finish.emission.at(time));
        self.vertices.extend(corners.into_iter().map(|(position, normal)| Vertex {
            position: centre + rotation * position,
            normal: rotation * normal,
            grain: grain + position,
            color,
            emission,
            mottle: finish.mottle,
        }));
    }
}

fn solid(form: Form, half: Vec3) -> Vec<Corner> {
    let (corners, scale) = match form {
        Form::Box => (cube(), half),
        Form::Sphere => (lathe(&pill(0.0)), half),
        Form::Cylinder => {
            let (top, bottom) = (Vec2::ONE, Vec2::new(1.0, -1.0));
            let lid = [(Vec2::Y, Vec2::Y), (top, Vec2::Y)];
            let base = [(bottom, Vec2::NEG_Y), (Vec2::NEG_Y, Vec2::NEG_Y)];
            (lathe(&[lid, [(top, Vec2::X), (bottom, Vec2::X)], base].concat()), half)
        }
        Form::Capsule => {
            let cap = half.x.max(half.z).min(half.y);
            (lathe(&pill(half.y / cap - 1.0)), half.with_y(cap))
        }
    };
    let stretch = |(position, normal): Corner| (position * scale, (normal / scale).normalize());
    corners.into_iter().map(stretch).collect()
}

/// The outline of a unit sphere whose halves are each moved out by `stretch`.
fn pill(stretch: f32) -> Vec<(Vec2, Vec2)> {
    let half = |first: usize, lift: f32| {
        (first..=first + RINGS).map(move |ring| {
            let normal = Vec2::from((FRAC_PI_2 * ring as f32 / RINGS as f32).sin_cos());
            (normal + Vec2::Y * lift, normal)
        })
    };
    half(0, stretch).chain(half(RINGS, -stretch)).collect()
}

/// Spins an outline of positions and normals around Y.
fn lathe(outline: &[(Vec2, Vec2)]) -> Vec<Corner> {
    let corner = |ring: usize, segment: usize| {
        let (sin, cos) = (TAU * (segment % SEGMENTS) as f32 / SEGMENTS as f32).sin_cos();
        let spin = |flat: Vec2| Vec3::new(flat.x * cos, flat.y, flat.x * sin);
        (spin(outline[ring].0), spin(outline[ring].1))
    };
    let band =
        |ring| (0..SEGMENTS).flat_map(move |segment| quad(|u, v| corner(ring + u, segment + v)));
    (0..outline.len() - 1).flat_map(band).collect()
}

fn cube() -> Vec<Corner> {
    let face = |index: usize| {
        let [along, across, other] = [0, 1, 2].map(|turn| Vec3::AXES[(index + turn) % 3]);
        let side = |end: usize| 2.0 * end as f32 - 1.0;
        let normal = along * side(index / 3);
        quad(|u, v| (normal + across * side(u) + other * side(v), normal))
    };
    (0..6).flat_map(face).collect()
}

fn quad(corner: impl Fn(usize, usize) -> Corner) -> [Corner; 6] {
    [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)].map(|(u, v)| corner(u, v))
}
