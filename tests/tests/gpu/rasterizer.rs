use std::collections::HashMap;

use glam::{IVec3, Mat4, Vec3, vec3};
use usva_fog::{Camera, Frame, Light, Lighting, Medium, Sky, ViewSettings};
use usva_rasterizer::{Capacity, Channels, Count, MAX_RADIUS, REACH, Volume, Voxel};
use usva_tests::{Point, Random, Studio, splat_on_cpu};
use wgpu::util::DeviceExt;

use crate::grids::mass;
use crate::{assert_close, assert_each_close};

fn full(voxel: f32) -> Volume {
    let mut volume = Volume::new(voxel);
    volume.channels = Channels::new(true, true);
    volume
}

fn ball(random: &mut Random, count: usize, centre: Vec3, reach: f32) -> Vec<Point> {
    (0..count).map(|_| Point::new(centre + reach * random.in_ball(), 2.0, 1.0)).collect()
}

#[test]
fn random_points_in_several_volumes_match_the_cpu() {
    let mut studio = Studio::new(2048);
    for seed in 0..8 {
        let mut random = Random(seed);
        let volumes = [(); 3].map(|()| full(random.between(0.01, 3.0)));
        // Some centres lie on a corner of every level of the tree.
        let centre = if seed % 2 == 0 { Vec3::splat(1760.0) } else { 300.0 * random.in_cube() };
        let unit = 10f32.powf(random.between(-6.0, 6.0));
        let points: Vec<_> = (0..300)
            .map(|index| {
                let voxel = volumes[index % 3].voxel;
                Point {
                    position: (centre + 20.0 * random.in_cube()) * voxel,
                    radius: voxel * 2f32.powf(random.between(-2.0, 3.6)),
                    density: unit * random.between(0.0, 2.0),
                    color: 3.0 * random.in_cube().abs(),
                    velocity: 50.0 * random.in_cube(),
                    volume: index as u32 % 3,
                }
            })
            .collect();
        let buffers = [studio.upload(&points[..100]), studio.upload(&points[100..])];
        assert_eq!(studio.rasterize(&volumes, &buffers.each_ref()).dropped_bricks, 0);

        for (index, volume) in (0..).zip(volumes) {
            let mut expected = splat_on_cpu(
                points.iter().copied().filter(|point| point.volume == index),
                volume.voxel,
            );
            let tolerance = 5e-4 * f64::from(unit);
            for voxel in studio.voxels(index) {
                let (density, color, velocity) = expected.remove(&voxel.index).unwrap_or_default();
                let found = f64::from(voxel.density);
                assert!(
                    (found - density).abs() < tolerance,
                    "seed {seed}: {voxel:?}, not {density}"
                );
                assert!(
                    (voxel.color.as_dvec3() * found).abs_diff_eq(color, 3.0 * tolerance),
                    "seed {seed}: {voxel:?}"
                );
                assert!(
                    (voxel.velocity.as_dvec3() * found).abs_diff_eq(velocity, 50.0 * tolerance),
                    "seed {seed}: {voxel:?}"
                );
            }
            assert!(
                expected.values().all(|missing| missing.0 < 1e-6 * f64::from(unit)),
                "seed {seed}: voxels are missing"
            );
        }
    }
}

#[test]
fn mass_is_in_proportion_at_any_density() {
    let mut studio = Studio::new(512);
    let mut points = ball(&mut Random(1), 50_000, Vec3::ZERO, 12.0);
    for density in [1e-12, 1e-4, 1.0, 1e4, 1e12] {
        points.iter_mut().for_each(|point| point.density = density);
        studio.splat(&[Volume::new(1.0)], &points);
        assert_close(mass(&studio.voxels(0)), 50_000.0 * points[0].mass(1.0), 2e-4);
    }
}

#[test]
fn a_million_coincident_points_keep_their_mass_colour_and_velocity() {
    let mut studio = Studio::new(16);
    let point = Point {
        color: vec3(0.9, 0.01, 0.4),
        velocity: vec3(-30.0, 0.25, 7.0),
        ..Point::new(vec3(7.7, 0.3, 4.1), 1.9, 5e3)
    };
    studio.splat(&[full(1.0)], &vec![point; 1_000_000]);
    let voxels = studio.voxels(0);
    assert_close(mass(&voxels), 1e6 * point.mass(1.0), 1e-5);
    for voxel in voxels.iter().filter(|voxel| voxel.density > 1e7) {
        assert_each_close(voxel.color, point.color, 1e-3);
        assert_each_close(voxel.velocity, point.velocity, 1e-3);
    }
}

