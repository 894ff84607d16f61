//! Grids, driven without the runtime.

use std::collections::HashMap;

use glam::{DVec3, IVec3, Vec3, vec3};
use usva_rasterizer::{DrawnGrid, Grid, GridMotion, GridSettings, GridStats, Volume, Voxel};
use usva_shaders::{Composer, Shader};
use usva_tests::{Point, Studio, splat_on_cpu};

use crate::{assert_close, assert_each_close};

/// A grid with voxels of one metre, in steps of one second.
struct Bench {
    studio: Studio,
    grid: Grid,
}

impl Bench {
    fn new(settings: GridSettings, drift: &str, forces: &str) -> Self {
        let studio = Studio::new(4096);
        Self {
            grid: Grid::new(studio.rasterizer.kernels(), settings, &program(drift, forces))
                .unwrap(),
            studio,
        }
    }

    fn advected(drift: &str) -> Self {
        Self::new(settings(GridMotion::Advected), drift, "")
    }

    /// Adds the points in the first of `steps`.
    fn run(&mut self, points: &[Point], steps: u32) -> GridStats {
        let points = (!points.is_empty()).then(|| self.studio.upload(points));
        let (Studio { gpu, recorder, .. }, grid) = (&mut self.studio, &mut self.grid);
        gpu.run(|encoder| {
            let mut commands = recorder.record(encoder);
            for step in 0..steps {
                let points: Vec<_> = points.iter().filter(|_| step == 0).collect();
                grid.step(&mut commands, 1.0, grid.settings().copies, &points, &[]).unwrap();
            }
            grid.request_stats(&mut commands);
        });
        grid.stats()
    }

    fn voxels(&mut self, copy: u32, blend: f32) -> Vec<Voxel> {
        let GridSettings { volume, copies, .. } = *self.grid.settings();
        let drawn = DrawnGrid { grid: &self.grid, copies, first: 0, stride: 1, blend };
        let Studio { gpu, recorder, rasterizer, .. } = &mut self.studio;
        let volumes = vec![volume; copies as usize];
        gpu.run(|encoder| {
            let commands = &mut recorder.record(encoder);
            rasterizer.rasterize_with_grids(commands, &volumes, &[], &[drawn]).unwrap();
        });
        self.studio.voxels(copy)
    }

    fn newest(&mut self) -> Vec<Voxel> {
        self.voxels(0, 1.0)
    }
}

fn program(drift: &str, forces: &str) -> Shader {
    let program = format!(
        "#import grids/program
            var<private> copy_index: u32;
            fn enter_copy(index: u32) -> u32 {{ copy_index = index; return COPY_RUNS; }}
            fn grid_origin() -> vec3f {{ return vec3f(); }}
            fn grid_region(index: u32) -> GridRegion {{ return GridRegion(); }}
            fn update_voxel() {{}}
            fn update_velocity() {{}}
            fn grid_drift() -> vec3f {{ let P = voxel.P; return {drift}; }}
            fn fluid_forces() -> FluidForces {{ return FluidForces({forces}); }}"
    );
    Composer::new().with("test", program).compose("test").unwrap()
}

fn settings(motion: GridMotion) -> GridSettings {
    let mut volume = Volume::new(1.0);
    volume.threshold = 1e-4;
    GridSettings::new(volume, motion, 1024)
}

pub fn mass(voxels: &[Voxel]) -> f64 {
    voxels.iter().map(|voxel| f64::from(voxel.density)).sum()
}

pub fn peak(voxels: &[Voxel]) -> f32 {
    voxels.iter().map(|voxel| voxel.density).fold(0.0, f32::max)
}

pub fn centre(voxels: &[Voxel]) -> Vec3 {
    let moments = voxels.iter().map(|at| (at.index.as_dvec3() + 0.5) * f64::from(at.density));
    (moments.sum::<DVec3>() / mass(voxels)).as_vec3()
}

/// The summed difference from a point's own splat, over its mass.
fn distance_from(voxels: &[Voxel], point: Point) -> f64 {
    let splat = splat_on_cpu([point], 1.0).into_iter();
    let mut differences: HashMap<IVec3, f64> = splat.map(|(at, sums)| (at, sums.0)).collect();
    for voxel in voxels {
        *differences.entry(voxel.index).or_default() -= f64::from(voxel.density);
    }
    differences.values().map(|difference| difference.abs()).sum::<f64>() / point.mass(1.0)
}

#[test]
fn a_vortex_brings_a_puff_round_whole_and_sharp() {
    let mut bench = Bench::advected("cross(vec3f(0.0, 0.0, 0.02 * PI), P)");
    let puff = Point::new(vec3(14.0, 0.0, 0.0), 9.0, 1.0);
    let stats = bench.run(&[puff], 101);
    let voxels = bench.newest();
    let (kept, error) = (mass(&voxels) / puff.mass(1.0), distance_from(&voxels, puff));
    println!("mass {kept}, peak {}, error {error}, {stats:?}", peak(&voxels));
    assert_close(kept, 1.0, 0.005);
    assert!(peak(&voxels) > 0.85 && error < 0.08);
    assert!(stats.bricks < 100, "the bricks stayed behind: {stats:?}");
}

