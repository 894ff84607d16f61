//! The figure's motions, as functions from seconds to a pose.

use std::f32::consts::{PI, TAU};

use glam::{FloatExt, Quat, Vec3, vec3};

use crate::{
    anatomy::{HEEL, TOE},
    clay::turn,
    figure::Figure,
    skeleton::*,
};

pub struct Clip {
    pub name: &'static str,
    pub seconds: f32,
    /// Evenly spaced, from the start to the end inclusive.
    pub poses: Vec<Pose>,
}

const STRIDE_SECONDS: f32 = 1.1;
const WALKING_SPEED: f32 = 1.2;
const SIDES: [f32; 2] = [1.0, -1.0];

pub fn clips(figure: &Figure) -> [Clip; 3] {
    let clip = |name, seconds: f32, steps: u16, pose_at: fn(f32) -> Pose| {
        let poses = (0..=steps).map(|step| {
            let mut pose = pose_at(seconds * f32::from(step) / f32::from(steps));
            // The sole is only nearly the shape that `plant` rolls.
            pose.hips.y += 0.0005 - figure.skin(&pose).map(|point| point.y).fold(0.0, f32::min);
            pose
        });
        Clip { name, seconds, poses: poses.collect() }
    };
    [
        clip("rise", 6.0, 180, rise),
        clip("idle", 4.0, 60, idle),
        clip("walk", STRIDE_SECONDS, 66, walk),
    ]
}