#[test]
fn a_tiny_point_keeps_its_mass_wherever_it_lies() {
    let (mut studio, mut random) = (Studio::new(16), Random(2));
    for position in [Vec3::ZERO, Vec3::splat(0.5), 9.0 * random.in_cube(), 9.0 * random.in_cube()] {
        for radius in [0.01, 0.7, 1.99] {
            let point = Point::new(position, radius, 3.0);
            studio.splat(&[Volume::new(1.0)], &[point]);
            assert_close(mass(&studio.voxels(0)), point.mass(1.0), 1e-5);
        }
    }
}

#[test]
fn a_point_wider_than_the_rest_of_its_volume_is_whole() {
    let mut studio = Studio::new(4096);
    let mut points = ball(&mut Random(3), 100, Vec3::ZERO, 5.0);
    points.push(Point::new(vec3(1.0, 2.0, 3.0), 64.0, 0.01));
    assert_eq!(studio.splat(&[Volume::new(1.0)], &points).dropped_bricks, 0);
    assert_close(
        mass(&studio.voxels(0)),
        points.iter().map(|point| point.mass(1.0)).sum::<f64>(),
        1e-4,
    );
}

#[test]
fn unusable_points_are_counted_and_harm_no_others() {
    let mut studio = Studio::new(64);
    let good = Point::new(Vec3::ONE, 3.0, 2.0);
    let points = [
        Point { position: vec3(0.0, f32::NAN, 0.0), ..good },
        Point { position: Vec3::INFINITY, ..good },
        Point { radius: f32::NAN, ..good },
        Point { radius: -1.0, ..good },
        Point { density: f32::INFINITY, ..good },
        Point { volume: 1, ..good },
        Point { position: Vec3::X * REACH, ..good },
        Point { position: Vec3::splat(-3e38), ..good },
        Point { radius: MAX_RADIUS + 1.0, ..good },
        Point { density: 0.0, ..good },
        Point { color: Vec3::NAN, velocity: Vec3::NAN, ..good },
    ];
    let stats = studio.splat(&[full(1.0)], &points);
    assert_eq!(
        (stats.points, stats.invalid_points, stats.distant_points, stats.oversized_points),
        (11, 6, 2, 1)
    );
    let voxels = studio.voxels(0);
    assert_close(mass(&voxels), good.mass(1.0), 2e-3);
    assert!(voxels.iter().all(|voxel| voxel.color == Vec3::ZERO && voxel.velocity == Vec3::ZERO));
}

#[test]
fn points_at_the_limit_of_reach_land_where_they_are() {
    let mut studio = Studio::new(64);
    let corners = [-1.0, 1.0].map(|side| Vec3::splat(side * (REACH - 3.5)));
    studio.splat(&[Volume::new(1.0)], &corners.map(|corner| Point::new(corner, 2.0, 1.0)));
    let peaks: Vec<_> = studio
        .voxels(0)
        .iter()
        .filter(|voxel| voxel.density > 0.99)
        .map(|voxel| voxel.index)
        .collect();
    assert_eq!(peaks, corners.map(|corner| corner.floor().as_ivec3()));
}

#[test]
fn a_frame_keeps_nothing_of_the_last_and_takes_its_count_from_the_gpu() {
    let mut studio = Studio::new(512);
    let cloud = ball(&mut Random(4), 1000, Vec3::ZERO, 15.0);
    let mut points = studio.upload(&cloud);
    for count in [5000u32, 10, 0] {
        let buffer = studio.gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::bytes_of(&[0, count]),
            usage: wgpu::BufferUsages::COPY_SRC,
        });
        points.set_count(Count::OnGpu(buffer, 4));
        assert_eq!(studio.rasterize(&[Volume::new(1.0)], &[&points]).points, count.min(1000));
        assert_close(
            mass(&studio.voxels(0)),
            f64::from(count.min(1000)) * cloud[0].mass(1.0),
            0.01,
        );
    }
    assert_eq!(studio.rasterize(&[], &[]).bricks, 0);
}

