//! Splats of `shape="strand"`.

use std::collections::HashMap;
use std::f32::consts::PI;
use std::path::Path;

use glam::{IVec3, Vec2, Vec3, vec3};
use usva_ingest::TriangleMesh;
use usva_rasterizer::Voxel;
use usva_runtime::InstanceId;
use usva_tests::closed_volume;

use crate::assert_close;
use crate::world::{World, compile, effect, table};

const START: Vec3 = vec3(-20.3, 7.1, 3.6);
const DIRECTION: Vec3 = vec3(0.48, -0.6, 0.64);
const RADIUS: f32 = 6.0;
const LENGTH: f32 = 30.0 * RADIUS;

fn line(segments: usize) -> Vec<Vec3> {
    (0..=segments).map(|at| START + DIRECTION * LENGTH * at as f32 / segments as f32).collect()
}

/// Along the line, and from it.
fn place(position: Vec3) -> (f32, f32) {
    ((position - START).dot(DIRECTION), (position - START).reject_from(DIRECTION).length())
}

fn filled(world: &mut World, positions: &[Vec3], splat: &str) -> InstanceId {
    let text =
        format!("points p {{ from x }}\nvolume v voxel=1 {{ splat p shape=strand {splat} }}");
    let instance = world.start(&effect(&text, &table(positions).into_pack().unwrap()), 0);
    world.gpu.run(|encoder| world.runtime.rasterize(encoder)).unwrap();
    assert_eq!(world.runtime.stats().dropped(), 0);
    instance
}

pub fn voxels(world: &mut World, instance: InstanceId) -> HashMap<IVec3, Voxel> {
    let pool = world.gpu.run(|encoder| world.runtime.download_voxels(encoder).unwrap());
    let voxels = pool.of_volume(world.runtime.volume_number(instance, "v").unwrap()).unwrap();
    world.runtime.despawn(instance);
    voxels.into_iter().map(|voxel| (voxel.index, voxel)).collect()
}

/// The closed surface at half the density, and how many pieces it has, if none has a handle.
fn surface(world: &mut World, instance: InstanceId) -> (TriangleMesh, usize) {
    let pending =
        world.gpu.run(|encoder| world.runtime.download_surface(encoder, instance, "v", Some(0.5)));
    let mesh = pending.unwrap().finish().unwrap();
    assert!(closed_volume(bytemuck::cast_slice(&mesh.positions), &mesh.triangles).unwrap() > 0.0);
    let pieces = (mesh.positions.len() - mesh.triangles.len() / 2) / 2;
    (mesh, pieces)
}

#[test]
fn a_strand_is_one_piece_of_even_thickness_whatever_its_spacing() {
    let mut world = World::new();
    let half = RADIUS * (1.0 - 0.5_f32.powf(1.0 / 3.5)).sqrt();
    // Ten radii apart, and a tenth of one.
    for segments in [3, 300] {
        let instance = filled(&mut world, &line(segments), "radius=6");
        let (mesh, pieces) = surface(&mut world, instance);
        assert_eq!(pieces, 1);
        for (along, across) in mesh.positions.iter().map(|at| place(Vec3::from(*at))) {
            assert!((-1.02 * half..LENGTH + 1.02 * half).contains(&along), "{along}");
            if (RADIUS..LENGTH - RADIUS).contains(&along) {
                assert_close(across, half, 0.02);
            }
        }
        let voxels = voxels(&mut world, instance);
        let mass = PI * RADIUS * RADIUS / 4.5 * (LENGTH + 2.0 * half);
        assert_close(
            voxels.values().map(|voxel| f64::from(voxel.density)).sum::<f64>(),
            mass,
            1e-3,
        );
    }
}

#[test]
fn radius_density_and_colour_run_between_the_points() {
    let mut world = World::new();
    let ends = [START, START + 60.0 * DIRECTION];
    let splat =
        r#"radius="3 + 3 * p.id" density="4 - 4 * p.id" color="vec3f(f32(p.id), 0.5, 0.0)""#;
    let instance = filled(&mut world, &ends, splat);
    let mut checked = 0;
    for voxel in voxels(&mut world, instance).values() {
        let (along, across) = place(voxel.index.as_vec3() + 0.5);
        if (4.0..53.0).contains(&along) && voxel.density > 0.01 {
            let share = along / 60.0;
            let falloff = 1.0 - (across / (3.0 + 3.0 * share)).powi(2);
            assert_close(voxel.density, (4.0 - 4.0 * share) * falloff.powf(3.5), 1e-3);
            assert!(voxel.color.abs_diff_eq(vec3(share, 0.5, 0.0), 1e-3), "{voxel:?}");
            checked += 1;
        }
    }
    assert!(checked > 2000, "{checked}");
}

#[test]
fn points_join_only_their_own_strand_and_a_bad_one_breaks_it() {
    let mut world = World::new();
    // Three strands take turns. The last loses its middle point.
    let mut positions: Vec<_> =
        (0..15).map(|id| vec3(9.0 * (id % 3) as f32, 9.0 * (id / 3) as f32, 0.3)).collect();
    positions[8].y = f32::NAN;
    let instance = filled(&mut world, &positions, r#"radius=4 strand="p.id % 3""#);
    assert_eq!(world.runtime.stats().pool.invalid_points, 1);
    assert_eq!(surface(&mut world, instance).1, 4);

    let balls = "points p { from x }\nvolume v voxel=1 { splat p strand=1 }";
    let fault = compile(balls, &table(&positions).into_pack().unwrap()).unwrap_err().to_string();
    assert!(fault.contains("shape=\"strand\""), "{fault}");
}

#[test]
fn a_closed_curve_is_a_ring_and_too_many_strands_are_reported() {
    let mut world = World::new();
    let corners = (0..40).map(|at| Vec2::from_angle(at as f32 * PI / 20.0) * 20.0);
    let mut text: String = corners.map(|at| format!("v {} {} 0.3\n", at.x, at.y)).collect();
    text += &format!("l {} 1\n", (1..=40).map(|at| at.to_string()).collect::<Vec<_>>().join(" "));
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ring.obj");
    std::fs::write(&path, text).unwrap();
    let ring = usva_ingest::load(&path, &Default::default()).unwrap();
    let text = "points p { from x }\nvolume v voxel=1 { splat p shape=strand radius=3 }";
    let instance = world.start(&effect(text, &ring), 0);
    world.gpu.run(|encoder| world.runtime.rasterize(encoder)).unwrap();
    assert!(world.runtime.stats().warnings().is_empty());
    assert_eq!(surface(&mut world, instance).1, 0, "one piece with one handle");
    let mass: f32 = voxels(&mut world, instance).values().map(|voxel| voxel.density).sum();
    assert_close(mass, PI * 9.0 / 4.5 * 40.0 * 40.0 * (PI / 40.0).sin(), 2e-3);

    filled(&mut world, &[Vec3::ZERO; 600], r#"radius=2 strand="p.id % 257""#);
    let warnings = world.runtime.stats().warnings();
    assert!(
        warnings[0].starts_with("343 point(s) have no other of their `strand`"),
        "{warnings:?}"
    );
}
