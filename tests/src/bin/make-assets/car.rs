//! A coupé in metres, which faces +Z and stands on the origin, and a wheel around X.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3, vec3};

use crate::model::Model;
use crate::parts::{SIDES, along, on};

const HALF_LENGTH: f32 = 2.2;
const AXLES: [f32; 2] = [-1.33, 1.33];
const WHEEL_RADIUS: f32 = 0.34;
const ARCH_RADIUS: f32 = 0.39;

const PAINT: Vec3 = vec3(0.62, 0.025, 0.015);
const GLASS: Vec3 = vec3(0.008, 0.012, 0.018);
const RUBBER: Vec3 = Vec3::splat(0.015);
const METAL: Vec3 = Vec3::splat(0.55);

pub fn body() -> Model {
    let mut model = Model { name: "car", ..Model::default() };
    let root = model.add_bone("root", None, Vec3::ZERO);
    let mut panel = |grid, color, place: &dyn Fn(f32, f32) -> Vec3| {
        model.add_patch(grid, false, |u, v| (place(u, v), color, on(root)));
    };
    let between = |[from, to]: [f32; 2], share: f32| from + (to - from) * share;
    // Rows crowd towards the rounded ends.
    panel([96, 20], PAINT, &|u, v| {
        shell(HALF_LENGTH * (0.5 * (2.0 * u - 1.0) - 0.5 * (PI * u).cos()), 2.0 * v - 1.0)
    });
    let lengths =
        [(-1.0, -0.92, false), (-0.92, -0.45, true), (-0.45, 0.3, false), (0.3, 1.0, true)];
    for (from, to, is_window) in lengths {
        let color = if is_window { GLASS } else { PAINT };
        panel([8, 8], color, &|u, v| cabin(between([from, to], u), between([-0.5, 0.5], v)));
    }
    for (side, _) in SIDES {
        panel([24, 1], PAINT, &|u, v| cabin(2.0 * u - 1.0, side * between([0.5, 0.6], v)));
        for (ends, color) in [([-1.0, -0.58], PAINT), ([-0.58, 1.0], GLASS)] {
            panel([16, 4], color, &|u, v| cabin(between(ends, u), side * between([0.6, 1.0], v)));
        }
        for (ends, color) in [([1.93, 2.14], Vec3::ONE), ([-2.19, -2.1], RUBBER)] {
            let lamp = |u, v| shell(between(ends, u), side * between([0.42, 0.68], v)) * 1.006;
            panel([4, 4], color, &lamp);
        }
        panel([1, 1], RUBBER, &|u, v| {
            vec3(0.5 * side, 0.82 + 0.27 * u, -1.8 - 0.15 * u - 0.12 * v)
        });
    }
    panel([1, 1], RUBBER, &|u, v| vec3(1.7 * (u - 0.5), 1.08 + 0.04 * v, -1.88 - 0.28 * v));
    // The floor and the wheel wells, so that no light shows through.
    let well = [
        vec3(-0.62, 0.7, 0.0),
        vec3(-0.62, 0.16, 0.0),
        vec3(0.62, 0.16, 0.0),
        vec3(0.62, 0.7, 0.0),
    ];
    panel([1, 3], RUBBER, &|u, v| along(&well, v) + Vec3::Z * between([-1.9, 1.75], u));
    model
}

/// `around` runs from the right sill at -1, over the top, to the left one.
fn shell(z: f32, around: f32) -> Vec3 {
    let reach = (z / HALF_LENGTH).clamp(-1.0, 1.0);
    let rounding = (1.0 - reach.abs().powi(7)).powf(0.3);
    let nearest = AXLES.map(|axle| (z - axle).abs()).into_iter().fold(f32::MAX, f32::min);
    let fender = (-nearest * nearest / 0.35).exp();
    let arch = (ARCH_RADIUS.powi(2) - nearest * nearest).max(0.0).sqrt();
    let sill = if arch > 0.0 { WHEEL_RADIUS + arch } else { 0.17 };
    let deck = 0.87 - 0.27 * reach.max(0.0).powf(2.5) + 0.03 * (-reach).max(0.0);
    let top = 0.4 + (deck - 0.4) * (1.0 - reach.abs().powi(24)).sqrt();
    let squared = |it: f32| it.abs().powf(0.38).copysign(it);
    let (x, y) = (0.5 * PI * around).sin_cos();
    let height = 0.17 + (top + 0.09 * fender * x * x - 0.17) * squared(y.max(0.0));
    vec3((0.89 + 0.06 * fender) * rounding * squared(x), height.max(sill), z)
}

/// `length` runs from the foot of the rear window at -1 to that of the windscreen.
fn cabin(length: f32, around: f32) -> Vec3 {
    let (x, y) = (0.5 * PI * around).sin_cos();
    let squared = |it: f32| it.abs().powf(0.5).copysign(it);
    let rise = (1.0 - length.abs().powf(2.1)).max(0.0) * squared(y.max(0.0));
    let width = 0.76 - 0.1 * length * length - 0.12 * rise;
    vec3(width * squared(x), 0.8 + 0.48 * rise, -0.35 + length * (1.5 - 0.2 * x * x))
}

pub fn wheel() -> Model {
    let mut model = Model { name: "wheel", ..Model::default() };
    let root = model.add_bone("root", None, Vec3::ZERO);
    let turned = |turns: f32, place: Vec3| Quat::from_rotation_x(TAU * turns) * place;
    let mut lathe = |color, outline: &[[f32; 2]]| {
        let outline: Vec<_> = outline.iter().map(|it| Vec2::from(*it).extend(0.0)).collect();
        let spot = |u, v| (turned(v, along(&outline, u)), color, on(root));
        model.add_patch([outline.len() - 1, 28], true, spot);
    };
    for (side, _) in SIDES {
        let tyre = [
            [0.0, WHEEL_RADIUS],
            [0.11, WHEEL_RADIUS],
            [0.14, 0.31],
            [0.13, 0.25],
            [0.08, 0.24],
            [0.08, 0.0],
        ];
        lathe(RUBBER, &tyre.map(|[x, radius]| [side * x, radius]));
        lathe(METAL, &[[0.135 * side, 0.255], [0.125 * side, 0.228]]);
    }
    for ((side, _), spoke) in SIDES.into_iter().flat_map(|side| (0..5u8).map(move |it| (side, it)))
    {
        let place = |u: f32, v: f32| vec3(0.125 * side, 0.24 * u, (0.07 - 0.03 * u) * (v - 0.5));
        model.add_patch([1, 1], false, |u, v| {
            (turned(f32::from(spoke) / 5.0, place(u, v)), METAL, on(root))
        });
    }
    model
}
