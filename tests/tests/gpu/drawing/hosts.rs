//! What a host relies on, and the ways in which hosts differ.

use std::f32::consts::PI;

use glam::{Mat4, Vec3, vec2, vec3};
use usva_runtime::{Frame, Runtime, Settings, View};
use usva_shaders::{Resources, storage_buffer};
use wgpu::TextureFormat::{Depth32Float, Rgba16Float};

use super::{Easel, area, at, clear, points, target};
use crate::targets::picture_of;
use crate::world::World;
use crate::{assert_close, assert_each_close};

const EVERY_KIND: &str = r#"sprites p radius=0.05 color="1, 0, 0" lit=#false
    meshes p mesh=cube size=0.05 position="p.P + 0.2" { lod 50 mesh=octahedron }
    ribbons p blend=additive
    tubes p
    lines p"#;

#[test]
fn a_thousand_instances_cost_the_draws_of_one_and_steady_frames_create_nothing() {
    let effect = points(&[Vec3::ZERO, Vec3::Y * 0.1], &[]).effect(EVERY_KIND);
    let mut easel = Easel::new();
    let loaded = easel.world.runtime.load(&effect, 1000).unwrap();
    let mut cost_of = |instances: std::ops::Range<u32>| {
        for index in instances {
            let place = vec2((index % 32) as f32, (index / 32) as f32) * 0.11 - 1.7;
            easel
                .world
                .runtime
                .spawn(loaded, Mat4::from_translation(place.extend(0.0)), 0)
                .unwrap();
        }
        let mut frame = || {
            let before = easel.world.runtime.stats().dispatches;
            let red = area(&easel.frame()).x;
            let counters = easel.world.gpu.device.get_internal_counters().hal;
            let held = [counters.buffers, counters.bind_groups].map(|count| count.read());
            (easel.world.runtime.stats().dispatches - before, red, held)
        };
        let [_, _, warm, steady] = [(); 4].map(|()| frame());
        assert_eq!(warm, steady);
        steady
    };
    let (one, thousand) = (cost_of(0..1), cost_of(1..1000));
    assert_eq!(one.0, thousand.0);
    assert!(thousand.1 > 50.0 * one.1 && one.1 > 0.0, "{one:?} {thousand:?}");
}

#[test]
fn a_hosts_own_lights_fall_on_solids_bodies_and_sprites() {
    let mut settings = Settings::default();
    settings.bricks = 16;
    settings.lights_wgsl = Some(
        "#import fog/incident
        var<storage> lamp: vec3f;
        // The names of an effect's shaders are the host's to use too.
        const time = 1u;
        struct Skin { unit: f32 }
        fn light_count() -> u32 { return time; }
        fn light_bounds(index: u32) -> vec4f { return vec4f(0.0, 0.0, 1.0, 1e30); }
        fn light_at(index: u32, position: vec3f) -> Incident { return Incident(vec3f(0.0, 0.0, 1.0), 1e30, lamp); }
        fn sky_radiance(direction: vec3f, bands: vec2f) -> vec3f { return vec3f(); }"
            .replace("\n        ", "\n"),
    );
    let mut easel = Easel::new();
    let World { gpu, runtime } = &mut easel.world;
    *runtime = Runtime::new(&gpu.device, settings).unwrap();
    let (lamp, color) = (storage_buffer(&gpu.device, "lamp", 16), vec3(1.0, 0.5, 0.2));
    gpu.queue.write_buffer(&lamp, 0, bytemuck::bytes_of(&(PI * color)));
    easel.light_resources = Some(Resources::new().with("lamp", lamp));
    let text = r#"meshes p mesh=quad size=0.5 roughness=1
        sprites p position="1, 0, 0" radius=0.4 feather=0 translucency=1
        character c from=square.obj position="-1.5, 0, 0"
        body c roughness=1 color="time + 0.5""#;
    let picture = easel.paint(&super::bodies::files().effect(text));
    assert_each_close(at(&picture, -1.5, 0.0), 0.5 * color, 0.01);
    assert_each_close(at(&picture, 0.0, 0.0), color, 0.01);
    assert_each_close(at(&picture, 1.0, 0.0), 0.25 * color, 0.01);
}

#[test]
fn multisampled_targets_get_smooth_edges() {
    let Easel { mut world, view, camera, lighting, .. } = Easel::new();
    let mut settings = *view.settings();
    settings.target_samples = 4;
    let view = View::new(&world.gpu.device, settings).unwrap();
    let [color, depth] = [Rgba16Float, Depth32Float].map(|format| target(&world, format, 4));
    let text = r#"meshes p mesh=quad orient="0, 0, 0.3, 1" lit=#false color="1, 0, 0"
        sprites p position="0, 0, 2" radius=1 blend=additive color="0, 1, 0""#;
    world.start(&points(&[Vec3::ZERO], &[]).effect(text), 0);
    let (runtime, mut frame) = (&mut world.runtime, Frame::new(camera, &lighting));
    frame.depth = Some(&depth);
    world.gpu.run(|encoder| {
        clear(encoder, &color, &depth, 1.0);
        runtime.rasterize(encoder).unwrap();
        runtime.draw(encoder, &view, &frame, &color).unwrap();
    });
    let picture = picture_of(&world.gpu, &color);
    assert_close(area(&picture).x, 4.0, 0.005);
    assert_close(area(&picture).y, 0.3 * PI, 0.01);
    assert!(picture.0.iter().filter(|pixel| (0.1..0.9).contains(&pixel.x)).count() > 60);
}