#[test]
fn the_threshold_drops_nearly_empty_bricks() {
    let mut studio = Studio::new(1024);
    let mut points = ball(&mut Random(5), 500, Vec3::ZERO, 30.0);
    points.iter_mut().for_each(|point| point.density = 0.001);
    points.push(Point::new(Vec3::splat(4.5), 3.0, 1.0));
    let mut volume = Volume::new(1.0);
    assert!(studio.splat(&[volume], &points).visible_bricks > 200);
    let all: HashMap<IVec3, f32> =
        studio.voxels(0).iter().map(|voxel| (voxel.index, voxel.density)).collect();

    volume.threshold = 0.02;
    let stats = studio.splat(&[volume], &points);
    assert_eq!((stats.bricks, stats.visible_bricks, stats.dropped_bricks), (1, 1, 0));
    let kept = studio.voxels(0);
    assert_eq!(kept.len(), all.values().filter(|density| **density >= 0.02).count());
    assert!(kept.iter().all(|voxel| voxel.density == all[&voxel.index]));
}

fn set_budget(studio: &mut Studio, bricks: u32) {
    let capacity = Capacity::new(bricks, studio.rasterizer.capacity().channels);
    studio.rasterizer.resize(capacity).unwrap();
}

fn densities(voxels: &[Voxel]) -> HashMap<IVec3, f32> {
    voxels.iter().map(|voxel| (voxel.index, voxel.density)).collect()
}

/// The largest fall in density from a voxel to its neighbour in another brick.
fn steepest_seam(voxels: &[Voxel]) -> f32 {
    let grid = densities(voxels);
    let steps = IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let falls = steps.flat_map(|step| {
        let grid = &grid;
        voxels
            .iter()
            .filter(move |voxel| voxel.index >> 3 != (voxel.index + step) >> 3)
            .map(move |voxel| voxel.density - grid.get(&(voxel.index + step)).unwrap_or(&0.0))
    });
    falls.fold(0.0, f32::max)
}

#[test]
fn past_the_budget_losses_are_reported_and_repeat_exactly() {
    let mut studio = Studio::new(1024);
    let (color, velocity) = (vec3(0.9, 0.2, 0.4), vec3(-3.0, 1.0, 2.0));
    let points: Vec<_> = ball(&mut Random(6), 5000, Vec3::ZERO, 30.0)
        .into_iter()
        .map(|point| Point { color, velocity, ..point })
        .collect();
    let whole = studio.splat(&[full(1.0)], &points);
    let all = studio.voxels(0);
    set_budget(&mut studio, whole.bricks);
    assert_eq!((studio.splat(&[full(1.0)], &points), whole.raised_threshold), (whole, 0.0));
    assert!(studio.voxels(0) == all, "a pool that is just full changes nothing");

    let mut last = mass(&all);
    for (budget, least_share) in [(whole.bricks * 9 / 10, 0.8), (100, 0.05)] {
        set_budget(&mut studio, budget);
        let [first, second] =
            [(); 2].map(|()| (studio.splat(&[full(1.0)], &points), studio.voxels(0)));
        assert!(first == second);
        let (stats, voxels) = first;
        println!("{stats:?} keeps {:.3} of the mass", mass(&voxels) / mass(&all));
        assert!((budget * 9 / 10..=budget).contains(&stats.bricks));
        assert_eq!(
            (stats.bricks_wanted, stats.dropped_bricks),
            (whole.bricks, whole.bricks - stats.bricks)
        );
        assert!((least_share * mass(&all)..last).contains(&mass(&voxels)));
        for voxel in &voxels {
            assert_each_close(voxel.color, color, 1e-3);
            assert_each_close(voxel.velocity, velocity, 1e-3);
        }
        last = mass(&voxels);
    }
    let few = &points[..3];
    let stats = studio.splat(&[full(1.0)], few);
    assert_eq!((stats.dropped_bricks, stats.raised_threshold), (0, 0.0));
    assert_close(mass(&studio.voxels(0)), 3.0 * few[0].mass(1.0), 0.01);
}

