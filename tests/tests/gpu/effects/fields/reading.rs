//! Distance, gradient, snap and trace.

use glam::{Mat4, Quat, Vec3, vec3};
use usva_ingest::Pack;
use usva_runtime::{Collider, FieldPlacement};

use super::{effect, sampled};
use crate::world::{World, floats, vectors};

/// Points within `reach` of zero that keep all that `field` tells them. Their rays aim at zero.
fn probes(field: &str, reach: f32) -> String {
    format!(
        r#"points p {{
        emit burst=300
        attribute at "{reach:?} * (2.0 * rand3(0) - 1.0)" type=vec3f
        attribute d "field.{field}(p.at)"
        attribute slope "field.{field}.gradient(p.at)" type=vec3f
        attribute foot "field.{field}.snap(p.at)" type=vec3f
        attribute ray 0
        spawn {{ wgsl "let hit = field.{field}.trace(p.at, -p.at, 2.0); p.ray = select(-1.0, hit.distance, hit.hit); p.N = hit.N;" }}
    }}"#
    )
}

/// Checks the probes where `is_plain`, and returns how many of their rays hit.
fn assert_follows(
    points: &Pack,
    exact: impl Fn(Vec3) -> f32,
    is_plain: impl Fn(Vec3) -> bool,
    (metres, radians): (f32, f32),
) -> usize {
    let [places, slopes, feet, normals] =
        ["at", "slope", "foot", "N"].map(|it| vectors(points, it));
    let [distances, rays] = ["d", "ray"].map(|name| floats(points, name));
    let gradient = |at: Vec3| {
        Vec3::from(Vec3::AXES.map(|axis| exact(at + 1e-3 * axis) - exact(at - 1e-3 * axis)))
            .normalize()
    };
    let mut hits = 0;
    for (index, &at) in places.iter().enumerate().filter(|(_, at)| is_plain(**at)) {
        assert!((distances[index] - exact(at)).abs() < metres, "{at}: {}", distances[index]);
        assert!(slopes[index].distance(gradient(at)) < radians, "{at}: {}", slopes[index]);
        assert!(exact(feet[index]).abs() < metres, "{at}: {}", feet[index]);
        let way = at.distance(feet[index]);
        assert!((way - exact(at).abs()).abs() < 2.0 * metres, "{at}: {way}");

        let along = |metres: f32| at - at.normalize() * metres;
        let length = if rays[index] < 0.0 { 2.0 } else { rays[index] };
        let mut passed = (0..100).map(|it| along(0.01 * it as f32 * length));
        assert!(length == 0.0 || passed.all(|it| exact(it) > -metres), "{at} went through");
        if rays[index] == 0.0 {
            assert!(exact(at) < metres, "{at}");
        } else if rays[index] > 0.0 {
            assert!(exact(along(length)).abs() < metres, "{at}: {length}");
            assert!(normals[index].distance(gradient(along(length))) < 2.0 * radians, "{at}");
            hits += 1;
        }
    }
    hits
}

#[test]
fn capsules_match_their_closed_forms() {
    let text = r#"
        points joints capacity=4 {
            emit burst=4
            spawn { set P="vec3f(f32(p.id % 2) - 0.5, f32(p.id / 2) + 0.7, 0)" pscale=0.1 }
        }
        field f {
            capsule start="0, -0.5, 0" end="0, 0, 0.5" radius=0.4 end-radius=0.1
            sphere centre="1, 0, 0" radius=0.2
            capsules joints strand="p.id / 2"
        }"#;
    let mut world = World::new();
    let instance = world.start(&effect(&format!("{text}\n{}", probes("f", 1.5))), 1);
    world.play(1, 60.0);
    let parts = |at: Vec3| {
        let balls = (0..=1000).map(|it| it as f32 / 1000.0);
        let cone = balls.map(|t| at.distance(0.5 * vec3(0.0, t - 1.0, t)) - 0.4 + 0.3 * t);
        let rod = |y: f32| at.distance(vec3(at.x.clamp(-0.5, 0.5), y, 0.0)) - 0.1;
        let mut all =
            [cone.fold(f32::MAX, f32::min), at.distance(Vec3::X) - 0.2, rod(0.7), rod(1.7)];
        all.sort_by(f32::total_cmp);
        all
    };
    let is_plain = |at| parts(at)[1] - parts(at)[0] > 0.01;
    assert!(
        assert_follows(&world.points(instance), |at| parts(at)[0], is_plain, (1e-4, 5e-3)) > 100
    );
}

