//! Crowds of small points, which are splatted a bundle at a time.

use glam::{Vec3, vec3};
use usva_rasterizer::{Channels, Count, Volume};
use usva_tests::{Point, Random, Studio, splat_on_cpu};

/// Clumps of every size, from lone points to piles. Among them are wider points, and some too far out for a tag.
fn clumps(seed: u64, volumes: &[Volume]) -> Vec<Point> {
    let (mut random, mut points) = (Random(seed), Vec::new());
    for clump in 0..1500 {
        let volume = clump % volumes.len();
        let reach = [12.0, 60.0, 150.0, 4200.0]
            [usize::from(clump > 9) + usize::from(clump > 99) + usize::from(clump > 1480)];
        let (centre, unit) = (reach * random.in_cube(), [1.0, 1e-4, 1e4][volume]);
        let count = if clump < 10 { 600 } else { 1 + clump % 12 };
        points.extend((0..count).map(|index| Point {
            position: (centre + 0.8 * random.in_cube()) * volumes[volume].voxel,
            radius: volumes[volume].voxel * [2.0, 0.7, 1.8, random.between(1.0, 2.4)][index % 4],
            density: unit * random.between(0.0, 2.0),
            color: 3.0 * random.in_cube().abs(),
            velocity: 50.0 * random.in_cube(),
            volume: volume as u32,
        }));
    }
    points
}

#[test]
fn bundles_match_the_cpu_in_every_channel_and_repeat_exactly() {
    let mut studio = Studio::new(8192);
    let mut volumes = [0.25, 1.0, 2.0].map(Volume::new);
    volumes[0].channels = Channels::new(true, true);
    volumes[1].channels.velocity = true;
    let points = clumps(1, &volumes);
    let buffer = studio.upload_as(&points, |layout| layout.bundles = Some(true));
    assert_eq!(studio.rasterize(&volumes, &[&buffer]).dropped_bricks, 0);
    let found = [0, 1, 2].map(|volume| studio.voxels(volume));
    for (number, (volume, voxels)) in (0..).zip(volumes.iter().zip(&found)) {
        let mut expected =
            splat_on_cpu(points.iter().copied().filter(|it| it.volume == number), volume.voxel);
        let unit = [1.0, 1e-4, 1e4][number as usize];
        for voxel in voxels {
            let (density, color, velocity) = expected.remove(&voxel.index).unwrap_or_default();
            // Far out, f32 places a point to half a thousandth of a voxel.
            let (found, tolerance) = (f64::from(voxel.density), 2e-3 * unit + 1e-4 * density);
            assert!((found - density).abs() < tolerance, "{voxel:?}, not {density}");
            let agrees = |vector: Vec3, sum, most: f64| {
                (vector.as_dvec3() * found).abs_diff_eq(sum, most * tolerance)
            };
            assert!(!volume.channels.color || agrees(voxel.color, color, 3.0), "{voxel:?}");
            assert!(
                !volume.channels.velocity || agrees(voxel.velocity, velocity, 50.0),
                "{voxel:?}"
            );
        }
        assert!(expected.values().all(|missing| missing.0 < 1e-5 * unit), "voxels are missing");
    }
    studio.rasterize(&volumes, &[&buffer]);
    assert!(found == [0, 1, 2].map(|volume| studio.voxels(volume)));
}

#[test]
fn a_crowd_that_shrinks_leaves_nothing_behind() {
    let mut studio = Studio::new(64);
    let point = |index| Point::new(vec3((index / 100) as f32 * 6.0, 0.3, 0.3), 2.0, 1.0);
    let points: Vec<_> = (0..500).map(point).collect();
    let mut buffer = studio.upload_as(&points, |layout| layout.bundles = Some(true));
    for count in [500, 102, 0, 3] {
        buffer.set_count(Count::Known(count));
        studio.rasterize(&[Volume::new(1.0)], &[&buffer]);
        let expected: f64 =
            splat_on_cpu(points[..count as usize].to_vec(), 1.0).values().map(|it| it.0).sum();
        crate::assert_close(crate::grids::mass(&studio.voxels(0)), expected, 1e-5);
    }
}
