//! Volumes that are stepped. `grids.rs` has the accuracy of the schemes.

use glam::{Mat4, Vec3, vec3};
use usva_runtime::{Fluid, FluidSettings, InstanceId, Stirrer, Voxel};

use crate::grids::{centre, mass, peak};
use crate::world::{World, emitted, floats, vectors};
use crate::{assert_close, assert_each_close};

const SMOKE: &str = r#"
    simulation prewarm=0.05
    points p { emit rate=60; spawn { sphere 0.2; set life=0.2 }; update { ride v } }
    volume v voxel=0.1 {
        splat p density="20.0 * dt" color="rand3(0)" velocity="up"
        emit radius=0.15 density="dt * rand(0)" color="1, 0, 0"
        advect "curl(voxel.P + time)"
        turbulence scale=0.6
        fluid buoyancy=3
        dissipate 0.5
    }"#;

/// What the instance's volume "v" holds at the drawn moment.
pub(super) fn voxels(world: &mut World, instance: InstanceId) -> Vec<Voxel> {
    let pool = world.gpu.run(|encoder| {
        world.runtime.rasterize(encoder).unwrap();
        world.runtime.download_voxels(encoder).unwrap()
    });
    pool.of_volume(world.runtime.volume_number(instance, "v").unwrap()).unwrap()
}

#[test]
fn a_source_and_dissipation_follow_their_sum_and_the_bricks_go_with_the_density() {
    let mut world = World::new();
    let text = r#"
        points p { emit burst=1 }
        volume v voxel=0.1 {
            splat p radius=0.4 density="select(0.0, 30.0 * dt, time < 0.34)"
            advect "3, 0, 0"
            dissipate "select(2.0, 40.0, time > 0.6)"
        }"#;
    let instance = world.run(text, 0);
    assert!(voxels(&mut world, instance).is_empty());
    world.play(30, 60.0);
    let left = |step: i32| (-2.0 * f64::from(31 - step) / 60.0).exp();
    let total: f64 = (1..=20).map(left).sum();
    let travelled = (1..=20).map(|step| 0.5 * f64::from(30 - step) * left(step)).sum::<f64>();
    let smoke = voxels(&mut world, instance);
    assert_close(mass(&smoke), 0.5 * 64.0 * usva_tests::KERNEL_MASS * total, 0.005);
    assert_close(centre(&smoke).x, travelled / total, 0.02);
    world.play(30, 60.0);
    assert_eq!(world.runtime.stats().volumes[0].grid.bricks, 0);
}

#[test]
fn smoke_has_the_same_bits_at_any_frame_rate_and_budget() {
    let (mut world, effect) = (World::new(), emitted(SMOKE));
    let loaded = world.runtime.load(&effect, 1).unwrap();
    world.runtime.keep_volume(loaded, "v").unwrap();
    let mut run = |seed, fps: u32, bricks| {
        let instance = world.runtime.spawn(loaded, Mat4::IDENTITY, seed).unwrap();
        world.play(fps / 6, fps.into());
        world.runtime.set_volume_bricks(loaded, "v", bricks).unwrap();
        world.play(fps / 6, fps.into());
        let state = (voxels(&mut world, instance), floats(&world.points(instance), "P"));
        world.runtime.despawn(instance);
        state
    };
    let first = run(1, 60, 4096);
    assert!(first.0.len() > 200 && first.1.len() > 20);
    for (fps, bricks) in [(60, 4096), (30, 4096), (144, 300)] {
        assert!(run(1, fps, bricks) == first, "{fps} fps");
    }
    assert!(run(2, 60, 300).0 != first.0);
}

#[test]
fn instances_leave_each_others_smoke_alone() {
    let (mut world, effect) = (World::new(), emitted(SMOKE));
    world.runtime.set_bricks(1024).unwrap();
    let loaded = world.runtime.load(&effect, 6).unwrap();
    world.runtime.keep_volume(loaded, "v").unwrap();
    let spawn =
        |world: &mut World, seed| world.runtime.spawn(loaded, Mat4::IDENTITY, seed).unwrap();
    let alone = spawn(&mut world, 7);
    world.play(6, 60.0);
    let expected = voxels(&mut world, alone);

    // It starts again over its own smoke, and is then held while the others warm up.
    world.runtime.restart(alone).unwrap();
    world.play(4, 60.0);
    let crowd: Vec<_> = (1..6).map(|seed| spawn(&mut world, seed)).collect();
    world.play(1, 60.0);
    world.runtime.despawn(crowd[3]);
    world.play(1, 60.0);
    let found = voxels(&mut world, alone);
    assert_close(mass(&found), mass(&expected), 1e-4);
    assert!(centre(&found).distance(centre(&expected)) < 1e-3);
    assert!(centre(&voxels(&mut world, crowd[0])).distance(centre(&expected)) > 0.01);
    assert_eq!(world.runtime.stats().dropped(), 0);
}

