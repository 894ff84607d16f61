//! The library's impact volume.

use glam::{Vec3, vec3};
use usva_runtime::Voxel;

use super::volumes::voxels;
use crate::grids::mass;
use crate::world::{World, vectors};

const SCENE: &str = r#"
    quality medium count=0.01 life=0.1
    event shot { field radius; field length }
    points holes template=impacts event=shot radius="parent.radius" length="parent.length" heal=0.5
    volume wounds voxel=0.1 { splat holes; impact-field holes }
    volume v voxel=0.05 {
        emit centre=0.4 size=0.78 density="20.0 * dt"
        dissipate 20
        advect "volume.wounds.velocity(voxel.P)"
        carve-impacts wounds
    }
    points probe {
        emit burst=1
        attribute depths type=vec3f
        attribute flow type=vec3f
        update {
            set depths="volume.wounds(vec3f(0.55, 0.35, 0.35)), volume.wounds(vec3f(2.05, 0.05, 0.85)), volume.wounds(vec3f(1.5))"
            set flow="volume.wounds.velocity(vec3f(2.2, 0.0, 0.4))"
        }
    }"#;

#[test]
fn a_hit_removes_the_density_in_its_radius_and_heals() {
    let (centre, radius) = (Vec3::splat(0.4), 0.3);
    let inside = |mut all: Vec<Voxel>| {
        all.retain(|it| ((it.index.as_vec3() + 0.5) * 0.05).distance(centre) < radius);
        mass(&all)
    };
    let mut world = World::new();
    let instance = world.run(SCENE, 20);
    let whole = inside(voxels(&mut world, instance));
    assert!(whole > 500.0);

    // A ball, a smaller one inside it, and a tunnel away from the smoke.
    let hits = [(centre, radius, 0.0), (centre, 0.25, 0.0), (vec3(2.0, 0.0, 0.0), 0.4, 1.0)];
    // The tunnel is shot eight times over, which must not stir eight times as hard.
    for (place, radius, length) in hits.into_iter().chain([hits[2]; 7]) {
        let fields: [(&str, &[f32]); 4] = [
            ("P", &place.to_array()),
            ("v", &[0.0, 0.0, 50.0]),
            ("radius", &[radius]),
            ("length", &[length]),
        ];
        world.runtime.send(instance, "shot", &fields).unwrap();
    }
    world.play(5, 60.0);
    let left = inside(voxels(&mut world, instance)) / whole;
    let probe = world.named(instance, "probe");
    let depths = vec3(radius - vec3(0.15, 0.05, 0.05).length(), 0.4 - 0.05f32.hypot(0.05), 0.0);
    let (found, flow) = (vectors(&probe, "depths")[0], vectors(&probe, "flow")[0]);
    assert!(found.abs_diff_eq(depths, 2e-3), "{found} is not {depths}");
    assert!((0.2..2.0).contains(&flow.length()), "{flow}");

    world.play(25, 60.0);
    let back = inside(voxels(&mut world, instance)) / whole;
    println!("{left} of the density is left, and {back} comes back");
    assert!(left < 0.2 && (0.95..1.05).contains(&back), "{left}, then {back}");
    world.play(2, 60.0);
    assert_eq!(vectors(&world.named(instance, "probe"), "flow")[0], Vec3::ZERO);
    assert_eq!(world.runtime.stats().dropped(), 0);
}
