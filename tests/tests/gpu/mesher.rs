//! Marching cubes, on a host's own points.

use std::collections::HashSet;
use std::f64::consts::PI;

use glam::{IVec3, Vec3, vec3};
use usva_rasterizer::{Channels, Mesh, Mesher, Volume};
use usva_tests::{Point, Random, Studio, closed_volume};

use crate::assert_close;

pub fn extract(studio: &mut Studio, mesher: &mut Mesher, levels: &[f32]) -> Vec<Mesh> {
    let pending = studio.gpu.run(|encoder| {
        let mut commands = studio.recorder.record(encoder);
        mesher.set_levels(&mut commands, levels);
        mesher.extract(&mut commands, &studio.rasterizer).unwrap();
        mesher.download(&mut commands)
    });
    (0..levels.len() as u32).map(|volume| pending.of_volume(volume).unwrap()).collect()
}

#[track_caller]
fn enclosed(mesh: &Mesh) -> f64 {
    closed_volume(&mesh.positions, &mesh.triangles).unwrap()
}

/// A point on each voxel of a cube, so dense or so thin that neighbours differ wildly.
fn noise(seed: u64, corner: IVec3, side: i32, volume: u32) -> Vec<Point> {
    let mut random = Random(seed);
    let point = |index: i32| {
        let voxel = corner + IVec3::new(index % side, index / side % side, index / side / side);
        Point { volume, ..Point::new(voxel.as_vec3() + 0.5, 1.5, random.between(0.0, 1.0)) }
    };
    (0..side.pow(3)).map(point).collect()
}

/// The mean density inside [`noise`].
const MEAN: f32 = 1.077;

#[test]
fn random_fields_give_closed_outward_surfaces_in_every_case() {
    let mut studio = Studio::new(512);
    let mut mesher = Mesher::new(&studio.gpu.device, 200_000).unwrap();
    let mut cases = HashSet::new();
    for seed in 0..2 {
        // The second lies across a corner of every level of the tree. The third has no surface.
        let corners = [IVec3::splat(-11), IVec3::splat(1750), IVec3::ZERO];
        let points =
            (0..).zip(corners).flat_map(|(it, at)| noise(3 * seed + u64::from(it), at, 24, it));
        studio.splat(&[Volume::new(1.0); 3], &points.collect::<Vec<_>>());
        let levels = [MEAN, MEAN + 0.12 * (seed as f32 - 0.5), 0.0];
        let meshes = extract(&mut studio, &mut mesher, &levels);
        assert!(meshes[2].triangles.is_empty() && mesher.stats().dropped_triangles == 0);
        for (volume, mesh) in (0..2).zip(&meshes) {
            let voxels = studio.voxels(volume).into_iter();
            let inside = voxels.filter(|voxel| voxel.density > levels[volume as usize]);
            let inside: HashSet<_> = inside.map(|voxel| voxel.index).collect();
            assert_close(enclosed(mesh), inside.len() as f64, 0.25);

            // One vertex lies on each edge that leaves the inside, and its normal leaves too.
            let ways = || IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            let exits = inside.iter().flat_map(|at| ways().map(move |way| *at + way));
            assert_eq!(mesh.positions.len(), exits.filter(|to| !inside.contains(to)).count());
            for (position, normal) in mesh.positions.iter().zip(&mesh.normals) {
                let [low, high] =
                    [Vec3::floor, Vec3::ceil].map(|end| end(position - 0.5).as_ivec3());
                let out = if inside.contains(&low) { high - low } else { low - high };
                assert!(
                    inside.contains(&low) != inside.contains(&high)
                        && normal.dot(out.as_vec3()) > 0.0
                );
            }
            let corner = |bit: i32| IVec3::new(bit & 1, bit >> 1 & 1, bit >> 2);
            let case = |low: IVec3| {
                [0, 1, 2, 3, 4, 5, 6, 7].map(|bit| inside.contains(&(low + corner(bit))))
            };
            cases.extend(
                inside.iter().flat_map(|at| (0..8).map(move |bit| *at - corner(bit))).map(case),
            );
        }
        if seed == 0 {
            assert!(meshes == extract(&mut studio, &mut mesher, &levels), "the bits repeat");
        }
    }
    assert_eq!(cases.len(), 255, "all but the empty cube");
}

