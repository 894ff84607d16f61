//! Meshes as sources of volumes, against the volumes and areas of their triangles.

use std::f32::consts::{PI, TAU};
use std::fmt::Write;
use std::path::Path;

use glam::{DVec3, Mat4, Quat, Vec3, vec3};
use usva_runtime::document::Document;
use usva_runtime::{Effect, Folder, Problems, Voxel};

use super::volumes::voxels;
use crate::assert_close;
use crate::grids::{centre, mass, peak};
use crate::world::World;

type Triangles = Vec<[Vec3; 3]>;

/// The quads of a grid over a surface whose normal is that of `u` crossed with `v`.
fn sheet(steps: u32, at: impl Fn(f32, f32) -> Vec3) -> Triangles {
    let at = |u: u32, v: u32| at(u as f32 / steps as f32, v as f32 / steps as f32);
    let quads = (0..steps * steps).map(|it| (it % steps, it / steps));
    let halves = |(u, v)| [at(u + 1, v), at(u, v + 1)].map(|it| (at(u, v), it, at(u + 1, v + 1)));
    quads.map(halves).flat_map(|[a, b]| [[a.0, a.1, a.2], [b.0, b.2, b.1]]).collect()
}

fn cube(steps: u32, side: f32) -> Triangles {
    let face = |face: usize| {
        let [x, y, z] = [0, 1, 2].map(|it| Vec3::AXES[(face + it) % 3]);
        let (x, y, z) = if face < 3 { (x, y, z) } else { (y, x, -z) };
        sheet(steps, move |u, v| side * ((u - 0.5) * x + (v - 0.5) * y + 0.5 * z))
    };
    (0..6).flat_map(face).collect()
}

fn ball(radius: f32) -> Triangles {
    sheet(48, |u, v| {
        let turn = Quat::from_rotation_z(TAU * v.fract()) * Quat::from_rotation_y(PI * u);
        radius * (turn * Vec3::Z)
    })
}

/// The volume that they enclose, and its centre.
fn enclosed(triangles: &[[Vec3; 3]]) -> (f64, DVec3) {
    let cones = triangles.iter().map(|it| it.map(|corner| corner.as_dvec3()));
    let cones = cones.map(|[a, b, c]| (a.dot(b.cross(c)) / 6.0, (a + b + c) / 4.0));
    let volume: f64 = cones.clone().map(|it| it.0).sum();
    (volume, cones.map(|(share, centre)| share * centre).sum::<DVec3>() / volume)
}

fn compile(text: &str, meshes: &[(&str, &Triangles)]) -> Result<Effect, Problems> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("voxelizer");
    std::fs::create_dir_all(&folder).unwrap();
    let mut text = format!("usva 1\n{text}");
    for (name, triangles) in meshes {
        let mut file = String::new();
        for [a, b, c] in *triangles {
            [a, b, c].iter().for_each(|it| writeln!(file, "v {} {} {}", it.x, it.y, it.z).unwrap());
            writeln!(file, "f -3 -2 -1").unwrap();
        }
        std::fs::write(folder.join(format!("{name}.obj")), file).unwrap();
        write!(text, "\ncharacter {name} from={name}.obj").unwrap();
    }
    Effect::new(&Document::parse("test.kdl", &text)?, &Folder(folder))
}