#[test]
fn a_thousand_plumes_cost_the_dispatches_of_one_and_stop_one_by_one() {
    let mut world = World::new();
    world.runtime.set_bricks(2048).unwrap();
    let text = "volume v voxel=1 bricks=2048 { emit centre=4 size=2 density=1; advect up }";
    let loaded = world.runtime.load(&emitted(text), 1000).unwrap();
    let mut instances = Vec::new();
    let costs = [1, 999].map(|count| {
        let before = world.runtime.stats().dispatches;
        instances
            .extend((0..count).map(|_| world.runtime.spawn(loaded, Mat4::IDENTITY, 0).unwrap()));
        world.play(1, 60.0);
        world.runtime.stats().dispatches - before
    });
    assert_eq!(costs[0], costs[1]);
    world.runtime.set_emitting(instances[998], false).unwrap();
    world.play(1, 60.0);
    for (instance, steps) in [(0, 3.0), (998, 1.0), (999, 2.0)] {
        assert_close(mass(&voxels(&mut world, instances[instance])), 8.0 * steps, 1e-3);
    }
    assert_eq!(world.runtime.stats().volumes[0].grid.bricks, 1000);
}

#[test]
fn points_and_volumes_read_volumes() {
    let mut world = World::new();
    // `v` comes first, but steps after the two that it reads. Neither of those persists.
    let text = r#"
        volume v voxel=0.1 { emit size=1.6 density="2.0 * volume.ramp(voxel.P)"; carve ball full=1e-3 }
        volume ramp voxel=0.2 {
            emit size=4 density="3.0 + voxel.P.x" color="0.5, 2, 1" velocity="voxel.P.zxy"
        }
        points seed { emit burst=1; spawn { set P="0.5, 0.5, 0.5" v="1, -2, 3" } }
        volume ball voxel=0.05 { splat seed radius=0.4 density=5 velocity="p.v" }
        points p {
            emit burst=1
            attribute slope type=vec3f; attribute flow type=vec3f; attribute splatted type=vec3f
            attribute found type=vec4f
            update {
                wgsl "let at = vec3f(0.33, -0.21, 0.47); p.Cd = volume.ramp.color(at);"
                set slope="volume.ramp.gradient(p.P)" flow="volume.ramp.velocity(vec3f(0.1, 0.2, 0.3))"
                set splatted="volume.ball.velocity(vec3f(0.55))"
                set found="volume.ramp(vec3f(0.33)), volume.ball(vec3f(0.5)), volume.v(vec3f(-0.3)), volume.v(vec3f(1e20))"
            }
        }"#;
    let instance = world.run(text, 0);
    let carved = voxels(&mut world, instance);
    assert_close(peak(&carved), 7.5, 1e-4);
    assert!(carved.iter().all(|voxel| (voxel.index.as_vec3() - 4.5).length() > 3.5));

    world.play(1, 60.0);
    let points = world.points(instance);
    let found = floats(&points, "found");
    assert_each_close(Vec3::from_slice(&found), vec3(3.33, 4.83, 5.4), 0.005);
    assert_eq!(found[3], 0.0);
    assert!(vectors(&points, "slope")[0].distance(Vec3::X) < 1e-3);
    assert_each_close(vectors(&points, "Cd")[0], vec3(0.5, 2.0, 1.0), 1e-3);
    assert_each_close(vectors(&points, "flow")[0], vec3(0.3, 0.1, 0.2), 0.02);
    assert_each_close(vectors(&points, "splatted")[0], vec3(1.0, -2.0, 3.0), 2e-3);
}