#[test]
fn files_are_placed_and_parts_blend() {
    let text = r#"
        field f { from ball.vdb position="0.2, 0, 0" size=0.5 }
        field cube voxel=0.05 { from cube.obj scale=0.5 orient="quaternion(0.5, up)" }
        field pair smooth=0.4 { sphere centre="-0.6, 0, 0" radius=0.5; sphere centre="0.6, 0, 0" radius=0.5 }
        points q {
            emit burst=100
            spawn { set P="1.1 * rand3(0) - 0.55" }
            attribute cube 0; attribute pair 0
            spawn { set cube="field.cube(p.P)" pair="field.pair(p.P)" }
        }"#;
    let mut world = World::new();
    let instance = world.start(&effect(&format!("{text}\n{}", probes("f", 0.55))), 1);
    world.play(1, 60.0);
    let ball = |at: Vec3| at.distance(0.2 * Vec3::X) - 0.5;
    let is_plain = |at| ball(at).abs() < 0.08;
    assert!(assert_follows(&world.points(instance), ball, is_plain, (0.02, 0.15)) > 20);

    let points = world.named(instance, "q");
    let [cubes, pairs] = ["cube", "pair"].map(|name| floats(&points, name));
    for (index, at) in vectors(&points, "P").into_iter().enumerate() {
        let beyond = (Quat::from_rotation_y(-0.5) * at).abs() - 0.5;
        let cube = beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0);
        assert!((cubes[index] - cube).abs() < 0.05, "{at}: {} for {cube}", cubes[index]);
        let [a, b] = [-0.6, 0.6].map(|x| at.distance(x * Vec3::X) - 0.5);
        let pair = a.min(b) - (0.4 - (a - b).abs()).max(0.0).powi(2) / 1.6;
        assert!((pairs[index] - pair).abs() < 1e-5, "{at}: {} for {pair}", pairs[index]);
    }
}

#[test]
fn the_world_is_seen_from_a_turned_and_scaled_instance() {
    let mut world = World::new();
    let reader = effect(&probes("world", 0.9));
    assert!(reader.needs_world_field() && reader.needs_colliders());
    let loaded = world.runtime.load(&reader, 1).unwrap();
    let centre = vec3(50.0, 2.0, -30.0);
    let pose =
        Mat4::from_scale_rotation_translation(Vec3::splat(2.0), Quat::from_rotation_x(1.0), centre);
    let probe = |world: &mut World| {
        let instance = world.runtime.spawn(loaded, pose, 1).unwrap();
        world.play(1, 60.0);
        let points = world.points(instance);
        world.runtime.despawn(instance);
        points
    };

    let field = sampled(|at| at.distance(0.3 * Vec3::X) - 1.0);
    world.runtime.set_world_field(Some(&field)).unwrap();
    let turn = Quat::from_rotation_z(2.0);
    world.runtime.place_world_field(FieldPlacement::new(centre, turn)).unwrap();
    let points = probe(&mut world);
    for (at, found) in vectors(&points, "at").into_iter().zip(floats(&points, "d")) {
        let twin = field.distance((turn.inverse() * pose.transform_vector3(at)).into());
        assert!((2.0 * found - twin).abs() < 1e-3, "{at}: {found} for half of {twin}");
    }

    world.runtime.set_colliders(&[Collider::plane(centre - 1.4 * Vec3::Y, Vec3::Y)]).unwrap();
    let parts = |at: Vec3| {
        let offset = pose.transform_vector3(at);
        [0.5 * (offset.distance(turn * (0.3 * Vec3::X)) - 1.0), 0.5 * (offset.y + 1.4)]
    };
    // Past the samples a distance is an estimate, which the twin above has checked.
    let is_sampled = |at| (turn.inverse() * pose.transform_vector3(at)).abs().max_element() < 1.5;
    let is_plain =
        |at| is_sampled(at) && (parts(at)[0] - parts(at)[1]).abs() > 0.02 && parts(at)[0] > -0.3;
    let exact = |at| parts(at)[0].min(parts(at)[1]);
    assert!(assert_follows(&probe(&mut world), exact, is_plain, (2e-3, 0.04)) > 50);

    world.runtime.set_colliders(&[]).unwrap();
    world.runtime.set_world_field(None).unwrap();
    let points = probe(&mut world);
    assert!(floats(&points, "d").iter().all(|distance| *distance > 1e20));
    assert!(floats(&points, "ray").iter().all(|ray| *ray == -1.0));
    assert_eq!(vectors(&points, "foot"), vectors(&points, "at"));

    // A texture of the host's own, which says one metre everywhere.
    let descriptor = |dimension| wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 2, height: 2, depth_or_array_layers: 2 },
        mip_level_count: 1,
        sample_count: 1,
        dimension,
        format: wgpu::TextureFormat::R16Float,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    };
    let [flat, solid] = [wgpu::TextureDimension::D2, wgpu::TextureDimension::D3]
        .map(|it| world.gpu.device.create_texture(&descriptor(it)));
    let layout =
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4), rows_per_image: Some(2) };
    let ones = [0x3c00u16; 8];
    world.gpu.queue.write_texture(
        solid.as_image_copy(),
        bytemuck::cast_slice(&ones),
        layout,
        solid.size(),
    );
    let mut set = |texture: &wgpu::Texture, voxel| {
        let view = texture.create_view(&Default::default());
        world.runtime.set_world_field_texture(&view, Vec3::splat(-10.0), voxel)
    };
    assert!(set(&flat, 20.0).is_err() && set(&solid, 0.0).is_err() && set(&solid, 20.0).is_ok());
    assert!(floats(&probe(&mut world), "d").iter().all(|distance| (distance - 0.5).abs() < 1e-5));
    assert!(world.runtime.place_world_field(FieldPlacement::new(Vec3::NAN, turn)).is_err());
}