#[test]
fn an_expanding_flow_thins_density_evenly_and_keeps_its_mass() {
    let mut bench = Bench::advected("0.01 * P");
    let puff = Point::new(Vec3::ZERO, 7.0, 1.0);
    bench.run(&[puff], 101);
    let voxels = bench.newest();
    let grown = Point::new(Vec3::ZERO, 7.0 * 1f32.exp(), (-3f32).exp());
    let (kept, error) = (mass(&voxels) / puff.mass(1.0), distance_from(&voxels, grown));
    println!("mass {kept}, error {error}");
    assert_close(kept, 1.0, 0.005);
    assert!(error < 0.03);
}

#[test]
fn no_speed_and_no_broken_flow_makes_or_loses_mass() {
    let drift = "select(select(-P, vec3f(83.3, -41.7, 9.0), copy_index == 0u),
        select(14.0 * sin(P.yzx), vec3f(1.0) / floor(0.1 * P), copy_index == 2u), copy_index > 1u)";
    let mut settings = settings(GridMotion::Advected);
    (settings.copies, settings.bricks) = (4, 4096);
    let mut bench = Bench::new(settings, drift, "");
    let puff = Point::new(vec3(1.0, 2.0, 3.0), 7.0, 1.0);
    let stats = bench.run(&[0, 1, 2, 3].map(|volume| Point { volume, ..puff }), 3);
    assert_eq!(stats.dropped_bricks, 0);
    for copy in 0..4 {
        assert_close(mass(&bench.voxels(copy, 1.0)), puff.mass(1.0), 0.005);
    }
    assert_each_close(centre(&bench.newest()), vec3(167.6, -81.4, 21.0), 1e-3);
    assert_each_close(centre(&bench.voxels(0, 0.25)), vec3(105.125, -50.125, 14.25), 1e-3);
}

#[test]
fn still_density_and_colour_last() {
    let mut settings = settings(GridMotion::Still);
    settings.volume.channels.color = true;
    let mut bench = Bench::new(settings, "vec3f()", "");
    let red = Point { color: vec3(3.0, 0.0, 0.5), ..Point::new(Vec3::ZERO, 4.0, 3.0) };
    bench.run(&[red], 50);
    bench.run(&[Point { color: vec3(0.0, 1.0, 0.5), density: 1.0, ..red }], 50);
    let voxels = bench.newest();
    assert!(distance_from(&voxels, Point { density: 4.0, ..red }) < 1e-4);
    voxels.iter().for_each(|voxel| assert_each_close(voxel.color, vec3(2.25, 0.25, 0.5), 3e-3));
}

#[test]
fn a_buoyant_puff_rises_as_a_ring_without_being_squeezed() {
    let forces = "vec3f(0.0, 0.1 * voxel.density, 0.0), 0.0, 0.0, 0.0";
    let mut bench = Bench::new(settings(GridMotion::Fluid), "vec3f()", forces);
    let puff = Point::new(Vec3::ZERO, 12.0, 1.0);
    bench.run(&[puff], 11);
    // A ball of light fluid gains two thirds of the impulse, and the air around it the rest.
    let start = splat_on_cpu([puff], 1.0);
    let lift = 0.1 * start.values().map(|sums| sums.0 * sums.0).sum::<f64>() / puff.mass(1.0);
    let early = centre(&bench.newest()).y;
    println!("{early} against {}", 2.0 / 3.0 * lift * 55.0);
    assert_close(early, 2.0 / 3.0 * lift * 55.0, 0.15);

    bench.run(&[], 50);
    let voxels = bench.newest();
    let middle = centre(&voxels);
    let densest = voxels.iter().max_by(|a, b| a.density.total_cmp(&b.density)).unwrap();
    println!("{middle}, {densest:?}, {}", mass(&voxels) / puff.mass(1.0));
    assert_close(mass(&voxels), puff.mass(1.0), 0.01);
    assert!(middle.y > 10.0 && middle.with_y(0.0).length() < 0.2);
    assert!(densest.density < 1.05 && densest.index.with_y(0).as_vec3().length() > 3.0);
}

#[test]
fn past_the_budget_the_core_stays_and_the_loss_is_reported() {
    let mut settings = settings(GridMotion::Advected);
    settings.bricks = 40;
    let mut bench = Bench::new(settings, "0.03 * P", "");
    let puff = Point::new(Vec3::ZERO, 7.0, 1.0);
    let stats = bench.run(&[puff], 40);
    let left = bench.newest();
    assert!(stats.dropped_bricks > 0 && stats.bricks <= 40 && stats.bricks_wanted > 40);
    assert!(mass(&left) < puff.mass(1.0));
    assert_close(peak(&left), (-0.09f32 * 39.0).exp(), 0.1);

    bench.grid.set_bricks(512).unwrap();
    assert_eq!(bench.run(&[], 5).dropped_bricks, stats.dropped_bricks);
    assert_close(mass(&bench.newest()), mass(&left), 0.02);
}