#[test]
fn an_expanding_fluid_carries_points_outwards_with_its_density() {
    let mut world = World::new();
    let text = r#"
        volume v voxel=0.1 { spawn { emit radius=0.8 density=1 }; fluid buoyancy=0 expansion="3.0 * step(0.1, voxel.density)" }
        points p { emit burst=1; spawn { set P="0.4, 0, 0" }; update { ride v grip=1000 } }"#;
    let instance = world.run(text, 0);
    let before = mass(&voxels(&mut world, instance));
    assert_close(before, 4.0 / 3.0 * std::f64::consts::PI * 512.0, 0.01);
    world.play(21, 60.0);
    let smoke = voxels(&mut world, instance);
    assert_close(mass(&smoke), before, 0.005);
    // The first step only starts the flow.
    let middle = smoke.iter().find(|voxel| voxel.index == glam::IVec3::ZERO).unwrap();
    assert_close(middle.density, (-1f32).exp(), 0.1);
    assert_close(vectors(&world.points(instance), "P")[0].x, 0.4 * (1f32 / 3.0).exp(), 0.04);
}

#[test]
fn smoke_in_world_space_stays_behind_however_far_its_source_goes() {
    let mut world = World::new();
    let text = r#"
        simulation space=world
        volume v voxel=1 { emit radius=3 density="select(0.0, 1.0, time < 0.02)"; advect 0; }
        points p { emit burst=1; attribute found 0.0; update { set found="volume.v(vec3f(1e5, 0.0, 0.0))" } }"#;
    let loaded = world.runtime.load(&emitted(text), 1).unwrap();
    world.runtime.keep_volume(loaded, "v").unwrap();
    let at = |x: f32| Mat4::from_translation(Vec3::X * x);
    let instance = world.runtime.spawn(loaded, at(1e5), 0).unwrap();
    world.play(2, 60.0);
    let before = voxels(&mut world, instance);
    for (x, leaps, frames) in [(1.04e5, 1.0, 0), (1.08e5, 2.0, 3)] {
        world.runtime.set_transform(instance, at(x)).unwrap();
        world.play(frames, 120.0);
        let after = voxels(&mut world, instance);
        assert_close(mass(&after), mass(&before), 1e-4);
        assert!((centre(&before) - centre(&after)).distance(Vec3::X * 4096.0 * leaps) < 0.01);
        assert_close(floats(&world.points(instance), "found")[0], 1.0, 1e-4);
    }
    assert_eq!(world.runtime.stats().dropped(), 0);
}

#[test]
fn points_ride_the_atmospheres_fluid_in_their_own_space() {
    let mut world = World::new();
    let effect = emitted("points p { emit burst=1; update { ride-air grip=1000 } }");
    let loaded = world.runtime.load(&effect, 3).unwrap();
    let place = vec3(50.0, 0.0, 0.0);
    let (moved, turn) = (Mat4::from_translation(place), Mat4::from_rotation_z(1.0));
    let instances =
        [moved, moved * turn, Mat4::IDENTITY].map(|at| world.runtime.spawn(loaded, at, 0).unwrap());
    world.play(1, 60.0);
    assert_eq!(vectors(&world.points(instances[0]), "v")[0], Vec3::ZERO);

    let mut settings = FluidSettings::default();
    settings.cells = [32; 3];
    let mut fluid = Fluid::new(&world.gpu.device, settings).unwrap();
    let mut fan = Stirrer::new(place, place, 4.0 * settings.cell_size);
    fan.velocity = Vec3::X;
    for _ in 0..20 {
        let stir = |encoder: &mut _| world.runtime.stir(encoder, &mut fluid, 0.02, place, &[fan]);
        world.gpu.run(stir).unwrap();
    }
    world.play(1, 60.0);
    let [plain, turned, outside] = instances.map(|it| vectors(&world.points(it), "v")[0]);
    assert!(plain.x > 0.05 && outside == Vec3::ZERO, "{plain}");
    assert_each_close(turn.transform_vector3(turned), plain, 1e-3);
}

#[test]
fn a_full_volume_says_what_it_needs_and_plain_ones_have_no_grid() {
    let mut world = World::new();
    world.run("points p { emit burst=1 }; volume v voxel=1 { splat p }", 1);
    assert_eq!(world.runtime.stats().volumes, []);
    let instance =
        world.run("volume v voxel=1 bricks=20 { emit size=28 density=1; dissipate 1 }", 2);
    let stats = world.runtime.stats();
    assert_eq!(stats.volumes[0].grid.bricks_wanted, 64);
    assert!(stats.dropped() >= 88 && stats.warnings()[0].contains("`v` did not fit"));
    assert!(peak(&voxels(&mut world, instance)) > 1.0);
}
