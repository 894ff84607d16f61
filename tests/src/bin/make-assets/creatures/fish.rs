//! A schooling fish and a shark, each 1 long. They have no clips: a `vertex` expression swims them.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};

use crate::model::Model;
use crate::parts::{SIDES, along, on};

/// `detail` multiplies its edges each way.
pub fn fish(detail: usize) -> Model {
    let (back, yellow) = (vec3(0.03, 0.2, 0.42), vec3(0.95, 0.62, 0.03));
    let mut model =
        body("fish", [5 * detail, 4 * detail], [0.055, 0.125], [back, vec3(0.85, 0.9, 0.92)]);
    for lobe in [1.0, -1.0] {
        add_fin(
            &mut model,
            [vec3(0.0, 0.02 * lobe, -0.29), vec3(0.0, 0.0, -0.39), vec3(0.0, 0.17 * lobe, -0.53)],
            yellow,
        );
    }
    add_fin(
        &mut model,
        [vec3(0.0, 0.1, 0.2), vec3(0.0, 0.04, -0.2), vec3(0.0, 0.18, 0.03)],
        yellow,
    );
    add_fin(
        &mut model,
        [vec3(0.0, -0.07, -0.02), vec3(0.0, -0.03, -0.22), vec3(0.0, -0.135, -0.13)],
        yellow,
    );
    for (side, _) in SIDES.into_iter().filter(|_| detail > 1) {
        model.add_egg(
            [2, 4],
            vec3(0.03 * side, 0.02, 0.39),
            vec3(0.012, 0.02, 0.02),
            Vec3::splat(0.005),
            0,
        );
    }
    model
}

pub fn shark() -> Model {
    let grey = vec3(0.1, 0.12, 0.14);
    let mut model = body("shark", [24, 14], [0.072, 0.078], [grey, Vec3::splat(0.75)]);
    add_fin(
        &mut model,
        [vec3(0.0, 0.015, -0.3), vec3(0.0, 0.0, -0.4), vec3(0.0, 0.19, -0.55)],
        grey,
    );
    add_fin(
        &mut model,
        [vec3(0.0, -0.01, -0.31), vec3(0.0, 0.0, -0.4), vec3(0.0, -0.11, -0.46)],
        grey,
    );
    add_fin(&mut model, [vec3(0.0, 0.065, 0.17), vec3(0.0, 0.06, 0.02), vec3(0.0, 0.2, 0.0)], grey);
    add_fin(
        &mut model,
        [vec3(0.0, 0.03, -0.17), vec3(0.0, 0.02, -0.23), vec3(0.0, 0.075, -0.235)],
        grey,
    );
    for (side, _) in SIDES {
        let mirror = vec3(side, 1.0, 1.0);
        add_fin(
            &mut model,
            [vec3(0.055, -0.03, 0.25), vec3(0.055, -0.035, 0.14), vec3(0.25, -0.12, 0.06)]
                .map(|it| it * mirror),
            grey,
        );
        add_fin(
            &mut model,
            [vec3(0.02, -0.04, -0.04), vec3(0.02, -0.03, -0.11), vec3(0.07, -0.09, -0.12)]
                .map(|it| it * mirror),
            grey,
        );
        model.add_egg(
            [3, 5],
            vec3(0.04, 0.012, 0.4) * mirror,
            Vec3::splat(0.008),
            Vec3::splat(0.005),
            0,
        );
    }
    model
}

/// A spindle that is fullest near the head, and dark above.
fn body(
    name: &'static str,
    grid: [usize; 2],
    [half_width, half_height]: [f32; 2],
    [back, belly]: [Vec3; 2],
) -> Model {
    let mut model = Model { name, ..Model::default() };
    let bone = model.add_bone("body", None, Vec3::ZERO);
    model.add_patch(grid, true, |u, v| {
        let from_nose = (1.0 - u).powf(1.4);
        let girth = from_nose.powf(0.62) * (2.75 * (1.0 - from_nose).powf(1.15) + 0.13);
        let (y, x) = (TAU * v).sin_cos();
        let place = vec3(half_width * girth * x, half_height * girth * y, 0.5 - 0.87 * from_nose);
        (place, belly.lerp(back, (1.6 * y + 0.3).clamp(0.0, 1.0)), on(bone))
    });
    model
}

/// From the two ends of its root, front first, to its tip. Both edges curve back.
fn add_fin(model: &mut Model, [front, rear, tip]: [Vec3; 3], color: Vec3) {
    model.add_patch([3, 1], false, |u, v| {
        let bulge = Vec3::Z * 0.35 * u * (1.0 - u) * tip.distance(front);
        (along(&[front.lerp(rear, v), tip], u) + bulge, color, on(0))
    });
}
