//! Baked distance fields, against closed forms at every sample.

use std::f32::consts::TAU;

use glam::{Quat, UVec3, Vec2, Vec3};
use usva_ingest::{Bake, DistanceField, Transform, Up, vdb};

use crate::openvdb;
use crate::support::Folder;

type Triangle = [Vec3; 3];

fn bake(triangles: &[Triangle], bake: Bake) -> usva_ingest::Result<DistanceField> {
    let positions: Vec<_> = triangles.as_flattened().iter().map(|it| it.to_array()).collect();
    let corners: Vec<_> = (0..positions.len() as u32).collect();
    DistanceField::bake(&positions, corners.as_chunks().0, &bake)
}

fn voxel(voxel: f32) -> Bake {
    changed(Bake::default(), |it| it.voxel = Some(voxel))
}

fn changed(mut bake: Bake, change: impl FnOnce(&mut Bake)) -> Bake {
    change(&mut bake);
    bake
}

fn patch(count: u32, at: impl Fn(f32, f32) -> Vec3) -> Vec<Triangle> {
    let at = |u: u32, v: u32| at(u as f32 / count as f32, v as f32 / count as f32);
    let cells = (0..count * count).map(|cell| (cell % count, cell / count));
    let halves = |(u, v)| {
        [[at(u, v), at(u + 1, v), at(u + 1, v + 1)], [at(u, v), at(u + 1, v + 1), at(u, v + 1)]]
    };
    cells.flat_map(halves).collect()
}

fn torus() -> Vec<Triangle> {
    patch(64, |u, v| {
        let (around, tube) = (Vec2::from_angle(TAU * u.fract()), Vec2::from_angle(TAU * v.fract()));
        (around * (1.0 + 0.4 * tube.x)).extend(0.4 * tube.y)
    })
}

fn to_torus(at: Vec3) -> f32 {
    Vec2::new(at.truncate().length() - 1.0, at.z).length() - 0.4
}

/// Six faces of 32 triangles.
fn cuboid(half: Vec3, shrink: f32) -> Vec<Triangle> {
    let face = |face: usize| {
        let [out, a, b] = [0, 1, 2].map(|turn| Vec3::AXES[(face + turn) % 3]);
        let side = if face < 3 { 1.0 } else { -1.0 };
        patch(4, |u, v| {
            half * (side * out + shrink * (side * a * (2.0 * u - 1.0) + b * (2.0 * v - 1.0)))
        })
    };
    (0..6).flat_map(face).collect()
}

fn to_cuboid(half: Vec3, at: Vec3) -> f32 {
    let beyond = at.abs() - half;
    beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0)
}

/// Returns the largest error in voxels, at and between the samples.
#[track_caller]
fn assert_follows(field: &DistanceField, exact: impl Fn(Vec3) -> f32) -> f32 {
    let (size, mut worst) = (UVec3::from(field.size()), 0.0_f32);
    for (value, index) in field.values().iter().zip(0..) {
        let cell = UVec3::new(index % size.x, index / size.x % size.y, index / (size.x * size.y));
        let at = |cell: Vec3| Vec3::from(field.origin()) + field.voxel() * cell;
        let (on, between) = (at(cell.as_vec3()), at(cell.min(size - 2).as_vec3() + 0.45));
        for (found, at) in [(*value, on), (field.distance(between.into()), between)] {
            let error = (found - exact(at)).abs() / field.voxel();
            assert!(error < 1.0, "{found} for {} at {at}", exact(at));
            worst = worst.max(error);
        }
        assert!(
            exact(on).abs() < 0.5 * field.voxel() || *value * exact(on) > 0.0,
            "the sign at {on}"
        );
    }
    worst
}

#[test]
fn a_closed_mesh_is_within_a_voxel_everywhere() {
    let field = bake(&torus(), voxel(0.05)).unwrap();
    println!("torus: {} voxels", assert_follows(&field, to_torus));
    for far in [Vec3::X * 9.0, Vec3::new(-20.0, 20.0, 3.0)] {
        assert!((field.distance(far.into()) / to_torus(far) - 1.0).abs() < 0.02);
    }

    let (half, turn) = (Vec3::new(1.0, 0.1, 0.5), Quat::from_scaled_axis(Vec3::new(0.3, 0.5, 0.7)));
    let turned: Vec<_> = cuboid(half, 1.0).iter().map(|it| it.map(|at| turn * at + 50.0)).collect();
    let field = bake(&turned, voxel(0.04)).unwrap();
    println!(
        "box: {} voxels",
        assert_follows(&field, |at| to_cuboid(half, turn.inverse() * (at - 50.0)))
    );
}

