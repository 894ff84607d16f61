//! A volume's `smooth`, and what else a surface asks of its volume.

use std::collections::HashMap;

use glam::{DVec3, IVec3, Mat4, Vec3, vec3};
use usva_rasterizer::{Channels, Mesher, Volume};
use usva_tests::{Point, Random, Studio, closed_volume, splat_on_cpu};

use crate::assert_close;
use crate::mesher::extract;
use crate::world::{World, emitted};

type Sums = HashMap<IVec3, (f64, DVec3, DVec3)>;

fn blurred(sums: Sums, voxels: f32) -> Sums {
    let weight = |tap: i32| (1.0 - (f64::from(tap) / f64::from(voxels + 1.0)).powi(2)).powi(3);
    let taps = || (-8..=8).filter(|tap| weight(*tap) > 0.0);
    let total: f64 = taps().map(weight).sum();
    IVec3::AXES.into_iter().fold(sums, |sums, axis| {
        let mut spread = Sums::new();
        for (index, (density, color, velocity)) in sums {
            for (tap, share) in taps().map(|tap| (tap, weight(tap) / total)) {
                let sum = spread.entry(index + tap * axis).or_default();
                *sum = (sum.0 + share * density, sum.1 + share * color, sum.2 + share * velocity);
            }
        }
        spread
    })
}

#[test]
fn smoothing_is_a_blur_that_keeps_mass_and_calms_a_closed_surface() {
    let mut studio = Studio::new(1024);
    let mut random = Random(3);
    let cloud: Vec<_> = (0..300)
        .map(|_| Point {
            color: random.in_ball().abs(),
            velocity: 5.0 * random.in_ball(),
            ..Point::new(9.0 * random.in_ball(), random.between(2.0, 4.5), 1.0)
        })
        .collect();
    let widths = [0.0, 2.5, 8.0];
    let volumes = widths.map(|width| {
        let mut volume = Volume::new(1.0);
        (volume.smoothing, volume.channels) = (width, Channels::new(true, true));
        volume
    });
    let copies = (0..3).flat_map(|volume| cloud.iter().map(move |it| Point { volume, ..*it }));
    studio.splat(&volumes, &copies.collect::<Vec<_>>());
    let plain = splat_on_cpu(cloud, 1.0);
    let mass: f64 = plain.values().map(|voxel| voxel.0).sum();
    for (volume, width) in (0..).zip(widths) {
        let (exact, found) = (blurred(plain.clone(), width), studio.voxels(volume));
        assert_close(found.iter().map(|it| f64::from(it.density)).sum::<f64>(), mass, 1e-5);
        for voxel in found.iter().filter(|voxel| voxel.density > 0.01) {
            let (density, color, velocity) = exact[&voxel.index];
            assert_close(voxel.density, density, 1e-3);
            assert!(voxel.color.abs_diff_eq((color / density).as_vec3(), 1e-3), "{voxel:?}");
            assert!(voxel.velocity.abs_diff_eq((velocity / density).as_vec3(), 1e-2), "{voxel:?}");
        }
    }

    let mut mesher = Mesher::new(&studio.gpu.device, 60_000).unwrap();
    let meshes = extract(&mut studio, &mut mesher, &[0.5; 3]);
    let bumps = meshes.iter().map(|mesh| {
        assert!(closed_volume(&mesh.positions, &mesh.triangles).unwrap() > 2000.0);
        let tilts = mesh.positions.iter().zip(&mesh.normals).map(|(at, it)| it.angle_between(*at));
        tilts.sum::<f32>() / mesh.positions.len() as f32
    });
    let bumps: Vec<_> = bumps.collect();
    assert!(bumps[1] < 0.8 * bumps[0] && bumps[2] < 0.3 * bumps[0], "{bumps:?}");
}

#[test]
fn a_stepped_surface_has_the_velocity_of_its_grid_and_is_no_fog() {
    let mut world = World::new();
    let effect = emitted(
        r#"volume v voxel=1 smooth=1 { emit radius=6 density=1; advect "vec3f(0.5 * voxel.P.y, -3.0, volume.read(vec3f(99.0)))" }
        volume read voxel=1 { emit radius=6 density=1 }
        surface v"#,
    );
    let loaded = world.runtime.load(&effect, 1).unwrap();
    let instance = world.runtime.spawn(loaded, Mat4::IDENTITY, 0).unwrap();
    world.play(3, 60.0);
    let pending = world.gpu.run(|encoder| {
        world.runtime.rasterize(encoder).unwrap();
        world.runtime.download_surface(encoder, instance, "v", None).unwrap()
    });
    let mesh = pending.finish().unwrap();
    assert!(closed_volume(bytemuck::cast_slice(&mesh.positions), &mesh.triangles).unwrap() > 500.0);
    assert_eq!(mesh.velocities.len(), mesh.positions.len());
    // Means by density lean inwards, by up to a voxel and a half.
    for (at, velocity) in mesh.positions.iter().zip(&mesh.velocities) {
        let error = Vec3::from(*velocity) - vec3(0.5 * at[1], -3.0, 0.0);
        assert!(error.abs().cmplt(vec3(0.75, 0.01, 0.01)).all(), "{velocity:?} at {at:?}");
    }

    let before = world.runtime.stats().pool;
    assert_eq!(before.visible_bricks, 0);
    assert!(world.runtime.volume_number(instance, "read").is_err());
    world.runtime.keep_volume(loaded, "read").unwrap();
    world.gpu.run(|encoder| world.runtime.rasterize(encoder)).unwrap();
    assert_eq!(world.runtime.stats().pool.bricks, before.bricks + 8);
}