#[test]
fn solids_have_their_volume_and_shells_their_area_on_any_tessellation() {
    let (coarse, fine, round) = (cube(1, 30.0), cube(40, 30.0), ball(14.0));
    // Two cubes that overlap by half, inside out, with a hole of 7.5 voxels in a side.
    let moved = cube(4, 30.0).into_iter().map(|it| it.map(|corner| corner + 15.0 * Vec3::X));
    let mut broken: Triangles = cube(4, 30.0).into_iter().chain(moved).collect();
    broken.drain(10..12);
    broken.iter_mut().for_each(|corners| corners.reverse());
    let text = r#"
        simulation space="world"
        functions "fn turn() -> vec4f { return quaternion(0.7, vec3f(1.0, 2.0, 3.0)); }"
        volume v voxel=1 {
            voxelize coarse solid=#true position="emitter.P + 0.5"
            voxelize coarse solid=#true position="emitter.P + 100.0 * up" orient="turn()"
            voxelize round solid=#true position="emitter.P + 200.3 * up"
            voxelize broken solid=#true position="emitter.P + 300.0 * up" orient="turn()"
            voxelize coarse thickness=2 position="emitter.P + 400.0 * up" orient="turn()"
            voxelize fine thickness=2 position="emitter.P + 500.0 * up" orient="turn()"
            voxelize round thickness=0.5 position="emitter.P + 600.0 * up"
            voxelize round when="time > 9.0" position="emitter.P + 700.0 * up"
        }"#;
    let meshes = [("coarse", &coarse), ("fine", &fine), ("round", &round), ("broken", &broken)];
    let effect = compile(text, &meshes).unwrap_or_else(|problems| panic!("{problems}"));
    let mut world = World::new();
    world.runtime.set_bricks(4096).unwrap();
    let loaded = world.runtime.load(&effect, 2).unwrap();
    world.runtime.keep_volume(loaded, "v").unwrap();
    let larger = Mat4::from_translation(vec3(-50.2, 0.0, 9.0)) * Mat4::from_scale(Vec3::splat(1.5));
    let instances =
        [Mat4::IDENTITY, larger].map(|it| (world.runtime.spawn(loaded, it, 0).unwrap(), it));
    world.play(1, 60.0);
    let turn = Quat::from_axis_angle(vec3(1.0, 2.0, 3.0).normalize(), 0.7);
    for (instance, frame) in instances {
        let all = voxels(&mut world, instance);
        let line = |number: i32| -> Vec<Voxel> {
            all.iter().filter(|it| (it.index.y + 50) / 100 == number).copied().collect()
        };
        let (scale, cubed) = (f64::from(frame.x_axis.x), f64::from(frame.determinant()));
        let off_centre = turn * vec3(7.5, 0.0, 0.0) * frame.x_axis.x;
        for (number, wanted, place) in [
            (0, 27e3 * cubed, Vec3::splat(0.5)),
            (1, 27e3 * cubed, 100.0 * Vec3::Y),
            (2, enclosed(&round).0 * cubed, 200.3 * Vec3::Y),
            (3, 40.5e3 * cubed, 300.0 * Vec3::Y + off_centre),
            (4, 2.0 * 5400.0 * scale * scale, 400.0 * Vec3::Y),
            (5, 2.0 * 5400.0 * scale * scale, 500.0 * Vec3::Y),
            (6, 0.5 * f64::from(4.0 * PI * 14.0 * 14.0) * scale * scale, 600.0 * Vec3::Y),
        ] {
            let (found, place) = (line(number), place + frame.w_axis.truncate());
            println!("{number}: {} of it", mass(&found) / wanted);
            assert_close(mass(&found), wanted, 0.01);
            assert!(centre(&found).distance(place) < 0.05, "{number}: {}", centre(&found));
            assert!(peak(&found) <= 1.001);
        }
        assert!(line(7).is_empty());
        let soft = line(2).iter().filter(|it| (0.1..0.9).contains(&it.density)).count();
        assert!(soft > 1400, "{soft}");

        // No streak leaves the hole, outwards or inwards.
        let middle = frame.w_axis.truncate() + 300.0 * Vec3::Y + off_centre;
        let outside = |voxel: &Voxel| {
            let own = turn.inverse() * (voxel.index.as_vec3() + 0.5 - middle);
            (own.abs() - vec3(22.5, 15.0, 15.0) * frame.x_axis.x).max_element()
        };
        let solid = line(3);
        assert!(solid.iter().all(|it| outside(it) < 1.0));
        let deep = solid.iter().filter(|it| outside(it) < -4.0 && it.density > 0.99).count();
        assert_close(deep as f64, (45.0 * scale - 8.0) * (30.0 * scale - 8.0).powi(2), 0.005);
    }
    assert_eq!(world.runtime.stats().dropped(), 0);
}

#[test]
fn a_posed_figure_is_filled_where_its_skin_is_and_takes_its_colour_and_velocity() {
    let text = r#"usva 1
        character hero from=figure.glb clip=walk height=1.8
        volume v voxel=0.02 {
            voxelize hero solid=#true position="0.2 * time, 0, 0" color="skin.rest.y, 0, 0" velocity="skin.v"
            set Cd="voxel.Cd.x, voxel.v.x, 0"
        }"#;
    let assets = Folder(Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples/assets"));
    let effect = Effect::new(&Document::parse("test.kdl", text).unwrap(), &assets);
    let effect = effect.unwrap_or_else(|problems| panic!("{problems}"));
    let model = effect.characters().next().unwrap().1;
    let mut world = World::new();
    let loaded = world.runtime.load(&effect, 1).unwrap();
    world.runtime.keep_volume(loaded, "v").unwrap();
    let instance = world.runtime.spawn(loaded, Mat4::IDENTITY, 0).unwrap();
    let crouch = model.pose(model.find_clip("rise").unwrap(), 3.0, false);
    world.runtime.set_pose(instance, "hero", &crouch).unwrap();
    world.play(3, 60.0);
    let found = voxels(&mut world, instance);

    let posed = model.skin(&model.skinning(&crouch));
    let corners = model.triangles().iter().map(|it| it.map(|corner| posed[corner as usize]));
    let (volume, middle) = enclosed(&corners.collect::<Vec<_>>());
    println!("{} of it", mass(&found) * 0.02_f64.powi(3) / volume);
    assert_close(mass(&found) * 0.02_f64.powi(3), volume, 0.02);
    assert!((0.02 * centre(&found)).distance(middle.as_vec3() + 0.01 * Vec3::X) < 0.003);
    let mean = |value: fn(&Voxel) -> f32| {
        found.iter().map(|it| f64::from(it.density * value(it))).sum::<f64>() / mass(&found)
    };
    let rest = |corner: u32| model.vertices()[corner as usize].position;
    let at_rest: Triangles = model.triangles().iter().map(|it| it.map(rest)).collect();
    assert_close(mean(|it| it.color.x), enclosed(&at_rest).1.y, 0.03);
    assert_close(mean(|it| it.color.y), 0.2, 0.05);
}

#[test]
fn a_mesh_that_cannot_be_voxelized_is_refused_with_a_remedy() {
    for (line, wanted) in [
        ("voxel=1 { voxelize crat }", "crate"),
        ("voxel=0.001 { voxelize crate }", "`height`"),
        ("voxel=1 { voxelize crate thickness=40 }", "32"),
        ("voxel=1 { voxelize crate position=\"voxel.P\" }", "no voxel here"),
        ("voxel=1 { voxelize crate position=\"skin.P\" }", "no `skin`"),
    ] {
        let refused = compile(&format!("volume v {line}"), &[("crate", &cube(1, 2.0))]);
        let message = refused.err().unwrap().to_string();
        assert!(message.contains(wanted), "{message}");
    }
}
