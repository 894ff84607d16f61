//! The figure's shape in metres: muscles under a suit, with a few plates of armour.

use glam::Affine3A;

use crate::{
    clay::{Clay, block, egg, rod},
    skeleton::*,
};

/// The sole rolls on two cylinders: how far each is ahead of the ankle, and its radius.
pub const HEEL: (f32, f32) = (-0.032, 0.034);
pub const TOE: (f32, f32) = (0.17, 0.021);

pub fn body() -> Clay {
    let mut clay = Clay::default();
    for part in [trunk, head, arm, fist, leg, foot] {
        clay.frame = Affine3A::IDENTITY;
        part(&mut clay);
    }
    clay
}

fn trunk(clay: &mut Clay) {
    clay.bone = HIPS;
    clay.add(0.02, egg([0.0, 0.985, -0.003], [0.138, 0.105, 0.095]));
    clay.add(0.03, egg([0.0, 0.935, 0.018], [0.05, 0.062, 0.062]));
    clay.add(0.025, egg([0.062, 0.94, -0.043], [0.076, 0.095, 0.073]));
    clay.bone = SPINE;
    clay.add(0.03, egg([0.0, 1.13, 0.008], [0.128, 0.17, 0.093]));
    clay.add(0.02, rod([0.03, 1.05, -0.055], 0.03, [0.04, 1.22, -0.068], 0.036));
    clay.bone = CHEST;
    clay.add(0.04, egg([0.0, 1.335, -0.002], [0.152, 0.175, 0.113]));
    // The latissimus, the shoulder blade and the pectoral.
    clay.add(0.025, egg([0.112, 1.305, -0.04], [0.056, 0.14, 0.064]).turned(0.0, 0.0, -17.0));
    clay.add(0.02, egg([0.078, 1.4, -0.078], [0.075, 0.092, 0.048]).turned(8.0, -12.0, 0.0));
    let pectoral = block([0.088, 1.392, 0.062], [0.088, 0.07, 0.048], 0.044);
    clay.add(0.018, pectoral.turned(-18.0, 17.0, 14.0));
    clay.add(0.03, rod([0.012, 1.56, -0.045], 0.034, [0.0, 1.42, -0.085], 0.035));
    // Filling, so that the muscles enclose no cavity, and then the abdominals.
    clay.add(0.01, rod([0.06, 1.44, 0.0], 0.06, [0.14, 1.43, -0.01], 0.045));
    for (y, z, bone) in [(1.268, 0.086, CHEST), (1.2, 0.08, SPINE), (1.132, 0.076, SPINE)] {
        clay.bone = bone;
        clay.add(
            0.014,
            block([0.035, y, z - 0.004], [0.036, 0.032, 0.028], 0.024).turned(4.0, 12.0, 8.0),
        );
    }
    // A belt runs from the buckle to a plate on the hip.
    clay.bone = HIPS;
    clay.add(0.008, rod([0.0, 1.012, 0.084], 0.017, [0.085, 1.04, 0.058], 0.018));
    clay.add(0.008, egg([0.124, 1.01, 0.0], [0.028, 0.062, 0.07]).turned(0.0, 0.0, 16.0));
    clay.add(0.008, block([0.0, 1.012, 0.088], [0.026, 0.026, 0.02], 0.008).turned(0.0, 0.0, 45.0));
    // The trapezius and the collarbone.
    clay.bone = SHOULDER;
    clay.add(0.025, rod([0.04, 1.525, -0.036], 0.044, [0.165, 1.462, -0.02], 0.044));
    clay.add(0.025, rod([0.03, 1.468, 0.042], 0.014, [0.165, 1.478, 0.012], 0.016));
}

fn head(clay: &mut Clay) {
    clay.bone = NECK;
    clay.add(0.02, rod([0.0, 1.5, -0.018], 0.062, [0.0, 1.62, -0.004], 0.054));
    clay.add(0.012, rod([0.014, 1.485, 0.04], 0.011, [0.046, 1.625, -0.005], 0.016));
    clay.bone = HEAD;
    clay.add(0.015, egg([0.0, 1.708, 0.008], [0.076, 0.084, 0.098]));
    clay.add(0.02, egg([0.0, 1.65, 0.05], [0.058, 0.068, 0.058]));
    // The jaw, the chin and the cheekbone.
    clay.add(0.014, rod([0.052, 1.618, 0.018], 0.014, [0.014, 1.581, 0.088], 0.015));
    clay.add(0.014, rod([0.052, 1.618, 0.018], 0.014, [0.06, 1.67, 0.01], 0.012));
    clay.add(0.02, egg([0.0, 1.608, 0.068], [0.036, 0.034, 0.04]));
    clay.add(0.012, rod([0.042, 1.663, 0.079], 0.014, [0.064, 1.675, 0.03], 0.01));
    // The eye, the brow and the nose of a mask.
    clay.carve(0.01, egg([0.033, 1.687, 0.104], [0.027, 0.012, 0.024]).turned(0.0, 22.0, 10.0));
    clay.add(0.01, rod([0.008, 1.701, 0.101], 0.01, [0.053, 1.714, 0.079], 0.01));
    clay.add(0.01, rod([0.0, 1.693, 0.102], 0.006, [0.0, 1.653, 0.114], 0.011));
    // The helmet's crest, and a swept plate over the ear.
    clay.add(0.012, egg([0.0, 1.722, -0.002], [0.017, 0.078, 0.109]));
    clay.add(0.008, egg([0.072, 1.69, -0.012], [0.013, 0.026, 0.056]).turned(32.0, 0.0, 0.0));
}

