//! Collision with a depth buffer that is ray-cast on the CPU.

use glam::{DVec3, Mat4, Vec3, vec3};
use usva_runtime::Camera;

use crate::world::{World, emitted, vectors};

const SIZE: [u32; 2] = [128, 96];
/// Of a slope through the origin, which ends at x = 1.
const NORMAL: Vec3 = vec3(0.0, 0.8, 0.6);

fn camera(projection: Mat4) -> Camera {
    Camera::new(Mat4::look_at_rh(vec3(1.0, 3.0, 5.0), Vec3::ZERO, Vec3::Y), projection)
}

fn depth_of_slope(world: &World, camera: Camera, cleared: f32) -> wgpu::TextureView {
    let clip_from_world = camera.clip_from_view.as_dmat4() * camera.view_from_world.as_dmat4();
    let (world_from_clip, [width, height]) = (clip_from_world.inverse(), SIZE);
    let depths: Vec<f32> = (0..width * height)
        .map(|pixel| {
            let x = (2.0 * f64::from(pixel % width) + 1.0) / f64::from(width) - 1.0;
            let y = 1.0 - (2.0 * f64::from(pixel / width) + 1.0) / f64::from(height);
            let [a, b] = [0.25, 0.75].map(|z| world_from_clip.project_point3(DVec3::new(x, y, z)));
            let hit = a.lerp(b, a.dot(NORMAL.into()) / (a - b).dot(NORMAL.into()));
            if hit.x < 1.0 { clip_from_world.project_point3(hit).z as f32 } else { cleared }
        })
        .collect();
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::R32Float,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let (gpu, bytes) = (&world.gpu, bytemuck::cast_slice(&depths));
    wgpu::util::DeviceExt::create_texture_with_data(
        &gpu.device,
        &gpu.queue,
        &descriptor,
        Default::default(),
        bytes,
    )
    .create_view(&Default::default())
}

#[test]
fn points_bounce_off_any_kind_of_depth_as_in_the_closed_form() {
    // A start, a velocity, and whether the depth stops it.
    let throws = [
        (vec3(0.0, 1.0, 0.0), vec3(0.0, -4.0, 0.0), true),
        // It comes from outside the picture, and is through it within one step.
        (vec3(-9.0, 6.0, 0.0), vec3(540.0, -400.0, 0.0), true),
        (vec3(-0.5, 0.9, 0.2), vec3(1.0, -100.0, -30.0), true),
        (vec3(1.5, 1.0, 0.0), vec3(0.0, -4.0, 0.0), false),
        (vec3(-30.0, 1.0, 0.0), vec3(0.0, -4.0, 0.0), false),
        (vec3(0.0, -0.5, 0.0), vec3(0.0, -1.0, 0.0), false),
    ];
    let emitters = throws.map(|(place, velocity, _)| {
        let [place, velocity] = [place, velocity].map(|it| format!("{}, {}, {}", it.x, it.y, it.z));
        format!("emit burst=1 {{ set P=\"{place}\" v=\"{velocity}\" }}\n")
    });
    let update = "update { collide-depth thickness=0.05 bounce=0.5 friction=0.2 }";
    let effect = emitted(&format!("points p {{\n{}{update} }}", emitters.concat()));
    let mut world = World::new();
    let loaded = world.runtime.load(&effect, 1).unwrap();
    for (case, projection) in [
        Some((Mat4::perspective_rh(0.7, 1.3, 0.5, 50.0), 1.0)),
        Some((Mat4::perspective_rh(0.7, 1.3, 50.0, 0.5), 0.0)),
        Some((Mat4::perspective_infinite_rh(0.7, 1.3, 0.5), 1.0)),
        Some((Mat4::perspective_infinite_reverse_rh(0.7, 1.3, 0.01), 0.0)),
        Some((Mat4::orthographic_rh(-3.0, 3.0, -2.0, 2.0, 0.0, 20.0), 1.0)),
        None,
    ]
    .into_iter()
    .enumerate()
    {
        let scene = projection
            .map(|(it, cleared)| (camera(it), depth_of_slope(&world, camera(it), cleared)));
        world.runtime.set_scene_depth(scene.as_ref().map(|(camera, it)| (*camera, it))).unwrap();
        let instance = world.runtime.spawn(loaded, Mat4::IDENTITY, 0).unwrap();
        world.play(30, 60.0);
        let found = vectors(&world.points(instance), "P");
        world.runtime.despawn(instance);
        for ((place, velocity, is_stopped), found) in throws.into_iter().zip(found) {
            let mut expected = place + 0.5 * velocity;
            if is_stopped && scene.is_some() {
                let impact = -velocity.dot(NORMAL);
                let slip = (velocity + impact * NORMAL).normalize();
                let change = 1.5 * impact * (NORMAL - 0.2 * slip);
                expected += change * (0.5 - place.dot(NORMAL) / impact);
            }
            let error = found.distance(expected) / velocity.length();
            assert!(error < 5e-4, "case {case}: {found} for {expected}");
        }
    }
}

#[test]
fn a_point_slides_down_the_depth_in_a_turned_instance() {
    let mut world = World::new();
    let camera = camera(Mat4::perspective_infinite_reverse_rh(0.7, 1.3, 0.1));
    let depth = depth_of_slope(&world, camera, 0.0);
    world.runtime.set_scene_depth(Some((camera, &depth))).unwrap();
    let text = "points p { emit burst=1; update { gravity; collide-depth friction=0.5 } }";
    let loaded = world.runtime.load(&emitted(text), 1).unwrap();
    let pose = Mat4::from_translation(Vec3::NEG_X) * Mat4::from_rotation_z(1.0);
    let instance = world.runtime.spawn(loaded, pose, 0).unwrap();
    world.play(60, 60.0);
    let found = pose.transform_point3(vectors(&world.points(instance), "P")[0]);
    // The slope pulls with 0.6 g, and friction holds back with 0.5 * 0.8 g.
    let expected = Vec3::NEG_X + vec3(0.0, -0.6, 0.8) * 0.5 * 0.2 * 9.81;
    assert!(found.abs_diff_eq(expected, 5e-3), "{found} for {expected}");

    let flat = Camera::new(Mat4::IDENTITY, Mat4::ZERO);
    assert!(world.runtime.set_scene_depth(Some((flat, &depth))).is_err());
}
