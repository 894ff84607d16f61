//! A bat with a span of 1, which flaps, glides and hangs.

use std::f32::consts::PI;

use glam::{Quat, Vec3, vec3};

use crate::clay::turn;
use crate::model::Model;
use crate::parts::{SIDES, along, between};

const FUR: Vec3 = vec3(0.09, 0.055, 0.04);
const SKIN: Vec3 = vec3(0.12, 0.06, 0.05);
const SHOULDER: Vec3 = vec3(0.025, 0.015, 0.055);
const WRIST: Vec3 = vec3(0.2, 0.015, 0.14);
const TIP: Vec3 = vec3(0.5, 0.0, 0.03);

/// `detail` multiplies its edges each way.
pub fn bat(detail: usize) -> Model {
    let mut model = Model { name: "bat", ..Model::default() };
    let body = model.add_bone("body", None, Vec3::ZERO);
    let grid = [2 + detail, 2 + 2 * detail];
    model.add_egg(grid, vec3(0.0, 0.0, -0.01), vec3(0.045, 0.042, 0.115), FUR, body);
    model.add_egg(grid, vec3(0.0, 0.012, 0.115), vec3(0.032, 0.03, 0.045), FUR, body);
    let arms = SIDES.map(|(side, suffix)| {
        let mirror = vec3(side, 1.0, 1.0);
        model.add_rod(
            &[vec3(0.016, 0.025, 0.115) * mirror, vec3(0.04, 0.08, 0.15) * mirror],
            [0.02, 0.0],
            SKIN,
            body,
        );
        let arm = model.add_bone(format!("arm.{suffix}"), Some(body), SHOULDER * mirror);
        let hand = model.add_bone(format!("hand.{suffix}"), Some(arm), WRIST * mirror);
        model.add_patch([6 * detail, detail], false, |span, chord| {
            let place = membrane(span, chord);
            let weights = match place.x < 0.1 {
                true => between(body, arm, place.x / 0.04),
                false => between(arm, hand, (place.x - 0.14) / 0.1),
            };
            (place * mirror, SKIN, weights)
        });
        (side, arm, hand)
    });
    // The sweep and the lift of an arm, and of its hand, in degrees.
    let spread = |turns: &mut [Quat], [sweep, lift, fold, droop]: [f32; 4]| {
        for (side, arm, hand) in arms {
            turns[arm] = turn(0.0, 0.0, side * lift) * turn(0.0, side * sweep, 0.0);
            turns[hand] = turn(0.0, 0.0, side * droop) * turn(0.0, side * fold, 0.0);
        }
    };
    model.add_cycle("flap", 0.4, |angle, turns| {
        let upstroke = (-angle.sin()).max(0.0);
        spread(
            turns,
            [
                12.0 * angle.cos(),
                8.0 + 42.0 * angle.cos(),
                25.0 * upstroke,
                -12.0 + 28.0 * angle.sin(),
            ],
        );
        Vec3::Y * -0.025 * angle.cos()
    });
    model.add_cycle("glide", 0.4, |angle, turns| {
        spread(turns, [0.0, 14.0 + 2.0 * angle.sin(), 4.0, -22.0]);
        Vec3::ZERO
    });
    model.add_cycle("hang", 0.4, |angle, turns| {
        spread(turns, [-52.0, -55.0 + 2.0 * angle.sin(), 140.0, 0.0]);
        Vec3::ZERO
    });
    model
}

/// The trailing edge is scalloped between the tail and the finger tips.
fn membrane(span: f32, chord: f32) -> Vec3 {
    let leading = along(&[SHOULDER, WRIST, vec3(0.37, 0.01, 0.115), TIP], span);
    let trailing =
        along(&[vec3(0.0, 0.0, -0.17), vec3(0.19, 0.0, -0.12), vec3(0.37, 0.0, -0.095), TIP], span);
    let scallop = (3.0 * PI * span).sin().abs() * vec3(-0.015, 0.0, 0.055);
    leading.lerp(trailing + scallop, chord) + Vec3::Y * 0.08 * chord * (1.0 - chord) * (1.0 - span)
}