#[test]
fn flipped_doubled_missing_and_broken_faces_do_no_harm() {
    let mut damaged = vec![[Vec3::NAN; 3], [Vec3::X; 3]];
    for ([a, b, c], number) in torus().into_iter().zip(0_u32..) {
        match number.wrapping_mul(0x9e37_79b9) >> 27 {
            0 => {}
            1..4 => damaged.extend([[a, b, c], [a, c, b]]),
            4..20 => damaged.push([a, c, b]),
            _ => damaged.push([a, b, c]),
        }
    }
    println!("damaged: {} voxels", assert_follows(&bake(&damaged, voxel(0.06)).unwrap(), to_torus));
}

#[test]
fn holes_and_cracks_are_closed() {
    let half = Vec3::new(0.6, 0.5, 0.4);
    for mesh in [&cuboid(half, 1.0)[32..], &cuboid(half, 0.97)] {
        println!(
            "open: {} voxels",
            assert_follows(&bake(mesh, voxel(0.04)).unwrap(), |at| to_cuboid(half, at))
        );
    }
}

#[test]
fn buried_faces_are_no_surface() {
    let halves = [-0.3, 0.3].map(|shift| {
        cuboid(Vec3::splat(0.5), 1.0).into_iter().map(move |it| it.map(|at| at + shift * Vec3::X))
    });
    let field = bake(&halves.into_iter().flatten().collect::<Vec<_>>(), voxel(0.045)).unwrap();
    assert_follows(&field, |at| to_cuboid(Vec3::new(0.8, 0.5, 0.5), at));
}

#[test]
fn sheets_and_rooms_are_shells() {
    let floor = patch(3, |u, v| Vec3::new(2.0 * u - 1.0, 0.0, 2.0 * v - 1.0));
    let field = bake(&floor, voxel(0.05)).unwrap();
    assert_follows(&field, |at| to_cuboid(Vec3::new(1.0, 0.0, 1.0), at) - 0.04);
    assert!(field.distance([0.3, 0.0, 0.1]) < 0.0);

    let block = cuboid(Vec3::ONE, 1.0).into_iter().map(|it| it.map(|at| at + 1.5 * Vec3::Y));
    let field = bake(&block.chain(floor).collect::<Vec<_>>(), voxel(0.07)).unwrap();
    assert!(field.distance([0.3, 0.0, 0.1]) < 0.0 && field.distance([0.0, 1.5, 0.0]) < -0.9);

    let room =
        bake(&cuboid(Vec3::ONE, 1.0), changed(voxel(0.1), |it| it.thickness = Some(0.3))).unwrap();
    assert_follows(&room, |at| to_cuboid(Vec3::ONE, at).abs() - 0.15);
}

#[test]
fn a_level_set_is_carried_past_its_band() {
    let folder = Folder::new();
    openvdb::run("write", &[folder.path("")]);
    let bytes = std::fs::read(folder.path("full.vdb")).unwrap();
    let mut transform = Transform::default();
    (transform.scale, transform.up, transform.origin) = ([0.5; 3], Up::Z, [0.0, 0.0, -2.0]);
    let read =
        |name, bake| DistanceField::from_vdb(&vdb::read(&bytes, name).unwrap(), &transform, &bake);
    for bake in [changed(Bake::default(), |it| it.margin = Some(1.0)), voxel(0.1)] {
        let worst = assert_follows(&read("ball", bake).unwrap(), |at| at.distance(Vec3::Y) - 1.0);
        println!("level set: {worst} voxels");
    }
    for name in ["density", "vel", "empty"] {
        assert!(read(name, Bake::default()).unwrap_err().to_string().contains("Name a level set"));
    }
}

#[test]
fn what_cannot_be_a_field_is_refused() {
    for (result, words) in [
        (bake(&[], Bake::default()), "no faces"),
        (DistanceField::bake(&[[0.0; 3]], &[[0, 1, 2]], &Bake::default()), "no faces"),
        (bake(&torus(), voxel(1e-4)), "Raise `voxel`"),
        (bake(&torus(), voxel(50.0)), "larger than the whole shape"),
        (bake(&torus(), voxel(0.0)), "above zero"),
        (bake(&torus(), voxel(f32::NAN)), "voxel cannot be NaN"),
        (DistanceField::new([0.0; 3], 1.0, [2; 3], vec![0.0; 7]), "one value for each"),
        (DistanceField::new([0.0; 3], 1.0, [2; 3], vec![f32::NAN; 8]), "not finite"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