fn arm(clay: &mut Clay) {
    clay.frame = arm_frame();
    clay.bone = UPPER_ARM;
    clay.add(0.018, rod([0.0, -0.01, 0.0], 0.054, [0.0, -0.29, 0.0], 0.041));
    // The deltoid, the biceps, the triceps and two plates on the shoulder.
    clay.add(0.02, egg([0.01, -0.03, 0.002], [0.063, 0.098, 0.07]));
    clay.add(0.01, egg([-0.002, -0.175, 0.024], [0.047, 0.095, 0.047]));
    clay.add(0.01, egg([0.005, -0.15, -0.025], [0.052, 0.11, 0.048]));
    clay.add(0.006, egg([0.042, -0.002, 0.0], [0.04, 0.075, 0.068]).turned(0.0, 0.0, 24.0));
    clay.add(0.006, egg([0.052, -0.058, 0.0], [0.028, 0.058, 0.052]).turned(0.0, 0.0, 12.0));
    clay.bone = FOREARM;
    clay.add(0.012, rod([0.0, -0.31, 0.0], 0.04, [0.0, -0.555, 0.0], 0.028));
    clay.add(0.015, egg([0.002, -0.38, 0.004], [0.049, 0.11, 0.054]));
    clay.add(0.012, egg([0.0, -0.302, -0.028], [0.022, 0.028, 0.02]));
    // The bracer and its cuff.
    clay.add(0.007, rod([0.03, -0.37, -0.006], 0.026, [0.014, -0.52, 0.0], 0.021));
    clay.add(0.007, block([0.002, -0.532, 0.0], [0.034, 0.016, 0.038], 0.014));
}

fn fist(clay: &mut Clay) {
    clay.frame = arm_frame();
    clay.bone = HAND;
    clay.add(0.015, block([0.002, -0.612, 0.0], [0.02, 0.046, 0.042], 0.018));
    clay.add(0.01, block([-0.018, -0.628, 0.002], [0.02, 0.03, 0.04], 0.016));
    for (z, y) in [(0.034, -0.655), (0.011, -0.659), (-0.012, -0.656), (-0.034, -0.649)] {
        let bend = [-0.032, y - 0.004, z];
        clay.add(0.004, rod([0.01, y, z], 0.0135, bend, 0.012));
        clay.add(0.004, rod(bend, 0.012, [-0.031, y + 0.03, z], 0.011));
    }
    clay.add(0.012, rod([-0.008, -0.585, 0.02], 0.021, [-0.028, -0.618, 0.046], 0.015));
    clay.add(0.004, rod([-0.028, -0.618, 0.046], 0.015, [-0.044, -0.644, 0.026], 0.011));
}

fn leg(clay: &mut Clay) {
    clay.frame = leg_frame();
    clay.bone = THIGH;
    clay.add(0.025, rod([0.0, -0.03, 0.004], 0.076, [0.0, -0.4, 0.0], 0.05));
    // The quadriceps' three heads, and the hamstrings.
    clay.add(0.012, egg([0.002, -0.17, 0.04], [0.052, 0.18, 0.056]));
    clay.add(0.012, egg([0.036, -0.19, 0.006], [0.05, 0.175, 0.062]));
    clay.add(0.012, egg([-0.024, -0.315, 0.022], [0.038, 0.078, 0.042]));
    clay.add(0.015, egg([-0.006, -0.19, -0.028], [0.06, 0.17, 0.056]));
    clay.bone = SHIN;
    clay.add(0.012, rod([0.0, -0.44, 0.0], 0.049, [0.0, -0.81, 0.0], 0.036));
    clay.add(0.015, egg([0.018, -0.55, -0.024], [0.042, 0.115, 0.048]));
    clay.add(0.012, egg([-0.018, -0.57, -0.027], [0.041, 0.105, 0.048]));
    // The knee guard and the greave.
    clay.add(0.007, egg([0.0, -0.425, 0.038], [0.042, 0.062, 0.03]));
    clay.add(0.01, rod([0.0, -0.52, 0.028], 0.026, [0.0, -0.77, 0.016], 0.021));
}

fn foot(clay: &mut Clay) {
    clay.frame = Affine3A::from_translation(joint(FOOT).with_y(0.0));
    clay.bone = FOOT;
    clay.add(0.015, egg([0.0, 0.078, 0.0], [0.041, 0.05, 0.047]));
    clay.add(0.02, rod([-0.004, HEEL.1, HEEL.0], HEEL.1, [0.004, HEEL.1, HEEL.0], HEEL.1));
    clay.add(0.02, rod([0.0, 0.068, 0.015], 0.038, [0.0, 0.03, 0.13], 0.028));
    clay.add(0.015, block([0.0, 0.018, 0.04], [0.038, 0.018, 0.08], 0.014));
    clay.add(0.015, egg([0.002, 0.018, 0.118], [0.052, 0.026, 0.066]));
    clay.add(0.01, rod([-0.012, TOE.1, TOE.0], TOE.1, [0.008, TOE.1, TOE.0], TOE.1));
    clay.carve(0.004, block([0.0, -0.1, 0.0], [0.3, 0.1, 0.4], 0.0));
}
