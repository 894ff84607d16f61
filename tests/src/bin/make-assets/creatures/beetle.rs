//! A beetle with a body 1 long, which walks and opens its wings.

use std::f32::consts::PI;

use glam::{Vec3, vec3};

use crate::clay::turn;
use crate::model::Model;
use crate::parts::{SIDES, on};

const DARK: Vec3 = vec3(0.03, 0.015, 0.01);
const SHELL: Vec3 = vec3(0.22, 0.06, 0.018);
const LEG: Vec3 = vec3(0.08, 0.03, 0.012);
const WING: Vec3 = vec3(0.6, 0.4, 0.2);
const HEIGHT: f32 = 0.15;
/// The hip along Z, and then the knee and the foot, of the legs on the left.
const LEGS: [(f32, Vec3, Vec3); 3] = [
    (0.25, vec3(0.3, 0.22, 0.38), vec3(0.4, 0.0, 0.62)),
    (0.1, vec3(0.4, 0.24, 0.08), vec3(0.62, 0.0, -0.05)),
    (-0.05, vec3(0.38, 0.25, -0.25), vec3(0.52, 0.0, -0.7)),
];

pub fn beetle() -> Model {
    let mut model = Model { name: "beetle", ..Model::default() };
    let body = model.add_bone("body", None, Vec3::ZERO);
    model.add_egg([3, 5], vec3(0.0, HEIGHT, -0.15), vec3(0.19, 0.08, 0.36), DARK, body);
    model.add_egg(
        [4, 6],
        vec3(0.0, HEIGHT + 0.02, 0.26),
        vec3(0.18, 0.09, 0.14),
        0.5 * SHELL,
        body,
    );
    model.add_egg([3, 4], vec3(0.0, HEIGHT, 0.42), vec3(0.09, 0.06, 0.09), DARK, body);
    let (mut legs, mut pairs) = (Vec::new(), Vec::new());
    for (side, suffix) in SIDES {
        let mirror = vec3(side, 1.0, 1.0);
        for (number, (z, knee, foot)) in LEGS.into_iter().enumerate() {
            let points = [vec3(0.1, HEIGHT - 0.03, z), knee, foot].map(|it| it * mirror);
            let leg = model.add_bone(format!("leg{number}.{suffix}"), Some(body), points[0]);
            model.add_rod(&points, [0.026, 0.01], LEG, leg);
            // Two tripods take turns.
            legs.push((leg, side, PI * (number as f32 + 0.5 * side)));
        }
        let points = [vec3(0.04, HEIGHT, 0.48), vec3(0.16, 0.3, 0.8), vec3(0.42, 0.22, 1.05)]
            .map(|it| it * mirror);
        let feeler = model.add_bone(format!("feeler.{suffix}"), Some(body), points[0]);
        model.add_rod(&points, [0.01, 0.004], LEG, feeler);

        let hinge = vec3(0.05, HEIGHT + 0.08, 0.15) * mirror;
        let [case, wing] =
            ["case", "wing"].map(|it| model.add_bone(format!("{it}.{suffix}"), Some(body), hinge));
        model.add_patch([4, 3], false, |u, v| {
            let ((width, z), (x, y)) =
                ((PI * (0.22 + 0.78 * u)).sin_cos(), (0.55 * PI * v).sin_cos());
            (
                vec3(0.004 + 0.235 * width * x, HEIGHT + 0.135 * width * y, 0.41 * z - 0.14)
                    * mirror,
                SHELL,
                on(case),
            )
        });
        model.add_patch([3, 1], false, |u, v| {
            let half_width = 0.075 * (PI * (0.1 + 0.8 * u * u)).sin();
            (
                vec3(0.06 + half_width * (2.0 * v - 1.0), HEIGHT + 0.05 - 0.04 * u, 0.13 - 0.6 * u)
                    * mirror,
                WING,
                on(wing),
            )
        });
        pairs.push((side, feeler, case, wing));
    }
    model.add_cycle("walk", 0.4, |angle, turns| {
        for &(leg, side, lead) in &legs {
            let (lift, swing) = (angle + lead).sin_cos();
            turns[leg] = turn(0.0, 20.0 * side * swing, 14.0 * side * lift.max(0.0));
        }
        pairs.iter().for_each(|&(side, feeler, ..)| {
            turns[feeler] = turn(0.0, 12.0 * (angle + side).sin(), 0.0)
        });
        turns[body] = turn(0.0, 3.0 * angle.sin(), 0.0);
        Vec3::Y * 0.006 * (2.0 * angle).sin()
    });
    model.add_cycle("buzz", 0.2, |angle, turns| {
        for &(side, _, case, wing) in &pairs {
            turns[case] = turn(28.0, -side * 42.0, side * 15.0);
            turns[wing] =
                turn(0.0, 0.0, side * (22.0 + 18.0 * angle.sin())) * turn(0.0, -side * 68.0, 0.0);
        }
        Vec3::ZERO
    });
    model
}