#[test]
fn a_sphere_has_its_volume_normals_colour_and_velocity() {
    let mut studio = Studio::new(1024);
    let mut mesher = Mesher::new(&studio.gpu.device, 20_000).unwrap();
    let (voxel, centre) = (0.25, vec3(0.31, -7.07, 2.9));
    let mut volume = Volume::new(voxel);
    volume.channels = Channels::new(true, true);
    // Half the peak lies 12 voxels out.
    let radius = 12.0 * voxel / (1.0 - 0.5_f32.cbrt()).sqrt();
    let (color, velocity) = (vec3(0.9, 0.2, 0.05), vec3(-3.0, 0.5, 12.0));
    let point = Point { color, velocity, ..Point::new(centre, radius, 4.0) };
    studio.splat(&[volume, Volume::new(voxel)], &[point, Point { volume: 1, ..point }]);
    let meshes = extract(&mut studio, &mut mesher, &[2.0; 2]);

    let exact = 4.0 / 3.0 * PI * 27.0;
    let error = |(at, normal): (&Vec3, &Vec3)| normal.angle_between(at - centre).to_degrees();
    let worst = meshes[0].positions.iter().zip(&meshes[0].normals).map(error).fold(0.0, f32::max);
    println!(
        "volume {:.4} of exact; normals within {worst:.2} degrees",
        enclosed(&meshes[0]) / exact
    );
    assert_close(enclosed(&meshes[0]), exact, 0.01);
    assert!(worst < 3.0, "{worst}");
    for (mesh, color, velocity) in
        [(&meshes[0], color, velocity), (&meshes[1], Vec3::ONE, Vec3::ZERO)]
    {
        assert_eq!(mesh.triangles.len(), 2 * mesh.positions.len() - 4);
        assert!(mesh.colors.iter().all(|found| found.abs_diff_eq(color, 1e-4)));
        assert!(mesh.velocities.iter().all(|found| found.abs_diff_eq(velocity, 1e-3)));
    }
}

#[test]
fn past_the_triangle_budget_the_mesh_is_a_part_of_the_whole() {
    let mut studio = Studio::new(128);
    let mut mesher = Mesher::new(&studio.gpu.device, 40_000).unwrap();
    studio.splat(&[Volume::new(1.0)], &noise(1, IVec3::splat(-8), 16, 0));
    let corners = |mesh: &Mesh| -> HashSet<_> {
        let bits = |index: u32| mesh.positions[index as usize].to_array().map(f32::to_bits);
        mesh.triangles.iter().map(|triangle| triangle.map(bits)).collect()
    };
    let whole = corners(&extract(&mut studio, &mut mesher, &[MEAN])[0]);
    let wanted = whole.len() as u32;
    for budget in [1, 501, wanted / 2, wanted - 1, wanted] {
        mesher.resize(budget).unwrap();
        let part = corners(&extract(&mut studio, &mut mesher, &[MEAN])[0]);
        let (stats, kept) = (mesher.stats(), part.len() as u32);
        assert!(part.is_subset(&whole) && kept <= budget, "{budget}: {kept}");
        // The smallest budgets do not hold even one brick's vertices.
        assert!(budget < 1000 || kept >= budget / 2, "{budget}: {kept}");
        assert_eq!([stats.triangles, stats.triangles_wanted], [kept, wanted]);
        assert_eq!(stats.dropped_triangles, wanted - kept);
    }
    assert_eq!(mesher.stats().dropped_triangles, 0);
    assert!(mesher.resize(0).is_err() && mesher.resize(u32::MAX).is_err());
}

#[test]
fn past_the_brick_budget_the_mesh_stays_closed() {
    let mut studio = Studio::new(40);
    let mut mesher = Mesher::new(&studio.gpu.device, 60_000).unwrap();
    let stats = studio.splat(&[Volume::new(1.0)], &noise(2, IVec3::splat(-13), 28, 0));
    assert!(stats.dropped_bricks > 0);
    assert!(enclosed(&extract(&mut studio, &mut mesher, &[1e-4])[0]) > 100.0);
}