fn ease(start: f32, end: f32, time: f32) -> f32 {
    let t = ((time - start) / (end - start)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Rises from zero to one and falls back.
fn swell(start: f32, end: f32, time: f32) -> f32 {
    (PI * ease(start, end, time)).sin()
}

/// Stands a foot where its ankle would be over `spot` if flat, rolled onto the toe by a positive
/// `pitch` or onto the heel by a negative one. The toes and the knee point outwards by `splay`.
fn plant(pose: &mut Pose, side: f32, spot: Vec3, pitch: f32, splay: f32) {
    let (ahead, radius) = if pitch > 0.0 { TOE } else { HEEL };
    let pivot = vec3(0.0, radius, ahead);
    let rolled = pivot + Vec3::Z * radius * pitch.to_radians();
    let ankle = rolled + turn(pitch, 0.0, 0.0) * (Vec3::Y * joint(FOOT).y - pivot);
    let heading = turn(0.0, side * splay, 0.0);
    pose.reach(on_side(THIGH, side), spot + heading * ankle, heading * Vec3::Z);
    pose.turns[on_side(FOOT, side)] = turn(pitch, side * splay, 0.0);
}

/// Turns a shoulder forwards and down by degrees, and returns where the arm starts.
fn shrug(pose: &mut Pose, side: f32, forwards: f32, down: f32) -> Vec3 {
    let local = turn(0.0, -side * forwards, -side * down);
    pose.turns[on_side(SHOULDER, side)] = pose.turns[CHEST] * local;
    pose.joint(on_side(UPPER_ARM, side))
}

fn elbow(side: f32) -> Vec3 {
    vec3(0.45 * side, 0.0, -1.0)
}

/// Where each foot stands at the end of `rise`, and in `idle`.
fn stance(side: f32) -> Vec3 {
    vec3(0.2 * side, 0.0, 0.07 * side)
}

fn rise(time: f32) -> Pose {
    let breath = (TAU * time / 2.0).sin() * (1.0 - 0.5 * ease(1.5, 3.0, time));
    let (gather, lift) = (swell(1.4, 2.6, time), ease(1.7, 4.6, time));
    let (forwards, proud) = (ease(1.5, 3.9, time), ease(4.0, 5.2, time));
    let hips =
        vec3(0.075 * swell(2.0, 5.0, time), 0.446.lerp(0.966, lift), (-0.27).lerp(0.012, forwards));
    // Each bone unbends later than the one below it.
    let unbend = |bent: Vec3, upright: f32, start: f32, end: f32| {
        bent.lerp(Vec3::X * upright, ease(start, end, time))
    };
    let mut pose = Pose::of_trunk(
        hips,
        [
            unbend(vec3(33.0, 0.0, 3.0), 2.0, 2.3, 4.4) + Vec3::X * 5.0 * gather,
            unbend(vec3(51.0, 0.0, 5.0), -1.0, 2.3, 4.7) + Vec3::X * 4.0 * gather,
            unbend(vec3(68.0, 0.0, 0.0), -3.0, 2.4, 4.9) - Vec3::X * (1.5 * breath + 5.0 * proud),
            unbend(vec3(82.0, 0.0, 0.0), 2.0, 2.7, 5.1) - Vec3::X * breath,
            unbend(vec3(92.0, 0.0, 0.0), -7.0, 3.0, 5.2) - Vec3::X * 0.5 * breath,
        ],
    );
    let crouch = 1.0 - ease(2.2, 4.2, time);
    pose.turns[SPINE] *= turn(0.0, 7.0 * crouch, 0.0);
    pose.turns[CHEST] *= turn(0.0, 17.0 * crouch, 0.0);

    plant(&mut pose, 1.0, stance(1.0), 0.0, 12.0);
    let step = ease(3.15, 4.4, time);
    let spot =
        vec3(-0.14, 0.0, -0.685).lerp(stance(-1.0), step) + Vec3::Y * 0.05 * (PI * step).sin();
    let pitch = 72.0 - 12.0 * ease(1.8, 3.0, time) - 60.0 * ease(3.4, 4.55, time);
    plant(&mut pose, -1.0, spot, pitch, 12.0 * step);

    // The left hand pushes off the knee, and the right one off the ground.
    let knee = pose.joint(SHIN) + vec3(0.05, 0.06, 0.1);
    let holds =
        [(knee, ease(2.9, 4.1, time), 0.0), (vec3(-0.22, 0.109, 0.2), ease(2.0, 3.0, time), 16.0)];
    for (side, (hold, release, forwards)) in SIDES.into_iter().zip(holds) {
        let start = shrug(&mut pose, side, forwards * crouch - 6.0 * proud, 3.0 - breath);
        let hanging = vec3(0.09 * side, -0.535, 0.06).lerp(vec3(0.24 * side, -0.475, 0.07), proud);
        let pole = elbow(side) + Vec3::X * side * 0.4 * crouch;
        pose.reach(on_side(UPPER_ARM, side), hold.lerp(start + hanging, release), pole);
    }
    pose
}

fn idle(time: f32) -> Pose {
    let phase = TAU * time / 4.0;
    let (shift, late, breath) = (phase.sin(), (phase - 0.6).sin(), (2.0 * phase).sin());
    let mut pose = Pose::of_trunk(
        vec3(0.032 * shift, 0.957 - 0.004 * shift * shift, 0.012),
        [
            vec3(2.0, -2.0 * shift, 2.5 * shift),
            vec3(-1.0 - 0.5 * breath, 0.0, 0.5 * late),
            vec3(-4.0 - 1.5 * breath, 2.0 * late, -1.2 * late),
            vec3(3.0, 3.0 * late, 0.0),
            vec3(-0.7 * breath, 7.0 * (phase - 1.0).sin(), 0.0),
        ],
    );
    for side in SIDES {
        plant(&mut pose, side, stance(side), 0.0, 12.0);
        let start = shrug(&mut pose, side, -2.0, 4.0 - 1.3 * breath);
        let hanging = vec3((0.15 + 0.005 * breath) * side, -0.522, 0.06 - 0.015 * side * late);
        pose.reach(on_side(UPPER_ARM, side), start + hanging, elbow(side));
    }
    pose
}

/// The left heel strikes at the start.
fn walk(time: f32) -> Pose {
    let cycle = time / STRIDE_SECONDS;
    let wave = |rate: f32, peak: f32| (TAU * rate * (cycle - peak)).cos();
    let mut pose = Pose::of_trunk(
        vec3(0.022 * wave(1.0, 0.28), 0.955 + 0.018 * wave(2.0, 0.28), 0.008 * wave(2.0, 0.12)),
        [
            vec3(4.0, -7.0 * wave(1.0, 0.0), 3.0 * wave(1.0, 0.17)),
            vec3(3.0, -wave(1.0, 0.0), 0.0),
            vec3(1.0 + wave(2.0, 0.12), 7.0 * wave(1.0, 0.02), -1.5 * wave(1.0, 0.2)),
            vec3(6.0, 3.0 * wave(1.0, 0.02), 0.0),
            vec3(2.0 + 0.8 * wave(2.0, 0.2), wave(1.0, 0.05), 0.0),
        ],
    );
    for (side, lag) in SIDES.into_iter().zip([0.0, 0.5]) {
        let (spot, pitch) = footfall((cycle + lag).fract());
        plant(&mut pose, side, spot + Vec3::X * 0.085 * side, pitch, 5.0);
        let swing = -side * wave(1.0, 0.03);
        let start = shrug(&mut pose, side, 3.0 * swing, 5.0);
        // The elbow bends most just after the arm is furthest forward.
        let length = 0.546 + 0.013 * side * wave(1.0, 0.08);
        let hanging = Quat::from_rotation_x(-0.05 - 0.38 * swing) * Vec3::NEG_Y * length;
        let wrist = start + hanging + Vec3::X * side * (0.075 - 0.02 * swing);
        pose.reach(on_side(UPPER_ARM, side), wrist, elbow(side));
    }
    pose
}

/// A foot's spot and pitch, at a fraction of the stride after its heel struck.
fn footfall(cycle: f32) -> (Vec3, f32) {
    const STANCE: f32 = 0.6;
    let stride = WALKING_SPEED * STRIDE_SECONDS;
    // On the ground it moves back with the floor; in the air it also gains one stride.
    let ahead = 0.295 + stride * (ease(STANCE, 1.0, cycle) - cycle);
    let swing = ((cycle - STANCE) / (1.0 - STANCE)).max(0.0);
    let lift = 0.028 * (PI * swing).sin().powi(2);
    let pitch = 18.0 * (ease(0.0, 0.13, cycle) - 1.0) + 58.0 * ease(0.31, 0.7, cycle)
        - 76.0 * ease(0.63, 1.0, cycle);
    (vec3(0.0, lift, ahead), pitch)
}
