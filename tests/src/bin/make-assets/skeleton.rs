//! The figure's bones. None is turned at rest, so a rest pose is only their positions.

use glam::{Affine3A, Quat, Vec3, vec3};

use crate::clay::turn;

pub const HIPS: usize = 0;
pub const SPINE: usize = 1;
pub const CHEST: usize = 2;
pub const NECK: usize = 3;
pub const HEAD: usize = 4;
pub const SHOULDER: usize = 5;
pub const UPPER_ARM: usize = 6;
pub const FOREARM: usize = 7;
pub const HAND: usize = 8;
pub const THIGH: usize = 9;
pub const SHIN: usize = 10;
pub const FOOT: usize = 11;
/// From a left bone to its right twin.
pub const TO_RIGHT: usize = 7;
pub const BONES: usize = FOOT + TO_RIGHT + 1;

/// The name and parent of each bone, up to the last on the left.
const TREE: [(&str, usize); FOOT + 1] = [
    ("hips", HIPS),
    ("spine", HIPS),
    ("chest", SPINE),
    ("neck", CHEST),
    ("head", NECK),
    ("shoulder", CHEST),
    ("upper_arm", SHOULDER),
    ("forearm", UPPER_ARM),
    ("hand", FOREARM),
    ("thigh", HIPS),
    ("shin", THIGH),
    ("foot", SHIN),
];

/// The left arm hangs down this frame's y axis, with the back of the hand towards its x.
pub fn arm_frame() -> Affine3A {
    Affine3A::from_rotation_translation(turn(0.0, 0.0, 38.0), vec3(0.198, 1.445, -0.015))
}

pub fn leg_frame() -> Affine3A {
    Affine3A::from_rotation_translation(turn(1.0, 0.0, 4.5), vec3(0.092, 0.93, 0.0))
}

pub fn left_twin(bone: usize) -> usize {
    if bone > FOOT { bone - TO_RIGHT } else { bone }
}

/// The twin of a left or middle bone on the side where `x` lies.
pub fn on_side(bone: usize, x: f32) -> usize {
    if bone >= SHOULDER && x < 0.0 { bone + TO_RIGHT } else { bone }
}

/// 1 on the left, -1 on the right and 0 in the middle.
pub fn side(bone: usize) -> f32 {
    match bone {
        ..SHOULDER => 0.0,
        SHOULDER..=FOOT => 1.0,
        _ => -1.0,
    }
}

pub fn name(bone: usize) -> String {
    let suffix = [".R", "", ".L"][(side(bone) + 1.0) as usize];
    format!("{}{suffix}", TREE[left_twin(bone)].0)
}

pub fn parent(bone: usize) -> Option<usize> {
    (bone != HIPS).then(|| on_side(TREE[left_twin(bone)].1, side(bone)))
}

pub fn joint(bone: usize) -> Vec3 {
    let down = |frame: Affine3A, length| frame.transform_point3(Vec3::NEG_Y * length);
    match bone {
        HIPS => vec3(0.0, 0.98, 0.0),
        SPINE => vec3(0.0, 1.09, -0.01),
        CHEST => vec3(0.0, 1.24, -0.015),
        NECK => vec3(0.0, 1.51, -0.025),
        HEAD => vec3(0.0, 1.62, -0.005),
        SHOULDER => vec3(0.03, 1.46, 0.0),
        UPPER_ARM => down(arm_frame(), 0.0),
        FOREARM => down(arm_frame(), 0.3),
        HAND => down(arm_frame(), 0.565),
        THIGH => down(leg_frame(), 0.0),
        SHIN => down(leg_frame(), 0.42),
        FOOT => down(leg_frame(), 0.848),
        _ => joint(left_twin(bone)) * vec3(-1.0, 1.0, 1.0),
    }
}

/// From the parent's joint to the bone's own, at rest.
pub fn offset(bone: usize) -> Vec3 {
    joint(bone) - parent(bone).map_or(Vec3::ZERO, joint)
}

/// Where the hips are, and how each bone is turned in the model's space.
#[derive(Clone)]
pub struct Pose {
    pub hips: Vec3,
    pub turns: [Quat; BONES],
}

impl Pose {
    /// Turns the bones from the hips to the head, each by a pitch, yaw and roll in degrees.
    pub fn of_trunk(hips: Vec3, angles: [Vec3; 5]) -> Self {
        let mut turns = [Quat::IDENTITY; BONES];
        turns[..=HEAD].copy_from_slice(&angles.map(|a| turn(a.x, a.y, a.z)));
        Self { hips, turns }
    }

    pub fn joint(&self, bone: usize) -> Vec3 {
        parent(bone).map_or(self.hips, |up| self.joint(up) + self.turns[up] * offset(bone))
    }

    /// Where a point at rest goes, if it follows `bone` alone.
    pub fn carry(&self, bone: usize, point: Vec3) -> Vec3 {
        self.joint(bone) + self.turns[bone] * (point - joint(bone))
    }

    pub fn local_turn(&self, bone: usize) -> Quat {
        parent(bone).map_or(Quat::IDENTITY, |up| self.turns[up].inverse()) * self.turns[bone]
    }

    /// Two-bone inverse kinematics: the limb from `upper` ends at `target`, and its middle joint
    /// points towards `pole`.
    pub fn reach(&mut self, upper: usize, target: Vec3, pole: Vec3) {
        let [first, second] = [upper + 1, upper + 2].map(offset);
        let (a, b) = (first.length(), second.length());
        let (direction, distance) = (target - self.joint(upper)).normalize_and_length();
        let distance = distance.min(0.999 * (a + b));
        let along = (a * a - b * b + distance * distance) / (2.0 * distance);
        let out = pole.reject_from(direction).normalize();
        let middle = direction * along + out * (a * a - along * along).sqrt();
        let rest_pole = if left_twin(upper) == THIGH { Vec3::Z } else { Vec3::NEG_Z };
        let frame = |along: Vec3, hinge: Vec3| {
            let (x, y) = (along.normalize(), hinge.normalize());
            Quat::from_mat3(&glam::Mat3::from_cols(x, y, x.cross(y)))
        };
        let unturn = frame(first, first.cross(rest_pole)).inverse();
        self.turns[upper] = frame(middle, direction.cross(out)) * unturn;
        self.turns[upper + 1] = frame(direction * distance - middle, direction.cross(out)) * unturn;
        self.turns[upper + 2] = self.turns[upper + 1];
    }
}
