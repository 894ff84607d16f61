//! Splats with `stretch`.

use glam::{Vec3, vec3};
use usva_tests::{Point, splat_on_cpu};

use crate::assert_close;
use crate::strands::voxels;
use crate::world::{World, compile, effect, table};

#[test]
fn a_streak_is_the_mean_of_the_ball_over_its_way() {
    let mut world = World::new();
    // At rest, slow, fast, and too small for the grid. The last is too long, and is shortened.
    let radii = [5.0, 3.0, 4.0, 0.9, 1.7, 2.5];
    let speeds = [0.0, 1.0, 90.0, 50.0, 0.0, 1e4];
    let velocities = speeds.map(|speed| speed * vec3(0.48, -0.6, 0.64));
    let positions = [0, 1, 2, 3, 4, 5].map(|id| vec3(0.3 + 40.0 * id as f32, -7.4, 2.9));
    let mut points = table(&positions);
    points.set_f32("v", 3, bytemuck::cast_slice(&velocities).to_vec()).unwrap();
    points.set_f32("pscale", 1, radii.to_vec()).unwrap();
    let pack = points.into_pack().unwrap();
    let text = r#"points p { from x }; volume v voxel=1 { splat p stretch="0.25 + 0.25" }"#;
    let instance = world.start(&effect(text, &pack), 0);
    world.gpu.run(|encoder| world.runtime.rasterize(encoder)).unwrap();
    assert!(world.runtime.stats().warnings().is_empty());
    let found = voxels(&mut world, instance);

    const BALLS: usize = 800;
    let row = |id: usize| {
        let way = (0.5 * velocities[id]).clamp_length_max(1.99 * (128.0 - radii[id]));
        let place = move |at: usize| positions[id] + way * ((at as f32 + 0.5) / BALLS as f32 - 0.5);
        (0..BALLS).map(move |at| Point::new(place(at), radii[id], 1.0 / BALLS as f32))
    };
    let mut counted = 0;
    for (id, radius) in radii.into_iter().enumerate() {
        let exact = splat_on_cpu(row(id), 1.0);
        let peak = exact.values().map(|voxel| voxel.0).fold(0.0, f64::max);
        let mut mass = 0.0;
        for (index, (density, ..)) in exact {
            let own = found.get(&index).map_or(0.0, |voxel| f64::from(voxel.density));
            assert!((own - density).abs() < 2e-3 * peak, "{id} at {index}: {own}, not {density}");
            (mass, counted) = (mass + own, counted + usize::from(own > 1e-4));
        }
        assert_close(mass, Point::new(Vec3::ZERO, radius, 1.0).mass(1.0), 2e-3);
    }
    assert_eq!(counted, found.values().filter(|voxel| voxel.density > 1e-4).count());

    let strand = "points p { from x }; volume v voxel=1 { splat p shape=strand stretch=1 }";
    assert!(compile(strand, &pack).unwrap_err().to_string().contains("only balls"));
}
