//! The outlines of bricks and colliders.

use glam::{Mat4, Vec3};

use super::canvas::{Canvas, Color};
use super::colors;
use crate::Result;
use crate::playback::Playback;
use crate::scene::{Form, Scene};
use crate::studio::Picture;

const BRICK_VOXELS: f32 = 8.0;
const COLLIDER: Color = [90, 255, 140];
/// Squares from the middle of the ground's grid to its edge.
const GROUND_SQUARES: i32 = 10;

/// Each as a unit cube placed in the world, with the number of its volume.
pub fn download_bricks(playback: &mut Playback) -> Result<Vec<(u32, Mat4)>> {
    let Playback { gpu, runtime, .. } = playback;
    let pool = gpu.run(|encoder| Ok(runtime.download_voxels(encoder)?))?;
    let placements: Vec<_> = runtime.voxels_to_world().collect();
    let placed = pool.bricks().into_iter().filter_map(|(volume, first)| {
        let corner = Mat4::from_translation(first.as_vec3() - 0.5);
        let size = Mat4::from_scale(Vec3::splat(BRICK_VOXELS));
        Some((volume, *placements.get(volume as usize)? * corner * size))
    });
    Ok(placed.collect())
}

pub fn draw_bricks(bricks: &[(u32, Mat4)], picture: &mut Picture) {
    let mut canvas = Canvas::on(picture);
    for (volume, to_world) in bricks {
        canvas.cube(*to_world, colors::distinct(*volume as i32));
    }
}

/// The stage's solids, as `collide-world` meets them.
pub fn draw_colliders(scene: &Scene, picture: &mut Picture) {
    let (Scene { stage, time, .. }, camera) = (scene, picture.camera);
    let mut canvas = Canvas::on(picture);
    if let Some(ground) = stage.ground.as_ref().filter(|ground| ground.material.is_some()) {
        let square = 10f32.powf((0.2 * camera.distance()).log10().round());
        let middle = ((camera.target / square).round() * square).with_y(ground.height);
        for line in -GROUND_SQUARES..=GROUND_SQUARES {
            for (along, across) in [(Vec3::X, Vec3::Z), (Vec3::Z, Vec3::X)] {
                let end =
                    |side: i32| middle + square * (side as f32 * along + line as f32 * across);
                canvas.line([-GROUND_SQUARES, GROUND_SQUARES].map(end), COLLIDER.map(|it| it / 2));
            }
        }
    }
    for prop in stage.props.iter().filter(|prop| prop.material.is_some()) {
        let (matrix, size) = (prop.placement.matrix(*time), prop.placement.size.at(*time));
        match prop.form {
            Form::Box => canvas.cube(matrix * Mat4::from_translation(Vec3::splat(-0.5)), COLLIDER),
            Form::Cylinder => {
                let ends = [-0.5, 0.5].map(|height| matrix.transform_point3(height * Vec3::Y));
                canvas.cylinder(ends, 0.5 * size.x.max(size.z), COLLIDER);
            }
            Form::Sphere | Form::Capsule => {
                let ((radius, axis), centre) = (prop.capsule(*time), matrix.w_axis.truncate());
                canvas.capsule([centre - axis, centre + axis], radius, COLLIDER);
            }
        }
    }
}