#[test]
fn a_cloud_over_budget_is_the_cloud_at_a_higher_threshold() {
    let mut studio = Studio::new(1024);
    let points = [Point::new(vec3(1.0, 2.0, 3.0), 40.0, 2.0)];
    let lighting = Lighting::new(vec![Light::directional(Vec3::X, Vec3::ONE)], Sky::default());
    let camera = Camera::new(
        Mat4::from_translation(-50.0 * Vec3::Z),
        Mat4::orthographic_rh(-40.0, 40.0, -40.0, 40.0, 1.0, 100.0),
    );
    let medium = Medium { scattering: Vec3::splat(0.02), ..Default::default() };
    let observe = |studio: &mut Studio, volume| {
        let stats = studio.splat(&[volume], &points);
        let frame = Frame::new(camera, &lighting);
        let picture = studio.draw(&[(medium, Mat4::IDENTITY)], ViewSettings::new(32, 32), &frame);
        (stats, densities(&studio.voxels(0)), picture.inscatter)
    };
    let mut volume = Volume::new(1.0);
    let whole = observe(&mut studio, volume);
    set_budget(&mut studio, whole.0.bricks / 2);
    let thinned = observe(&mut studio, volume);
    println!("{:?}: {} error", thinned.0, thinned.2.error(&whole.2));
    assert!(thinned.0.raised_threshold > 0.0 && thinned.2.error(&whole.2) < 0.12);

    set_budget(&mut studio, 1024);
    volume.threshold = thinned.0.raised_threshold;
    let expected = observe(&mut studio, volume);
    assert!(thinned.1 == expected.1 && thinned.2.error(&expected.2) < 1e-3);
}

#[test]
fn even_fog_over_budget_shrinks_softly_and_never_vanishes() {
    let mut studio = Studio::new(1024);
    let points: Vec<_> = (0..32 * 32 * 32)
        .map(|index| IVec3::new(index % 32, index / 32 % 32, index / 1024))
        .map(|index| Point::new(2.0 * index.as_vec3() + 1.0, 4.0, 0.2))
        .collect();
    studio.splat(&[Volume::new(1.0)], &points);
    let all = studio.voxels(0);
    let (mut last, middle) = (mass(&all), densities(&all)[&IVec3::splat(32)]);
    for budget in [400, 100, 8, 1] {
        set_budget(&mut studio, budget);
        let stats = studio.splat(&[Volume::new(1.0)], &points);
        let voxels = studio.voxels(0);
        let seam = steepest_seam(&voxels);
        println!("{budget}: {stats:?}, {:.4} of the mass, seam {seam}", mass(&voxels) / mass(&all));
        assert!(stats.visible_bricks > 0 && 0.0 < mass(&voxels) && mass(&voxels) < last);
        // The threshold's own step, and one voxel of the fade.
        assert!(seam < stats.raised_threshold + 0.2 * middle);
        if budget >= 100 {
            assert_eq!(densities(&voxels)[&IVec3::splat(32)], middle);
        }
        last = mass(&voxels);
    }
}

#[test]
fn volumes_share_the_budget_whatever_their_order_and_unit_of_density() {
    let mut studio = Studio::new(600);
    let units = [1e-6, 1.0, 1e6];
    let points: Vec<_> = (0..)
        .zip(units)
        .map(|(volume, unit)| Point { volume, ..Point::new(Vec3::ONE, 32.0, unit) })
        .collect();
    assert!(studio.splat(&[Volume::new(1.0); 3], &points).dropped_bricks > 600);
    let shares =
        [0, 1, 2].map(|volume| mass(&studio.voxels(volume)) / points[volume as usize].mass(1.0));
    assert!(shares[0] > 0.7, "{shares:?}");
    assert_close(shares[1], shares[0], 1e-3);
    assert_close(shares[2], shares[0], 1e-3);
}

#[test]
fn scattered_points_exhaust_the_nodes_and_say_what_they_need() {
    let mut studio = Studio::new(64);
    let points = ball(&mut Random(7), 700, Vec3::ZERO, 13_000.0);
    let mut stats = studio.splat(&[Volume::new(1.0)], &points);
    assert!(stats.dropped_bricks > 0);
    for _ in 0..3 {
        set_budget(&mut studio, stats.bricks_wanted);
        stats = studio.splat(&[Volume::new(1.0)], &points);
    }
    assert_eq!(stats.dropped_bricks, 0);
    assert_close(mass(&studio.voxels(0)), 700.0 * points[0].mass(1.0), 2e-3);
}
