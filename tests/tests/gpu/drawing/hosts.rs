//! What a host relies on, and the ways in which hosts differ.

use std::f32::consts::PI;

use glam::{Mat4, Vec3, vec2, vec3};
use usva_runtime::{Camera, Frame, Runtime, Settings, View};
use usva_shaders::{Resources, storage_buffer};
use usva_tests::Image;
use wgpu::TextureFormat::{Depth32Float, Rgba16Float};

use super::{Easel, area, at, clear, points, target};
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
fn depth_conventions_and_far_origins_give_the_same_picture() {
    let line: Vec<_> =
        (0..9).map(|index| Vec3::new(0.4 * index as f32 - 1.6, 0.0, (index % 3) as f32)).collect();
    let effect = points(&line, &[]).effect(
        r#"sprites p radius=0.5 alpha=0.7 lit=#false color="rand3(0)"
        meshes p mesh=cube size=0.3 position="p.P - 0.2" lit=#false color="rand3(1)""#,
    );
    let mut easel = Easel::new();
    let mut picture = |clip_from_view, wall, origin: Vec3| {
        easel.camera = Camera::new(Mat4::from_translation(Vec3::Z * -5.0 - origin), clip_from_view);
        easel.wall = wall;
        easel.paint_at(&effect, &[Mat4::from_translation(origin)])
    };
    let standard = picture(Mat4::perspective_rh(0.9, 1.0, 0.1, 100.0), 1.0, Vec3::ZERO);
    let reversed = Mat4::perspective_infinite_reverse_rh(0.9, 1.0, 0.1);
    assert!(standard.mean().x > 0.02);
    assert!(picture(reversed, 0.0, Vec3::ZERO).error(&standard) < 0.01);
    assert!(picture(reversed, 0.0, Vec3::splat(512.0)).error(&standard) < 0.01);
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
    let Easel { mut world, view, camera, lighting, color: resolved, .. } = Easel::new();
    let mut settings = *view.settings();
    settings.target_samples = 4;
    let view = View::new(&world.gpu.device, settings).unwrap();
    let [color, depth] = [Rgba16Float, Depth32Float].map(|format| target(&world, format, 4));
    let text = r#"meshes p mesh=quad orient="0, 0, 0.3, 1" lit=#false color="1, 0, 0"
        sprites p radius=1 blend=additive color="0, 1, 0""#;
    world.start(&points(&[Vec3::ZERO], &[]).effect(text), 0);
    let (runtime, frame) = (&mut world.runtime, Frame::new(camera, &lighting));
    world.gpu.run(|encoder| {
        clear(encoder, &color, &depth, 1.0);
        runtime.rasterize(encoder).unwrap();
        runtime.draw_depth(encoder, &camera, &depth).unwrap();
        runtime.draw(encoder, &view, &frame).unwrap();
        runtime.draw_solids(encoder, &view, &frame, &color, &depth).unwrap();
        runtime.draw_transparents(encoder, &view, &frame, &color).unwrap();
        let resolve = wgpu::RenderPassColorAttachment {
            view: &color,
            depth_slice: None,
            resolve_target: Some(&resolved),
            ops: wgpu::Operations { load: wgpu::LoadOp::Load, ..Default::default() },
        };
        let color_attachments = &[Some(resolve)];
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments,
            ..Default::default()
        });
    });
    let picture = Image::download(&world.gpu, &resolved);
    assert_close(area(&picture).x, 4.0, 0.005);
    assert_close(area(&picture).y, 0.3 * PI, 0.01);
    assert!(picture.0.iter().filter(|pixel| (0.1..0.9).contains(&pixel.x)).count() > 60);
}
